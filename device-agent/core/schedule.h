/* Turns context switches and wake-ups, given in order of time, into the slices of format/schedule.h. */
#pragma once

#include "core/source.h"
#include "format/schedule.h"

/* The counters of the source that a schedule writes for. */
enum
{
  PLB_SCHEDULE_CORES,
  PLB_SCHEDULE_THREADS,
};

typedef struct PlbSchedule PlbSchedule;

/* A thread at an instant. A @tid of 0 or less, which is how an idle core shows, is ignored. */
typedef struct
{
  int pid; /* 0 when unknown */
  int tid;
  int64_t time_ns;
  const char *name; /* nullable: as it is called now, where the owners are not told otherwise */
} PlbSighting;

/* @source must outlive it. */
PlbSchedule *plb_schedule_new (PlbSource *source);
void plb_schedule_free (PlbSchedule *self);

/* Reads from /proc what @pid's threads are doing from @time_ns on, since one that never switches leaves no
 * record. With @only_runnable the sleepers are left out, until they wake. */
void plb_schedule_survey (PlbSchedule *self, int pid, int64_t time_ns, bool only_runnable);

/* A thread without a pid begins in @parent_tid's process. */
void plb_schedule_begin (PlbSchedule *self, PlbSighting who, int parent_tid);
void plb_schedule_wake (PlbSchedule *self, PlbSighting who);
void plb_schedule_switch_in (PlbSchedule *self, PlbSighting who, int core);
void plb_schedule_switch_out (PlbSchedule *self, PlbSighting who, int core, PlbThreadState state);
/* The owners know another name for the thread. With @is_exec it is running on @core, and may be new. */
void plb_schedule_rename (PlbSchedule *self, PlbSighting who, int core, bool is_exec);
/* The thread was running on @core, and has ended. */
void plb_schedule_end (PlbSchedule *self, PlbSighting who, int core);
/* @count of @core's records are missing. */
void plb_schedule_lose (PlbSchedule *self, int core, int64_t start_ns, int64_t end_ns, uint64_t count);

/* All up to @now_ns has been given. Opens a slice for each state that has lasted, so that a live view and a
 * cut-off capture have it; once the context is ending, ends them all. */
void plb_schedule_settle (PlbSchedule *self, int64_t now_ns);
