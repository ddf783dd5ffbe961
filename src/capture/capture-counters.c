/* A capture's counters: taking their points, and measuring them. */
#include "capture/capture-private.h"

typedef struct
{
  PlbCapture *capture;
  PlbStream *stream;
} Context;

gboolean
plb_track_is_counter (const PlbTrack *track)
{
  return track->kind == PLB_TRACK_GAUGE || track->kind == PLB_TRACK_ACCUMULATING;
}

static void
clear_early_series (gpointer data)
{
  g_free ((PlbPoint *) ((PlbSeriesView *) data)->points);
}

static void
take_series (const PlbSeriesView *series, void *user_data)
{
  Context *context = user_data;
  PlbTrackState *state = plb_capture_ensure_track (context->capture, context->stream, series->track);

  if (state->points != NULL)
    plb_points_add (state->points, series);
  else if (!state->is_defined)
    {
      /* Damage took the definition, but its second copy may yet come. */
      PlbSeriesView copy = *series;

      if (state->early_series == NULL)
        {
          state->early_series = g_array_new (FALSE, FALSE, sizeof (PlbSeriesView));
          g_array_set_clear_func (state->early_series, clear_early_series);
        }
      copy.points = g_memdup2 (series->points, series->n_points * sizeof (PlbPoint));
      g_array_append_val (state->early_series, copy);
    }
}

gboolean
plb_capture_take_counters (PlbCapture *self, PlbStream *stream, const guint8 *data, gsize size)
{
  return plb_counters_decode (data, size, take_series, &(Context){ self, stream });
}

void
plb_track_state_begin_counter (PlbTrackState *self)
{
  g_autoptr (GArray) early = g_steal_pointer (&self->early_series);

  self->points = plb_points_new (self->track.kind == PLB_TRACK_ACCUMULATING, self->track.period_ns);
  for (guint i = 0; early != NULL && i < early->len; i++)
    plb_points_add (self->points, &g_array_index (early, PlbSeriesView, i));
}

static PlbStats
measure (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns)
{
  const PlbTrackState *state = (const PlbTrackState *) track;

  if (state->points == NULL)
    return (PlbStats){ 0 };
  return plb_points_measure (state->points, from_ns + self->zero_ns, to_ns + self->zero_ns,
                             state->stream->end_ns);
}

/* Wide enough to hold every point whatever time zero is, and narrow enough to subtract. */
static gint64
clamp_bound (gint64 time_ns)
{
  return CLAMP (time_ns, -3 * PLB_TIME_LIMIT, 3 * PLB_TIME_LIMIT);
}

PlbStats
plb_capture_measure (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns)
{
  PLB_CAPTURE_LOCK (self);

  return measure (self, track, clamp_bound (from_ns), clamp_bound (to_ns));
}

void
plb_capture_measure_columns (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns,
                             guint n_columns, PlbStats *out_columns)
{
  PLB_CAPTURE_LOCK (self);
  gint64 first_ns = clamp_bound (from_ns);
  guint64 length_ns = (guint64) MAX (clamp_bound (to_ns) - first_ns, 0);
  gint64 start_ns = first_ns;

  for (guint64 i = 1; i <= n_columns; i++)
    {
      gint64 end_ns = first_ns + (gint64) (length_ns / n_columns * i + length_ns % n_columns * i / n_columns);

      out_columns[i - 1] = measure (self, track, start_ns, MAX (end_ns, start_ns + 1));
      start_ns = end_ns;
    }
}

PlbRange
plb_capture_get_span (PlbCapture *self, const PlbTrack *track)
{
  PLB_CAPTURE_LOCK (self);
  const PlbTrackState *state = (const PlbTrackState *) track;

  if (state->points == NULL || plb_points_count (state->points) == 0)
    return (PlbRange){ 0 };

  PlbRange span = plb_points_get_span (state->points, state->stream->end_ns);
  return (PlbRange){ span.start_ns - self->zero_ns, span.end_ns - self->zero_ns };
}
