#include "config.h"

#include "device/android/users.h"

#include <glib/gi18n.h>

#include "device/command.h"

#define FLAG_MANAGED_PROFILE 0x20
#define FLAG_PROFILE 0x1000

static void
user_free (gpointer data)
{
  g_free (((PlbAndroidUser *) data)->name);
  g_free (data);
}

GPtrArray *
plb_android_parse_users (const char *text)
{
  g_autoptr (GRegex) pattern
      = g_regex_new ("^\\s*UserInfo\\{(\\d{1,9}):(.*):([[:xdigit:]]+)\\}(.*)", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  GPtrArray *users = g_ptr_array_new_with_free_func (user_free);

  for (g_regex_match (pattern, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_auto (GStrv) parts = g_match_info_fetch_all (match);
      PlbAndroidUser user
          = { (int) g_ascii_strtoll (parts[1], NULL, 10), g_strdup (parts[2]),
              strstr (parts[4], "running") != NULL,
              (g_ascii_strtoull (parts[3], NULL, 16) & (FLAG_MANAGED_PROFILE | FLAG_PROFILE)) != 0 };

      g_ptr_array_add (users, g_memdup2 (&user, sizeof user));
    }
  return users;
}

GPtrArray *
plb_android_list_users (PlbDevice *device, GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbOutput) output
      = plb_device_run (device, PLB_ARGV ("sh", "-c", "am get-current-user; pm list users"),
                        PLB_COMMAND_TIMEOUT_S, cancellable, error);
  GPtrArray *users = output != NULL ? plb_android_parse_users (output->out) : NULL;

  for (guint i = 0; users != NULL && i < users->len; i++)
    {
      PlbAndroidUser *user = users->pdata[i];

      if ((user->is_current = user->id == g_ascii_strtoll (output->out, NULL, 10)))
        g_ptr_array_insert (users, 0, g_ptr_array_steal_index (users, i));
    }
  return users;
}

gboolean
plb_android_check_user (PlbDevice *device, int id, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) users = plb_android_list_users (device, cancellable, error);
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; users != NULL && i < users->len; i++)
    {
      const PlbAndroidUser *user = users->pdata[i];

      if (user->id == id && !user->is_running)
        g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_READY,
                     user->is_profile
                         ? _ ("The profile “%s” is paused. Turn it on in the device’s quick settings.")
                         : _ ("The user “%s” is not running. Switch to it on the device."),
                     user->name);
      if (user->id == id)
        return user->is_running;
      g_string_append_printf (names, "%s%d (%s)", i > 0 ? ", " : "", user->id, user->name);
    }
  if (names->len > 0)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_FOUND,
                 _ ("%s has no user %d. Choose one of: %s"), plb_device_get_name (device), id, names->str);
  return users != NULL && names->len == 0;
}
