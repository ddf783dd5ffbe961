/* A board that is reached with the system's ssh, and so with the user's configuration, keys and agent. */

#include "config.h"

#include <glib/gi18n.h>
#include <sys/un.h>

#include "device/command.h"
#include "device/routes.h"

#define HOST_LINE "\nhostname "
#define SSH_FAILED 255
#define OPEN_TIMEOUT_S 9
#define CONFIG_TIMEOUT_S 5
/* ssh makes 40 characters of %C, and adds 17 while it sets the socket up. */
#define SOCKET_NAME "plumbline-%C"
#define SOCKET_NAME_SIZE (sizeof SOCKET_NAME + 57)

#define PLB_TYPE_SSH_DEVICE (plb_ssh_device_get_type ())
G_DECLARE_FINAL_TYPE (PlbSshDevice, plb_ssh_device, PLB, SSH_DEVICE, PlbDevice)

struct _PlbSshDevice
{
  PlbDevice parent_instance;
  char *destination; /* as it would be typed after `ssh` */
  char *host;
  GStrv command; /* all but the remote command */
};

G_DEFINE_FINAL_TYPE (PlbSshDevice, plb_ssh_device, PLB_TYPE_DEVICE)

static gboolean
check_end (PlbDevice *device, PlbPipe *pipe, GError **error)
{
  int status = plb_pipe_get_exit_status (pipe);

  if (status != SSH_FAILED && status >= 0)
    return TRUE;

  const char *destination = PLB_SSH_DEVICE (device)->destination;
  g_autofree char *said = g_strstrip (plb_pipe_dup_stderr (pipe));
  const char *last = strrchr (said, '\n') != NULL ? strrchr (said, '\n') + 1 : said;

  if (strstr (said, "Host key verification failed") != NULL)
    g_set_error (
        error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED,
        _ ("ssh does not know the host key of %s, or it has changed. Run “ssh %s” once in a terminal, "
           "and check the key."),
        plb_device_get_name (device), destination);
  else if (strstr (said, "Permission denied (") != NULL || strstr (said, "authentication failures") != NULL)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED,
                 _ ("ssh could not log in: “%s”. Plumbline asks for no password, so run “ssh-copy-id %s”, or "
                    "“ssh-add” if your key has a passphrase."),
                 last, destination);
  else
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_LINK_LOST,
                 _ ("The ssh connection to %s failed: “%s”. Check the network, and that “ssh %s” works."),
                 plb_device_get_name (device), *last != '\0' ? last : _ ("it was closed"), destination);
  return FALSE;
}

static PlbPipe *
plb_ssh_device_spawn (PlbDevice *device, const char *const *argv, GCancellable *cancellable, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *words = plb_adb_quote (argv);

  g_strv_builder_addv (builder, (const char **) PLB_SSH_DEVICE (device)->command);
  g_strv_builder_add_many (builder, "exec", words, NULL);

  g_auto (GStrv) command = g_strv_builder_end (builder);
  return plb_process_pipe_new (device, (const char *const *) command, check_end, error);
}

static void
plb_ssh_device_finalize (GObject *object)
{
  g_free (PLB_SSH_DEVICE (object)->destination);
  g_free (PLB_SSH_DEVICE (object)->host);
  g_strfreev (PLB_SSH_DEVICE (object)->command);
  G_OBJECT_CLASS (plb_ssh_device_parent_class)->finalize (object);
}

static void
plb_ssh_device_class_init (PlbSshDeviceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_ssh_device_finalize;
  PLB_DEVICE_CLASS (klass)->read_facts = plb_shell_read_facts;
  PLB_DEVICE_CLASS (klass)->install_agent = plb_shell_install_agent;
  PLB_DEVICE_CLASS (klass)->push = plb_shell_push;
  PLB_DEVICE_CLASS (klass)->spawn = plb_ssh_device_spawn;
}

static void
plb_ssh_device_init (PlbSshDevice *self)
{
}

/* A capture takes several commands, which then log in once. A shared connection that the user has set up is
 * used instead, since it may be open by a password. */
static void
share_connection (GStrvBuilder *command, const PlbOutput *config)
{
  const char *folder = g_get_user_runtime_dir ();
  g_autofree char *path = g_strdup_printf ("ControlPath=\"%s/%s\"", folder, SOCKET_NAME);

  if (config != NULL && strstr (config->out, "\ncontrolpath ") == NULL && strpbrk (folder, "%$\"\\") == NULL
      && strlen (folder) + SOCKET_NAME_SIZE < sizeof ((struct sockaddr_un *) NULL)->sun_path
      && g_mkdir_with_parents (folder, 0700) == 0)
    g_strv_builder_add_many (command, "-o", path, "-oControlMaster=auto", "-oControlPersist=20", NULL);
}

const char *
plb_ssh_device_get_host (PlbDevice *device)
{
  return PLB_IS_SSH_DEVICE (device) ? PLB_SSH_DEVICE (device)->host : NULL;
}

PlbDevice *
plb_ssh_device_open (const PlbDeviceId *id, GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbSshDevice) self = g_object_new (PLB_TYPE_SSH_DEVICE, NULL);
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();
  g_autofree char *program = g_find_program_in_path ("ssh");
  g_autofree char *port = g_strdup_printf ("-p%d", id->port);

  if (program == NULL)
    {
      g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_FOUND,
                           _ ("ssh is not installed. Run “sudo apt install openssh-client”."));
      return NULL;
    }
  g_strv_builder_add_many (command, program, "-T", "-x", "-oBatchMode=yes", "-oLogLevel=ERROR",
                           "-oConnectTimeout=7", "-oServerAliveInterval=5", "-oServerAliveCountMax=2",
                           "-oRemoteCommand=none", "-oClearAllForwardings=yes", id->port != 0 ? port : NULL,
                           NULL);

  g_autoptr (PlbDevice) here = plb_local_device_new ();
  g_autoptr (PlbOutput) config
      = plb_device_run (here, PLB_ARGV ("ssh", "-G", "--", id->host), CONFIG_TIMEOUT_S, cancellable, NULL);
  const char *host = config != NULL ? strstr (config->out, HOST_LINE) : NULL;
  if (host != NULL)
    self->host = g_strndup (host + strlen (HOST_LINE), strcspn (host + strlen (HOST_LINE), "\n"));
  share_connection (command, config);
  g_strv_builder_add_many (command, "--", id->host, NULL);
  self->command = g_strv_builder_end (command);
  self->destination = id->port != 0 ? g_strjoin (" ", port, id->host, NULL) : g_strdup (id->host);
  plb_device_describe (PLB_DEVICE (self), id->text, id->address, "ssh", "device");

  g_autoptr (PlbOutput) trial
      = plb_device_run (PLB_DEVICE (self), PLB_ARGV ("sh", "-c", ":"), OPEN_TIMEOUT_S, cancellable, error);
  if (trial == NULL || (trial->status == 0 && trial->raw->len == 0))
    return trial != NULL ? PLB_DEVICE (g_steal_pointer (&self)) : NULL;

  g_autofree char *said = plb_output_dup_complaint (trial);
  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED,
               _ ("The login on %s answered a command with “%s”. It needs a shell whose start-up files print "
                  "nothing without a terminal."),
               id->address, said);
  return NULL;
}
