/* What sets off a stack sample: the cycle counter, or else a timer, with or without the kernel's time. */
#pragma once

#include "core/source.h"

#include <linux/perf_event.h>

typedef struct
{
  int cycles_error; /* 0 while sampling on cycles */
  bool has_kernel;
  bool is_system_wide;
  int64_t rate_hz;
} PlbTrigger;

/* Finds the best that this user may have. Returns: 0, or the errno for which there is none */
int plb_trigger_probe (PlbTrigger *self, const PlbContext *context);
/* Takes the request's rate, or the kernel's limit with a warning. */
void plb_trigger_choose_rate (PlbTrigger *self, const PlbContext *context);
struct perf_event_attr plb_trigger_describe (const PlbTrigger *self);
/* Returns: the event's name, as samples bear it */
const char *plb_trigger_get_name (const PlbTrigger *self);
/* Tells what it lacks, and why. */
void plb_trigger_warn (const PlbTrigger *self, PlbSink *sink);
/* Returns: what @error from opening such an event means to the user */
const PlbObstacle *plb_trigger_explain (const PlbContext *context, int error);
