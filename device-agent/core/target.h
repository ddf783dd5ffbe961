/* What a capture is of: a program to launch, a process, an app, or nothing in particular. */
#pragma once

#include "core/source.h"

/* Begin with all zeros. */
typedef struct
{
  /*< private >*/
  PlbContext *context;
  PlbChild program;
  PlbFamily family;
  PlbFinder finder;
  PlbThreads threads;
  int64_t scan_cost_ns; /* a running mean */
  int64_t gone_ns;      /* since when an app has had no process; 0 while it has one */
  bool stays_gone;
} PlbTarget;

/* Finds the target, or makes it and holds it, and points @context at its parts. Clear it whatever the
 * result. */
bool plb_target_prepare (PlbTarget *self, PlbContext *context, PlbProblem *problem);
/* Sets time zero, and lets a held program run. Call it once the sources have started. */
bool plb_target_begin (PlbTarget *self, PlbProblem *problem);
/* Looks for processes and threads that have come or gone. */
void plb_target_scan (PlbTarget *self, int64_t now_ns);
/* Returns: how long to wait before the next scan */
int64_t plb_target_get_period (const PlbTarget *self);
/* Call after SIGCHLD. */
void plb_target_reap (PlbTarget *self);
bool plb_target_has_ended (const PlbTarget *self);

/* Sends @signal to a launched program and all that it started; never to any other target.
 * Returns: whether any of them was running */
bool plb_target_signal (PlbTarget *self, int signal);
/* Records the target's end, if it has ended. */
void plb_target_report_exit (const PlbTarget *self, int64_t time_ns, bool by_agent);
void plb_target_clear (PlbTarget *self);
