/* A capture's counters: taking their points, and measuring them. */
#include <string.h>

#include "capture/capture-private.h"

/* A leaf copies its points rather than have a larger chunk than this unpacked for them. */
#define MAX_SOURCE_SIZE (256u << 10)

typedef struct
{
  PlbCapture *capture;
  PlbStream *stream;
  PlbRef ref;
} Context;

gboolean
plb_track_is_counter (const PlbTrack *track)
{
  return track->kind == PLB_TRACK_GAUGE || track->kind == PLB_TRACK_ACCUMULATING;
}

double
plb_capture_get_counted_percent (PlbCapture *self, const PlbTrack *track)
{
  PLB_CAPTURE_LOCK (self);
  const PlbTrackState *state = (const PlbTrackState *) track;
  const GPtrArray *inputs = state->computed != NULL ? plb_computed_get_inputs (state->computed) : NULL;
  int missed = state->missed_permille;

  for (guint i = 0; inputs != NULL && i < inputs->len; i++)
    missed = MAX (missed, ((const PlbTrackState *) inputs->pdata[i])->missed_permille);
  return (1000 - missed) / 10.0;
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
    plb_points_add (state->points, series, context->ref);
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
plb_capture_take_counters (PlbCapture *self, PlbStream *stream, const guint8 *data, gsize size, PlbRef ref)
{
  return plb_counters_decode (data, size, take_series,
                              &(Context){ self, stream, size <= MAX_SOURCE_SIZE ? ref : 0 });
}

void
plb_track_state_begin_counter (PlbTrackState *self, PlbStore *store)
{
  g_autoptr (GArray) early = g_steal_pointer (&self->early_series);

  self->points = plb_points_new (store, self->track.kind == PLB_TRACK_ACCUMULATING, self->track.period_ns);
  for (guint i = 0; early != NULL && i < early->len; i++)
    plb_points_add (self->points, &g_array_index (early, PlbSeriesView, i), 0);
}

static PlbStats
measure (const PlbTrack *track, gint64 from_ns, gint64 to_ns)
{
  const PlbTrackState *state = (const PlbTrackState *) track;

  if (state->computed != NULL)
    return plb_computed_measure (state, from_ns, to_ns);
  if (state->points != NULL)
    return plb_points_measure (state->points, from_ns, to_ns, state->stream->end_ns);
  return (PlbStats){ 0 };
}

PlbStats
plb_capture_measure (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns)
{
  PLB_CAPTURE_LOCK (self);

  return measure (track, plb_capture_to_device (self, from_ns), plb_capture_to_device (self, to_ns));
}

void
plb_capture_measure_columns (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns,
                             guint n_columns, PlbStats *out_columns)
{
  PLB_CAPTURE_LOCK (self);
  gint64 first_ns = plb_capture_to_device (self, from_ns);
  guint64 length_ns = (guint64) MAX (plb_capture_to_device (self, to_ns) - first_ns, 0);
  gint64 start_ns = first_ns;

  for (guint64 i = 1; i <= n_columns; i++)
    {
      gint64 end_ns = first_ns + (gint64) (length_ns / n_columns * i + length_ns % n_columns * i / n_columns);

      out_columns[i - 1] = measure (track, start_ns, MAX (end_ns, start_ns + 1));
      start_ns = end_ns;
    }
}

void
plb_capture_sketch (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns, guint n_columns,
                    PlbHaste haste, PlbSketch *out_columns)
{
  PLB_CAPTURE_LOCK (self);
  const PlbTrackState *state = (const PlbTrackState *) track;

  from_ns = plb_capture_to_device (self, from_ns);
  to_ns = plb_capture_to_device (self, to_ns);
  if (state->computed != NULL)
    plb_computed_sketch (state, from_ns, to_ns, n_columns, haste, out_columns);
  else if (state->points != NULL)
    plb_points_sketch (state->points, from_ns, to_ns, state->stream->end_ns, n_columns, haste, out_columns);
  else
    memset (out_columns, 0, n_columns * sizeof *out_columns);
}

guint
plb_capture_read_points (PlbCapture *self, const PlbTrack *track, gint64 from_ns, guint max_points,
                         PlbCounterPoint *out_points)
{
  PLB_CAPTURE_LOCK (self);
  const PlbTrackState *state = (const PlbTrackState *) track;
  gint64 device_ns = plb_capture_to_device (self, from_ns);
  g_autofree PlbCounterPoint *points = g_new (PlbCounterPoint, max_points + 1);
  guint n_read
      = state->points != NULL ? plb_points_read (state->points, device_ns, max_points + 1, points) : 0;
  guint count = 0;

  for (guint i = 0; i < n_read && count < max_points; i++)
    if (points[i].time_ns >= device_ns)
      out_points[count++] = (PlbCounterPoint){ points[i].time_ns - self->zero_ns, points[i].value };
  return count;
}

PlbRange
plb_capture_get_span (PlbCapture *self, const PlbTrack *track)
{
  PLB_CAPTURE_LOCK (self);
  const PlbTrackState *state = (const PlbTrackState *) track;
  PlbRange span = { 0 };

  if (state->computed != NULL)
    span = plb_computed_get_span (state->computed);
  else if (state->points != NULL)
    span = plb_points_get_span (state->points, state->stream->end_ns);
  else if (state->stacker != NULL)
    span = plb_stacker_get_span (state->stacker, self->end_ns);

  if (span.start_ns == 0 && span.end_ns == 0)
    return span;
  return (PlbRange){ span.start_ns - self->zero_ns, span.end_ns - self->zero_ns };
}
