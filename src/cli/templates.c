#include "config.h"

#include <glib/gi18n.h>

#include "catalog/template.h"
#include "cli/cli.h"
#include "cli/grid.h"
#include "record/gpu-offers.h"
#include "record/trace/offers.h"

/* Returns: (transfer full): the ids of the template's counters that the device can record */
static GStrv
find_available (const PlbTemplate *template, GPtrArray *offers)
{
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();

  for (guint i = 0; i < offers->len; i++)
    {
      const PlbCounterOffer *offer = offers->pdata[i];
      GStrv pattern = template->counters;

      while (*pattern != NULL && !plb_offer_matches (*pattern, offer->id))
        pattern++;
      if (*pattern != NULL && offer->available)
        g_strv_builder_add (ids, offer->id);
    }
  return g_strv_builder_end (ids);
}

static void
print_json (GPtrArray *templates, GPtrArray *offers)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();

  json_builder_begin_array (builder);
  for (guint i = 0; i < templates->len; i++)
    {
      const PlbTemplate *template = templates->pdata[i];
      g_auto (GStrv) available = offers != NULL ? find_available (template, offers) : NULL;

      json_builder_begin_object (builder);
      plb_json_add_string (builder, "name", template->name);
      plb_json_add_string (builder, "title", template->title);
      plb_json_add_string (builder, "description", template->description);
      plb_json_add_strings (builder, "counters", (const char *const *) template->counters);
      plb_definitions_write (template->derived, builder);
      plb_sampling_write (&template->sampling, builder);
      plb_json_add_strings (builder, "available_counters", (const char *const *) available);
      plb_json_add_string (builder, "path", template->path);
      plb_json_add_string (builder, "gpu", template->gpu != NULL ? template->gpu->title : NULL);
      if (plb_template_is_for (template, plb_offers_get_family (offers)))
        plb_json_add_boolean (builder, "detected", TRUE);
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);
  plb_cli_print_json (builder);
}

static void
print_text (GPtrArray *templates, GPtrArray *offers)
{
  g_autoptr (PlbGrid) grid = plb_grid_new ("llrl");

  plb_grid_add_row (grid, _ ("Name"), _ ("Title"), offers != NULL ? _ ("Counters") : NULL, _ ("Description"));
  for (guint i = 0; i < templates->len; i++)
    {
      const PlbTemplate *template = templates->pdata[i];
      g_auto (GStrv) available = offers != NULL ? find_available (template, offers) : NULL;
      g_autofree char *count = available != NULL ? g_strdup_printf ("%u", g_strv_length (available)) : NULL;
      g_autofree char *label = plb_template_dup_label (template, plb_offers_get_family (offers));

      plb_grid_add_row (grid, template->name, label, count, template->description);
    }
  plb_grid_print (grid);
}

int
plb_cli_templates (int argc, char **argv)
{
  g_autofree char *id = NULL;
  gboolean json = FALSE;
  const GOptionEntry entries[] = { PLB_DEVICE_OPTION (&id), PLB_JSON_OPTION (&json), G_OPTION_ENTRY_NULL };
  g_autoptr (GPtrArray) problems = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) offers = NULL;
  g_autoptr (GError) error = NULL;

  if (!plb_cli_parse (&argc, &argv, PLB_OPERANDS_NONE, entries,
                      _ ("Lists the templates; with a device, also how much of each it can record."), &error))
    return plb_cli_fail (error);

  if (id != NULL)
    {
      g_autoptr (PlbDevice) device = plb_cli_find_device (id, NULL, &error);

      if (device == NULL || (offers = plb_offers_list (device, NULL, &error)) == NULL)
        return plb_cli_fail (error);
    }

  g_autoptr (GPtrArray) templates = plb_templates_list (problems);
  plb_templates_put_first (templates, plb_offers_get_family (offers));
  (json ? print_json : print_text) (templates, offers);
  for (guint i = 0; i < problems->len; i++)
    plb_cli_tell ("%s", (const char *) problems->pdata[i]);
  return PLB_EXIT_DONE;
}
