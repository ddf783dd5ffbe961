/* Kernel events about threads: their scheduling, their lives and their memory. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/system/ftrace-fields.h"
#include "exchange/system/kernel.h"
#include "format/schedule.h"

#define CLONE_THREAD_FLAG 0x10000
#define MAX_SPACES 100000

static PlbLeaving
get_leaving (const PlbKernelValue *state)
{
  if (state->is_number || state->text.size == 0)
    return plb_kernel_get_leaving ((guint64) state->number);
  if (*state->text.at == 'R')
    return PLB_LEFT_RUNNABLE;
  return strchr ("XZxP", *state->text.at) != NULL ? PLB_LEFT_DEAD : PLB_LEFT_SLEEPING;
}

static gboolean
take_switch (PlbKernel *self, const PlbKernelEvent *event)
{
  const PlbKernelValue *values = event->values;
  const PlbKernelCore *core = &self->cores[event->core];
  PlbLeaving leaving = get_leaving (&values[2]);
  int tid = (int) values[1].number;

  if (!values[1].is_number || !values[4].is_number)
    return FALSE;

  guint32 previous = plb_tasks_get_thread (self->tasks, tid, event->time_ns, values[0].text);
  if (core->has_switched && core->tid != tid)
    plb_builder_lose_switches (self->builder, event->time_ns, event->core);
  if (previous != 0 && (!core->has_switched || core->tid != tid))
    plb_builder_switch_out (self->builder, event->time_ns, leaving, previous);
  plb_kernel_switch (self, event->core, event->time_ns, leaving, (int) values[4].number, values[3].text);
  return TRUE;
}

static gboolean
take_wake (PlbKernel *self, const PlbKernelEvent *event)
{
  if (event->values[1].is_number)
    plb_kernel_wake (self, event->time_ns, (int) event->values[1].number, event->values[0].text);
  return event->values[1].is_number;
}

static gboolean
take_state (PlbKernel *self, const PlbKernelEvent *event)
{
  int tid = (int) event->values[0].number;
  gint64 state = event->values[2].number;

  if (tid <= 0)
    return FALSE;
  plb_tasks_place (self->tasks, tid, (int) event->values[1].number, event->time_ns, PLB_STATED);

  guint32 thread = plb_tasks_get_thread (self->tasks, tid, event->time_ns, event->values[3].text);
  if (event->values[2].is_number && state == PLB_THREAD_RUNNING)
    plb_builder_switch_in (self->builder, event->time_ns, -1, thread);
  else if (event->values[2].is_number)
    plb_builder_switch_out (self->builder, event->time_ns,
                            state == PLB_THREAD_WAITING    ? PLB_LEFT_RUNNABLE
                            : state == PLB_THREAD_SLEEPING ? PLB_LEFT_SLEEPING
                                                           : PLB_LEFT_DEAD,
                            thread);
  return TRUE;
}

static gboolean
take_name (PlbKernel *self, const PlbKernelEvent *event)
{
  /* Since Linux 6.14, task_rename has no pid. */
  int tid = event->values[1].is_number ? (int) event->values[1].number : event->tid;

  return plb_tasks_get_thread (self->tasks, tid, event->time_ns, event->values[0].text) != 0;
}

static gboolean
take_new_task (PlbKernel *self, const PlbKernelEvent *event)
{
  const PlbKernelValue *flags = &event->values[2];
  int tid = (int) event->values[1].number;
  char digits[32];

  if (tid <= 0)
    return FALSE;

  guint64 bits = flags->text.size > 0
                     ? g_ascii_strtoull (plb_text_copy (flags->text, digits, sizeof digits), NULL, 16)
                     : (guint64) flags->number;
  if (flags->is_set)
    plb_tasks_place (
        self->tasks, tid,
        (bits & CLONE_THREAD_FLAG) != 0 ? plb_tasks_find_pid (self->tasks, event->tid, event->time_ns) : tid,
        event->time_ns, PLB_STATED);
  if (self->cores[event->core].has_switched)
    return take_wake (self, event);
  return take_name (self, event);
}

static gboolean
take_free (PlbKernel *self, const PlbKernelEvent *event)
{
  if (!event->values[1].is_number || !take_name (self, event))
    return FALSE;
  plb_tasks_end (self->tasks, (int) event->values[1].number, event->time_ns);
  return TRUE;
}

static gboolean
take_oom_score (PlbKernel *self, const PlbKernelEvent *event)
{
  if (!event->values[0].is_number || !event->values[1].is_number)
    return FALSE;
  plb_tasks_add_point (self->tasks, (int) event->values[0].number, event->time_ns,
                       PLB_TOPIC_PROCESS_OOM_SCORE, (double) event->values[1].number);
  return TRUE;
}

/* A thread may change another process's memory, which is then known only by its mm_id. */
static gboolean
take_rss (PlbKernel *self, const PlbKernelEvent *event)
{
  static const struct
  {
    const char *name;
    PlbTopic topic;
  } members[] = {
    { "MM_FILEPAGES", PLB_TOPIC_PROCESS_RSS_FILE },
    { "MM_ANONPAGES", PLB_TOPIC_PROCESS_RSS_ANON },
    { "MM_SWAPENTS", PLB_TOPIC_PROCESS_SWAP },
    { "MM_SHMEMPAGES", PLB_TOPIC_PROCESS_RSS_SHARED },
    { "MM_UNRECLAIMABLE", PLB_TOPIC_PROCESS_UNRECLAIMABLE },
  };
  const PlbKernelValue *values = event->values;
  gpointer space = GUINT_TO_POINTER ((guint32) values[3].number);
  guint64 member = values[0].is_number ? (guint64) values[0].number : G_MAXUINT64;
  int tid = event->tid;

  for (guint i = 0; values[4].is_set && i < G_N_ELEMENTS (members); i++)
    if (plb_text_is (values[4].text, members[i].name))
      member = i;
  if (member >= G_N_ELEMENTS (members) || !values[1].is_number || values[1].number < 0)
    return FALSE;

  if (values[3].is_number && values[2].number == 0)
    {
      tid = GPOINTER_TO_INT (g_hash_table_lookup (self->spaces, space));
      /* A new process gets a dead one's mm_id. */
      if (plb_tasks_has_ended (self->tasks, tid, event->time_ns))
        tid = 0;
    }
  else if (values[3].is_number)
    {
      int pid = plb_tasks_find_pid (self->tasks, tid, event->time_ns);

      if (g_hash_table_size (self->spaces) >= MAX_SPACES)
        g_hash_table_remove_all (self->spaces);
      g_hash_table_insert (self->spaces, space, GINT_TO_POINTER (pid != 0 ? pid : tid));
    }
  plb_tasks_add_point (self->tasks, tid, event->time_ns, members[member].topic, (double) values[1].number);
  return TRUE;
}

const PlbKernelEventType plb_task_events[] = {
  { "sched_switch",
    PLB_FTRACE_SWITCH,
    take_switch,
    { { "prev_comm", 1 }, { "prev_pid", 2 }, { "prev_state", 4 }, { "next_comm", 5 }, { "next_pid", 6 } } },
  { "sched_waking", PLB_FTRACE_WAKING, take_wake, { { "comm", 1 }, { "pid", 2 } } },
  { "sched_wakeup", 17, take_wake, { { "comm", 1 }, { "pid", 2 } } },
  { "sched_wakeup_new", 114, take_wake, { { "comm", 1 }, { "pid", 2 } } },
  { PLB_STATE_EVENT, 0, take_state, { { "pid" }, { "tgid" }, { "state" }, { "comm" } } },
  { "task_newtask", 235, take_new_task, { { "comm", 2 }, { "pid", 1 }, { "clone_flags", 3 } } },
  { "task_rename", 236, take_name, { { "newcomm", 3 }, { "pid", 1 } } },
  { "sched_process_fork", 239, take_name, { { "child_comm", 3 }, { "child_pid", 4 } } },
  /* A thread still runs after this one. */
  { "sched_process_exit", 238, take_name, { { "comm", 1 }, { "pid", 2 } } },
  { "sched_process_free", PLB_FTRACE_FREE, take_free, { { "comm", 1 }, { "pid", 2 } } },
  { "oom_score_adj_update", 326, take_oom_score, { { "pid", 3 }, { "oom_score_adj", 2 } } },
  { "rss_stat",
    313,
    take_rss,
    { { "member", 1 }, { "size", 2 }, { "curr", 3 }, { "mm_id", 4 }, { "type" } } },
  { "rss_stat_throttled", 359, take_rss, { { "member", 2 }, { "size", 4 }, { "curr", 1 }, { "mm_id", 3 } } },
  { NULL },
};
