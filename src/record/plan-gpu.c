#include "config.h"

#include <glib/gi18n.h>

#include "catalog/words.h"
#include "record/choice.h"
#include "record/gpu-offers.h"

#define MAX_NAMED 4

void
plb_choice_check_gpu (PlbChoice *self, const PlbTemplate *template)
{
  g_autofree char *fix = NULL;
  g_autofree char *message
      = template->gpu != NULL ? plb_offers_explain_mismatch (self->offers, template->gpu, &fix) : NULL;

  if (message == NULL)
    return;
  plb_sink_warn (self->sink, "template-wrong-gpu", message, fix);
  g_ptr_array_add (self->plan->misfits, g_strdup (template->name));
  g_ptr_array_add (self->plan->misfits, g_strjoin (" ", message, fix, NULL));
}

/* A reason reads "Denied: the cause. The fix." */
static void
warn_of_metrics (PlbChoice *self, const PlbCounterOffer *first, const char *ids)
{
  const char *colon = strstr (first->reason, ": ");
  const char *start = colon != NULL ? colon + 2 : first->reason;
  const char *stop = strstr (start, ". ");
  g_autofree char *cause = stop != NULL ? g_strndup (start, (gsize) (stop + 1 - start)) : g_strdup (start);
  /* Translators: a list of ids, then a sentence that begins in lower case. */
  g_autofree char *message = g_strdup_printf (_ ("%s could not be recorded: %s"), ids, cause);

  plb_sink_warn (self->sink, plb_offer_is_denied (first) ? "counter-denied" : "counter-not-present", message,
                 stop != NULL ? stop + 2 : _ ("Leave it out."));
}

/* Those that are missing for one reason share a warning. */
static void
warn_of_missing (PlbChoice *self)
{
  g_autoptr (GHashTable) told = g_hash_table_new (g_str_hash, g_str_equal);
  const GPtrArray *missing = self->missing_metrics;

  for (guint i = 0; i < missing->len; i++)
    {
      const PlbCounterOffer *first = missing->pdata[i];
      g_autoptr (GPtrArray) ids = g_ptr_array_new_null_terminated (1, NULL, TRUE);

      if (!g_hash_table_add (told, first->reason))
        continue;
      for (guint k = i; k < missing->len; k++)
        if (g_str_equal (((const PlbCounterOffer *) missing->pdata[k])->reason, first->reason))
          g_ptr_array_add (ids, ((const PlbCounterOffer *) missing->pdata[k])->id);

      g_autofree char *list = plb_join_some ((const char *const *) ids->pdata, MAX_NAMED);
      warn_of_metrics (self, first, list);
    }
}

/* A portable metric is denied in the words of its input. */
static gboolean
misses_adreno (const PlbChoice *self)
{
  const PlbCounterOffer *adreno = plb_offers_find_kin (self->offers, PLB_ADRENO_PREFIX);

  for (guint i = 0; adreno != NULL && adreno->product != NULL && !adreno->available && i < self->offers->len;
       i++)
    {
      const PlbCounterOffer *offer = self->offers->pdata[i];

      if (g_hash_table_contains (self->chosen, offer->id) && g_str_equal (offer->reason, adreno->reason))
        return TRUE;
    }
  return FALSE;
}

/* sysfs is added beside the system trace too, since a driver may list counters there and then send none. */
static void
replace_adreno (PlbChoice *self)
{
  gboolean has_trace = plb_choice_add_if_available (self, PLB_GPU_COUNTERS_ID);
  gboolean has_sysfs = plb_choice_add_if_available (self, "kgsl.busy");
  const char *message
      = has_trace ? _ ("The Adreno's own counters cannot be read, so those of Android's system trace "
                       "(gpu.counters) are in use instead.")
                  : _ ("The Adreno's own counters cannot be read, and there is no system trace of them, so "
                       "sysfs (kgsl.busy) is in use instead: it gives only the load.");

  if (has_trace || has_sysfs)
    plb_sink_warn (self->sink, "gpu-fallback", message,
                   _ ("For the full set, see the warning about those counters."));
}

void
plb_choice_settle_gpu (PlbChoice *self)
{
  warn_of_missing (self);
  if (misses_adreno (self))
    replace_adreno (self);
}
