/* Counter points, once they are in order. */
#include "config.h"

#include <math.h>

#include "exchange/builder/builder-private.h"

/* The index points at chunks of up to 256 KiB, and has to copy the points of larger ones. */
#define POINTS_PER_CHUNK 15000
/* Reading one counter walks past the others in its chunk, so many counters are cut into bands. */
#define SERIES_PER_CHUNK 128

static int
compare_tracks (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE ((*(PlbBuilderTrack *const *) a)->record.id, (*(PlbBuilderTrack *const *) b)->record.id);
}

void
plb_builder_send_points (PlbBuilder *self)
{
  g_ptr_array_sort (self->waiting_series, compare_tracks);
  for (guint first = 0; first < self->waiting_series->len; first += SERIES_PER_CHUNK)
    {
      PlbSeries *band[SERIES_PER_CHUNK];
      guint count = MIN (self->waiting_series->len - first, SERIES_PER_CHUNK);

      for (guint i = 0; i < count; i++)
        {
          PlbBuilderTrack *track = self->waiting_series->pdata[first + i];

          band[i] = track->series;
          track->is_waiting = FALSE;
        }
      plb_builder_send (self, PLB_CHUNK_COUNTERS, plb_counters_encode (&self->payload, band, count));
    }
  g_ptr_array_set_size (self->waiting_series, 0);
  self->n_waiting_points = 0;
}

static void
append (PlbBuilder *self, PlbBuilderTrack *track, gint64 time_ns, double value)
{
  gint64 used_ns = track->has_points ? MAX (time_ns, track->free_ns) : time_ns;
  gint64 stored_ns = plb_builder_shift (self, used_ns);

  if (track->series == NULL)
    {
      track->series = g_new0 (PlbSeries, 1);
      track->series->track = (guint32) track->record.id;
    }
  if (!track->is_waiting)
    g_ptr_array_add (self->waiting_series, track);

  /* A joined track's later values are not known yet, and may have fractions. */
  if (isnan (value) || (!track->has_points && track->record.kind == PLB_TRACK_ACCUMULATING))
    plb_series_add_gap (track->series, stored_ns);
  else if (track->has_fractions || self->mode == PLB_BUILD_JOINED)
    plb_series_add_double (track->series, stored_ns, value);
  else
    plb_series_add_int (track->series, stored_ns, (gint64) value);

  track->has_points = track->is_waiting = TRUE;
  track->last_given_ns = time_ns;
  track->free_ns = used_ns + 1;
  if (used_ns > time_ns && !self->is_span_fixed)
    self->span.end_ns = MAX (self->span.end_ns, track->free_ns);
  if (++self->n_waiting_points >= POINTS_PER_CHUNK * (self->waiting_series->len / SERIES_PER_CHUNK + 1)
      || track->series->count >= POINTS_PER_CHUNK)
    plb_builder_send_points (self);
}

static void
put_early_point (PlbBuilder *self, PlbBuilderTrack *track)
{
  if (track->has_early_value && !track->has_points)
    append (self, track, self->limit.start_ns, track->early_value);
  track->has_early_value = FALSE;
}

void
plb_builder_put_early_points (PlbBuilder *self)
{
  for (guint i = 0; i < self->tracks->len; i++)
    put_early_point (self, self->tracks->pdata[i]);
}

void
plb_builder_put_point (PlbBuilder *self, guint32 id, gint64 time_ns, double value)
{
  PlbBuilderTrack *track = plb_builder_track (self, id);

  if (time_ns < self->limit.start_ns)
    {
      /* Of a count, the part that lies inside is not known. */
      track->has_early_value = track->record.kind == PLB_TRACK_GAUGE;
      track->early_value = value;
    }
  else if (track->has_points && time_ns < track->last_given_ns)
    plb_builder_count_late (self, time_ns);
  else
    {
      if (time_ns > self->limit.start_ns)
        put_early_point (self, track);
      append (self, track, time_ns, value);
    }
}
