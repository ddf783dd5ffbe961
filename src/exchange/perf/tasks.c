/* The threads and processes of a perf.data. Only those with samples or switches become owners. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/perf/perf-private.h"

#define MAX_THREADS (1u << 20)
/* A thread is still sampled for a moment after the record of its exit. */
#define N_KEPT_AFTER_EXIT 1024

static void
leave_process (PlbPerf *self, PlbPerfProcess *process, gint64 ended_ns)
{
  process->outlives |= ended_ns == 0;
  process->ended_ns = MAX (process->ended_ns, ended_ns);
  if (--process->n_threads > 0)
    return;
  if (process->jit_image != 0)
    plb_perf_vouch_for_map (self, process);
  if (!process->outlives)
    plb_builder_end_owner (self->builder, process->owner, process->ended_ns);
  if (g_hash_table_lookup (self->processes, GINT_TO_POINTER (process->pid)) == process)
    g_hash_table_remove (self->processes, GINT_TO_POINTER (process->pid));
  plb_perf_release_space (self, &process->space);
  g_free (process);
}

static void
free_thread (PlbPerf *self, PlbPerfThread *thread)
{
  if (thread->ended_ns != 0)
    plb_builder_end_owner (self->builder, thread->owner, thread->ended_ns);
  leave_process (self, thread->process, thread->ended_ns);
  self->last_thread = NULL;
  g_free (thread);
}

static PlbPerfThread *
find_thread (PlbPerf *self, int tid)
{
  return g_hash_table_lookup (self->threads, GINT_TO_POINTER (tid));
}

static void
forget_thread (PlbPerf *self, PlbPerfThread *thread)
{
  g_hash_table_remove (self->threads, GINT_TO_POINTER (thread->tid));
  free_thread (self, thread);
}

static PlbPerfThread *
add_thread (PlbPerf *self, int pid, int tid)
{
  if (g_hash_table_size (self->threads) >= MAX_THREADS)
    {
      plb_builder_skip (self->builder, _ ("mentions of threads past the limit of 1,000,000"), 1);
      return NULL;
    }

  PlbPerfThread *thread = g_new (PlbPerfThread, 1);

  *thread = (PlbPerfThread){ tid, g_hash_table_lookup (self->processes, GINT_TO_POINTER (pid)),
                             tid == 0 ? "swapper" : "" };
  if (thread->process == NULL)
    {
      thread->process = g_memdup2 (&(PlbPerfProcess){ pid }, sizeof (PlbPerfProcess));
      g_hash_table_insert (self->processes, GINT_TO_POINTER (pid), thread->process);
    }
  thread->process->n_threads++;
  g_hash_table_insert (self->threads, GINT_TO_POINTER (tid), thread);
  return thread;
}

PlbPerfThread *
plb_perf_get_thread (PlbPerf *self, int pid, int tid)
{
  PlbPerfThread *thread = self->last_thread != NULL && self->last_thread->tid == tid
                              ? self->last_thread
                              : find_thread (self, tid);

  if (thread != NULL && (thread->process->pid == pid || pid < 0))
    return self->last_thread = thread;
  if (pid < 0 || tid < 0)
    return NULL;
  if (thread != NULL)
    forget_thread (self, thread);
  return add_thread (self, pid, tid);
}

static void
tell_names (PlbPerf *self, PlbPerfThread *thread)
{
  plb_builder_name_owner (self->builder, thread->owner, thread->name);
  plb_builder_name_owner (self->builder, thread->process->owner, thread->process->name);
}

guint32
plb_perf_get_owner (PlbPerf *self, PlbPerfThread *thread)
{
  if (thread == NULL || thread->owner != 0)
    return thread != NULL ? thread->owner : 0;
  thread->owner = plb_builder_get_thread (self->builder, thread->process->pid, thread->tid);
  if (thread->process->pid != 0)
    thread->process->owner = plb_builder_get_process (self->builder, thread->process->pid);
  tell_names (self, thread);
  return thread->owner;
}

void
plb_perf_name_thread (PlbPerf *self, int pid, int tid, const char *name, gboolean is_exec)
{
  PlbPerfThread *thread = plb_perf_get_thread (self, pid, tid);

  if (thread == NULL)
    return;
  /* A thread that calls exec takes over the id of the main one, which has exited. The mappings stay, as the
   * registers are still the old program's for a while; the new one's replace them. */
  if (is_exec)
    thread->ended_ns = 0;
  thread->name = plb_perf_keep (self, name);
  if (pid == tid)
    thread->process->name = thread->name;
  tell_names (self, thread);
}

/* Its id is used again. */
static void
bury (PlbPerf *self, int pid, int tid, gint64 time_ns)
{
  PlbPerfThread *thread = find_thread (self, tid);

  if (thread != NULL)
    {
      thread->ended_ns = thread->ended_ns != 0 ? thread->ended_ns : time_ns;
      forget_thread (self, thread);
    }

  PlbPerfProcess *process = pid == tid ? g_hash_table_lookup (self->processes, GINT_TO_POINTER (pid)) : NULL;
  if (process != NULL)
    {
      plb_builder_end_owner (self->builder, process->owner, time_ns);
      g_hash_table_remove (self->processes, GINT_TO_POINTER (pid));
    }
}

void
plb_perf_fork (PlbPerf *self, int pid, int tid, int parent_pid, int parent_tid, gint64 time_ns)
{
  if (time_ns != 0)
    bury (self, pid, tid, time_ns);

  PlbPerfThread *thread = plb_perf_get_thread (self, pid, tid);
  PlbPerfThread *parent = find_thread (self, parent_tid);
  PlbPerfProcess *source = g_hash_table_lookup (self->processes, GINT_TO_POINTER (parent_pid));

  if (thread == NULL)
    return;
  if (parent != NULL && *thread->name == '\0')
    thread->name = parent->name;
  if (pid != tid || pid == parent_pid)
    return;
  thread->process->name = thread->name;
  thread->process->born_ns = time_ns;
  /* A process from before the recording has its own mappings listed. Without times, one cannot tell. */
  if ((time_ns != 0 || !self->has_times) && source != NULL && source->space != NULL
      && thread->process->space == NULL)
    {
      thread->process->space = source->space;
      source->space->n_users++;
    }
}

void
plb_perf_exit (PlbPerf *self, int tid, gint64 time_ns)
{
  PlbPerfThread *thread = find_thread (self, tid);

  if (thread == NULL || thread->ended_ns != 0 || time_ns == 0)
    return;
  thread->ended_ns = time_ns;
  plb_perf_outlet_resume (&self->outlet, thread->owner, time_ns);
  if (thread->has_switched)
    plb_builder_switch_out (self->builder, time_ns, PLB_LEFT_DEAD, thread->owner);

  g_queue_push_tail (&self->exited, GINT_TO_POINTER (tid));
  if (self->exited.length > N_KEPT_AFTER_EXIT
      && (thread = find_thread (self, GPOINTER_TO_INT (g_queue_pop_head (&self->exited)))) != NULL
      && thread->ended_ns != 0)
    forget_thread (self, thread);
}

void
plb_perf_forget_threads (PlbPerf *self)
{
  GHashTableIter iter;
  gpointer thread;

  for (g_hash_table_iter_init (&iter, self->threads); g_hash_table_iter_next (&iter, NULL, &thread);)
    free_thread (self, thread);
  g_hash_table_remove_all (self->threads);
  g_queue_clear (&self->exited);
}
