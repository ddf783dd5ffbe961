/* The ways to an adbd that need no adb server. */

#include "config.h"

#include "adb/direct.h"
#include "adb/usb.h"
#include "device/routes.h"

#define ALLOW_PATIENCE_MS 60000
/* Long enough for the question to appear on the device. */
#define GLANCE_MS 500

typedef struct
{
  const PlbReach *reach;
  const char *id;
  const char *model;
} Wait;

gboolean
plb_usb_is_ours (const GError *why)
{
  g_auto (GStrv) environment = g_get_environ ();
  gboolean is_local = FALSE;
  g_autoptr (GSocketConnectable) address = plb_adb_server_address (environment, &is_local, NULL);

  return is_local && g_error_matches (why, PLB_ADB_ERROR, PLB_ADB_ERROR_NO_SERVER)
         && plb_adb_usb_is_enabled ();
}

GPtrArray *
plb_usb_devices_new (void)
{
  g_autoptr (GPtrArray) entries = plb_adb_usb_list ();
  GPtrArray *devices = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < entries->len; i++)
    {
      const PlbAdbEntry *entry = entries->pdata[i];
      g_autofree char *id = g_strconcat ("usb:", entry->serial, NULL);
      PlbDevice *device = plb_absent_device_new (id, entry->model, entry->state, NULL);

      plb_device_set_incarnation (device, entry->transport_id);
      g_ptr_array_add (devices, device);
    }
  return devices;
}

static const PlbAdbEntry *
find_entry (GPtrArray *entries, const char *serial)
{
  for (guint i = 0; entries != NULL && i < entries->len; i++)
    if (g_str_equal (((PlbAdbEntry *) entries->pdata[i])->serial, serial))
      return entries->pdata[i];
  return NULL;
}

static void
on_waiting (gpointer data)
{
  const Wait *wait = data;
  g_autoptr (PlbDevice) device = plb_absent_device_new (wait->id, wait->model, "unauthorized", NULL);

  if (wait->reach->on_waiting != NULL)
    wait->reach->on_waiting (device, wait->reach->user_data);
}

PlbDevice *
plb_direct_device_open (const PlbDeviceId *id, const PlbReach *reach, GCancellable *cancellable,
                        GError **error)
{
  gboolean is_usb = id->route == PLB_ROUTE_USB;
  PlbAdbTarget target = { is_usb ? id->rest : id->address };
  g_autoptr (GPtrArray) listed = plb_adb_list_devices (NULL, FALSE, cancellable, NULL);
  const PlbAdbEntry *known = find_entry (listed, target.serial);

  /* A server keeps a network device in its list long after it has lost it. */
  if (known != NULL && (is_usb || g_str_equal (known->state, "device")))
    return plb_adb_device_new (id->text, &target, known);

  g_autoptr (GPtrArray) plugged = is_usb ? plb_adb_usb_list () : NULL;
  const PlbAdbEntry *found = find_entry (plugged, target.serial);
  PlbAdbEntry entry = found != NULL ? *found : (PlbAdbEntry){ (char *) target.serial };
  Wait wait = { reach, id->text, entry.model };
  PlbAdbConsent consent = { reach->on_waiting != NULL ? ALLOW_PATIENCE_MS : GLANCE_MS, on_waiting, &wait };
  g_autoptr (GError) cause = NULL;
  g_autofree char *model = NULL;

  target.route = is_usb ? PLB_ADB_ROUTE_USB : PLB_ADB_ROUTE_TCP;
  if (plb_adb_direct_reach (&target, &consent, &model, cancellable, &cause))
    {
      entry.state = (char[]){ "device" };
      entry.model = model != NULL ? model : entry.model;
      return plb_adb_device_new (id->text, &target, &entry);
    }
  if (g_error_matches (cause, PLB_ADB_ERROR, PLB_ADB_ERROR_UNAUTHORIZED))
    return plb_absent_device_new (id->text, entry.model, "unauthorized", NULL);
  if (g_error_matches (cause, PLB_ADB_ERROR, PLB_ADB_ERROR_NO_PERMISSION))
    return plb_absent_device_new (id->text, entry.model, "no permissions", NULL);
  if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_FOUND, cause->message);
  return NULL;
}
