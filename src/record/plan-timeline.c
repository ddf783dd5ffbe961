/* What gpu.timeline has that other counters have not. */

#include "config.h"

#include <glib/gi18n.h>

#include "record/choice.h"
#include "record/gpu-offers.h"

void
plb_choice_add_stages (PlbChoice *self)
{
  const PlbCounterOffer *stages = plb_choice_find (self, PLB_GPU_STAGES_ID);

  if (g_hash_table_contains (self->chosen, PLB_GPU_TIMELINE_ID) && stages != NULL && stages->available)
    plb_choice_add (self, stages, FALSE);
}

void
plb_offers_title_timeline (GPtrArray *offers)
{
  const PlbGpuFamily *family = plb_offers_get_family (offers);

  for (guint i = 0; family != NULL && family->vendor == PLB_GPU_MALI && i < offers->len; i++)
    {
      PlbCounterOffer *offer = offers->pdata[i];

      if (!g_str_equal (offer->id, PLB_GPU_TIMELINE_ID))
        continue;
      g_free (offer->title);
      /* Translators: the name that users of Arm's own tools look for. */
      offer->title = g_strdup (_ ("Mali Timeline events: Perfetto"));
    }
}
