#include "config.h"

#include "device/saved.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/file.h>
#include <unistd.h>

#include "adb/wireless.h"
#include "device/routes.h"

#define PAIRING_CODE_LENGTH 6
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *
plb_saved_dup_path (void)
{
  return g_build_filename (g_get_user_config_dir (), "plumbline", "devices.ini", NULL);
}

static GKeyFile *
load (GError **error)
{
  g_autofree char *path = plb_saved_dup_path ();
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GError) cause = NULL;
  g_autofree char *text = NULL;
  gsize size;

  if (g_file_get_contents (path, &text, &size, &cause))
    {
      gsize start = g_str_has_prefix (text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0;

      g_key_file_load_from_data (file, text + start, size - start, G_KEY_FILE_KEEP_COMMENTS, &cause);
    }
  if (cause == NULL || g_error_matches (cause, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    return g_steal_pointer (&file);

  g_autofree char *name = g_filename_display_name (path);
  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
               _ ("The list of added devices cannot be read: %s. Correct or remove %s."), cause->message,
               name);
  return NULL;
}

/* An IPv6 address has brackets, which a group's name cannot. */
static char *
dup_group (const char *id)
{
  return g_uri_escape_string (id, ":@/", TRUE);
}

static gboolean
edit (const char *id, gboolean keeps, const char *token, GError **error)
{
  g_autofree char *path = plb_saved_dup_path ();
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *group = dup_group (id);
  /* Several programs may add devices at once. */
  int lock = g_mkdir_with_parents (folder, 0700) == 0 ? open (folder, O_RDONLY | O_CLOEXEC) : -1;

  flock (lock, LOCK_EX);

  g_autoptr (GKeyFile) file = load (error);
  gboolean ok = file != NULL;
  if (ok && keeps)
    g_key_file_set_string (file, group, "token", token != NULL ? token : "");
  else if (ok && !(ok = g_key_file_remove_group (file, group, NULL)))
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_FOUND,
                 _ ("“%s” was never added. “plumbline-cli devices” lists those that were."), id);

  g_autofree char *text = ok ? g_key_file_to_data (file, NULL, NULL) : NULL;
  ok = ok && g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
  if (lock >= 0)
    close (lock);
  return ok;
}

gboolean
plb_saved_remember (const char *id, const char *token, GError **error)
{
  return edit (id, TRUE, token, error);
}

gboolean
plb_saved_forget (const char *text, GError **error)
{
  g_auto (GStrv) known = plb_saved_list (NULL);
  g_autoptr (PlbDeviceId) id
      = g_strv_contains ((const char *const *) known, text) ? NULL : plb_device_id_parse (text, NULL);

  return edit (id != NULL ? id->text : text, FALSE, NULL, error);
}

char *
plb_saved_add (const char *text, const PlbReach *reach, GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbDeviceId) id = plb_device_id_parse (text, error);
  PlbReach own = reach != NULL ? *reach : (PlbReach){ 0 };
  g_autoptr (GError) cause = NULL;

  if (id == NULL)
    return NULL;
  if (id->address == NULL || id->rest != NULL)
    {
      g_set_error (
          error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_BAD_ID,
          _ ("“%s” cannot be added. Give adb:HOST:PORT, server:HOST:PORT, ssh:USER@HOST or tcp:HOST:PORT."),
          id->text);
      return NULL;
    }

  g_autofree char *token = id->route == PLB_ROUTE_AGENT ? plb_served_device_choose_token (id, &own) : NULL;
  own.token = token;

  g_autoptr (GPtrArray) devices = plb_route_list (id->text, &own, cancellable, &cause);
  if (cause != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return NULL;
    }
  return (id->route == PLB_ROUTE_SERVER || plb_device_check_ready (devices->pdata[0], error))
                 && plb_saved_remember (id->text, own.token, error)
             ? g_strdup (id->text)
             : NULL;
}

gboolean
plb_saved_pair (const char *address, const char *code, GCancellable *cancellable, GError **error)
{
  g_autofree char *text = g_strconcat ("adb:", address, NULL);
  g_autoptr (PlbDeviceId) id = plb_device_id_parse (text, NULL);
  g_autofree char *port = id != NULL ? g_strdup_printf (":%d", id->port) : NULL;
  g_autoptr (GString) digits = g_string_new (code);

  g_string_replace (digits, " ", "", 0);
  if (id == NULL || !g_str_has_suffix (address, port))
    g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_BAD_ID,
                         _ ("Give the address that the device shows beside the code, as HOST:PORT."));
  else if (digits->len != PAIRING_CODE_LENGTH || strspn (digits->str, G_CSET_DIGITS) != digits->len)
    g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_BAD_ID,
                         _ ("A pairing code is the six digits that the device shows."));
  else
    return plb_adb_pair (id->address, digits->str, cancellable, error);
  return FALSE;
}

GStrv
plb_saved_list (GError **error)
{
  g_autoptr (GKeyFile) file = load (error);
  GStrv groups = file != NULL ? g_key_file_get_groups (file, NULL) : g_new0 (char *, 1);

  for (char **group = groups; *group != NULL; group++)
    {
      g_autofree char *escaped = *group;
      char *id = g_uri_unescape_string (escaped, NULL);

      *group = id != NULL ? id : g_strdup (escaped);
    }
  return groups;
}

char *
plb_saved_dup_entry (PlbDevice *device)
{
  const char *id = plb_device_get_id (device);
  g_autofree char *entry = g_strndup (id, g_str_has_prefix (id, "server:") ? strcspn (id, "/") : strlen (id));
  g_auto (GStrv) known = plb_saved_list (NULL);

  return g_strv_contains ((const char *const *) known, entry) ? g_steal_pointer (&entry) : NULL;
}

char *
plb_saved_dup_token (const char *id)
{
  g_autoptr (GKeyFile) file = load (NULL);
  g_autofree char *group = dup_group (id);

  return file != NULL ? g_key_file_get_string (file, group, "token", NULL) : NULL;
}
