#include "config.h"

#include "app/settings.h"

static GSettingsSchema *
find_schema_beside_executable (void)
{
  static const char *const places[] = { "../../data/app", PLB_SCHEMAS_FROM_BINDIR };
  g_autofree char *executable = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *home = executable != NULL ? g_path_get_dirname (executable) : NULL;

  for (gsize i = 0; home != NULL && i < G_N_ELEMENTS (places); i++)
    {
      g_autofree char *folder = g_build_filename (home, places[i], NULL);
      g_autoptr (GSettingsSchemaSource) source
          = g_settings_schema_source_new_from_directory (folder, NULL, FALSE, NULL);
      GSettingsSchema *schema
          = source != NULL ? g_settings_schema_source_lookup (source, PLB_APP_ID, FALSE) : NULL;

      if (schema != NULL)
        return schema;
    }
  return NULL;
}

GSettings *
plb_settings_new (void)
{
  g_autoptr (GSettingsSchema) schema = find_schema_beside_executable ();

  return schema != NULL ? g_settings_new_full (schema, NULL, NULL) : g_settings_new (PLB_APP_ID);
}

char *
plb_settings_dup_path (GSettings *settings, const char *key)
{
  g_autofree char *path = NULL;

  g_settings_get (settings, key, "^ay", &path);
  return *path != '\0' ? g_steal_pointer (&path) : NULL;
}

char *
plb_settings_dup_capture_folder (const char *last_folder)
{
  g_autoptr (GSettings) settings = plb_settings_new ();
  g_autofree char *preferred = plb_settings_dup_path (settings, PLB_KEY_CAPTURE_FOLDER);
  const char *candidates[] = { preferred, last_folder, g_get_user_special_dir (G_USER_DIRECTORY_DOCUMENTS) };

  for (gsize i = 0; i < G_N_ELEMENTS (candidates); i++)
    if (candidates[i] != NULL && g_file_test (candidates[i], G_FILE_TEST_IS_DIR))
      return g_strdup (candidates[i]);
  return g_strdup (g_get_home_dir ());
}
