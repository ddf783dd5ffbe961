#include "analysis/busy-range.h"

#include "analysis/activity.h"
#include "capture/lanes.h"

#define N_BINS 128
/* At each end, this share of the events counts as stray. */
#define STRAY_SHARE 0.002
/* Of the tracks that each hold less than one such part of the events, about this many stand for the rest. */
#define N_SAMPLED_TRACKS 200
#define MAX_BUSY_BINS (N_BINS / 3)

typedef struct
{
  gint64 bin_ns;
  guint64 counts[N_BINS];
  guint64 total;
  guint weight; /* of the track in hand */
} Histogram;

static void
add (Histogram *self, gint64 time_ns, guint64 count)
{
  self->counts[CLAMP (time_ns / self->bin_ns, 0, N_BINS - 1)] += count * self->weight;
  self->total += count * self->weight;
}

/* A long slice is no sign of idleness, so its end counts too. */
static void
add_run (const PlbRun *run, gpointer self)
{
  add (self, run->start_ns, run->count);
  add (self, run->is_open ? run->start_ns : run->end_ns, run->count);
}

static void
add_track (Histogram *self, PlbCapture *capture, const PlbTrack *track)
{
  PlbStats columns[N_BINS];

  if (plb_track_is_counter (track) && track->expression == NULL)
    {
      plb_capture_measure_columns (capture, track, 0, N_BINS * self->bin_ns, N_BINS, columns);
      for (int i = 0; i < N_BINS; i++)
        add (self, i * self->bin_ns, columns[i].count);
    }
  else if (track->kind == PLB_TRACK_LOG || track->kind == PLB_TRACK_SLICES)
    plb_capture_fold (capture, track, 0, 0, N_BINS * self->bin_ns, self->bin_ns, PLB_SHARP, add_run, self);
}

/* The cores' tracks say what the threads' do. */
static gboolean
counts (const PlbTrack *track)
{
  return !plb_track_is_activity (track) || track->owner == 0;
}

static void
add_tracks (Histogram *self, PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  guint stride = tracks->len / N_SAMPLED_TRACKS + 1;
  guint64 n_events = 0;

  for (guint i = 0; i < tracks->len; i++)
    n_events += counts (tracks->pdata[i]) ? plb_capture_count (capture, tracks->pdata[i]) : 0;
  for (guint i = 0; i < tracks->len; i++)
    {
      gboolean is_large = plb_capture_count (capture, tracks->pdata[i]) > n_events / N_SAMPLED_TRACKS;

      self->weight = is_large ? 1 : stride;
      if (counts (tracks->pdata[i]) && (is_large || i % stride == 0))
        add_track (self, capture, tracks->pdata[i]);
    }
}

PlbRange
plb_capture_find_busy_range (PlbCapture *capture)
{
  gint64 duration_ns = plb_capture_get_info (capture).duration_ns;
  Histogram self = { duration_ns / N_BINS + 1 };
  int first = 0;
  int last = N_BINS - 1;

  add_tracks (&self, capture);

  guint64 n_stray = (guint64) ((double) self.total * STRAY_SHARE);
  for (guint64 sum = 0; first < last && (sum += self.counts[first]) <= n_stray;)
    first++;
  for (guint64 sum = 0; last > first && (sum += self.counts[last]) <= n_stray;)
    last--;
  if (n_stray == 0 || last - first >= MAX_BUSY_BINS)
    return (PlbRange){ 0 };
  return (PlbRange){ first * self.bin_ns, MIN ((last + 1) * self.bin_ns, duration_ns) };
}
