/* Where samples go. Each event has a track. With simpleperf's --trace-offcpu, a sample that is taken as a
 * thread leaves its core is held until the thread runs again, and then weighs the time between. */
#pragma once

#include "exchange/builder/copies.h"

#define PLB_PERF_OFF_CPU_EVENT "off-cpu"
#define PLB_PERF_SWITCH_EVENT "sched:sched_switch"

typedef struct
{
  PlbBuilder *builder;
  char *first_event;
  GHashTable *held; /* by owner */
  gsize held_size;
} PlbPerfOutlet;

void plb_perf_outlet_init (PlbPerfOutlet *self, PlbBuilder *builder);
void plb_perf_outlet_clear (PlbPerfOutlet *self);

/* The first event to be asked for gets PLB_SAMPLES_ID. @event NULL asks for that track. */
guint32 plb_perf_outlet_get_track (PlbPerfOutlet *self, const char *event);
/* Without data, @copy is only its sample. Its event must last until the end. */
void plb_perf_outlet_add (PlbPerfOutlet *self, const PlbStackCopy *copy, gboolean is_leaving);
void plb_perf_outlet_resume (PlbPerfOutlet *self, guint32 thread, gint64 time_ns);
void plb_perf_outlet_finish (PlbPerfOutlet *self, gint64 end_ns);
void plb_perf_outlet_lose (PlbPerfOutlet *self, gint64 start_ns, gint64 end_ns, guint64 count);
