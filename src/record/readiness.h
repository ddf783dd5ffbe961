/* Whether each source that a capture asks for can be had, found by trying it with the rights that the capture
 * will have. */
#pragma once

#include "device/android/apps.h"
#include "record/plan.h"

typedef enum
{
  PLB_SOURCE_READY,
  PLB_SOURCE_DENIED,
  PLB_SOURCE_ABSENT,
} PlbSourceState;

typedef struct
{
  char *id; /* a counter's, or PLB_SCREEN_ID */
  char *title;
  PlbSourceState state;
  char *reason; /* the cause and the remedy; "" for one that is ready */
} PlbReadiness;

#define PLB_SCREEN_ID "screen"

/* Returns: "ready", "denied" or "absent", for scripts */
const char *plb_source_state_to_name (PlbSourceState state);

/* Everything is borrowed. */
typedef struct
{
  PlbDevice *device;
  const PlbConfig *config;
  const PlbPlan *plan;
  GPtrArray *offers; /* PlbCounterOffer: what the plan was chosen from */
  PlbApp *app;       /* nullable */
  const char *const *system_agent;
  const char *const *target_agent; /* NULL where the system's watches the target too */
  /* Ids that Android's own tracers take over. */
  const char *const *covered;
} PlbTrial;

/* Blocks. Returns: (transfer full) (nullable) (element-type PlbReadiness): in the order of the charts */
GPtrArray *plb_readiness_try (const PlbTrial *trial, GCancellable *cancellable, GError **error);
void plb_readiness_add (GPtrArray *sources, const char *id, const char *title, PlbSourceState state,
                        const char *reason);
/* Returns: (transfer full): the reason of a source that @app would have if it were debuggable */
char *plb_readiness_blame_app (PlbApp *app);
