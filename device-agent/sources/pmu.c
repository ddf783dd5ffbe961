/* The cores' hardware counters, in all and for each cluster. */
#include "core/meters.h"
#include "sources/pmu-events.h"
#include "sources/sources.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each read interrupts the core that is being counted. */
#define MIN_PERIOD_NS (10 * PLB_MS)
/* The kernel lets events take turns once a tick, and each needs a few turns between two points. */
#define MULTIPLEXED_PERIOD_NS (50 * PLB_MS)
/* About a tenth of a core. */
#define VISITS_PER_SECOND 250000
#define NOTE_PERIOD_NS PLB_SECOND

#define RIGHTS_FIX                                                                                             \
  "Run “sudo sysctl kernel.perf_event_paranoid=1” on the device, and record as the target's own user. On " \
  "Android, the app must be debuggable."

static const PlbObstacle no_pmu = {
  false,
  "no-pmu",
  "the kernel offers no hardware counters (no PMU), as in most virtual machines",
  "Record on real hardware, or give the virtual machine a PMU. On a board, check that its device tree has "
  "one.",
};
static const PlbObstacle no_event = {
  false,
  "pmu-event-missing",
  "these cores have no such hardware event",
  "Leave it out. “plumbline-cli counters” lists the events that they have, as pmu.event.*.",
};
static const PlbObstacle no_perf = {
  false,
  "perf-unavailable",
  "perf events cannot be opened",
  "Use Linux 4.14 or later, built with CONFIG_PERF_EVENTS.",
};
static const PlbObstacle denied
    = { true, "pmu-denied", "this user may not open hardware counters", RIGHTS_FIX };
static const PlbObstacle denied_for_all = {
  true,
  "pmu-denied",
  "this user may not count the whole device's hardware events",
  "Choose an app, a program or a process, or record as root.",
};

typedef struct
{
  PlbSinkTrack *track;
  int noted_permille; /* 0 until it is known to be scaled */
} Series;

/* A counter that is being recorded. */
typedef struct
{
  int counter;
  Series total;
  Series parts[PLB_MAX_CLUSTERS];
} Event;

typedef struct
{
  PlbPmus pmus;
  PlbPmuEvents offered;
  PlbClusters clusters;
  bool is_user_only;
  Event *events;
  PlbMeterSpec *specs;
  size_t n_events;
  PlbMeters *meters;
  int64_t noted_ns;
} Pmu;

static void
pmu_list (PlbSource *source)
{
  Pmu *self = source->state;

  plb_pmus_read (&self->pmus, source->context->root);
  plb_pmu_events_list (&self->offered, &self->pmus);
  source->counters = self->offered.counters;
  source->n_counters = self->offered.count;
}

static bool
is_system_wide (const PlbSource *source)
{
  return source->context->request != NULL && source->context->family == NULL;
}

/* Returns: 0 or an errno */
static int
try_event (PlbSource *source, int counter, const PlbCluster *cluster, PlbMeterSpec *spec)
{
  Pmu *self = source->state;
  int pid = is_system_wide (source) ? -1 : 0;

  if (!plb_pmu_events_encode (&self->offered, counter, &self->pmus, cluster, &spec->attr))
    return ENOENT;

  int error = plb_perf_try_event (spec->attr, pid, cluster->first_core);

  /* At perf_event_paranoid 2 a user may count nothing that happens in the kernel. */
  if (plb_is_denial (error))
    {
      spec->attr.exclude_kernel = spec->attr.exclude_hv = 1;
      error = plb_perf_try_event (spec->attr, pid, cluster->first_core);
      self->is_user_only |= error == 0;
      /* A Cortex-A9 has the event, but cannot leave the kernel out. */
      if (error == EOPNOTSUPP)
        error = EACCES;
    }
  /* The core is offline, and the rights are those of the others. */
  if (error == ENODEV && pid == -1)
    error = plb_perf_try_event (spec->attr, 0, cluster->first_core);
  return error;
}

static const PlbObstacle *
explain (const PlbSource *source, int error)
{
  const Pmu *self = source->state;

  if (error == ENOSYS)
    return &no_perf;
  if (self->pmus.count == 0 && !self->pmus.is_hidden)
    return &no_pmu;
  if (plb_is_denial (error))
    return is_system_wide (source) ? &denied_for_all : &denied;
  return &no_event;
}

static void
probe_counter (PlbSource *source, int counter)
{
  Pmu *self = source->state;
  size_t n_clusters = self->clusters.count;
  bool is_supported = false;
  int worst = 0;

  self->specs = plb_resize (self->specs, (self->n_events + 1) * n_clusters, sizeof *self->specs);
  for (size_t i = 0; i < n_clusters; i++)
    {
      PlbMeterSpec *spec = &self->specs[self->n_events * n_clusters + i];

      *spec = (PlbMeterSpec){ 0 };

      int error = try_event (source, counter, &self->clusters.list[i], spec);
      is_supported |= spec->is_supported = error == 0;
      worst = plb_is_denial (worst) ? worst : error;
    }

  if (!is_supported)
    {
      plb_source_refuse_for (source, counter, explain (source, worst));
      return;
    }
  self->events = plb_resize (self->events, self->n_events + 1, sizeof *self->events);
  self->events[self->n_events++] = (Event){ counter };
}

static void
pmu_probe (PlbSource *source)
{
  Pmu *self = source->state;

  plb_clusters_read (&self->clusters, &self->pmus);
  for (int i = 0; i < (int) source->n_counters; i++)
    if (plb_source_needs (source, i))
      probe_counter (source, i);
}

static void
add_tracks (PlbSource *source)
{
  Pmu *self = source->state;
  const PlbClusters *clusters = &self->clusters;

  for (Event *event = self->events; event < self->events + self->n_events; event++)
    {
      PlbTrackRecord definition = plb_source_describe (source, event->counter);

      definition.label = clusters->count == 1 ? clusters->list[0].name : NULL;
      event->total.track = source->tracks[event->counter]
          = plb_sink_add_track (source->context->sink, &definition);
    }

  for (size_t k = 0; k < clusters->count && clusters->count > 1; k++)
    {
      char lacking[256] = "";

      for (size_t i = 0; i < self->n_events; i++)
        if (self->specs[i * clusters->count + k].is_supported)
          self->events[i].parts[k].track
              = plb_source_add_instance (source, self->events[i].counter, (int) k, clusters->list[k].label);
        else
          plb_append_name (lacking, sizeof lacking, source->counters[self->events[i].counter].name);
      if (lacking[0] != '\0')
        plb_sink_warn (
            source->context->sink, "pmu-event-partial", "Compare the clusters that have it, one by one.",
            "The totals of %s leave out the cluster %s, which has no such event. A ratio of those to "
            "other totals is skewed.",
            lacking, clusters->list[k].label);
    }
}

static void
follow (PlbSource *source)
{
  Pmu *self = source->state;
  int error = plb_meters_follow (self->meters);

  if (error == 0)
    return;

  /* A total that lacks some threads would look like a true one. */
  plb_meters_free (self->meters);
  self->meters = NULL;
  for (size_t i = 0; i < self->n_events; i++)
    source->explained[self->events[i].counter] = true;
  plb_sink_warn (source->context->sink, plb_is_denial (error) ? "pmu-denied" : "pmu-failed",
                 plb_is_denial (error)
                     ? RIGHTS_FIX
                     : "Choose fewer hardware counters, or raise the limit on open files (ulimit -Hn).",
                 "The hardware counters could not be opened for every %s (%s), so they have no values%s.",
                 is_system_wide (source) ? "core" : "thread of the target", strerror (error),
                 source->context->start_ns != 0 ? " from then on" : "");
}

static void
pmu_start (PlbSource *source)
{
  Pmu *self = source->state;

  add_tracks (source);
  self->meters = plb_meters_new (source->context, &self->clusters, self->specs, self->n_events);
  follow (source);
  if (self->is_user_only && self->meters != NULL)
    plb_sink_warn (
        source->context->sink, "pmu-user-only", RIGHTS_FIX,
        "The hardware counters leave out the target's time in the kernel, which this user may not count.");
}

/* Returns: the share of the time for which @sum was counted, in thousandths; 1000 only if it is not scaled */
static int
get_permille (PlbEstimate sum)
{
  if (sum.counted_ns >= sum.elapsed_ns)
    return 1000;
  return sum.counted_ns <= 0
             ? 0
             : PLB_MAX (1, PLB_MIN (999, (int) (1000 * sum.counted_ns / sum.elapsed_ns + 0.5)));
}

static void
put (const PlbSource *source, Series *series, PlbEstimate sum, int64_t now_ns, bool takes_notes)
{
  int permille = get_permille (sum);

  /* An event that has not had a turn yet is unknown, not zero. */
  if (series->track == NULL || permille == 0)
    return;
  plb_track_put_total (series->track, now_ns, (int64_t) sum.total);

  if (series->noted_permille == 0 ? permille < 1000 : takes_notes && permille != series->noted_permille)
    {
      PlbScalingRecord scaling = { plb_track_get_id (series->track), permille };

      plb_sink_record (source->context->sink, &(PlbRecord){ .kind = PLB_RECORD_SCALING, .scaling = scaling });
      series->noted_permille = permille;
    }
}

/* Returns: as get_permille(), over all clusters */
static int
put_event (const PlbSource *source, size_t index, int64_t now_ns, bool takes_notes)
{
  Pmu *self = source->state;
  PlbEstimate total = { 0 };

  for (size_t k = 0; k < self->clusters.count; k++)
    {
      PlbEstimate part = plb_meters_get (self->meters, index, k);

      put (source, &self->events[index].parts[k], part, now_ns, takes_notes);
      total.total += part.total;
      total.counted_ns += part.counted_ns;
      total.elapsed_ns += part.elapsed_ns;
    }
  put (source, &self->events[index].total, total, now_ns, takes_notes);
  return get_permille (total);
}

static void
limit_rate (PlbSource *source, int64_t visits)
{
  if (visits * PLB_SECOND <= VISITS_PER_SECOND * source->period_ns)
    return;
  while (visits * PLB_SECOND > VISITS_PER_SECOND * source->period_ns)
    source->period_ns *= 2;
  plb_sink_warn (source->context->sink, "rate-lowered", "Choose fewer hardware counters, or a lower rate.",
                 "There are so many hardware counters and threads that the counters are read every %lld ms.",
                 (long long) (source->period_ns / PLB_MS));
}

static void
warn_of_turns (const PlbSource *source, const char *scaled, int least_permille, const char *starved)
{
  if (scaled[0] != '\0')
    plb_sink_warn (
        source->context->sink, "pmu-multiplexed",
        "For exact counts, choose fewer hardware counters, and stop other profilers. Most Arm cores "
        "count cycles and six more events at once.",
        "These are estimates: %s. They took turns on the PMU, counted for as little as %.1f%% of the "
        "time, and were scaled up to all of it.",
        scaled, least_permille / 10.0);
  if (starved[0] != '\0')
    plb_sink_warn (
        source->context->sink, "pmu-busy",
        "Capture for longer, choose fewer hardware counters, or stop whatever else is using the PMU.",
        "%s never had a turn on the PMU, and so no value.", starved);
}

static void
pmu_poll (PlbSource *source, int64_t now_ns)
{
  Pmu *self = source->state;
  const PlbContext *context = source->context;
  bool takes_notes = context->is_ending
                     || (now_ns - self->noted_ns >= NOTE_PERIOD_NS && !plb_sink_is_congested (context->sink));
  int least_permille = 1000;
  char scaled[384] = "";
  char starved[384] = "";

  if (self->meters != NULL && now_ns != context->start_ns)
    {
      limit_rate (source, plb_meters_read (self->meters));
      /* The sources before this one took a while, during which the counting went on. */
      int64_t read_ns = plb_now ();
      now_ns = PLB_MAX (now_ns, read_ns);
      follow (source);
    }
  if (self->meters == NULL)
    return;

  for (size_t i = 0; i < self->n_events; i++)
    {
      int counter = self->events[i].counter;
      int permille = put_event (source, i, now_ns, takes_notes);

      source->explained[counter] = permille == 0;
      if (permille == 1000)
        continue;
      source->period_ns = PLB_MAX (source->period_ns, MULTIPLEXED_PERIOD_NS);
      plb_append_name (permille > 0 ? scaled : starved, sizeof scaled, source->counters[counter].name);
      if (permille > 0)
        least_permille = PLB_MIN (least_permille, permille);
    }
  if (takes_notes)
    self->noted_ns = now_ns;
  if (context->is_ending)
    warn_of_turns (source, scaled, least_permille, starved);
}

static void
pmu_stop (PlbSource *source)
{
  Pmu *self = source->state;

  if (self->meters != NULL)
    plb_meters_free (self->meters);
  free (self->events);
  free (self->specs);
}

const PlbSourceOps plb_pmu_source = {
  .group = N_ ("Hardware Counters"),
  .follows_target = true,
  .uses_perf = true,
  .min_period_ns = MIN_PERIOD_NS,
  .state_size = sizeof (Pmu),
  .list = pmu_list,
  .probe = pmu_probe,
  .start = pmu_start,
  .poll = pmu_poll,
  .stop = pmu_stop,
};
