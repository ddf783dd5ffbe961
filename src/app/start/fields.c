#include "config.h"

#include "app/start/fields.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adb/shell.h"

#define refuse(error, ...) (g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, __VA_ARGS__), NULL)

GStrv
plb_field_split_environment (const char *text, GError **error)
{
  g_auto (GStrv) words = plb_adb_split (text, error);

  for (gsize i = 0; words != NULL && words[i] != NULL; i++)
    if (words[i][0] == '=' || strchr (words[i], '=') == NULL)
      return refuse (error, _ ("“%s” is not NAME=value. Put quotes around a value that has spaces."),
                     words[i]);
  return g_steal_pointer (&words);
}

char *
plb_field_capture_file_name (const char *stem)
{
  return g_strconcat (stem, g_str_has_suffix (stem, PLB_CAPTURE_SUFFIX) ? "" : PLB_CAPTURE_SUFFIX, NULL);
}

char *
plb_field_capture_path (const char *folder, const char *name, GError **error)
{
  g_autofree char *stem = g_strstrip (g_strdup (name));
  g_autofree char *file = NULL;
  g_autofree char *path = NULL;
  struct stat status;

  if (stem[0] == '\0')
    return refuse (error, _ ("Give the capture a name."));
  if (strchr (stem, '/') != NULL)
    return refuse (error, _ ("A name cannot contain “/”."));
  if (stem[0] == '.')
    return refuse (error, _ ("A name that starts with a dot would hide the file."));

  file = plb_field_capture_file_name (stem);
  path = g_build_filename (folder, file, NULL);
  if (strlen (file) > NAME_MAX)
    return refuse (error, _ ("This name is too long."));
  if (!g_file_test (folder, G_FILE_TEST_IS_DIR) || access (folder, W_OK | X_OK) != 0)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                           _ ("Files cannot be saved in this location. Choose another."));
      return NULL;
    }
  if (lstat (path, &status) == 0)
    return refuse (error, _ ("“%s” already exists. Choose another name."), file);
  return g_steal_pointer (&path);
}

gboolean
plb_field_search_matches (const char *query, const char *const *texts)
{
  g_autofree char *joined = g_strjoinv (" ", (GStrv) texts);
  g_autofree char *haystack = g_utf8_casefold (joined, -1);
  g_autofree char *folded = g_utf8_casefold (query, -1);
  g_auto (GStrv) needles = g_strsplit (folded, " ", -1);

  for (gsize i = 0; needles[i] != NULL; i++)
    if (strstr (haystack, needles[i]) == NULL)
      return FALSE;
  return TRUE;
}
