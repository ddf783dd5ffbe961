/* The steps from a config to running agents. All of it blocks, on the recorder's thread. */
#pragma once

#include "record/crew.h"
#include "record/plan.h"
#include "record/recorder.h"

/* Everything is borrowed. */
typedef struct
{
  const PlbConfig *config;
  PlbDevice *device;
  PlbPlan *plan;
  PlbSink *sink;
  PlbCrew *crew;
  GCancellable *cancellable;
  /* Called at each step, and when there is news within one. */
  void (*report) (PlbStep step, gboolean is_locked, gpointer user_data);
  gpointer user_data;
} PlbSetup;

gboolean plb_setup_run (const PlbSetup *self, GError **error);
