#include "config.h"

#include <glib/gi18n.h>
#include <stdio.h>

#include "catalog/words.h"
#include "cli/cli.h"
#include "device/layers.h"
#include "device/serving.h"

static void
tell_command (const char *format, const char *word)
{
  g_autofree char *quoted = plb_join_words ((const char *[]){ word, NULL });
  g_autoptr (GString) text = g_string_new (format);

  g_string_replace (text, "%s", quoted, 0);
  plb_cli_tell ("%s", text->str);
}

static int
install_layers (PlbDevice *device)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *launcher = plb_layers_install_launcher (device, NULL, &error);

  if (launcher == NULL)
    return plb_cli_fail (error);

  g_autofree char *shown = plb_cli_defuse (launcher, FALSE);
  puts (shown);
  tell_command (
      _ ("To start a program with the GPU layers, on the device:\n  %s COMMAND\nIt waits at its first "
         "Vulkan or OpenCL call until you attach with --pid, unless PLUMBLINE_WAIT is 0."),
      launcher);
  return PLB_EXIT_DONE;
}

int
plb_cli_install_agent (int argc, char **argv)
{
  g_autofree char *id = NULL;
  g_autofree char *ip = NULL;
  g_autofree char *port_text = NULL;
  gboolean force = FALSE;
  gboolean serves = FALSE;
  gboolean layers = FALSE;
  int port = -1;
  const GOptionEntry entries[] = {
    PLB_DEVICE_OPTION (&id),
    { "force", 0, 0, G_OPTION_ARG_NONE, &force, N_ ("Copy it even if the same one is there"), NULL },
    { "layers", 0, 0, G_OPTION_ARG_NONE, &layers,
      N_ ("Add the GPU layers, and print the path of a script that runs a program with them"), NULL },
    { "start-server", 0, 0, G_OPTION_ARG_NONE, &serves, N_ ("Start it as a server"), NULL },
    { "server-ip", 0, 0, G_OPTION_ARG_FILENAME, &ip,
      N_ ("The server's address on the device; by default 127.0.0.1"), N_ ("IP") },
    { "port", 0, 0, G_OPTION_ARG_FILENAME, &port_text, N_ ("Its port; by default 62472"), N_ ("N") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GError) error = NULL;

  if (!plb_cli_parse (&argc, &argv, PLB_OPERANDS_NONE, entries,
                      _ ("Puts the agent on a device, and prints its path there."), &error)
      || !plb_cli_parse_integer ("--port", port_text, 0, G_MAXUINT16, &port, &error)
      || (layers && serves && !plb_cli_misuse (&error, _ ("Give --layers and --start-server one at a time.")))
      || (!serves && (ip != NULL || port >= 0)
          && !plb_cli_misuse (&error, _ ("--server-ip and --port go with --start-server.")))
      || (ip != NULL && !g_hostname_is_ip_address (ip) && !g_str_equal (ip, "localhost")
          && !plb_cli_misuse (
              &error, _ ("--server-ip takes one of the device's addresses, or 0.0.0.0 for all, not “%s”."),
              ip)))
    return plb_cli_fail (error);

  g_autoptr (PlbDevice) device = plb_cli_find_device (id, NULL, &error);
  g_autofree char *agent = device != NULL ? (force ? plb_device_reinstall_agent
                                                   : plb_device_install_agent) (device, NULL, &error)
                                          : NULL;
  if (agent == NULL)
    return plb_cli_fail (error);
  if (layers)
    return install_layers (device);

  g_autofree char *shown = plb_cli_defuse (agent, FALSE);
  puts (shown);
  if (!serves)
    {
      tell_command (_ ("To capture on the device itself:  %s -o FILE -A COMMAND\nTo have it wait for a host: "
                       "      %s --start-server"),
                    agent);
      return PLB_EXIT_DONE;
    }

  g_autoptr (PlbServing) serving = plb_serving_start (device, agent, ip, port, NULL, &error);
  if (serving == NULL)
    return plb_cli_fail (error);
  plb_cli_tell ("%s", serving->transcript);
  if (serving->id != NULL)
    tell_command (_ ("It is in the app's list of devices now, with no token to type. From here:\n  "
                     "plumbline-cli record -d %s --system-wide"),
                  serving->id);
  else
    plb_cli_tell ("%s", _ ("To connect, give its address and token to Add Device, or run:\n  "
                           "PLUMBLINE_TOKEN=TOKEN plumbline-cli devices --add tcp:HOST:PORT"));
  tell_command (_ ("To stop it, on the device:\n  %s --stop-server"), agent);
  return PLB_EXIT_DONE;
}
