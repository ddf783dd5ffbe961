/* The whole system's context switches and wake-ups, from tracefs. */
#pragma once

#include "core/schedule.h"
#include "core/trace-reader.h"

typedef PlbTraceReader PlbSchedTrace;

/* Returns: (nullable): NULL with errno set, as by plb_tracefs_start() */
PlbSchedTrace *plb_sched_trace_new (const char *root);
void plb_sched_trace_free (PlbSchedTrace *self);
/* Gives @schedule all that happened up to @now_ns. */
void plb_sched_trace_read (PlbSchedTrace *self, PlbSchedule *schedule, int64_t now_ns);
