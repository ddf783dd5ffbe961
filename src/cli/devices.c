#include "config.h"

#include <glib/gi18n.h>

#include "cli/cli.h"
#include "cli/grid.h"
#include "device/saved.h"

static void
print_json (GPtrArray *devices)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();

  json_builder_begin_array (builder);
  for (guint i = 0; i < devices->len; i++)
    {
      PlbDevice *device = devices->pdata[i];

      json_builder_begin_object (builder);
      plb_json_add_string (builder, "id", plb_device_get_id (device));
      plb_json_add_string (builder, "name", plb_device_get_name (device));
      plb_json_add_string (builder, "state", plb_device_get_state_word (device));
      plb_json_add_string (builder, "fix", plb_device_get_remedy (device));
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);
  plb_cli_print_json (builder);
}

static void
print_text (GPtrArray *devices)
{
  g_autoptr (PlbGrid) grid = plb_grid_new ("llll");

  plb_grid_add_row (grid, _ ("Id"), _ ("Name"), _ ("State"), NULL);
  for (guint i = 0; i < devices->len; i++)
    {
      PlbDevice *device = devices->pdata[i];

      plb_grid_add_row (grid, plb_device_get_id (device), plb_device_get_name (device),
                        plb_device_get_state_word (device), plb_device_get_remedy (device));
    }
  plb_grid_print (grid);

  for (guint i = 0; i < devices->len; i++)
    if (plb_device_get_remedy_command (devices->pdata[i]) != NULL)
      plb_cli_tell (_ ("\nTo fix %s:\n%s"), plb_device_get_id (devices->pdata[i]),
                    plb_device_get_remedy_command (devices->pdata[i]));
}

int
plb_cli_devices (int argc, char **argv)
{
  gboolean json = FALSE;
  g_autofree char *added = NULL;
  g_autofree char *forgotten = NULL;
  const GOptionEntry entries[] = {
    PLB_JSON_OPTION (&json),
    { "add", 0, 0, G_OPTION_ARG_FILENAME, &added,
      N_ ("Try and remember adb:HOST:PORT, server:HOST:PORT, ssh:USER@HOST or tcp:HOST:PORT"),
      N_ ("DEVICE") },
    { "forget", 0, 0, G_OPTION_ARG_FILENAME, &forgotten, N_ ("Take one that was added off the list"),
      N_ ("DEVICE") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GError) error = NULL;
  g_autofree char *adb_problem = NULL;

  if (!plb_cli_parse (&argc, &argv, PLB_OPERANDS_NONE, entries,
                      _ ("Lists the attached devices, the added ones, and this computer."), &error))
    return plb_cli_fail (error);
  if (forgotten != NULL && !plb_saved_forget (forgotten, &error))
    return plb_cli_fail (error);

  g_autofree char *id = added != NULL ? plb_saved_add (added, &plb_cli_reach, NULL, &error) : NULL;
  if (error != NULL)
    return plb_cli_fail (error);
  if (id != NULL)
    plb_cli_tell (_ ("Added %s."), id);
  if ((added != NULL || forgotten != NULL) && !json)
    return PLB_EXIT_DONE;

  g_autoptr (GPtrArray) devices = plb_devices_list (&adb_problem, NULL);
  (json ? print_json : print_text) (devices);
  if (adb_problem != NULL)
    plb_cli_tell ("%s", adb_problem);
  return PLB_EXIT_DONE;
}
