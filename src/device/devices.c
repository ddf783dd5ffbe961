/* Listing devices, and choosing one by its id. */

#include "config.h"

#include "device/device-private.h"
#include "device/monitor.h"

#include <glib/gi18n.h>

static GPtrArray *
list_adb_devices (GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) entries = plb_adb_list_devices (cancellable, error);

  return entries == NULL ? NULL : plb_adb_devices_new (entries);
}

GPtrArray *
plb_devices_list (char **out_adb_problem, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  GPtrArray *devices = list_adb_devices (cancellable, &error);

  if (out_adb_problem != NULL)
    *out_adb_problem = error == NULL ? NULL : g_strdup (error->message);
  if (devices == NULL)
    devices = g_ptr_array_new_with_free_func (g_object_unref);
  g_ptr_array_add (devices, plb_local_device_new ());
  return devices;
}

static char *
join_ids (GPtrArray *devices)
{
  GString *ids = g_string_new (NULL);

  for (guint i = 0; i < devices->len; i++)
    g_string_append_printf (ids, "%s, ", plb_device_get_id (devices->pdata[i]));
  return g_string_free (g_string_append (ids, PLB_LOCAL_DEVICE_ID), FALSE);
}

static PlbDevice *
ref_if_ready (PlbDevice *device, GError **error)
{
  return plb_device_check_ready (device, error) ? g_object_ref (device) : NULL;
}

static PlbDevice *
find_only (GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GPtrArray) devices = list_adb_devices (cancellable, &cause);
  g_autofree char *ids = NULL;

  /* A server that misbehaves may hide the phone that the user means. */
  if (devices == NULL && !g_error_matches (cause, PLB_ADB_ERROR, PLB_ADB_ERROR_NO_SERVER))
    {
      if (!g_cancellable_set_error_if_cancelled (cancellable, error))
        g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
                     _ ("%s\nTo use this computer without adb, choose the device “local”."), cause->message);
      return NULL;
    }
  if (devices == NULL || devices->len == 0)
    return plb_local_device_new ();
  if (devices->len == 1)
    return ref_if_ready (devices->pdata[0], error);

  ids = join_ids (devices);
  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_AMBIGUOUS,
               _ ("Several devices are attached. Choose one with -d or ANDROID_SERIAL: %s"), ids);
  return NULL;
}

static gboolean
is_direct_id (const char *id)
{
  return g_str_has_prefix (id, "usb:") || g_str_has_prefix (id, "adb:") || g_str_has_prefix (id, "ssh:")
         || g_str_has_prefix (id, "tcp:");
}

static PlbDevice *
find_by_id (const char *id, GCancellable *cancellable, GError **error)
{
  g_autofree char *wanted = g_utf8_make_valid (id, -1);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GPtrArray) devices = NULL;
  g_autofree char *ids = NULL;

  if (is_direct_id (id))
    {
      g_set_error (
          error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_FOUND,
          _ ("Devices of the form “%.4s…” are not supported yet. Attach the device to the adb server "
             "(with a cable, or “adb connect HOST:PORT”) and give its serial."),
          wanted);
      return NULL;
    }

  devices = list_adb_devices (cancellable, &cause);
  if (devices == NULL)
    {
      if (!g_cancellable_set_error_if_cancelled (cancellable, error))
        g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_FOUND,
                     _ ("Could not look for the device “%s”. %s"), wanted, cause->message);
      return NULL;
    }
  for (guint i = 0; i < devices->len; i++)
    if (g_str_equal (plb_device_get_id (devices->pdata[i]), wanted))
      return ref_if_ready (devices->pdata[i], error);

  ids = join_ids (devices);
  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_FOUND,
               _ ("The device “%s” is not attached. Plug it in with USB debugging on, or choose one of: %s"),
               wanted, ids);
  return NULL;
}

PlbDevice *
plb_devices_find (const char *id, GCancellable *cancellable, GError **error)
{
  if (id == NULL)
    {
      id = g_getenv ("ANDROID_SERIAL");
      if (id == NULL || *id == '\0')
        return find_only (cancellable, error);
    }
  return g_str_equal (id, PLB_LOCAL_DEVICE_ID) ? plb_local_device_new ()
                                               : find_by_id (id, cancellable, error);
}
