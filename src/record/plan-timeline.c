/* What gpu.timeline has that other counters have not. */

#include "config.h"

#include <glib/gi18n.h>

#include "format/frames.h"
#include "record/choice.h"
#include "record/gpu-offers.h"

void
plb_choice_add_frame_sources (PlbChoice *self, const PlbConfig *config)
{
  if (config->counters == NULL
      || !g_strv_contains ((const char *const *) config->counters, PLB_FRAME_TIMES_ID)
      || (config->target != PLB_TARGET_PROGRAM && config->target != PLB_TARGET_PROCESS))
    return;
  plb_choice_add_if_available (self, PLB_ANNOTATIONS_ID);
}

void
plb_choice_add_stages (PlbChoice *self)
{
  if (g_hash_table_contains (self->chosen, PLB_GPU_TIMELINE_ID))
    plb_choice_add_if_available (self, PLB_GPU_STAGES_ID);
}

static gboolean
has_id (gconstpointer offer, gconstpointer id)
{
  return g_str_equal (((const PlbCounterOffer *) offer)->id, id);
}

void
plb_offers_title_timeline (GPtrArray *offers)
{
  const PlbGpuFamily *family = plb_offers_get_family (offers);
  guint index;

  if (family == NULL || family->vendor != PLB_GPU_MALI
      || !g_ptr_array_find_with_equal_func (offers, PLB_GPU_TIMELINE_ID, has_id, &index))
    return;

  PlbCounterOffer *offer = g_ptr_array_steal_index (offers, index);
  g_free (offer->title);
  /* Translators: the name that users of Arm's own tools look for. */
  offer->title = g_strdup (_ ("Mali Timeline events: Perfetto"));
  /* It would be out of sight behind hundreds of counters. */
  g_ptr_array_find_with_equal_func (offers, "gpu.usage", has_id, &index);
  g_ptr_array_insert (offers, (int) index, offer);
}
