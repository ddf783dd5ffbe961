/* The steps from a config to running agents. All of it blocks, on the recorder's thread. */
#pragma once

#include "record/crew.h"
#include "record/plan.h"
#include "record/readiness.h"
#include "record/recorder.h"
#include "record/trace/system-trace.h"

/* Everything is borrowed. */
typedef struct
{
  const PlbConfig *config;
  PlbDevice *device;
  PlbPlan *plan;
  PlbSink *sink;
  PlbCrew *crew;
  PlbSystemTrace *trace;
  PlbJournal *journal; /* to be closed once the agents and the tracers have ended */
  GCancellable *cancellable;
  /* Called at each step, and when there is news within one. */
  void (*report) (PlbStep step, gboolean is_locked, gpointer user_data);
  gpointer user_data;
  /* Is set, atomically, to what plb_readiness_try() finds. */
  GPtrArray **readiness;
} PlbSetup;

gboolean plb_setup_run (const PlbSetup *self, GError **error);

/* Goes as far as trying the sources. It launches nothing, and undoes what it changes.
 * Returns: (transfer full) (nullable) (element-type PlbReadiness) */
GPtrArray *plb_setup_rehearse (PlbDevice *device, const PlbConfig *config, GCancellable *cancellable,
                               GError **error);
