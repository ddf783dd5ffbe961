/* CPU time for each of the target's threads, and the records that name them. */
#include "sources/sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const PlbCounterInfo counters[] = {
  { "thread.cpu_time", PLB_TRACK_ACCUMULATING, "ns", N_ ("CPU Time by Thread"),
    N_ ("Time that each of the target's threads ran."), true },
};

typedef struct
{
  PlbOwnerRecord record;
  char name[64];
} Owner;

/* What this source has said about a thread. */
typedef struct
{
  Owner thread;
  Owner process; /* a process is known by its main thread, which keeps this */
  PlbSinkTrack *track;
} Listing;

static void
describe (const PlbSource *source, Owner *owner, const char *name, int64_t end_ns)
{
  if (owner->record.id == 0
      || (owner->record.name != NULL && strcmp (owner->name, name) == 0 && end_ns == owner->record.end_ns))
    return;

  snprintf (owner->name, sizeof owner->name, "%s", name);
  owner->record.name = owner->name;
  owner->record.end_ns = end_ns;
  plb_sink_record (source->context->sink, &(PlbRecord){ .kind = PLB_RECORD_OWNER, .owner = owner->record });
}

static void
describe_both (const PlbSource *source, const PlbThread *thread, int64_t end_ns)
{
  Listing *listing = thread->user_data;

  describe (source, &listing->process, thread->name, end_ns);
  describe (source, &listing->thread, thread->name, end_ns);
}

static PlbThread *
find_main_thread (const PlbSource *source, int pid)
{
  PlbThread *thread = source->context->threads->list;

  while (thread != NULL && thread->tid != pid)
    thread = thread->next;
  return thread;
}

static void
list_thread (PlbSource *source, PlbThread *thread, const PlbThread *main_thread)
{
  PlbSink *sink = source->context->sink;
  Listing *listing = thread->user_data = plb_alloc (sizeof *listing);
  const Listing *main_listing = main_thread != NULL ? main_thread->user_data : NULL;
  PlbOwnerRecord owner
      = { .pid = thread->pid, .start_ns = PLB_MAX (thread->born_ns, source->context->start_ns) };
  PlbTrackRecord definition = plb_source_describe (source, 0);

  if (thread == main_thread)
    {
      listing->process.record = owner;
      listing->process.record.id = plb_sink_new_owner (sink);
    }
  owner.id = plb_sink_new_owner (sink);
  owner.parent = main_listing != NULL ? main_listing->process.record.id : 0;
  owner.tid = thread->tid;
  listing->thread.record = owner;
  describe_both (source, thread, 0);

  definition.owner = owner.id;
  definition.has_instance = true;
  definition.instance = thread->tid;
  definition.label = thread->name;
  listing->track = plb_sink_add_track (sink, &definition);
  plb_track_put_total (listing->track, owner.start_ns, 0);
}

/* Returns: (nullable): NULL while the link is too slow for another track */
static Listing *
get_listing (PlbSource *source, PlbThread *thread)
{
  if (thread->user_data == NULL && !plb_sink_is_congested (source->context->sink))
    {
      PlbThread *main_thread = find_main_thread (source, thread->pid);

      if (main_thread != NULL && main_thread->user_data == NULL)
        list_thread (source, main_thread, main_thread);
      if (thread->user_data == NULL)
        list_thread (source, thread, main_thread);
    }
  return thread->user_data;
}

static void
on_thread_end (PlbThread *thread, int64_t now_ns, void *user_data)
{
  PlbSource *source = user_data;
  Listing *listing = get_listing (source, thread);

  if (listing == NULL)
    return;
  plb_track_put_total (listing->track, now_ns, thread->cpu_ns);
  plb_track_retire (listing->track);
  describe_both (source, thread, now_ns);
  free (listing);
  thread->user_data = NULL;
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
      Listing *listing = get_listing (source, thread);

      if (listing == NULL)
        continue;
      if (!plb_sink_is_congested (context->sink))
        describe_both (source, thread, 0);
      plb_track_put_total (listing->track, now_ns, thread->cpu_ns);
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

  if (threads == NULL)
    return;
  threads->on_end = NULL;
  for (PlbThread *thread = threads->list; thread != NULL; thread = thread->next)
    {
      free (thread->user_data);
      thread->user_data = NULL;
    }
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
