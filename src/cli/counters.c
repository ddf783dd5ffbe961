#include "config.h"

#include <glib/gi18n.h>

#include "cli/cli.h"
#include "cli/grid.h"
#include "record/trace/offers.h"

static void
print_json (GPtrArray *offers)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();

  json_builder_begin_array (builder);
  for (guint i = 0; i < offers->len; i++)
    {
      const PlbCounterOffer *offer = offers->pdata[i];

      json_builder_begin_object (builder);
      plb_json_add_string (builder, "id", offer->id);
      plb_json_add_string (builder, "title", offer->title);
      plb_json_add_string (builder, "unit", offer->unit);
      plb_json_add_string (builder, "description", offer->description);
      plb_json_add_boolean (builder, "available", offer->available);
      plb_json_add_string (builder, "reason", offer->available ? NULL : offer->reason);
      plb_json_add_string (builder, "group", offer->group);
      plb_json_add_boolean (builder, "accumulates", offer->accumulates);
      plb_json_add_boolean (builder, "needs_target", offer->needs_target);
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);
  plb_cli_print_json (builder);
}

static void
print_text (GPtrArray *offers)
{
  g_autoptr (PlbGrid) grid = plb_grid_new ("llll");

  plb_grid_add_row (grid, _ ("Id"), _ ("Title"), _ ("Unit"), _ ("Available"));
  for (guint i = 0; i < offers->len; i++)
    {
      const PlbCounterOffer *offer = offers->pdata[i];

      plb_grid_add_row (grid, offer->id, offer->title, offer->unit,
                        offer->available ? _ ("yes") : offer->reason);
    }
  plb_grid_print (grid);
}

int
plb_cli_counters (int argc, char **argv)
{
  g_autofree char *id = NULL;
  gboolean json = FALSE;
  const GOptionEntry entries[] = { PLB_DEVICE_OPTION (&id), PLB_JSON_OPTION (&json), G_OPTION_ENTRY_NULL };
  g_autoptr (GError) error = NULL;

  if (!plb_cli_parse (&argc, &argv, PLB_OPERANDS_NONE, entries,
                      _ ("Lists a device's counters, and why any is not available. JSON adds descriptions."),
                      &error))
    return plb_cli_fail (error);

  g_autoptr (PlbDevice) device = plb_cli_find_device (id, NULL, &error);
  g_autoptr (GPtrArray) offers = device != NULL ? plb_offers_list (device, NULL, &error) : NULL;
  if (offers == NULL)
    return plb_cli_fail (error);

  (json ? print_json : print_text) (offers);
  return PLB_EXIT_DONE;
}
