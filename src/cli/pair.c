#include "config.h"

#include <glib/gi18n.h>

#include "cli/cli.h"
#include "device/saved.h"

int
plb_cli_pair (int argc, char **argv)
{
  const GOptionEntry entries[] = { G_OPTION_ENTRY_NULL };
  g_autoptr (GError) error = NULL;

  if (!plb_cli_parse (&argc, &argv, PLB_OPERANDS_PAIRING, entries,
                      _ ("Pairs with a device for wireless debugging, through the adb server."), &error)
      || !plb_saved_pair (argv[1], argv[2], NULL, &error))
    return plb_cli_fail (error);
  plb_cli_tell ("%s",
                _ ("Paired. If “plumbline-cli devices” does not list it, add the address on its Wireless "
                   "debugging page:\n  plumbline-cli devices --add adb:HOST:PORT"));
  return PLB_EXIT_DONE;
}
