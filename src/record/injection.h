/* The steps of a set-up that get the GPU layers into the target. All of it blocks. What stands in their way
 * is a warning, and the capture goes on; these fail only when it is cancelled or the link is lost. */
#pragma once

#include "device/android/gpu-layers.h"
#include "device/layers.h"
#include "record/setup.h"

typedef struct
{
  gboolean is_planned;
  PlbAbis abis;            /* for a program */
  PlbAppGraphics graphics; /* for an app */
  /* Why the capture may have no workloads, as a warning; NULL if nothing is in the way. */
  const char *code;
  char *message;
  char *fix;
  gboolean is_denied;
  gboolean is_hopeless; /* no layer can be there, so the agent need not wait for one */
} PlbInjection;

/* Only looks. Call it once the plan is chosen. Fills a zeroed struct. @app: (nullable) */
gboolean plb_injection_survey (PlbInjection *self, const PlbSetup *setup, PlbApp *app, GError **error);
void plb_injection_clear (PlbInjection *self);
/* Corrects what the agents made of the sources inside the target. @sources: (element-type PlbReadiness) */
void plb_injection_judge (const PlbInjection *self, const PlbSetup *setup, PlbApp *app, GPtrArray *sources);

/* Call one of these before the launch. */
gboolean plb_injection_enter_app (const PlbInjection *self, const PlbSetup *setup, PlbApp *app,
                                  GError **error);
/* @program: its path or name on the device. @environment gains what loads the layers. */
gboolean plb_injection_enter_program (const PlbInjection *self, const PlbSetup *setup, const char *program,
                                      GStrv *environment, GError **error);
