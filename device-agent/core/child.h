/* A program that the agent starts: held before its first instruction until released, and unable to outlive
 * the agent. It leads a session of its own, and reads /dev/null. */
#pragma once

#include "core/program.h"

#include <sys/resource.h>

typedef struct
{
  int pid; /* 0 when there is none */
  int guard_pid;
  int output_fds[2]; /* its stdout and stderr, non-blocking; the reader may close them with plb_close() */
  bool reaped;
  int wait_status;
  char path[PATH_MAX];
  /*< private >*/
  const char *folder;
  int gate_fd;
  int guard_fd;
} PlbChild;

/* @environment is laid over the agent's own. @folder must outlive the child. */
bool plb_child_hold (PlbChild *self, PlbStrings command, PlbStrings environment, const char *folder,
                     PlbProblem *problem);
/* Blocks until the program has replaced the held process, or failed to. */
bool plb_child_release (PlbChild *self, PlbProblem *problem);
/* Signals its whole process group. */
void plb_child_signal (const PlbChild *self, int number);
/* Kills the group and frees everything. Does nothing to a zeroed struct. */
void plb_child_clear (PlbChild *self);

/* Raises the agent's limit on open files, and makes its timers prompt. Children start with the old settings.
 */
void plb_child_tune_agent (void);
