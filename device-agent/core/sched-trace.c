#include "core/sched-trace.h"

#include <sched.h>

/* Bits of prev_state. With none of the first, the thread could have gone on. */
#define STATE_BLOCKED 0xff
#define STATE_DEAD 0x30

enum
{
  SWITCH,
  WAKEUP,
  NEW_TASK,
};

enum
{
  TID,
  DETAIL,
  OTHER_TID,
};

static const PlbTraceKind kinds[] = {
  [SWITCH] = { "sched/sched_switch", { "prev_pid", "prev_state", "next_pid" }, { "prev_comm", "next_comm" } },
  [WAKEUP] = { "sched/sched_wakeup", { "pid" }, { "comm" } },
  [NEW_TASK] = { "task/task_newtask", { "pid", "clone_flags", "common_pid" }, { "comm" } },
};

PlbSchedTrace *
plb_sched_trace_new (const char *root)
{
  return plb_trace_reader_new (root, kinds, PLB_COUNT (kinds));
}

void
plb_sched_trace_free (PlbSchedTrace *self)
{
  plb_trace_reader_free (self);
}

static void
give (const PlbTraceRecord *record, void *schedule)
{
  PlbSighting who = { 0, (int) record->numbers[TID], record->time_ns, record->names[0] };
  PlbSighting other = { 0, (int) record->numbers[OTHER_TID], record->time_ns, record->names[1] };
  uint64_t detail = record->numbers[DETAIL];

  if (record->kind == PLB_TRACE_LOSS)
    plb_schedule_lose (schedule, record->core, record->time_ns, record->loss.end_ns, record->loss.count);
  else if (record->kind == WAKEUP)
    plb_schedule_wake (schedule, who);
  else if (record->kind == NEW_TASK)
    {
      who.pid = detail & CLONE_THREAD ? 0 : who.tid;
      plb_schedule_begin (schedule, who, other.tid);
    }
  else
    {
      if (detail & STATE_DEAD)
        plb_schedule_end (schedule, who, record->core);
      else
        plb_schedule_switch_out (schedule, who, record->core,
                                 detail & STATE_BLOCKED ? PLB_THREAD_SLEEPING : PLB_THREAD_WAITING);
      plb_schedule_switch_in (schedule, other, record->core);
    }
}

void
plb_sched_trace_read (PlbSchedTrace *self, PlbSchedule *schedule, int64_t now_ns)
{
  plb_trace_reader_read (self, now_ns, give, schedule);
}
