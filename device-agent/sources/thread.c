/* CPU time for each of the target's threads. */
#include "sources/sources.h"

static const PlbCounterInfo counters[] = {
  { "thread.cpu_time", PLB_TRACK_ACCUMULATING, "ns", N_ ("CPU Time by Thread"),
    N_ ("Time that each of the target's threads ran."), true },
};

static void
report_name (const PlbSource *source, const PlbThread *thread)
{
  plb_owners_rename (source->context->owners, thread->pid, thread->tid, thread->name, thread->named_ns);
}

/* Returns: (nullable): NULL while the link is too slow for another track */
static PlbSinkTrack *
get_track (PlbSource *source, PlbThread *thread, int64_t now_ns)
{
  const PlbContext *context = source->context;

  if (thread->user_data == NULL && !plb_sink_is_congested (context->sink))
    {
      int64_t start_ns = PLB_MAX (thread->born_ns, context->start_ns);
      PlbTrackRecord definition = plb_source_describe (source, 0);

      plb_owners_meet (context->owners, thread->pid, thread->tid, start_ns, now_ns);
      report_name (source, thread);
      definition.owner = plb_owners_get_thread (context->owners, thread->pid, thread->tid, now_ns);
      definition.has_instance = true;
      definition.instance = thread->tid;
      definition.label = thread->name;
      thread->user_data = plb_sink_add_track (context->sink, &definition);
      plb_track_put_total (thread->user_data, start_ns, 0);
    }
  return thread->user_data;
}

static void
on_thread_end (PlbThread *thread, int64_t now_ns, void *user_data)
{
  PlbSource *source = user_data;
  PlbSinkTrack *track = get_track (source, thread, now_ns);

  if (track == NULL)
    return;
  plb_track_put_total (track, now_ns, thread->cpu_ns);
  plb_track_retire (track);
  report_name (source, thread);
  plb_owners_end (source->context->owners, thread->pid, thread->tid, now_ns);
}

static void
thread_probe (PlbSource *source)
{
  int fd = plb_source_open (source, "/proc/self/stat");

  plb_close (&fd);
}

static void
thread_start (PlbSource *source)
{
  PlbThreads *threads = source->context->threads;

  threads->is_wanted = true;
  threads->on_end = on_thread_end;
  threads->user_data = source;
}

static void
warn_of_missed_threads (const PlbSource *source)
{
  int percent = plb_threads_get_missed_percent (source->context->threads, source->context->family);

  if (percent > 0)
    plb_sink_warn (source->context->sink, "threads-missed",
                   "Use process.cpu_time for the total: it includes them.",
                   "%d%% of the target's CPU time is in no thread's track: threads or processes ended before "
                   "it could be read.",
                   percent);
}

static void
thread_poll (PlbSource *source, int64_t now_ns)
{
  const PlbContext *context = source->context;

  plb_family_refresh (context->family, now_ns);
  plb_threads_scan (context->threads, context->family, now_ns);
  for (PlbThread *thread = context->threads->list; thread != NULL; thread = thread->next)
    {
      PlbSinkTrack *track = get_track (source, thread, now_ns);

      if (track == NULL)
        continue;
      if (!plb_sink_is_congested (context->sink))
        report_name (source, thread);
      plb_track_put_total (track, now_ns, thread->cpu_ns);
    }
  source->period_ns
      = PLB_MAX (PLB_SECOND / context->request->rate_hz, plb_threads_get_period (context->threads));
  if (context->is_ending)
    warn_of_missed_threads (source);
}

static void
thread_stop (PlbSource *source)
{
  PlbThreads *threads = source->context->threads;

  if (threads != NULL)
    threads->on_end = NULL;
}

const PlbSourceOps plb_thread_source = {
  .group = N_ ("Process"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .needs_target = true,
  .min_period_ns = PLB_THREADS_PERIOD_NS,
  .probe = thread_probe,
  .start = thread_start,
  .poll = thread_poll,
  .stop = thread_stop,
};
