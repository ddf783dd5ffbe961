/* A device behind the adb server: a phone, an emulator, or a Linux board that runs adbd. */

#include "config.h"

#include "adb/shell.h"
#include "adb/sync.h"
#include "device/command.h"
#include "device/device-private.h"

#include <glib/gi18n.h>

/* A device that is well answers these small scripts at once. */
#define SCRIPT_TIMEOUT_S 8

#define PLB_TYPE_ADB_DEVICE (plb_adb_device_get_type ())
G_DECLARE_FINAL_TYPE (PlbAdbDevice, plb_adb_device, PLB, ADB_DEVICE, PlbDevice)

struct _PlbAdbDevice
{
  PlbDevice parent_instance;
  char *serial;
  guint64 transport_id;
  PlbAdbTarget target;
};

G_DEFINE_FINAL_TYPE (PlbAdbDevice, plb_adb_device, PLB_TYPE_DEVICE)

#define PLB_TYPE_ADB_PIPE (plb_adb_pipe_get_type ())
G_DECLARE_FINAL_TYPE (PlbAdbPipe, plb_adb_pipe, PLB, ADB_PIPE, PlbPipe)

struct _PlbAdbPipe
{
  PlbPipe parent_instance;
  PlbDevice *device;
  PlbAdbShell *shell;
};

G_DEFINE_FINAL_TYPE (PlbAdbPipe, plb_adb_pipe, PLB_TYPE_PIPE)

static gboolean
server_is_gone (GCancellable *cancellable)
{
  g_autoptr (GSocket) socket = plb_adb_server_connect (FALSE, cancellable, NULL);

  /* A server that is being killed may still accept. */
  return socket == NULL || !plb_adb_socket_request (socket, "host:version", cancellable, NULL);
}

/* Puts what adb reported in the user's terms. */
static void
explain (PlbDevice *device, const GError *cause, GCancellable *cancellable, GError **error)
{
  const char *name = plb_device_get_name (device);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return;
  if (cause->domain != PLB_ADB_ERROR)
    g_propagate_error (error, g_error_copy (cause));
  else if (cause->code == PLB_ADB_ERROR_TIMED_OUT)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED,
                 _ ("%s does not answer. Reconnect it; if that does not help, run “adb kill-server”."), name);
  else if (cause->code == PLB_ADB_ERROR_NO_SERVER
           || (cause->code == PLB_ADB_ERROR_CLOSED && server_is_gone (cancellable)))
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

static gssize
plb_adb_pipe_read (PlbPipe *pipe, void *buffer, gsize size, int timeout_ms, GCancellable *cancellable,
                   GError **error)
{
  PlbAdbPipe *self = PLB_ADB_PIPE (pipe);
  g_autoptr (GError) cause = NULL;
  gssize count = plb_adb_shell_read (self->shell, buffer, size, timeout_ms, cancellable, &cause);

  if (count < 0)
    explain (self->device, cause, cancellable, error);
  return count;
}

static gboolean
plb_adb_pipe_write (PlbPipe *pipe, const void *data, gsize size, GCancellable *cancellable, GError **error)
{
  PlbAdbPipe *self = PLB_ADB_PIPE (pipe);
  g_autoptr (GError) cause = NULL;

  if (plb_adb_shell_write (self->shell, data, size, cancellable, &cause))
    return TRUE;
  if (error != NULL)
    explain (self->device, cause, cancellable, error);
  return FALSE;
}

static char *
plb_adb_pipe_dup_stderr (PlbPipe *pipe)
{
  const GString *text = plb_adb_shell_get_stderr (PLB_ADB_PIPE (pipe)->shell);

  return g_utf8_make_valid (text->str, text->len);
}

static int
plb_adb_pipe_get_exit_status (PlbPipe *pipe)
{
  return plb_adb_shell_get_exit_status (PLB_ADB_PIPE (pipe)->shell);
}

static void
plb_adb_pipe_finalize (GObject *object)
{
  PlbAdbPipe *self = PLB_ADB_PIPE (object);

  plb_adb_shell_free (self->shell);
  g_object_unref (self->device);
  G_OBJECT_CLASS (plb_adb_pipe_parent_class)->finalize (object);
}

static void
plb_adb_pipe_class_init (PlbAdbPipeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_adb_pipe_finalize;
  PLB_PIPE_CLASS (klass)->read = plb_adb_pipe_read;
  PLB_PIPE_CLASS (klass)->write = plb_adb_pipe_write;
  PLB_PIPE_CLASS (klass)->dup_stderr = plb_adb_pipe_dup_stderr;
  PLB_PIPE_CLASS (klass)->get_exit_status = plb_adb_pipe_get_exit_status;
}

static void
plb_adb_pipe_init (PlbAdbPipe *self)
{
}

static PlbPipe *
plb_adb_device_spawn (PlbDevice *device, const char *const *argv, GCancellable *cancellable, GError **error)
{
  g_autofree char *words = plb_adb_quote (argv);
  /* adbd hangs up on the process that it started, which has to be the program and not its shell. */
  g_autofree char *command = g_strconcat ("exec ", words, NULL);
  g_autoptr (GError) cause = NULL;
  PlbAdbShell *shell = plb_adb_shell_open (&PLB_ADB_DEVICE (device)->target, command, cancellable, &cause);
  PlbAdbPipe *pipe;

  if (shell == NULL)
    {
      explain (device, cause, cancellable, error);
      return NULL;
    }
  pipe = g_object_new (PLB_TYPE_ADB_PIPE, NULL);
  pipe->device = g_object_ref (device);
  pipe->shell = shell;
  return PLB_PIPE (pipe);
}

/* Runs a script that prints "KEY=VALUE" lines. */
static GStrv
ask (PlbDevice *device, const char *script, GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbOutput) output
      = plb_device_run (device, PLB_ARGV ("sh", "-c", script), SCRIPT_TIMEOUT_S, cancellable, error);

  return output == NULL ? NULL : g_strsplit_set (output->out, "\r\n", -1);
}

static const char *
get_answer (GStrv answers, const char *key)
{
  const char *value = g_environ_getenv (answers, key);

  return value != NULL ? value : "";
}

/* Android's list comes first: a phone with a 64-bit kernel may run only 32-bit programs. */
static char *
choose_arch (const char *abis, const char *machine)
{
  g_autofree char *joined = g_strconcat (abis, ",", machine, NULL);
  g_auto (GStrv) names = g_strsplit (joined, ",", -1);

  /* An x86 emulator lists Arm ABIs that only its apps can use, through a translator. */
  if (g_str_equal (names[0], "x86"))
    return g_strdup (g_str_equal (machine, "x86_64") ? machine : names[0]);
  for (char **name = names; *name != NULL; name++)
    if (plb_agent_arch_for (*name) != NULL)
      return g_strdup (plb_agent_arch_for (*name));
  return g_strdup (machine);
}

static gboolean
plb_adb_device_read_facts (PlbDevice *device, PlbDeviceFacts *facts, GCancellable *cancellable,
                           GError **error)
{
  static const char script[] = "echo \"machine=$(uname -m)\"; echo \"kernel=$(uname -r)\";"
                               "echo \"android=$(getprop ro.build.version.release)\";"
                               "echo \"tools=$(command -v am >/dev/null && command -v pm)\";"
                               "echo \"model=$(getprop ro.product.model)\";"
                               "echo \"abis=$(getprop ro.product.cpu.abilist)\"";
  g_auto (GStrv) answers = ask (device, script, cancellable, error);
  const char *model;

  if (answers == NULL)
    return FALSE;
  model = get_answer (answers, "model");
  facts->name = g_strdup (*model != '\0' ? model : plb_device_get_name (device));
  facts->arch = choose_arch (get_answer (answers, "abis"), get_answer (answers, "machine"));
  facts->is_android = *get_answer (answers, "android") != '\0' || *get_answer (answers, "tools") != '\0';
  facts->system = facts->is_android
                      ? g_strchomp (g_strconcat ("Android ", get_answer (answers, "android"), NULL))
                      : g_strconcat ("Linux ", get_answer (answers, "kernel"), NULL);
  return TRUE;
}

/* The new file takes the old one's name in one step, so an agent that is running or starting is unharmed. */
static gboolean
replace_file (PlbDevice *device, GBytes *contents, const char *path, GCancellable *cancellable,
              GError **error)
{
  g_autofree char *partial = g_strdup_printf ("%s.%08x", path, g_random_int ());
  g_autofree char *complaint = NULL;
  g_autoptr (PlbOutput) output = NULL;
  g_autoptr (GError) cause = NULL;

  if (plb_adb_push (&PLB_ADB_DEVICE (device)->target, contents, partial, 0755, cancellable, &cause))
    {
      output = plb_device_run (
          device,
          PLB_SCRIPT ("chmod 755 \"$1\" && mv -f \"$1\" \"$2\" || { rm -f \"$1\"; exit 1; }", partial, path),
          SCRIPT_TIMEOUT_S, cancellable, error);
      if (output == NULL || output->status == 0)
        return output != NULL;
      complaint = plb_output_dup_complaint (output);
    }
  else if (!g_error_matches (cause, PLB_ADB_ERROR, PLB_ADB_ERROR_REFUSED))
    {
      explain (device, cause, cancellable, error);
      return FALSE;
    }

  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
               _ ("Could not copy the agent to %s on %s: “%s”. Check that its folder has room, and that "
                  "nothing else has that name."),
               path, plb_device_get_name (device), complaint != NULL ? complaint : cause->message);
  return FALSE;
}

static char *
plb_adb_device_install_agent (PlbDevice *device, GCancellable *cancellable, GError **error)
{
  /* A Linux board may lack Android's folder. Others can write to its /tmp, so a folder there must be our
   * own. Every Android version that we support has md5sum; the sum only tells builds apart. */
  static const char script[]
      = "for d in /data/local/tmp \"${TMPDIR:-/tmp}/plumbline-$(id -u)\" ${HOME:+\"$HOME/.plumbline\"}; do"
        " case $d in /data/local/tmp) ;;"
        " *) mkdir -m 700 \"$d\"; [ -O \"$d\" ] && [ ! -L \"$d\" ] || continue ;; esac;"
        " [ -d \"$d\" ] && [ -w \"$d\" ] || continue;"
        " a=$d/plumbline-agent; echo \"path=$a\"; [ ! -d \"$a\" ] || echo folder=yes;"
        " [ -x \"$a\" ] && echo \"sum=$(md5sum <\"$a\")\"; break; done";
  const PlbDeviceFacts *facts = plb_device_connect (device, cancellable, error);
  g_autofree char *source = facts == NULL ? NULL : plb_agent_find (facts->arch, error);
  g_autoptr (GMappedFile) file = source == NULL ? NULL : g_mapped_file_new (source, FALSE, error);
  g_auto (GStrv) answers = file == NULL ? NULL : ask (device, script, cancellable, error);
  g_autoptr (GBytes) contents = NULL;
  g_autofree char *sum = NULL;
  const char *path;

  if (answers == NULL)
    return NULL;
  path = get_answer (answers, "path");
  if (*path == '\0' || *get_answer (answers, "folder") != '\0')
    {
      g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
                   _ ("%s has no place for the agent. Make /data/local/tmp or /tmp writable for adbd’s user, "
                      "with no folder named plumbline-agent in it."),
                   plb_device_get_name (device));
      return NULL;
    }

  contents = g_mapped_file_get_bytes (file);
  sum = g_compute_checksum_for_bytes (G_CHECKSUM_MD5, contents);
  if (!g_str_has_prefix (get_answer (answers, "sum"), sum)
      && !replace_file (device, contents, path, cancellable, error))
    return NULL;
  return g_strdup (path);
}

static void
plb_adb_device_finalize (GObject *object)
{
  g_free (PLB_ADB_DEVICE (object)->serial);
  G_OBJECT_CLASS (plb_adb_device_parent_class)->finalize (object);
}

static void
plb_adb_device_class_init (PlbAdbDeviceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_adb_device_finalize;
  PLB_DEVICE_CLASS (klass)->read_facts = plb_adb_device_read_facts;
  PLB_DEVICE_CLASS (klass)->install_agent = plb_adb_device_install_agent;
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

GPtrArray *
plb_adb_devices_new (GPtrArray *entries)
{
  GPtrArray *devices = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < entries->len; i++)
    {
      const PlbAdbEntry *entry = entries->pdata[i];
      PlbAdbDevice *self = g_object_new (PLB_TYPE_ADB_DEVICE, NULL);
      gboolean by_transport = needs_transport_id (entry, entries);
      g_autofree char *id
          = by_transport ? g_strdup_printf ("%s#%" G_GUINT64_FORMAT, entry->serial, entry->transport_id)
                         : g_strdup (entry->serial);

      self->serial = g_strdup (entry->serial);
      self->transport_id = entry->transport_id;
      self->target = (PlbAdbTarget){ self->serial, by_transport ? entry->transport_id : 0 };
      plb_device_describe (PLB_DEVICE (self), id, entry->model != NULL ? entry->model : id,
                           describe_route (entry), entry->state);
      g_ptr_array_add (devices, self);
    }
  return devices;
}

gboolean
plb_adb_device_equal (PlbDevice *a, PlbDevice *b)
{
  return PLB_ADB_DEVICE (a)->transport_id == PLB_ADB_DEVICE (b)->transport_id
         && g_str_equal (plb_device_get_id (a), plb_device_get_id (b))
         && g_str_equal (plb_device_get_name (a), plb_device_get_name (b))
         && g_str_equal (plb_device_get_state_word (a), plb_device_get_state_word (b));
}
