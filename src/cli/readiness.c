#include "config.h"

#include "cli/readiness.h"

#include <glib/gi18n.h>

#include "catalog/words.h"
#include "cli/cli.h"
#include "cli/grid.h"
#include "record/setup.h"

/* A GPU's template has scores of sources; --dry-run lists them all. */
#define MAX_NAMED 20

void
plb_cli_tell_readiness (GPtrArray *sources)
{
  static const char *const headings[] = { N_ ("Ready"), N_ ("Denied"), N_ ("Absent") };

  for (PlbSourceState state = 0; state < G_N_ELEMENTS (headings); state++)
    {
      g_autoptr (GPtrArray) ids = g_ptr_array_new_null_terminated (1, NULL, TRUE);

      for (guint i = 0; i < sources->len; i++)
        if (((PlbReadiness *) sources->pdata[i])->state == state)
          g_ptr_array_add (ids, ((PlbReadiness *) sources->pdata[i])->id);

      g_autofree char *list = plb_join_some ((const char *const *) ids->pdata, MAX_NAMED);
      if (ids->len > 0)
        plb_cli_tell ("%s: %s", _ (headings[state]), list);
    }
}

static void
print_json (GPtrArray *sources)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();

  json_builder_begin_array (builder);
  for (guint i = 0; i < sources->len; i++)
    {
      const PlbReadiness *source = sources->pdata[i];

      json_builder_begin_object (builder);
      plb_json_add_string (builder, "id", source->id);
      plb_json_add_string (builder, "title", source->title);
      plb_json_add_string (builder, "state", plb_source_state_to_name (source->state));
      plb_json_add_string (builder, "reason", source->state != PLB_SOURCE_READY ? source->reason : NULL);
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);
  plb_cli_print_json (builder);
}

static void
print_text (GPtrArray *sources)
{
  g_autoptr (PlbGrid) grid = plb_grid_new ("lll");
  const char *last_reason = "";

  plb_grid_add_row (grid, _ ("Source"), _ ("State"), NULL);
  for (guint i = 0; i < sources->len; i++)
    {
      const PlbReadiness *source = sources->pdata[i];
      /* The reason begins by naming the state. */
      const char *colon = strstr (source->reason, ": ");
      gboolean is_repeat = *source->reason != '\0' && g_str_equal (source->reason, last_reason);

      last_reason = source->reason;
      plb_grid_add_row (grid, source->id, plb_source_state_to_name (source->state),
                        is_repeat       ? _ ("likewise")
                        : colon != NULL ? colon + 2
                                        : source->reason);
    }
  plb_grid_print (grid);
}

int
plb_cli_dry_run (const PlbRecordOptions *options)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlbDevice) device = options->device != NULL
                                     ? g_object_ref (options->device)
                                     : plb_cli_find_device (options->config->device, NULL, &error);
  g_autoptr (GPtrArray) sources
      = device != NULL ? plb_setup_rehearse (device, options->config, NULL, &error) : NULL;

  if (sources == NULL)
    return plb_cli_fail (error);
  (options->json ? print_json : print_text) (sources);

  for (guint i = 0; i < sources->len; i++)
    {
      const PlbReadiness *source = sources->pdata[i];

      if (source->state == PLB_SOURCE_READY && !g_str_equal (source->id, PLB_SCREEN_ID))
        return PLB_EXIT_DONE;
    }
  plb_cli_tell ("%s", _ ("plumbline-cli: None of the chosen counters can be recorded."));
  return PLB_EXIT_FAILED;
}
