/* Which counters to ask of which agent, given a config and what the device offers. */
#pragma once

#include "catalog/config.h"
#include "record/sink.h"

typedef struct
{
  guint rate_hz;
  /* Ids and globs, as PlbStrings hold them. */
  GString *system_counters;
  GString *target_counters;
  /* Ids, joined by commas, in the order of the charts. */
  GString *order;
  /*< private >*/
  GPtrArray *templates;
} PlbPlan;

/* Reads the templates, which needs no device. Returns: (transfer full) (nullable) */
PlbPlan *plb_plan_new (const PlbConfig *config, GError **error);
void plb_plan_free (PlbPlan *self);

/* Fills in the counters. One that the user named and the device has never heard of is an error, as is having
 * none to record; whatever else is left out becomes a warning in @sink.
 * @offers: (element-type PlbCounterOffer) */
gboolean plb_plan_choose (PlbPlan *self, const PlbConfig *config, GPtrArray *offers, PlbSink *sink,
                          GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbPlan, plb_plan_free)
