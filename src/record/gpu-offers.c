#include "config.h"

#include "record/gpu-offers.h"

#include <glib/gi18n.h>

#include "catalog/metrics.h"
#include "catalog/program.h"
#include "catalog/template.h"

static const char *const prefixes[]
    = { [PLB_GPU_MALI] = PLB_MALI_PREFIX, [PLB_GPU_ADRENO] = PLB_ADRENO_PREFIX };

const PlbCounterOffer *
plb_offers_find_gpu (const GPtrArray *offers)
{
  for (guint i = 0; i < offers->len; i++)
    if (((const PlbCounterOffer *) offers->pdata[i])->product != NULL)
      return offers->pdata[i];
  return NULL;
}

const PlbGpuFamily *
plb_offers_get_family (const GPtrArray *offers)
{
  const PlbCounterOffer *gpu = offers != NULL ? plb_offers_find_gpu (offers) : NULL;

  return gpu != NULL ? gpu->family : NULL;
}

const PlbCounterOffer *
plb_offers_find_kin (const GPtrArray *offers, const char *id)
{
  for (gsize vendor = 0; vendor < G_N_ELEMENTS (prefixes); vendor++)
    for (guint i = 0; i < offers->len && g_str_has_prefix (id, prefixes[vendor]); i++)
      {
        const PlbCounterOffer *offer = offers->pdata[i];

        if (offer->metric == NULL && g_str_has_prefix (offer->id, prefixes[vendor]))
          return offer;
      }
  return NULL;
}

char *
plb_offers_explain_mismatch (const GPtrArray *offers, const PlbGpuFamily *family, char **out_fix)
{
  const PlbCounterOffer *gpu = plb_offers_find_gpu (offers);

  if (gpu != NULL && gpu->family == family)
    return NULL;
  /* A driver that will not talk may be the right one. */
  if (gpu != NULL && gpu->family == NULL
      && (plb_gpu_find_by_name (gpu->product) == family
          || (plb_offer_is_denied (gpu) && g_str_has_prefix (gpu->id, prefixes[family->vendor]))))
    return NULL;

  *out_fix
      = gpu != NULL && gpu->family != NULL
            ? g_strdup_printf (_ ("Use its own template, %s, or the portable one, gpu."), gpu->family->key)
            : g_strdup (_ ("Use the portable template, gpu."));
  if (gpu != NULL)
    return g_strdup_printf (_ ("The template “%s” is for another GPU: this device has %s."), family->title,
                            gpu->product);
  return g_strdup_printf (
      _ ("The template “%s” is for another GPU: this device has no Mali or Adreno under its maker's driver."),
      family->title);
}

static char *
dup_translated (const char *text)
{
  return g_strdup (*text != '\0' ? _ (text) : "");
}

static PlbCounterOffer *
new_offer (const PlbGpuMeaning *meaning)
{
  PlbCounterOffer offer = {
    .id = g_strdup (meaning->id),
    .title = dup_translated (meaning->title),
    .description = dup_translated (meaning->description),
    .group = dup_translated (meaning->group),
    .unit = g_strdup (meaning->unit),
    .accumulates = meaning->name != NULL,
    .available = TRUE,
    .reason = g_strdup (""),
  };

  return g_memdup2 (&offer, sizeof offer);
}

static PlbCounterOffer *
new_metric_offer (const PlbGpuMetric *metric)
{
  PlbCounterOffer *offer = new_offer (
      &(PlbGpuMeaning){ metric->id, NULL, metric->title, metric->description, metric->group, metric->unit });

  offer->metric = metric;
  return offer;
}

/* @by_id has its inputs. */
static void
describe (PlbCounterOffer *offer, GHashTable *by_id)
{
  g_autoptr (PlbDefinition) definition = plb_metric_to_definition (offer->metric);
  g_autoptr (PlbProgram) program = plb_program_new (definition, NULL, NULL, NULL);
  const char *const *ids = plb_program_get_inputs (program);
  g_autofree PlbQuantity *inputs = g_new (PlbQuantity, g_strv_length ((GStrv) ids));

  for (gsize i = 0; ids[i] != NULL; i++)
    {
      const PlbCounterOffer *input = g_hash_table_lookup (by_id, ids[i]);

      inputs[i]
          = input != NULL ? (PlbQuantity){ input->accumulates, input->unit } : (PlbQuantity){ FALSE, "" };
    }
  offer->accumulates = plb_program_describe (program, inputs).accumulates;
}

/* Returns: (nullable): an input that is offered but unavailable, if the device knows all of them */
static const PlbCounterOffer *
find_blocker (const PlbGpuMetric *metric, GHashTable *by_id)
{
  g_auto (GStrv) ids = plb_expression_list_ids (metric->expression);
  const PlbCounterOffer *blocker = NULL;

  for (GStrv id = ids; *id != NULL; id++)
    {
      const PlbCounterOffer *input = g_hash_table_lookup (by_id, *id);

      if (input == NULL)
        return NULL;
      if (!input->available && (blocker == NULL || !plb_offer_is_denied (input)))
        blocker = input;
    }
  return blocker;
}

/* Returns: whether one of the ways to @offer is through the counters of @gpu */
static gboolean
may_come_from (const PlbCounterOffer *offer, const PlbCounterOffer *gpu)
{
  for (gsize vendor = 0; vendor < G_N_ELEMENTS (prefixes); vendor++)
    for (const PlbGpuMetric *way = offer->metric; g_strcmp0 (way->id, offer->id) == 0; way++)
      if (g_str_has_prefix (gpu->id, prefixes[vendor]) && strstr (way->expression, prefixes[vendor]) != NULL)
        return TRUE;
  return FALSE;
}

/* For a metric that has no input to blame. @gpu is nullable. */
static const char *
explain_absence (const PlbCounterOffer *offer, const PlbCounterOffer *gpu)
{
  /* Few GPUs have an NPU, so npu.usage is not laid at the door of one that is not known. */
  gboolean is_of_gpu = gpu != NULL && g_str_has_prefix (offer->id, "gpu.") && may_come_from (offer, gpu);

  if (is_of_gpu && !gpu->available)
    return gpu->reason;
  if (is_of_gpu && gpu->family == NULL)
    return _ ("Not present: the catalogue does not know this GPU's counters. Record them by their places, "
              "with mali.*, and send the output of “plumbline-cli counters --json” with a bug report.");
  if (is_of_gpu && g_str_equal (offer->id, "gpu.usage"))
    return _ ("Not present: the GPU's clock is unknown. If a file in /sys or /proc has that, declare it in a "
              "template as gpu.frequency.");
  return _ ("Not present: no driver on this device reports it. If a file in /sys or /proc has it, declare "
            "that in a template under the same id.");
}

/* Of the ways to a portable metric, only one that is denied is worth naming. */
static void
refuse (PlbCounterOffer *offer, GHashTable *by_id, const PlbCounterOffer *gpu, gboolean is_portable)
{
  const PlbCounterOffer *blocker = NULL;

  for (const PlbGpuMetric *way = offer->metric; blocker == NULL && g_strcmp0 (way->id, offer->id) == 0; way++)
    {
      blocker = find_blocker (way, by_id);
      if (is_portable && blocker != NULL && !plb_offer_is_denied (blocker))
        blocker = NULL;
    }

  g_free (offer->reason);
  offer->available = FALSE;
  offer->reason = g_strdup (blocker != NULL ? blocker->reason : explain_absence (offer, gpu));
  offer->is_foreign = blocker != NULL ? blocker->is_foreign : !plb_offer_is_denied (offer);
}

/* On a retail phone no file gives the GPU's memory away, but Android's tracer does. Returns: whether it can
 */
static gboolean
leave_to_tracer (PlbCounterOffer *offer, GHashTable *by_id)
{
  const PlbCounterOffer *traced = g_hash_table_lookup (by_id, PLB_ATRACE_APP_ID);

  if (!g_str_equal (offer->id, PLB_GPU_MEMORY_ID) || traced == NULL || !traced->available)
    return FALSE;
  g_free (offer->description);
  offer->description = g_strdup (_ ("The memory that the GPU's driver holds, in all and for each process, "
                                    "from Android's system trace. It takes Android 12 or later. If it only "
                                    "grows, try looking for textures and buffers that are never freed."));
  offer->metric = NULL;
  offer->is_traced = TRUE;
  return TRUE;
}

static void
add_metrics (GPtrArray *added, const PlbGpuMetric *metric, const GPtrArray *chosen, GHashTable *by_id,
             const PlbCounterOffer *gpu)
{
  gboolean is_portable = metric == plb_portable_metrics;

  for (; metric->id != NULL; metric++)
    {
      const PlbGpuMetric *way = NULL;

      if (g_hash_table_contains (by_id, metric->id))
        continue;
      for (guint i = 0; i < chosen->len && way == NULL; i++)
        if (g_str_equal (((const PlbGpuMetric *) chosen->pdata[i])->id, metric->id))
          way = chosen->pdata[i];

      PlbCounterOffer *offer = new_metric_offer (way != NULL ? way : metric);
      describe (offer, by_id);
      if (way == NULL && !leave_to_tracer (offer, by_id))
        refuse (offer, by_id, gpu, is_portable);
      g_hash_table_insert (by_id, offer->id, offer);
      g_ptr_array_add (added, offer);
    }
}

static void
insert_all (GPtrArray *offers, guint index, const GPtrArray *added)
{
  for (guint i = 0; i < added->len; i++)
    g_ptr_array_insert (offers, (int) (index + i), added->pdata[i]);
}

/* @defined: (nullable) (element-type PlbDefinition): the user's own, which count as available */
static void
add_all_metrics (GPtrArray *offers, const PlbGpuFamily *family, gboolean with_portable,
                 const GPtrArray *defined)
{
  g_autoptr (GHashTable) by_id = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) available = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) own = g_ptr_array_new ();
  g_autoptr (GPtrArray) portable = g_ptr_array_new ();
  guint first_hardware = 0;

  for (guint i = 0; i < offers->len; i++)
    {
      PlbCounterOffer *offer = offers->pdata[i];

      g_hash_table_insert (by_id, offer->id, offer);
      if (offer->available)
        g_hash_table_add (available, offer->id);
    }
  for (guint i = 0; defined != NULL && i < defined->len; i++)
    {
      char *id = ((const PlbDefinition *) defined->pdata[i])->id;

      g_hash_table_add (available, id);
      g_hash_table_insert (by_id, id, NULL);
    }

  g_autoptr (GPtrArray) chosen = plb_metrics_choose (family, available);
  if (family != NULL)
    add_metrics (own, plb_gpu_family_get_template (family)->metrics, chosen, by_id, NULL);
  if (with_portable)
    add_metrics (portable, plb_portable_metrics, chosen, by_id, plb_offers_find_gpu (offers));

  /* People look for these before the counters that they are made of. */
  g_ptr_array_find (offers, plb_offers_find_kin (offers, PLB_MALI_PREFIX), &first_hardware);
  insert_all (offers, first_hardware, own);
  insert_all (offers, first_hardware, portable);
}

void
plb_offers_add_metrics (GPtrArray *offers)
{
  add_all_metrics (offers, plb_offers_get_family (offers), TRUE, NULL);
  plb_offers_title_timeline (offers);
}

void
plb_offers_build_on (GPtrArray *offers, const GPtrArray *definitions)
{
  gboolean is_affected = FALSE;

  for (const PlbGpuMetric *metric = plb_portable_metrics; metric->id != NULL; metric++)
    is_affected |= plb_definitions_find (definitions, metric->id) != NULL;
  if (!is_affected)
    return;

  for (const PlbGpuMetric *metric = plb_portable_metrics; metric->id != NULL; metric++)
    for (guint i = offers->len; i-- > 0;)
      if (((const PlbCounterOffer *) offers->pdata[i])->metric == metric)
        g_ptr_array_remove_index (offers, i);
  add_all_metrics (offers, plb_offers_get_family (offers), TRUE, definitions);
}

GPtrArray *
plb_offers_of_family (const PlbGpuFamily *family)
{
  GPtrArray *offers = g_ptr_array_new_with_free_func ((GDestroyNotify) plb_counter_offer_free);

  for (gsize i = 0; i < family->n_counters; i++)
    g_ptr_array_add (offers, new_offer (&plb_gpu_meanings[family->counters[i].meaning]));
  for (gsize i = 0; i < family->n_facts; i++)
    g_ptr_array_add (offers, new_offer (&plb_gpu_meanings[family->facts[i]]));
  add_all_metrics (offers, family, FALSE, NULL);
  return offers;
}
