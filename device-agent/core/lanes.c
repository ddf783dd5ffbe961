#include "core/lanes.h"

#include "core/owners.h"

#include <stdio.h>
#include <stdlib.h>

static const struct
{
  const char *track;
  const char *name;
} states[PLB_N_THREAD_STATES] = {
  [PLB_THREAD_RUNNING] = { PLB_SCHED_THREADS, N_ ("Running") },
  [PLB_THREAD_WAITING] = { PLB_SCHED_WAITING, N_ ("Waiting") },
  [PLB_THREAD_SLEEPING] = { PLB_SCHED_SLEEPING, N_ ("Sleeping") },
};

void
plb_lanes_init (PlbLanes *self, PlbSource *source)
{
  PlbPmus pmus;
  PlbClusters clusters;

  *self = (PlbLanes){ source };
  if (source->tracks[PLB_SCHEDULE_CORES] == NULL)
    return;

  plb_pmus_read (&pmus, source->context->root);
  plb_clusters_read (&clusters, &pmus);
  for (int core = 0; core < clusters.n_cores; core++)
    {
      const char *name = clusters.list[clusters.of_core[core]].name;
      char label[64];

      snprintf (label, sizeof label, "Core %d%s%s", core, name[0] != '\0' ? ", " : "", name);
      self->cores[core] = plb_source_add_instance (source, PLB_SCHEDULE_CORES, core, label);
    }
}

/* There may be thousands, so they leave the description to their parent. */
static PlbSinkTrack *
add_thread_track (const PlbLanes *self, const PlbThreadLane *lane, PlbThreadState state,
                  const PlbSinkTrack *parent)
{
  PlbTrackRecord definition = {
    .parent = plb_track_get_id (parent),
    .owner = lane->owner,
    .kind = PLB_TRACK_SLICES,
    .name = states[state].track,
    .has_instance = true,
    .instance = lane->tid,
    .title = self->source->counters[PLB_SCHEDULE_THREADS].title,
    .group = self->source->ops->group,
  };

  return plb_sink_add_track (self->source->context->sink, &definition);
}

static PlbSinkTrack *
get_thread_track (const PlbLanes *self, PlbThreadLane *lane, PlbSpan span)
{
  PlbSinkTrack **running = &lane->tracks[PLB_THREAD_RUNNING];

  if (*running == NULL)
    {
      lane->owner
          = plb_owners_get_thread (self->source->context->owners, lane->pid, lane->tid, span.start_ns);
      *running
          = add_thread_track (self, lane, PLB_THREAD_RUNNING, self->source->tracks[PLB_SCHEDULE_THREADS]);
    }
  if (lane->tracks[span.state] == NULL)
    lane->tracks[span.state] = add_thread_track (self, lane, span.state, *running);
  return lane->tracks[span.state];
}

static void
put (const PlbLanes *self, PlbThreadLane *lane, PlbSpan span, PlbSlice slice)
{
  PlbArgument core = { "core", PLB_ARGUMENT_INT, .integer = span.core };
  bool is_running = span.state == PLB_THREAD_RUNNING;

  slice.cookie = lane->cookie;
  if (is_running && self->cores[span.core] != NULL)
    {
      if (lane->label[0] == '\0')
        snprintf (lane->label, sizeof lane->label, "%.32s (%d)",
                  plb_owners_get_name (self->source->context->owners, lane->pid, lane->tid, span.start_ns),
                  lane->tid);
      slice.name = lane->label;
      plb_track_put_slice (self->cores[span.core], &slice);
    }
  if (self->source->tracks[PLB_SCHEDULE_THREADS] != NULL)
    {
      slice.name = states[span.state].name;
      slice.arguments = &core;
      slice.n_arguments = is_running && slice.phase != PLB_SLICE_END;
      plb_track_put_slice (get_thread_track (self, lane, span), &slice);
    }
}

void
plb_lanes_open (PlbLanes *self, PlbThreadLane *lane, PlbSpan span)
{
  lane->cookie = ++self->last_cookie;
  put (self, lane, span, (PlbSlice){ .phase = PLB_SLICE_BEGIN, .time_ns = span.start_ns });
}

void
plb_lanes_close (PlbLanes *self, PlbThreadLane *lane, PlbSpan span, int64_t end_ns)
{
  if (lane->cookie != 0)
    put (self, lane, span, (PlbSlice){ .phase = PLB_SLICE_END, .time_ns = PLB_MAX (end_ns, span.start_ns) });
  else if (end_ns > span.start_ns)
    put (self, lane, span, (PlbSlice){ .time_ns = span.start_ns, .duration_ns = end_ns - span.start_ns });
  lane->cookie = 0;
}

void
plb_lanes_retire (PlbThreadLane *lane)
{
  for (size_t i = 0; i < PLB_N_THREAD_STATES; i++)
    if (lane->tracks[i] != NULL)
      plb_track_retire (lane->tracks[i]);
  *lane = (PlbThreadLane){ lane->pid, lane->tid };
}

void
plb_lanes_mark_loss (const PlbLanes *self, int64_t start_ns, int64_t end_ns, uint64_t count)
{
  for (int i = PLB_SCHEDULE_CORES; i <= PLB_SCHEDULE_THREADS; i++)
    if (self->source->tracks[i] != NULL)
      {
        PlbLossRecord loss = { start_ns, PLB_MAX (end_ns, start_ns + 1),
                               plb_track_get_id (self->source->tracks[i]), .slices = (int64_t) count };

        plb_sink_record (self->source->context->sink, &(PlbRecord){ .kind = PLB_RECORD_LOSS, .loss = loss });
      }
  plb_sink_warn (
      self->source->context->sink, "sched-lost", "Leave out sched.*, or choose a target that switches less.",
      "Threads switched faster than their records could be read or sent. Their activity is unknown "
      "where it is hatched.");
}
