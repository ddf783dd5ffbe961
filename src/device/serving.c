#include "config.h"

#include "device/serving.h"

#include <glib/gi18n.h>

#include "device/command.h"
#include "device/routes.h"
#include "device/saved.h"
#include "format/serving.h"

void
plb_serving_free (PlbServing *self)
{
  g_free (self->transcript);
  g_free (self->id);
  g_free (self);
}

static char *
dup_after (const char *text, const char *label)
{
  const char *start = strstr (text, label);

  return start != NULL ? g_strndup (start + strlen (label), strcspn (start + strlen (label), "\n")) : NULL;
}

/* A server that listens on every address is where the device was reached. */
static char *
choose_id (PlbDevice *device, const char *address)
{
  g_autofree char *text = g_strconcat ("tcp:", address, NULL);
  g_autoptr (PlbDeviceId) server = plb_device_id_parse (text, NULL);
  const char *host = plb_device_is_local (device) ? "127.0.0.1" : plb_ssh_device_get_host (device);
  g_autoptr (GInetAddress) ip
      = server != NULL && server->host != NULL ? g_inet_address_new_from_string (server->host) : NULL;

  if (ip == NULL)
    return NULL;
  if (g_inet_address_get_is_any (ip) && host != NULL)
    return g_strdup_printf (strchr (host, ':') != NULL ? "tcp:[%s]:%d" : "tcp:%s:%d", host, server->port);
  if (!g_inet_address_get_is_any (ip)
      && (!g_inet_address_get_is_loopback (ip) || plb_device_is_local (device)))
    return g_strdup (server->text);
  return NULL;
}

PlbServing *
plb_serving_start (PlbDevice *device, const char *agent, const char *ip, int port, GCancellable *cancellable,
                   GError **error)
{
  /* On a command line the token would be in the process list. */
  static const char script[]
      = "IFS= read -r " PLB_TOKEN_VARIABLE "; export " PLB_TOKEN_VARIABLE "; exec \"$@\"";
  const char *given = g_getenv (PLB_TOKEN_VARIABLE);
  g_autofree char *line = g_strconcat (given != NULL ? given : "", "\n", NULL);
  g_autofree char *ip_option = ip != NULL ? g_strconcat ("--server-ip=", ip, NULL) : NULL;
  g_autofree char *port_option = port >= 0 ? g_strdup_printf ("--port=%d", port) : NULL;
  g_autoptr (PlbPipe) pipe
      = plb_device_spawn (device,
                          PLB_SCRIPT (script, agent, "--start-server", ip != NULL ? ip_option : port_option,
                                      ip != NULL ? port_option : NULL),
                          cancellable, error);

  if (pipe == NULL)
    return NULL;
  plb_pipe_write (pipe, line, strlen (line), cancellable, NULL);

  g_autoptr (PlbOutput) output
      = plb_pipe_finish (pipe, agent, device, PLB_COMMAND_TIMEOUT_S, cancellable, error);
  g_autofree char *address = output != NULL ? dup_after (output->out, "Listening on ") : NULL;
  if (output == NULL)
    return NULL;
  if (address == NULL)
    {
      g_autofree char *said = plb_output_dup_complaint (output);

      g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
                   _ ("The server did not start on %s. It said: “%s”"), plb_device_get_name (device), said);
      return NULL;
    }

  g_autofree char *made = dup_after (output->out, "Token: ");
  g_autofree char *id = choose_id (device, address);
  PlbReach reach = { made != NULL ? made : given };
  PlbServing *self = g_new (PlbServing, 1);
  *self = (PlbServing){ g_strchomp (g_strdup (output->out)),
                        id != NULL ? plb_saved_add (id, &reach, cancellable, NULL) : NULL };

  g_autoptr (PlbDevice) found = self->id == NULL && plb_device_speaks_adb (device)
                                    ? plb_served_device_discover (device, cancellable, NULL)
                                    : NULL;
  if (found != NULL)
    self->id = g_strdup (plb_device_get_id (found));
  return self;
}
