/* Which counters to ask of which agent, given a config and what the device offers. */
#pragma once

#include "capture/sink.h"
#include "catalog/config.h"

typedef struct
{
  guint rate_hz;
  PlbSampling sampling;
  /* Ids and globs, as PlbStrings hold them. */
  GString *system_counters;
  GString *target_counters;
  GPtrArray *traced;  /* ids for Android's system trace */
  GPtrArray *unknown; /* ids in a template that the device has never heard of */
  GPtrArray *misfits; /* for each template that is for another GPU, its name and then why */
  /* Ids, joined by commas: in the order of the charts, and those that are only inputs to these. */
  GString *order;
  GString *inputs;
  /*< private >*/
  GPtrArray *templates;
  GPtrArray *derived; /* PlbDefinition */
} PlbPlan;

/* Reads the templates, which needs no device. Returns: (transfer full) (nullable) */
PlbPlan *plb_plan_new (const PlbConfig *config, GError **error);
void plb_plan_free (PlbPlan *self);

/* Fills in the counters, and stores the derived ones in @sink. One that the user named and the device has
 * never heard of is an error, as is having none to record; whatever else is left out becomes a warning in
 * @sink.
 * @offers: (element-type PlbCounterOffer): gains the metrics, and the files that are named */
gboolean plb_plan_choose (PlbPlan *self, const PlbConfig *config, GPtrArray *offers, PlbSink *sink,
                          GError **error);

/* Returns: whether an agent is to be asked for @id */
gboolean plb_plan_has (const PlbPlan *self, const char *id);
/* For what something else records in the agents' place. */
void plb_plan_withdraw (PlbPlan *self, const char *id);

/* Once the recording is over, warns of each derived counter with an input that never appeared, such as a core
 * that the device does not have. */
void plb_plan_review (PlbSink *sink);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbPlan, plb_plan_free)
