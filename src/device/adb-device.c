/* A phone, an emulator or a Linux board that runs adbd, behind an adb server or reached directly. */

#include "config.h"

#include "adb/direct.h"
#include "adb/sync.h"
#include "device/device-private.h"

#include <glib/gi18n.h>

#define PLB_TYPE_ADB_DEVICE (plb_adb_device_get_type ())
G_DECLARE_FINAL_TYPE (PlbAdbDevice, plb_adb_device, PLB, ADB_DEVICE, PlbDevice)

struct _PlbAdbDevice
{
  PlbDevice parent_instance;
  char *serial;
  char *server;
  PlbAdbTarget target;
};

G_DEFINE_FINAL_TYPE (PlbAdbDevice, plb_adb_device, PLB_TYPE_DEVICE)

static gboolean
server_is_gone (const char *server, GCancellable *cancellable)
{
  g_autoptr (GSocket) socket = plb_adb_server_connect (server, FALSE, cancellable, NULL);

  /* A server that is being killed may still accept. */
  return socket == NULL || !plb_adb_socket_request (socket, "host:version", cancellable, NULL);
}

/* Returns: FALSE if it is none of what only a direct link can meet */
static gboolean
explain_direct (PlbDevice *device, const GError *cause, GError **error)
{
  g_autofree char *fault = plb_adb_direct_dup_fault (&PLB_ADB_DEVICE (device)->target);
  const char *name = plb_device_get_name (device);

  if (cause->code == PLB_ADB_ERROR_TIMED_OUT)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED,
                 _ ("%s does not answer. Check the cable or the network, and try again."), name);
  else if (cause->code == PLB_ADB_ERROR_CLOSED && fault != NULL)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_LINK_LOST,
                 /* Translators: a device, and a clause such as "a packet is oversized". */
                 _ ("The connection to %s was lost: %s. Try again; over USB, with another cable."), name,
                 fault);
  else if (cause->code == PLB_ADB_ERROR_CLOSED)
    g_set_error (
        error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_LINK_LOST,
        _ ("The connection to %s was lost: the device was disconnected or restarted. Check the cable or "
           "the network, and try again."),
        name);
  else if (cause->code == PLB_ADB_ERROR_NOT_FOUND)
    g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_LINK_LOST, cause->message);
  else
    return FALSE;
  return TRUE;
}

/* Puts what adb reported in the user's terms. */
static void
explain (PlbDevice *device, const GError *cause, GCancellable *cancellable, GError **error)
{
  const PlbAdbTarget *target = &PLB_ADB_DEVICE (device)->target;
  const char *name = plb_device_get_name (device);

  if (g_cancellable_set_error_if_cancelled (cancellable, error)
      || (cause->domain == PLB_ADB_ERROR && target->route != PLB_ADB_ROUTE_SERVER
          && explain_direct (device, cause, error)))
    return;
  if (cause->domain != PLB_ADB_ERROR)
    g_propagate_error (error, g_error_copy (cause));
  else if (cause->code == PLB_ADB_ERROR_TIMED_OUT)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED,
                 _ ("%s does not answer. Reconnect it; if that does not help, run “adb kill-server”."), name);
  else if (cause->code == PLB_ADB_ERROR_NO_SERVER
           || (cause->code == PLB_ADB_ERROR_CLOSED && server_is_gone (target->server, cancellable)))
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_LINK_LOST,
                 _ ("The connection to %s was lost because the adb server stopped. Another version of adb "
                    "may have restarted it: use one version for all your tools, and try again."),
                 name);
  else if (cause->code == PLB_ADB_ERROR_CLOSED)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_LINK_LOST,
                 _ ("The connection to %s was lost: the device was disconnected or restarted, or the adb "
                    "server restarted. Check the cable or the network, and try again."),
                 name);
  else if (cause->code == PLB_ADB_ERROR_REFUSED && g_str_equal (cause->message, "closed"))
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
                 _ ("%s refused to open a shell. Plumbline needs the adbd of Android 7 or later."), name);
  else if (cause->code == PLB_ADB_ERROR_REFUSED)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_READY,
                 _ ("adb cannot reach %s: “%s”. Reconnect the device, and tap Allow if it asks."), name,
                 cause->message);
  else
    g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED, cause->message);
}

static PlbPipe *
plb_adb_device_spawn (PlbDevice *device, const char *const *argv, GCancellable *cancellable, GError **error)
{
  g_autofree char *words = plb_adb_quote (argv);
  /* adbd hangs up on the process that it started, which has to be the program and not its shell. */
  g_autofree char *command = g_strconcat ("exec ", words, NULL);
  g_autoptr (GError) cause = NULL;
  PlbAdbShell *shell = plb_adb_shell_open (&PLB_ADB_DEVICE (device)->target, command, cancellable, &cause);

  if (shell != NULL)
    return plb_shell_pipe_new (device, shell, explain);
  explain (device, cause, cancellable, error);
  return NULL;
}

static gboolean
plb_adb_device_push (PlbDevice *device, GBytes *contents, const char *path, guint mode,
                     GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (plb_adb_push (&PLB_ADB_DEVICE (device)->target, contents, path, mode, cancellable, &cause))
    return TRUE;
  if (g_error_matches (cause, PLB_ADB_ERROR, PLB_ADB_ERROR_REFUSED))
    g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED, cause->message);
  else
    explain (device, cause, cancellable, error);
  return FALSE;
}

static void
plb_adb_device_finalize (GObject *object)
{
  g_free (PLB_ADB_DEVICE (object)->serial);
  g_free (PLB_ADB_DEVICE (object)->server);
  G_OBJECT_CLASS (plb_adb_device_parent_class)->finalize (object);
}

static void
plb_adb_device_class_init (PlbAdbDeviceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_adb_device_finalize;
  PLB_DEVICE_CLASS (klass)->read_facts = plb_shell_read_facts;
  PLB_DEVICE_CLASS (klass)->install_agent = plb_shell_install_agent;
  PLB_DEVICE_CLASS (klass)->push = plb_adb_device_push;
  PLB_DEVICE_CLASS (klass)->spawn = plb_adb_device_spawn;
}

static void
plb_adb_device_init (PlbAdbDevice *self)
{
}

static const char *
describe_route (const PlbAdbEntry *entry)
{
  if (entry->is_usb)
    return _ ("USB (adb)");
  if (g_str_has_prefix (entry->serial, "emulator-"))
    return _ ("Emulator (adb)");
  if (strchr (entry->serial, ':') != NULL || strstr (entry->serial, "._tcp") != NULL)
    return _ ("Network (adb)");
  return "adb";
}

static gboolean
needs_transport_id (const PlbAdbEntry *entry, GPtrArray *entries)
{
  for (guint i = 0; i < entries->len; i++)
    {
      const PlbAdbEntry *other = entries->pdata[i];

      if (other != entry && g_str_equal (other->serial, entry->serial))
        return TRUE;
    }
  return g_str_equal (entry->serial, "(no serial number)")
         || g_str_equal (entry->serial, PLB_LOCAL_DEVICE_ID);
}

PlbDevice *
plb_adb_device_new (const char *id, const PlbAdbTarget *target, const PlbAdbEntry *entry)
{
  PlbAdbDevice *self = g_object_new (PLB_TYPE_ADB_DEVICE, NULL);
  g_autofree char *route = target->server != NULL ? g_strdup_printf (_ ("adb server at %s"), target->server)
                                                  : g_strdup (describe_route (entry));

  self->target = *target;
  self->target.serial = self->serial = g_strdup (target->serial);
  self->target.server = self->server = g_strdup (target->server);
  plb_device_describe (PLB_DEVICE (self), id, entry->model != NULL ? entry->model : id, route, entry->state);
  plb_device_set_incarnation (PLB_DEVICE (self), entry->transport_id << 2 | target->route);
  return PLB_DEVICE (self);
}

GPtrArray *
plb_adb_devices_new (const char *server, GPtrArray *entries)
{
  GPtrArray *devices = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < entries->len; i++)
    {
      const PlbAdbEntry *entry = entries->pdata[i];
      PlbAdbTarget target = { entry->serial, needs_transport_id (entry, entries) ? entry->transport_id : 0,
                              .server = server };
      g_autoptr (GString) id = g_string_new (NULL);

      if (server != NULL)
        g_string_printf (id, "server:%s/", server);
      g_string_append (id, entry->serial);
      if (needs_transport_id (entry, entries))
        g_string_append_printf (id, "#%" G_GUINT64_FORMAT, entry->transport_id);
      g_ptr_array_add (devices, plb_adb_device_new (id->str, &target, entry));
    }
  return devices;
}

const PlbAdbTarget *
plb_device_get_adb_target (PlbDevice *self)
{
  return PLB_IS_ADB_DEVICE (self) ? &PLB_ADB_DEVICE (self)->target : NULL;
}
