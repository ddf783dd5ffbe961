/* What is asked of perfetto, and the binary TraceConfig that says it. */
#pragma once

#include "record/trace/survey.h"

typedef struct
{
  GPtrArray *ids; /* of the offers that the device has */
  gboolean scheduling;
  const char *package; /* (nullable): whose markers and stacks */
  guint rate_hz;
  guint sample_rate_hz; /* 0 for no stacks */
} PlbTraceWish;

/* The longest that an event stays on the device, when all goes well. */
#define PLB_TRACE_DELAY_MS 750

gboolean plb_trace_wish_has (const PlbTraceWish *self, const char *id);
/* Returns: whether one of its ids comes from @source */
gboolean plb_trace_wish_needs (const PlbTraceWish *self, PlbTraceSource source);
/* Returns: (transfer full) */
GBytes *plb_trace_config_encode (const PlbTraceWish *wish, const PlbTraceSurvey *survey);
