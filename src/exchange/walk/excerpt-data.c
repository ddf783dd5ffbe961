/* An excerpt's counters, slices and log lines. */
#include <math.h>

#include "exchange/walk/excerpt-private.h"
#include "exchange/walk/walk.h"
#include "format/counters.h"

/* Counters that were read at the same instants share their times in a chunk. The index points at chunks of up
 * to 256 KiB, and has to copy the points of larger ones. */
#define SERIES_PER_CHUNK 16
#define POINTS_PER_SERIES 1000
/* Of the whole work; the samples take the rest. */
#define TRACKS_SHARE 0.8

typedef struct
{
  PlbExcerptStream *stream;
  const PlbTrack *track;
  PlbSeries series;
  GArray *points; /* waiting */
  gboolean has_fractions;
  gint64 last_ns;   /* G_MININT64 before the first */
  gint64 unread_ns; /* G_MAXINT64 after the last */
} Counter;

static void
fill_series (Counter *self)
{
  PlbExcerpt *excerpt = self->stream->excerpt;

  for (guint i = 0; i < self->points->len; i++)
    {
      PlbCounterPoint point = g_array_index (self->points, PlbCounterPoint, i);

      if (isnan (point.value))
        plb_series_add_gap (&self->series, excerpt->zero_ns + point.time_ns);
      else if (self->has_fractions)
        plb_series_add_double (&self->series, excerpt->zero_ns + point.time_ns, point.value);
      else
        plb_series_add_int (&self->series, excerpt->zero_ns + point.time_ns, (gint64) point.value);
    }
  g_array_set_size (self->points, 0);
}

static void
add_point (Counter *self, gint64 time_ns, double value)
{
  self->has_fractions |= !isnan (value) && (value != trunc (value) || fabs (value) > 0x1p53);
  self->last_ns = time_ns;
  g_array_append_vals (self->points, &(PlbCounterPoint){ time_ns, value }, 1);
}

/* Of a count that an edge of the range cuts through, the part that lies inside. */
static void
add_share (Counter *self, gint64 time_ns)
{
  PlbStats stats = plb_capture_measure (self->stream->excerpt->capture, self->track, self->last_ns, time_ns);

  add_point (self, time_ns, stats.covered_ns > 0 ? stats.total : NAN);
}

/* Returns: FALSE once @point is past the range */
static gboolean
take_point (Counter *self, PlbCounterPoint point)
{
  PlbRange range = self->stream->excerpt->range;
  gboolean accumulates = self->track->kind == PLB_TRACK_ACCUMULATING;

  if (!accumulates && point.time_ns >= range.end_ns)
    return FALSE;
  if (accumulates && self->last_ns != G_MININT64
      && (self->last_ns == range.start_ns || point.time_ns > range.end_ns))
    add_share (self, MIN (point.time_ns, range.end_ns));
  else if (point.time_ns <= range.end_ns)
    add_point (self, point.time_ns, point.value);
  return point.time_ns < range.end_ns;
}

static void
begin_counter (Counter *self, PlbExcerptStream *stream, const PlbTrack *track)
{
  gint64 start_ns = stream->excerpt->range.start_ns;
  PlbStats first = plb_capture_measure (stream->excerpt->capture, track, start_ns, start_ns + 1);

  *self = (Counter){ stream,
                     track,
                     { (guint32) plb_track_get_key (track) },
                     g_array_new (FALSE, FALSE, sizeof (PlbCounterPoint)),
                     .last_ns = G_MININT64,
                     .unread_ns = start_ns };
  /* What was in force before the range goes on from its start. */
  if (first.covered_ns > 0)
    add_point (self, self->unread_ns++, track->kind == PLB_TRACK_GAUGE ? first.max : NAN);
}

/* Returns: whether the series has any points */
static gboolean
read_on (Counter *self)
{
  PlbCounterPoint batch[POINTS_PER_SERIES];
  guint count = self->unread_ns != G_MAXINT64 ? plb_capture_read_points (
                    self->stream->excerpt->capture, self->track, self->unread_ns, POINTS_PER_SERIES, batch)
                                              : 0;
  gboolean goes_on = TRUE;

  for (guint i = 0; i < count && goes_on; i++)
    goes_on = take_point (self, batch[i]);
  self->unread_ns = goes_on && count == POINTS_PER_SERIES ? batch[count - 1].time_ns + 1 : G_MAXINT64;

  gboolean has_points = self->points->len > 0;
  fill_series (self);
  return has_points;
}

/* @band: of one stream. It clears them. */
static void
copy_counters (PlbExcerpt *self, Counter *band, guint count)
{
  for (guint n_filled = count; n_filled > 0 && plb_excerpt_go_on (self);)
    {
      PlbSeries *filled[SERIES_PER_CHUNK];

      n_filled = 0;
      for (guint i = 0; i < count; i++)
        if (read_on (&band[i]))
          filled[n_filled++] = &band[i].series;
      if (n_filled > 0)
        plb_excerpt_send (band->stream, PLB_CHUNK_COUNTERS,
                          plb_counters_encode (&self->payload, filled, n_filled));
    }
  for (guint i = 0; i < count; i++)
    {
      plb_series_clear (&band[i].series);
      g_array_unref (band[i].points);
    }
}

typedef struct
{
  PlbExcerptStream *stream;
  guint32 track;
  guint64 n_open;
} Slices;

static gboolean
take_slice (const PlbSlice *slice, gpointer user_data)
{
  Slices *self = user_data;
  PlbSlice copy = *slice;

  copy.track = self->track;
  copy.time_ns += self->stream->excerpt->zero_ns;
  if (slice->phase == PLB_SLICE_BEGIN)
    {
      copy.cookie = ++self->n_open;
      copy.duration_ns = 0;
    }
  plb_event_encoder_add_slice (self->stream->rows, &copy);
  plb_excerpt_send_rows (self->stream, PLB_CHUNK_SLICES, PLB_EXCERPT_CHUNK_SIZE);
  return self->stream->excerpt->error == NULL;
}

void
plb_excerpt_copy_tracks (PlbExcerpt *self)
{
  const PlbExport *export = self->export;
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (self->capture);
  Counter band[SERIES_PER_CHUNK];
  guint n_counters = 0;
  g_autoptr (PlbSliceWalk) walk = self->error == NULL ? plb_slice_walk_new (self->capture, self->range,
                                                                            export->cancellable, &self->error)
                                                      : NULL;

  if (walk == NULL)
    return;
  plb_slice_walk_use_stored_order (walk);
  for (guint i = 0; i < tracks->len && plb_excerpt_go_on (self); i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      guint64 key = plb_track_get_key (track);
      PlbExcerptStream *stream = plb_excerpt_get_stream (self, (guint32) (key >> 32));

      if (track->kind == PLB_TRACK_SLICES)
        plb_walk_slices (walk, track, take_slice, &(Slices){ stream, (guint32) key }, &self->error);
      else if (plb_track_is_counter (track) && key != 0)
        {
          if (n_counters == SERIES_PER_CHUNK || (n_counters > 0 && band->stream != stream))
            {
              copy_counters (self, band, n_counters);
              n_counters = 0;
            }
          begin_counter (&band[n_counters++], stream, track);
        }
      if (export->progress != NULL)
        export->progress (TRACKS_SHARE * (i + 1) / tracks->len, export->user_data);
    }
  copy_counters (self, band, n_counters);
  plb_excerpt_flush_rows (self, PLB_CHUNK_SLICES);
}

static void
take_line (const PlbTrack *track, const PlbLogLine *line, gpointer user_data)
{
  PlbExcerpt *self = user_data;
  PlbLogLine copy = *line;

  if (!plb_excerpt_holds (self, line->time_ns))
    return;

  PlbExcerptStream *stream = plb_excerpt_get_stream (self, (guint32) (plb_track_get_key (track) >> 32));
  copy.time_ns += self->zero_ns;
  plb_event_encoder_add_log (stream->rows, &copy);
  plb_excerpt_send_rows (stream, PLB_CHUNK_LOGS, PLB_EXCERPT_CHUNK_SIZE);
}

void
plb_excerpt_copy_log (PlbExcerpt *self)
{
  plb_capture_scan_rows (self->capture, PLB_CHUNK_LOGS,
                         &(PlbRowScanner){ NULL, take_line, plb_excerpt_go_on }, self);
  plb_excerpt_flush_rows (self, PLB_CHUNK_LOGS);
}
