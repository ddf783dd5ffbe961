#include "config.h"

#include <glib/gi18n.h>
#include <stdio.h>

#include "catalog/units.h"
#include "cli/cli.h"
#include "cli/grid.h"
#include "cli/signals.h"
#include "device/left-captures.h"
#include "record/fetch.h"

static void
print_json (GPtrArray *captures)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();

  json_builder_begin_array (builder);
  for (guint i = 0; i < captures->len; i++)
    {
      const PlbLeftCapture *capture = captures->pdata[i];

      json_builder_begin_object (builder);
      plb_json_add_string (builder, "path", capture->path);
      plb_json_add_integer (builder, "size", (gint64) capture->size);
      plb_json_add_integer (builder, "modified", capture->changed_s);
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);
  plb_cli_print_json (builder);
}

static void
print_text (GPtrArray *captures)
{
  g_autoptr (PlbGrid) grid = plb_grid_new ("lrl");

  if (captures->len == 0)
    {
      plb_cli_tell ("%s", _ ("The device has no captures. “plumbline-agent -o FILE” makes one there."));
      return;
    }
  plb_grid_add_row (grid, _ ("Date"), _ ("Size"), _ ("Path"));
  for (guint i = 0; i < captures->len; i++)
    {
      const PlbLeftCapture *capture = captures->pdata[i];
      g_autoptr (GDateTime) time = g_date_time_new_from_unix_local (capture->changed_s);
      g_autofree char *date = time != NULL ? g_date_time_format (time, "%F %R") : NULL;
      g_autofree char *size = plb_format_value ("bytes", FALSE, (double) capture->size);

      plb_grid_add_row (grid, date, size, capture->path);
    }
  plb_grid_print (grid);
}

static int
fetch (PlbDevice *device, const char *remote_path, const char *output, gboolean force)
{
  gboolean is_folder = g_str_has_suffix (output, "/") || g_file_test (output, G_FILE_TEST_IS_DIR);
  g_autofree char *path = is_folder ? plb_fetch_suggest_path (remote_path, output) : g_strdup (output);
  g_autoptr (GCancellable) cancellable = plb_signals_cancel ();
  g_autoptr (GError) error = NULL;

  if (plb_fetch_capture (device, remote_path, path, force, NULL, NULL, cancellable, &error))
    return puts (path) < 0;
  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_EXISTS))
    return plb_cli_fail (error);
  plb_cli_tell (_ ("plumbline-cli: %s Choose another name, or add --force to overwrite it."), error->message);
  return PLB_EXIT_FAILED;
}

int
plb_cli_fetch (int argc, char **argv)
{
  g_autofree char *id = NULL;
  g_autofree char *output = NULL;
  gboolean force = FALSE;
  gboolean json = FALSE;
  const GOptionEntry entries[] = {
    PLB_DEVICE_OPTION (&id),
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_ ("The file to make, or a folder for it"),
      N_ ("FILE|DIR") },
    { "force", 0, 0, G_OPTION_ARG_NONE, &force, N_ ("Overwrite the file if it exists"), NULL },
    PLB_JSON_OPTION (&json),
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GError) error = NULL;

  if (!plb_cli_parse (
          &argc, &argv, PLB_OPERANDS_PATH, entries,
          _ ("Lists the captures that the agent made on a device, or copies the one at PATH here."), &error)
      || (argc == 1 && (output != NULL || force)
          && !plb_cli_misuse (&error, _ ("Name the capture to fetch. Without -o, they are listed.")))
      || (argc > 1 && json && !plb_cli_misuse (&error, _ ("--json is for the list. Leave PATH out.")))
      || (output != NULL && (*output == '\0' || g_str_equal (output, "-"))
          && !plb_cli_misuse (&error, _ ("-o takes a file or a folder. A capture cannot go to stdout."))))
    return plb_cli_fail (error);

  g_autoptr (PlbDevice) device = plb_cli_find_device (id, NULL, &error);
  if (device != NULL && argc > 1)
    return fetch (device, argv[1], output != NULL ? output : ".", force);

  g_autoptr (GPtrArray) captures = device != NULL ? plb_device_list_captures (device, NULL, &error) : NULL;
  if (captures == NULL)
    return plb_cli_fail (error);
  (json ? print_json : print_text) (captures);
  return PLB_EXIT_DONE;
}
