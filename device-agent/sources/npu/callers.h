/* Who a trace record's thread id stands for. A thread may be gone by the time its records are read, so those
 * born during the capture are known from their birth. */
#pragma once

#include "core/source.h"
#include "core/table.h"

typedef struct
{
  int pid; /* 0 if the thread ended unseen */
  char name[16];
  /*< private >*/
  bool descends_from_target;
  bool was_looked_up;
} PlbCaller;

/* Set `context` in a zeroed struct to begin. */
typedef struct
{
  const PlbContext *context;
  /*< private >*/
  PlbNumberTable threads;
} PlbCallers;

void plb_callers_clear (PlbCallers *self);
PlbCaller plb_callers_get (PlbCallers *self, int tid);
/* @parent_tid has made @tid, which is a thread of its own process or else a new process. */
void plb_callers_begin (PlbCallers *self, int tid, int parent_tid, bool is_thread);
/* Returns: whether @caller is part of the target; without one, everything is */
bool plb_callers_is_wanted (const PlbCallers *self, const PlbCaller *caller);
