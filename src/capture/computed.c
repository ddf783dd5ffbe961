#include "capture/computed.h"

#include "capture/capture-private.h"

/* Of each input, for each time that the lock is taken. */
#define POINTS_PER_STEP 2048

/* The track's own points are a gauge of the formula's results. */
struct PlbComputed
{
  GPtrArray *inputs; /* PlbTrackState */
  PlbFormula formula;
  gpointer user_data;
  GDestroyNotify destroy;
  gint64 done_ns;
  gboolean has_failed; /* somewhere the formula gave nothing, though the inputs were known */
};

#define INPUT(self, index) ((const PlbTrackState *) (self)->inputs->pdata[index])

void
plb_computed_free (PlbComputed *self)
{
  if (self->destroy != NULL)
    self->destroy (self->user_data);
  g_ptr_array_unref (self->inputs);
  g_free (self);
}

const PlbTrack *
plb_capture_add_computed (PlbCapture *self, const PlbTrack *like, const PlbTrack *const *inputs,
                          guint n_inputs, PlbFormula formula, gpointer user_data, GDestroyNotify destroy)
{
  g_return_val_if_fail (n_inputs > 0 && plb_track_is_counter (like), NULL);
  for (guint i = 0; i < n_inputs; i++)
    g_return_val_if_fail (plb_track_is_counter (inputs[i]) && inputs[i]->expression == NULL, NULL);

  PLB_CAPTURE_LOCK (self);
  PlbTrackState *state = g_new0 (PlbTrackState, 1);

#define KEEP(field) .field = plb_capture_keep_text (self, like->field != NULL ? like->field : "")
  state->track = (PlbTrack){ KEEP (id),   KEEP (title),      KEEP (description), KEEP (group),
                             KEEP (unit), KEEP (expression), KEEP (label),       .kind = like->kind };
  state->track.counter = like->parent != NULL ? like->parent->counter : state->track.id;
  state->track.chart = like->chart != NULL ? plb_capture_keep_text (self, like->chart) : NULL;
  state->track.has_own_group = like->has_own_group;
  state->track.parent = like->parent;
  state->track.has_instance = like->parent != NULL;
  state->track.instance = like->instance;
  state->stream = ((const PlbTrackState *) inputs[0])->stream;
  state->points = plb_points_new (self->store, FALSE, 1);
  state->points->tree.is_scratch = TRUE;
  state->computed = g_new (PlbComputed, 1);
  *state->computed = (PlbComputed){ g_ptr_array_new (), formula, user_data, destroy, G_MININT64 };
  for (guint i = 0; i < n_inputs; i++)
    {
      g_ptr_array_add (state->computed->inputs, (PlbTrack *) inputs[i]);
      state->track.period_ns = MAX (state->track.period_ns, inputs[i]->period_ns);
    }

  g_ptr_array_add (self->computed_states, state);
  g_ptr_array_add (self->tracks, state);
  self->revision++;
  return &state->track;
}

void
plb_capture_remove_computed (PlbCapture *self, const PlbTrack *track)
{
  g_return_if_fail (track->expression != NULL);
  PLB_CAPTURE_LOCK (self);

  self->revision += g_ptr_array_remove (self->tracks, (PlbTrack *) track);
}

const GPtrArray *
plb_computed_get_inputs (const PlbComputed *self)
{
  return self->inputs;
}

PlbRange
plb_computed_get_span (const PlbComputed *self)
{
  PlbRange span = { G_MININT64, G_MAXINT64 };

  for (guint i = 0; i < self->inputs->len; i++)
    {
      PlbRange each = plb_points_get_span (INPUT (self, i)->points, INPUT (self, i)->stream->end_ns);

      if (INPUT (self, i)->points->n_values == 0)
        return (PlbRange){ 0 };
      span = (PlbRange){ MAX (span.start_ns, each.start_ns), MIN (span.end_ns, each.end_ns) };
    }
  return span.start_ns <= span.end_ns ? span : (PlbRange){ 0 };
}

static gint64
get_progress (const PlbComputed *self)
{
  return MAX (self->done_ns, -PLB_TIME_LIMIT);
}

/* Applies the formula to the inputs' means, each known for its own time. Counts are spread over one time, the
 * longest, so that their ratio is that of their totals.
 * Returns: the time that the result stands for; 0 for a gap */
static double
apply (const PlbComputed *self, double *means, const double *covered_ns, double *out_value)
{
  double counted_ns = 0;
  double least_ns = INFINITY;

  for (guint i = 0; i < self->inputs->len; i++)
    {
      least_ns = MIN (least_ns, covered_ns[i]);
      if (INPUT (self, i)->points->accumulates)
        counted_ns = MAX (counted_ns, covered_ns[i]);
    }
  if (least_ns <= 0)
    return 0;

  for (guint i = 0; i < self->inputs->len; i++)
    if (INPUT (self, i)->points->accumulates)
      means[i] *= covered_ns[i] / counted_ns;
  *out_value = self->formula (means, self->user_data);
  if (!isfinite (*out_value))
    return 0;
  return counted_ns > 0 ? counted_ns : least_ns;
}

GPtrArray *
plb_capture_dup_inputs (PlbCapture *self, const PlbTrack *track)
{
  PLB_CAPTURE_LOCK (self);

  return g_ptr_array_copy (((const PlbTrackState *) track)->computed->inputs, NULL, NULL);
}

double
plb_capture_compute (PlbCapture *self, const PlbTrack *track, double *means, const double *covered_ns,
                     double *out_value)
{
  PLB_CAPTURE_LOCK (self);

  return apply (((const PlbTrackState *) track)->computed, means, covered_ns, out_value);
}

PlbStats
plb_computed_measure (const PlbTrackState *state, gint64 from_ns, gint64 to_ns)
{
  const PlbComputed *self = state->computed;
  g_autofree double *means = g_new (double, 2 * self->inputs->len);
  double *covered_ns = means + self->inputs->len;
  double value = 0;
  gboolean is_uneven = FALSE;

  for (guint i = 0; i < self->inputs->len; i++)
    {
      PlbStats input
          = plb_points_measure (INPUT (self, i)->points, from_ns, to_ns, INPUT (self, i)->stream->end_ns);

      means[i] = input.mean;
      covered_ns[i] = (double) input.covered_ns;
      is_uneven |= covered_ns[i] != covered_ns[0];
    }

  double length_ns = apply (self, means, covered_ns, &value);
  if (length_ns == 0)
    return (PlbStats){ 0 };

  PlbStats stats = plb_points_measure (state->points, from_ns, to_ns, get_progress (self));
  PlbRange span = plb_computed_get_span (self);
  gboolean is_worked_out = span.start_ns == span.end_ns || self->done_ns >= MIN (to_ns, span.end_ns);

  if (stats.covered_ns == 0 && is_worked_out)
    return (PlbStats){ 0 };
  if (stats.covered_ns == 0)
    stats.min = stats.max = value;
  /* What one input did during another's gap must not take the mean where the track never went. What it did
   * while a divisor was zero does count, and may. */
  else if (is_worked_out && is_uneven && !self->has_failed)
    value = CLAMP (value, stats.min, stats.max);
  stats.mean = value;
  stats.covered_ns = (gint64) length_ns;
  if (state->track.kind == PLB_TRACK_ACCUMULATING)
    stats.total = value * length_ns / PLB_NS_PER_SECOND;
  return stats;
}

void
plb_computed_sketch (const PlbTrackState *state, gint64 from_ns, gint64 to_ns, guint n_columns,
                     PlbHaste haste, PlbSketch *out_columns)
{
  const PlbComputed *self = state->computed;
  guint n_inputs = self->inputs->len;
  g_autofree PlbSketch *inputs = g_new (PlbSketch, (gsize) n_inputs * n_columns);
  g_autofree double *means = g_new (double, 2 * n_inputs);
  double *covered_ns = means + n_inputs;

  plb_points_sketch (state->points, from_ns, to_ns, get_progress (self), n_columns, haste, out_columns);
  for (guint i = 0; i < n_inputs; i++)
    plb_points_sketch (INPUT (self, i)->points, from_ns, to_ns, INPUT (self, i)->stream->end_ns, n_columns,
                       haste, inputs + (gsize) i * n_columns);

  for (PlbSketch *out = out_columns; out < out_columns + n_columns; out++)
    {
      gboolean is_worked_out = out->covered_ns > 0 || out->has_gap;
      double value = 0;

      for (guint i = 0; i < n_inputs; i++)
        {
          const PlbSketch *input = &inputs[(gsize) i * n_columns + (gsize) (out - out_columns)];

          means[i] = input->mean;
          covered_ns[i] = input->covered_ns;
          out->has_gap |= input->has_gap;
        }

      /* The inputs' columns are blurred, each in its own way, so only the track's own points may set bounds.
       */
      double length_ns = apply (self, means, covered_ns, &value);
      if (length_ns > 0 && out->covered_ns > 0)
        out->mean = CLAMP (value, out->min, out->max);
      else if (length_ns > 0 && !is_worked_out)
        *out = (PlbSketch){ value, value, value, (float) length_ns, out->has_gap };
    }
}

typedef struct
{
  PlbCounterPoint points[POINTS_PER_STEP];
  guint n_points;
  guint next; /* the first that is later than the time reached */
} Feed;

static double
read_feed (Feed *feed, gboolean accumulates, gint64 time_ns, gint64 *until_ns)
{
  while (feed->next < feed->n_points && feed->points[feed->next].time_ns <= time_ns)
    feed->next++;
  if (feed->next < feed->n_points)
    *until_ns = MIN (*until_ns, feed->points[feed->next].time_ns);

  if (feed->next == 0 || (accumulates && feed->next == feed->n_points))
    return NAN;
  if (feed->next == feed->n_points)
    return feed->points[feed->next - 1].value;

  PlbNode segment = plb_node_of_segment (&feed->points[feed->next - 1], accumulates);
  return segment.covered_ns > 0 ? segment.min : NAN;
}

/* Whether the inputs are gauges, and one has a point at @end_ns that is yet to be worked out. */
static gboolean
lacks_last_instant (const PlbTrackState *state, gint64 end_ns)
{
  const PlbComputed *self = state->computed;
  gboolean has_point = FALSE;

  for (guint i = 0; i < self->inputs->len; i++)
    {
      const PlbPoints *input = INPUT (self, i)->points;

      if (input->accumulates || !INPUT (self, i)->stream->ended)
        return FALSE;
      has_point |= input->last.time_ns == end_ns;
    }
  return has_point && state->points->last.time_ns < end_ns;
}

/* Returns: FALSE when there was nothing to do */
static gboolean
advance (PlbCapture *capture, PlbTrackState *state)
{
  PlbComputed *self = state->computed;
  PlbRange span = plb_computed_get_span (self);
  gint64 time_ns = MAX (self->done_ns, span.start_ns);

  /* While recording, a gauge's next point may turn out to lie before its stream's present end. */
  for (guint i = 0; i < self->inputs->len; i++)
    if (capture->file.is_being_recorded && !INPUT (self, i)->stream->ended)
      span.end_ns = MIN (span.end_ns, INPUT (self, i)->points->last.time_ns);
  if (time_ns > span.end_ns || (time_ns == span.end_ns && !lacks_last_instant (state, span.end_ns)))
    return FALSE;

  g_autofree Feed *feeds = g_new (Feed, self->inputs->len);
  g_autofree double *values = g_new (double, self->inputs->len);
  g_autoptr (GArray) results = g_array_new (FALSE, FALSE, sizeof (PlbPoint));

  for (guint i = 0; i < self->inputs->len; i++)
    {
      feeds[i].next = 0;
      feeds[i].n_points
          = plb_points_read (INPUT (self, i)->points, time_ns, POINTS_PER_STEP, feeds[i].points);
      if (feeds[i].n_points == POINTS_PER_STEP)
        span.end_ns = MIN (span.end_ns, feeds[i].points[POINTS_PER_STEP - 1].time_ns);
    }

  do
    {
      gint64 until_ns = span.end_ns;
      gboolean is_known = TRUE;

      for (guint i = 0; i < self->inputs->len; i++)
        {
          values[i] = read_feed (&feeds[i], INPUT (self, i)->points->accumulates, time_ns, &until_ns);
          is_known &= !isnan (values[i]);
        }

      PlbPoint point
          = { time_ns, PLB_POINT_DOUBLE, .real = is_known ? self->formula (values, self->user_data) : NAN };
      self->has_failed |= is_known && !isfinite (point.real);
      g_array_append_val (results, point);
      time_ns = until_ns;
    }
  while (time_ns < span.end_ns);

  plb_points_add (state->points,
                  &(PlbSeriesView){ .points = (const PlbPoint *) results->data, .n_points = results->len },
                  0);
  self->done_ns = time_ns;
  capture->revision++;
  return TRUE;
}

static gboolean
advance_all (PlbCapture *self, guint *turn)
{
  PLB_CAPTURE_LOCK (self);

  for (guint i = 0; i < self->computed_states->len; i++)
    {
      PlbTrackState *state = self->computed_states->pdata[(*turn)++ % self->computed_states->len];

      if (g_ptr_array_find (self->tracks, state, NULL) && advance (self, state))
        {
          /* What a sweep reads is not needed again, and must not push out what the screen needs. */
          plb_cache_age (plb_store_get_cache (self->store), PLB_CACHE_MAX_AGE);
          return TRUE;
        }
    }
  return FALSE;
}

void
plb_capture_catch_up (PlbCapture *self, GCancellable *cancellable)
{
  /* Tracks take turns, since they often read the same chunks. */
  for (guint turn = 0; !g_cancellable_is_cancelled (cancellable) && advance_all (self, &turn);)
    plb_capture_let_others_in (self);
}
