/* The part of a recording that Android's own tracers make: perfetto, and simpleperf. Whatever they cannot
 * give becomes a warning, and the recording goes on. It blocks; one thread drives it. */
#pragma once

#include "device/android/apps.h"
#include "device/journal.h"
#include "record/plan.h"
#include "record/trace/survey.h"

typedef struct PlbSystemTrace PlbSystemTrace;

/* @sink must outlive the result. */
PlbSystemTrace *plb_system_trace_new (PlbSink *sink);
/* Hangs up on any tracer that is left. */
void plb_system_trace_free (PlbSystemTrace *self);

/* Asks the device what it has, and adds that to the agent's @offers. @journal must outlive @self. */
gboolean plb_system_trace_offer (PlbSystemTrace *self, PlbDevice *device, PlbJournal *journal,
                                 GPtrArray *offers, GCancellable *cancellable, GError **error);
/* Returns: (transfer full): the ids of the agent's that the device's tracers would record in its place */
GStrv plb_system_trace_list_covered (PlbSystemTrace *self, PlbApp *app);
/* Call it after the offer, and before the agents start: it takes from @plan what it records in their place.
 * It fails only when cancelled. @app: (nullable): the target, which is about to be launched */
gboolean plb_system_trace_start (PlbSystemTrace *self, const char *agent, PlbPlan *plan, PlbTargetKind target,
                                 PlbApp *app, GCancellable *cancellable, GError **error);
/* Returns: whether simpleperf takes the samples, so that they come only with the finish */
gboolean plb_system_trace_owes_samples (PlbSystemTrace *self);
/* Once the agents have ended, adds the last data. */
void plb_system_trace_finish (PlbSystemTrace *self, gboolean is_link_lost);
