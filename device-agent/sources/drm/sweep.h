/* Goes through the descriptors of the target's processes, or of all, a few at a time. Nothing tells the agent
 * that a process has opened a device, so it has to keep looking. */
#pragma once

#include "core/source.h"
#include "core/table.h"

/* @path is what the descriptor's link in /proc says. */
typedef void (*PlbSweepFunc) (int pid, int fd, const char *path, void *user_data);

typedef struct
{
  bool is_denied; /* some process's descriptors may not be read */
  /*< private >*/
  const PlbContext *context;
  PlbCensus census; /* without a target */
  int *stack;       /* the processes that are due; the last comes next */
  size_t n_due;
  PlbNumberTable due; /* pid -> the sweep itself, while it is on the stack */
  DIR *folder;        /* of `pid`, where the last step left off */
  int pid;
  int64_t begun_ns;
} PlbSweep;

void plb_sweep_init (PlbSweep *self, const PlbContext *context);
/* Does nothing to a zeroed struct. */
void plb_sweep_clear (PlbSweep *self);
/* Looks at up to @budget descriptors. A target's are gone through at most twice a second, unless
 * @is_urgent. */
void plb_sweep_step (PlbSweep *self, int64_t now_ns, int budget, bool is_urgent, PlbSweepFunc func,
                     void *user_data);
