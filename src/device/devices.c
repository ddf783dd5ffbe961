/* Listing devices, and choosing one by its id. */

#include "config.h"

#include <glib/gi18n.h>

#include "device/routes.h"
#include "device/saved.h"

static const PlbReach plain;

static GPtrArray *
devices_new (void)
{
  return g_ptr_array_new_with_free_func (g_object_unref);
}

static GPtrArray *
list_server (const char *server, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) entries = plb_adb_list_devices (server, TRUE, cancellable, error);

  if (entries == NULL && server != NULL && error != NULL && (*error)->domain == PLB_ADB_ERROR)
    {
      g_autofree char *said = (*error)->message;

      (*error)->message = g_strconcat (
          said, " ", _ ("On that computer, run “adb -a start-server”, or forward its port with ssh."), NULL);
    }
  return entries == NULL ? NULL : plb_adb_devices_new (server, entries);
}

/* With no server, these are the USB devices, which are not opened yet. */
static GPtrArray *
list_attached (GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GPtrArray *devices = list_server (NULL, cancellable, &cause);

  if (devices == NULL && plb_usb_is_ours (cause))
    return plb_usb_devices_new ();
  if (devices == NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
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

static PlbDevice *open_id (const char *text, const PlbReach *reach, GCancellable *cancellable,
                           GError **error);

static PlbDevice *
open_attached (PlbDevice *device, const PlbReach *reach, GCancellable *cancellable, GError **error)
{
  return plb_device_speaks_adb (device) ? g_object_ref (device)
                                        : open_id (plb_device_get_id (device), reach, cancellable, error);
}

static PlbDevice *
find_only (const PlbReach *reach, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GPtrArray) devices = list_attached (cancellable, &cause);
  g_autofree char *ids = NULL;

  /* A server that misbehaves may hide the phone that the user means. */
  if (cause != NULL && !g_error_matches (cause, PLB_ADB_ERROR, PLB_ADB_ERROR_NO_SERVER))
    {
      if (!g_cancellable_set_error_if_cancelled (cancellable, error))
        g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
                     _ ("%s\nTo use this computer without adb, choose the device “local”."), cause->message);
      return NULL;
    }
  if (devices == NULL || devices->len == 0)
    return plb_local_device_new ();
  if (devices->len == 1)
    return open_attached (devices->pdata[0], reach, cancellable, error);

  ids = join_ids (devices);
  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_AMBIGUOUS,
               _ ("Several devices are attached. Choose one with -d or ANDROID_SERIAL: %s"), ids);
  return NULL;
}

static PlbDevice *
find_listed (const PlbDeviceId *id, const PlbReach *reach, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GPtrArray) devices = id->address != NULL ? list_server (id->address, cancellable, &cause)
                                                      : list_attached (cancellable, &cause);
  g_autofree char *on_usb = g_strconcat ("usb:", id->text, NULL);

  if (devices == NULL)
    {
      if (!g_cancellable_set_error_if_cancelled (cancellable, error) && cause != NULL)
        g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_FOUND,
                     _ ("Could not look for the device “%s”. %s"), id->text, cause->message);
      return NULL;
    }
  for (guint i = 0; i < devices->len; i++)
    if (g_strv_contains ((const char *[]){ id->text, on_usb, NULL }, plb_device_get_id (devices->pdata[i]))
        || (id->rest == NULL && devices->len == 1))
      return open_attached (devices->pdata[i], reach, cancellable, error);

  g_autofree char *ids = join_ids (devices);
  g_set_error (
      error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_FOUND,
      id->rest == NULL && devices->len > 1
          ? _ ("“%s” has several devices. Choose one of: %s")
          : _ ("The device “%s” is not attached. Plug it in with USB debugging on, or choose one of: %s"),
      id->text, ids);
  return NULL;
}

static PlbDevice *
find_discovered (const PlbDeviceId *id, const PlbReach *reach, GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbDevice) carrier = plb_devices_reach (id->rest, reach, cancellable, error);

  if (carrier == NULL || plb_device_speaks_adb (carrier))
    return carrier != NULL ? plb_served_device_discover (carrier, cancellable, error) : NULL;
  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_BAD_ID,
               _ ("“%s” is not an adb device. Give its agent server’s address, as tcp:HOST:PORT."), id->rest);
  return NULL;
}

/* Returns: a device in any state */
static PlbDevice *
open_id (const char *text, const PlbReach *reach, GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbDeviceId) id = plb_device_id_parse (text, error);

  if (id == NULL)
    return NULL;
  switch (id->route)
    {
    case PLB_ROUTE_USB:
    case PLB_ROUTE_ADB:
      return plb_direct_device_open (id, reach, cancellable, error);
    case PLB_ROUTE_SSH:
      return plb_ssh_device_open (id, cancellable, error);
    case PLB_ROUTE_AGENT:
      return plb_served_device_open (id, reach, cancellable, error);
    case PLB_ROUTE_DISCOVERED:
      return find_discovered (id, reach, cancellable, error);
    default:
      return g_str_equal (text, PLB_LOCAL_DEVICE_ID) ? plb_local_device_new ()
                                                     : find_listed (id, reach, cancellable, error);
    }
}

PlbDevice *
plb_devices_reach (const char *id, const PlbReach *reach, GCancellable *cancellable, GError **error)
{
  const char *usual = g_getenv ("ANDROID_SERIAL");

  if (id == NULL && usual != NULL && *usual != '\0')
    id = usual;
  if (reach == NULL)
    reach = &plain;

  g_autoptr (PlbDevice) device
      = id != NULL ? open_id (id, reach, cancellable, error) : find_only (reach, cancellable, error);
  return device != NULL && plb_device_check_ready (device, error) ? g_steal_pointer (&device) : NULL;
}

GPtrArray *
plb_route_list (const char *text, const PlbReach *reach, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (PlbDeviceId) id = plb_device_id_parse (text, NULL);
  gboolean is_server = id != NULL && id->route == PLB_ROUTE_SERVER && id->rest == NULL;
  GPtrArray *devices = is_server ? list_server (id->address, cancellable, &cause) : NULL;
  g_autofree char *saved = plb_saved_dup_token (text);
  /* PLUMBLINE_TOKEN is for one server, and this may be any. */
  PlbReach own = { reach->token != NULL ? reach->token : saved, reach->on_waiting, reach->user_data };
  PlbDevice *device = is_server ? NULL : open_id (text, &own, cancellable, &cause);

  if (devices == NULL)
    devices = devices_new ();
  if (device == NULL && devices->len == 0)
    device = plb_absent_device_new (text, NULL, "offline",
                                    cause != NULL ? cause->message : _ ("This adb server has no devices."));
  if (device != NULL)
    g_ptr_array_add (devices, device);
  if (cause != NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  return devices;
}

/* One line of the list, or a server's several, looked into on a thread of its own. */
typedef struct
{
  const char *id;    /* to open, or else */
  PlbDevice *device; /* one that is open */
  GCancellable *cancellable;
  GThread *thread;
} Visit;

static gpointer
visit (gpointer data)
{
  const Visit *self = data;
  GPtrArray *devices
      = self->id != NULL ? plb_route_list (self->id, &plain, self->cancellable, NULL) : devices_new ();

  if (self->id == NULL)
    g_ptr_array_add (devices, g_object_ref (self->device));
  for (guint i = devices->len; i-- > 0;)
    if (plb_device_speaks_adb (devices->pdata[i])
        && plb_device_get_state (devices->pdata[i]) == PLB_DEVICE_READY)
      {
        PlbDevice *served = plb_served_device_discover (devices->pdata[i], self->cancellable, NULL);

        if (served != NULL)
          g_ptr_array_insert (devices, (int) i + 1, served);
      }
  return devices;
}

GPtrArray *
plb_devices_list (char **out_problem, GCancellable *cancellable)
{
  g_autoptr (GError) of_adb = NULL;
  g_autoptr (GError) of_saved = NULL;
  g_autoptr (GPtrArray) attached = list_attached (cancellable, &of_adb);
  g_auto (GStrv) saved = plb_saved_list (&of_saved);
  guint n_attached = attached != NULL ? attached->len : 0;
  guint n_visits = n_attached + g_strv_length (saved);
  g_autofree Visit *visits = g_new0 (Visit, n_visits);
  GPtrArray *devices = devices_new ();

  for (guint i = 0; i < n_visits; i++)
    {
      PlbDevice *device = i < n_attached ? attached->pdata[i] : NULL;

      visits[i] = (Visit){ device == NULL                   ? saved[i - n_attached]
                           : plb_device_speaks_adb (device) ? NULL
                                                            : plb_device_get_id (device),
                           device, cancellable };
      visits[i].thread = g_thread_new ("plb-visit", visit, &visits[i]);
    }
  for (guint i = 0; i < n_visits; i++)
    g_ptr_array_extend_and_steal (devices, g_thread_join (visits[i].thread));
  g_ptr_array_add (devices, plb_local_device_new ());

  if (out_problem != NULL)
    *out_problem = of_saved != NULL ? g_strdup (of_saved->message)
                   : of_adb != NULL ? g_strdup (of_adb->message)
                                    : NULL;
  return devices;
}
