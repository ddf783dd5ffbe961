#include "config.h"

#include <glib/gi18n.h>

#include "cli/cli.h"
#include "cli/grid.h"
#include "record/gpu-offers.h"
#include "record/trace/offers.h"

static void
add_hardware (JsonBuilder *builder, const PlbGpuFamily *family, const char *id)
{
  for (gsize i = 0; i < family->n_counters; i++)
    {
      const PlbGpuCounter *counter = &family->counters[i];

      if (!g_str_equal (plb_gpu_meanings[counter->meaning].id, id))
        continue;
      json_builder_begin_object (json_builder_set_member_name (builder, "hardware"));
      plb_json_add_string (builder, "name", plb_gpu_meanings[counter->meaning].name);
      plb_json_add_string (builder, "block", plb_gpu_name_block (family->vendor, counter->block));
      plb_json_add_integer (builder, "index", counter->index);
      plb_json_add_integer (builder, "shift", counter->shift);
      json_builder_end_object (builder);
    }
}

static void
add_origin (JsonBuilder *builder, const PlbCounterOffer *offer, const PlbGpuFamily *family)
{
  g_auto (GStrv) facts = offer->facts != NULL ? g_strsplit (offer->facts, "\n", -1) : NULL;

  if (offer->metric != NULL && offer->available)
    plb_json_add_string (builder, "expression", offer->metric->expression);
  if (family != NULL)
    add_hardware (builder, family, offer->id);
  plb_json_add_string (builder, "gpu", offer->product);
  plb_json_add_strings (builder, "facts", (const char *const *) facts);
}

/* So that the list can stand alone in a bug report. */
static void
add_device (JsonBuilder *builder, const PlbDeviceFacts *device)
{
  json_builder_begin_object (json_builder_set_member_name (builder, "device"));
  plb_json_add_string (builder, "name", device->name);
  plb_json_add_string (builder, "system", device->system);
  plb_json_add_string (builder, "arch", device->arch);
  plb_json_add_string (builder, "plumbline", PLB_VERSION);
  json_builder_end_object (builder);
}

/* @family and @device are nullable. */
static void
print_json (GPtrArray *offers, const PlbGpuFamily *family, const PlbDeviceFacts *device)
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
      add_origin (builder, offer, family);
      if (i == 0 && device != NULL)
        add_device (builder, device);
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

static void
print_catalogue (GPtrArray *offers)
{
  g_autoptr (PlbGrid) grid = plb_grid_new ("llll");

  plb_grid_add_row (grid, _ ("Id"), _ ("Title"), _ ("Unit"), _ ("Group"));
  for (guint i = 0; i < offers->len; i++)
    {
      const PlbCounterOffer *offer = offers->pdata[i];

      plb_grid_add_row (grid, offer->id, offer->title, offer->unit, offer->group);
    }
  plb_grid_print (grid);
}

static void
refuse_gpu (const char *name, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (gsize i = 0; i < plb_gpu_n_families; i++)
    g_string_append_printf (known, i > 0 ? ", %s" : "%s", plb_gpu_families[i].key);
  plb_cli_misuse (error, _ ("The catalogue has no GPU “%s”. Give a product, such as G610, or one of: %s."),
                  name, known->str);
}

static int
browse (const char *name, gboolean has_device, gboolean json)
{
  const PlbGpuFamily *family = plb_gpu_find_by_name (name);
  g_autoptr (GError) error = NULL;

  if (has_device)
    plb_cli_misuse (&error, _ ("--gpu reads the catalogue, and -d a device. Give one of them."));
  else if (family == NULL)
    refuse_gpu (name, &error);
  if (error != NULL)
    return plb_cli_fail (error);

  g_autoptr (GPtrArray) offers = plb_offers_of_family (family);
  if (json)
    print_json (offers, family, NULL);
  else
    print_catalogue (offers);
  return PLB_EXIT_DONE;
}

int
plb_cli_counters (int argc, char **argv)
{
  g_autofree char *id = NULL;
  g_autofree char *gpu = NULL;
  gboolean json = FALSE;
  const GOptionEntry entries[]
      = { PLB_DEVICE_OPTION (&id),
          { "gpu", 0, 0, G_OPTION_ARG_STRING, &gpu,
            N_ ("List the catalogue's counters for this GPU, with no device"), N_ ("NAME") },
          PLB_JSON_OPTION (&json),
          G_OPTION_ENTRY_NULL };
  g_autoptr (GError) error = NULL;

  if (!plb_cli_parse (&argc, &argv, PLB_OPERANDS_NONE, entries,
                      _ ("Lists a device's counters, and why any is not available. JSON adds descriptions."),
                      &error))
    return plb_cli_fail (error);
  if (gpu != NULL)
    return browse (gpu, id != NULL, json);

  g_autoptr (PlbDevice) device = plb_cli_find_device (id, NULL, &error);
  g_autoptr (GPtrArray) offers = device != NULL ? plb_offers_list (device, NULL, &error) : NULL;
  if (offers == NULL)
    return plb_cli_fail (error);

  if (json)
    print_json (offers, plb_offers_get_family (offers), plb_device_connect (device, NULL, NULL));
  else
    print_text (offers);
  return PLB_EXIT_DONE;
}
