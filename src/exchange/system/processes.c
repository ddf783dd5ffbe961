/* What the tracer read from /proc/PID. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/system/reader-private.h"

/* Returns: a program's name without its folder. Some put their arguments in the same string. */
static const char *
name_program (const char *command, char *buffer, gsize size)
{
  PlbText text = plb_text_of (command);

  if (*command != '/')
    return plb_text_copy (text, buffer, size);
  return strrchr (plb_text_copy (plb_text_cut (&text, ' '), buffer, size), '/') + 1;
}

void
plb_system_take_tree (PlbSystemReader *self, const PlbSystemPacket *packet, gconstpointer message)
{
  const PlbSys__ProcessTree *tree = message;
  PlbTasks *tasks = self->kernel->tasks;
  gint64 time_ns = packet->has_time ? packet->time_ns : PLB_TIME_UNKNOWN;
  char name[PLB_NAME_SIZE];

  for (gsize i = 0; i < tree->n_processes; i++)
    {
      const PlbSys__ProcessTree__Process *process = tree->processes[i];

      plb_tasks_place (tasks, process->pid, process->pid, time_ns, PLB_STATED);
      if (process->n_command > 0)
        plb_tasks_name_process (tasks, process->pid, time_ns,
                                name_program (process->command[0], name, sizeof name));
    }
  for (gsize i = 0; i < tree->n_threads; i++)
    {
      const PlbSys__ProcessTree__Thread *thread = tree->threads[i];

      plb_tasks_place (tasks, thread->tid, thread->pid, time_ns, PLB_STATED);
      plb_tasks_get_thread (tasks, thread->tid, time_ns, plb_text_of (thread->name));
    }
}

static void
take_process (PlbSystemReader *self, gint64 time_ns, const PlbSys__ProcessStats__Process *process)
{
  PlbTasks *tasks = self->kernel->tasks;
  guint n_skipped = process->base.n_unknown_fields;
  const struct
  {
    PlbTopic topic;
    gboolean is_set;
    double value;
  } values[] = {
    { PLB_TOPIC_PROCESS_RSS, process->has_rss, 1024. * process->rss },
    { PLB_TOPIC_PROCESS_PSS, process->has_pss, 1024. * process->pss },
    { PLB_TOPIC_PROCESS_RSS_ANON, process->has_rss_anon, 1024. * process->rss_anon },
    { PLB_TOPIC_PROCESS_RSS_FILE, process->has_rss_file, 1024. * process->rss_file },
    { PLB_TOPIC_PROCESS_RSS_SHARED, process->has_rss_shared, 1024. * process->rss_shared },
    { PLB_TOPIC_PROCESS_SWAP, process->has_swap, 1024. * process->swap },
    { PLB_TOPIC_PROCESS_RSS_PEAK, process->has_rss_peak, 1024. * process->rss_peak },
    { PLB_TOPIC_PROCESS_VIRTUAL, process->has_virtual_size, 1024. * process->virtual_size },
    { PLB_TOPIC_PROCESS_LOCKED, process->has_locked, 1024. * process->locked },
    { PLB_TOPIC_PROCESS_DMA, process->has_dmabuf, 1024. * process->dmabuf },
    { PLB_TOPIC_PROCESS_OOM_SCORE, process->has_oom_score, (double) process->oom_score },
  };

  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    if (values[i].is_set)
      plb_builder_add_point (self->builder,
                             plb_tasks_get_track (tasks, process->pid, time_ns, values[i].topic), time_ns,
                             values[i].value);
  if (process->has_user_ns)
    plb_system_tracks_add_total (
        self->kernel->tracks, plb_tasks_get_track (tasks, process->pid, time_ns, PLB_TOPIC_PROCESS_USER_TIME),
        time_ns, process->user_ns);
  if (process->has_kernel_ns)
    plb_system_tracks_add_total (
        self->kernel->tracks,
        plb_tasks_get_track (tasks, process->pid, time_ns, PLB_TOPIC_PROCESS_KERNEL_TIME), time_ns,
        process->kernel_ns);
  if (n_skipped > 0)
    plb_builder_skip (self->builder, _ ("details of processes, such as open files"), n_skipped);
}

void
plb_system_take_process_stats (PlbSystemReader *self, const PlbSystemPacket *packet, gconstpointer message)
{
  const PlbSys__ProcessStats *stats = message;

  if (!plb_system_check_time (self, packet, stats->n_processes))
    return;
  for (gsize i = 0; i < stats->n_processes; i++)
    if (stats->processes[i]->pid > 0)
      take_process (self, packet->time_ns, stats->processes[i]);
    else
      plb_builder_skip (self->builder, _ ("counter values of unknown processes"), 1);
}
