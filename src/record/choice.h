/* The state of plb_plan_choose(), which plan.c shares with the plan-*.c files. */
#pragma once

#include "catalog/template.h"
#include "device/queries.h"
#include "record/plan.h"

typedef struct
{
  PlbPlan *plan;
  GPtrArray *offers;
  PlbSink *sink;
  gboolean has_target;
  GHashTable *chosen;         /* ids */
  GPtrArray *missing_metrics; /* PlbCounterOffer */
  gboolean any_available;
  const char *first_obstacle;
  char *derived_obstacle;
  gssize n_hastened; /* bytes at the front of the plan's system_counters */
} PlbChoice;

/* Has @offer recorded, and charted unless it @is_input to something else. */
void plb_choice_add (PlbChoice *self, const PlbCounterOffer *offer, gboolean is_input);
/* Adds the counter @id if the device can give it. Returns: whether it can */
gboolean plb_choice_add_if_available (PlbChoice *self, const char *id);
/* Gives @id its place, unless it has one. Returns: whether it had none */
gboolean plb_choice_place (PlbChoice *self, const char *id, gboolean is_input);
/* Returns: (nullable): the counter that has the track @id. A file's is made on demand. */
const PlbCounterOffer *plb_choice_find (const PlbChoice *self, const char *id);
/* Returns: (transfer full): what to do about a pattern that matches nothing */
char *plb_choice_suggest (const PlbChoice *self, const char *pattern);

/* Returns: where @id is in one of a plan's lists of counters, or -1 */
gssize plb_plan_find_asked (const GString *list, const char *id);

/* plan-derived.c */

/* Leaves out the derived counters that have a recorded one's id. */
void plb_choice_drop_namesakes (PlbChoice *self);
/* Adds the derived counters' inputs, and stores the definitions that have them all. */
gboolean plb_choice_add_derived (PlbChoice *self, GError **error);

/* plan-gpu.c */

/* Warns if @template is for another GPU than the device's. */
void plb_choice_check_gpu (PlbChoice *self, const PlbTemplate *template);
/* Warns of the missing metrics, and adds what there is in the place of Adreno counters that are denied. */
void plb_choice_settle_gpu (PlbChoice *self);

/* plan-timeline.c */

/* Adds the driver's render stages to the layers' workloads, where the system trace has them. */
void plb_choice_add_stages (PlbChoice *self);
/* Where frame.times is named for a native program, adds its frame marks. Its presents take the layers,
 * which only the user may ask for. */
void plb_choice_add_frame_sources (PlbChoice *self, const PlbConfig *config);
