/* Opening perf events, and the kernel's software ones, counted but not sampled. */
#pragma once

#include "core/base.h"

#include <linux/perf_event.h>

/* Takes -1 for any @tid, any @core or no group. Returns: a descriptor; or -1 with errno set, to ENODEV if the
 * core is offline */
int plb_perf_open_event (struct perf_event_attr attr, int tid, int core, int group_fd);
/* Opens and closes the event, which never runs. Returns: 0 or an errno */
int plb_perf_try_event (struct perf_event_attr attr, int tid, int core);

typedef enum
{
  PLB_PERF_CPU_TIME,
  PLB_PERF_FAULTS,
  PLB_PERF_SWITCHES,
  PLB_PERF_N_EVENTS,
} PlbPerfEvent;

/* Events on one thread, read with one system call. */
typedef struct
{
  int64_t counts[PLB_PERF_N_EVENTS]; /* as last read */
  /*< private >*/
  int fds[PLB_PERF_N_EVENTS];
} PlbPerfGroup;

typedef enum
{
  /* Also count the threads and processes that it makes from now on. */
  PLB_PERF_INHERIT = 1,
  /* Count faults and switches too. They happen in the kernel, which takes more rights than CPU time does. */
  PLB_PERF_ALL_EVENTS = 2,
} PlbPerfFlags;

/* Returns: 0, or an errno with nothing left open */
int plb_perf_open (PlbPerfGroup *self, int tid, PlbPerfFlags flags);
/* Still works once the thread has ended. On failure the counts stay as they were. */
void plb_perf_read (PlbPerfGroup *self);
void plb_perf_close (PlbPerfGroup *self);
