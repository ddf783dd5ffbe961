/* Opens inherited perf events on each thread of the target that would not inherit them. */
#pragma once

#include "core/source.h"

/* Set the first three fields in a zeroed struct to begin. */
typedef struct
{
  /* Returns: 0, or an errno; ESRCH, for a thread that has just ended, is no failure */
  int (*open) (void *user_data, int pid, int tid);
  /* Closes all that was opened for @pid: to start over, or because an app's process has gone. */
  void (*close) (void *user_data, int pid);
  void *user_data;
  /*< private >*/
  uint64_t last_serial; /* the members up to this one are covered */
  int *pids;
  size_t n_pids;
} PlbAttacher;

/* Call from a source's start, and at each poll, where it costs nothing unless the family has grown.
 * Returns: 0, or the errno for which some thread is not covered */
int plb_attacher_follow (PlbAttacher *self, const PlbContext *context);
/* Closes nothing. */
void plb_attacher_clear (PlbAttacher *self);
