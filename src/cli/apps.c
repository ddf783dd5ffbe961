#include "config.h"

#include <glib/gi18n.h>

#include "cli/cli.h"
#include "cli/grid.h"
#include "device/android/apk.h"
#include "device/android/apps.h"

/* Returns: (nullable) */
static const char *
get_label (PlbApp *app)
{
  return g_object_get_data (G_OBJECT (app), "label");
}

static void
print_json (GPtrArray *apps)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();

  json_builder_begin_array (builder);
  for (guint i = 0; i < apps->len; i++)
    {
      json_builder_begin_object (builder);
      plb_json_add_string (builder, "package", plb_app_get_package (apps->pdata[i]));
      plb_json_add_nullable (builder, "activity", plb_app_get_activity (apps->pdata[i]));
      plb_json_add_boolean (builder, "debuggable", plb_app_is_debuggable (apps->pdata[i]));
      plb_json_add_boolean (builder, "profileable", plb_app_is_profileable (apps->pdata[i]));
      plb_json_add_boolean (builder, "system", plb_app_is_system (apps->pdata[i]));
      plb_json_add_integer (builder, "user", plb_app_get_user (apps->pdata[i]));
      plb_json_add_string (builder, "label", get_label (apps->pdata[i]));
      plb_json_add_strings (builder, "activities", g_object_get_data (apps->pdata[i], "activities"));
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);
  plb_cli_print_json (builder);
}

static int
compare_useful_first (gconstpointer a, gconstpointer b)
{
  PlbApp *first = *(PlbApp *const *) a;
  PlbApp *second = *(PlbApp *const *) b;
  int order = plb_app_is_system (first) - plb_app_is_system (second);

  return order != 0 ? order : plb_app_is_debuggable (second) - plb_app_is_debuggable (first);
}

static void
print_text (GPtrArray *apps, gboolean has_labels)
{
  g_autoptr (PlbGrid) grid = plb_grid_new ("lllll");
  guint n_hidden = 0;

  g_ptr_array_sort (apps, compare_useful_first);
  plb_grid_add_row (grid, _ ("Package"), _ ("Debuggable"), _ ("System"), _ ("Activity"),
                    has_labels ? _ ("Label") : NULL);
  for (guint i = 0; i < apps->len; i++)
    {
      PlbApp *app = apps->pdata[i];

      if (apps->len > 1 && plb_app_is_system (app) && plb_app_get_activity (app) == NULL)
        n_hidden++;
      else
        plb_grid_add_row (grid, plb_app_get_package (app),
                          plb_app_is_debuggable (app)    ? _ ("yes")
                          : plb_app_is_profileable (app) ? _ ("profileable")
                                                         : _ ("no"),
                          plb_app_is_system (app) ? _ ("yes") : _ ("no"), plb_app_get_activity (app),
                          get_label (app));
    }
  plb_grid_print (grid);
  if (n_hidden > 0)
    plb_cli_tell (ngettext ("%u system package has no launch activity; --json lists it too.",
                            "%u system packages have no launch activity; --json lists them too.", n_hidden),
                  n_hidden);
}

static gboolean
add_labels (PlbDevice *device, GPtrArray *apps, GError **error)
{
  g_autofree const char **packages = g_new0 (const char *, apps->len + 1);

  for (guint i = 0; i < apps->len; i++)
    packages[i] = plb_app_get_package (apps->pdata[i]);

  g_autoptr (GPtrArray) labels
      = plb_android_read_labels (device, plb_app_get_user (apps->pdata[0]), packages, NULL, error);
  for (guint i = 0; labels != NULL && i < apps->len; i++)
    g_object_set_data_full (apps->pdata[i], "label", g_strdup (labels->pdata[i]), g_free);
  return labels != NULL;
}

/* Returns: (transfer full) (nullable): a list of that one app, with its activities */
static GPtrArray *
list_one (PlbDevice *device, int user, const char *package, GError **error)
{
  g_autoptr (PlbApp) app = plb_android_find_app (device, user, package, NULL, error);
  GStrv activities = app != NULL
                         ? plb_android_list_activities (device, plb_app_get_user (app), package, NULL, error)
                         : NULL;

  if (activities == NULL)
    return NULL;

  GPtrArray *apps = g_ptr_array_new_with_free_func (g_object_unref);
  g_object_set_data_full (G_OBJECT (app), "activities", activities, (GDestroyNotify) g_strfreev);
  g_ptr_array_add (apps, g_steal_pointer (&app));
  return apps;
}

static void
print_activities (PlbApp *app)
{
  g_autoptr (PlbGrid) grid = plb_grid_new ("l");

  plb_grid_add (grid, NULL);
  plb_grid_add (grid, _ ("All activities"));
  for (GStrv name = g_object_get_data (G_OBJECT (app), "activities"); *name != NULL; name++)
    plb_grid_add (grid, *name);
  plb_grid_print (grid);
}

int
plb_cli_apps (int argc, char **argv)
{
  g_autofree char *id = NULL;
  g_autofree char *user_text = NULL;
  g_autofree char *package = NULL;
  gboolean labels = FALSE;
  gboolean json = FALSE;
  int user = PLB_CURRENT_USER;
  const GOptionEntry entries[] = {
    PLB_DEVICE_OPTION (&id),
    { "user", 0, 0, G_OPTION_ARG_FILENAME, &user_text, N_ ("Those of this user or work profile"), N_ ("N") },
    { "labels", 0, 0, G_OPTION_ARG_NONE, &labels,
      N_ ("Read each one's label from its APK, which takes longer"), NULL },
    { "package", 0, 0, G_OPTION_ARG_FILENAME, &package,
      N_ ("Only this one, with its label and all its activities"), N_ ("PACKAGE") },
    PLB_JSON_OPTION (&json),
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GError) error = NULL;

  if (!plb_cli_parse (&argc, &argv, PLB_OPERANDS_NONE, entries,
                      _ ("Lists the applications of an Android device's current user."), &error)
      || !plb_cli_parse_integer ("--user", user_text, 0, G_MAXINT, &user, &error))
    return plb_cli_fail (error);

  g_autoptr (PlbDevice) device = plb_cli_find_device (id, NULL, &error);
  g_autoptr (GPtrArray) apps = device == NULL    ? NULL
                               : package != NULL ? list_one (device, user, package, &error)
                                                 : plb_android_list_apps (device, user, NULL, &error);
  labels |= package != NULL;
  if (apps == NULL || (labels && !add_labels (device, apps, &error)))
    return plb_cli_fail (error);

  if (json)
    print_json (apps);
  else
    print_text (apps, labels);
  if (!json && package != NULL)
    print_activities (apps->pdata[0]);
  return PLB_EXIT_DONE;
}
