#include "analysis/tallies.h"

#include <math.h>

#include "analysis/sorting.h"
#include "capture/computed.h"

#define SECOND_NS 1e9
#define POINTS_PER_READ 2048
/* Measuring one range costs about as much as reading this many points. */
#define POINTS_PER_MEASURE 256

typedef struct
{
  gint64 time_ns;
  guint set;
  int step; /* 1 where a range begins, -1 where it ends */
} Edge;

struct PlbTallies
{
  PlbCapture *capture;
  GCancellable *cancellable;
  guint n_sets;
  GArray *edges;
  GArray *last_ends; /* guint: for each set, one past the edge that ends its newest range */
  gint64 *lengths;   /* NULL until the edges are in order */
  gint64 *overlaps;
  GHashTable *by_track; /* PlbTally * */
};

#define EDGE(self, index) (&g_array_index ((self)->edges, Edge, index))

PlbTallies *
plb_tallies_new (PlbCapture *capture, GCancellable *cancellable)
{
  PlbTallies *self = g_new0 (PlbTallies, 1);

  self->capture = capture;
  self->cancellable = cancellable;
  self->edges = g_array_new (FALSE, FALSE, sizeof (Edge));
  self->last_ends = g_array_new (FALSE, TRUE, sizeof (guint));
  self->by_track = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return self;
}

void
plb_tallies_free (PlbTallies *self)
{
  g_array_unref (self->edges);
  g_array_unref (self->last_ends);
  g_hash_table_unref (self->by_track);
  g_free (self->lengths);
  g_free (self->overlaps);
  g_free (self);
}

void
plb_tallies_add (PlbTallies *self, guint set, PlbRange range)
{
  self->n_sets = MAX (self->n_sets, set + 1);
  g_array_set_size (self->last_ends, self->n_sets);

  guint *last_end = &g_array_index (self->last_ends, guint, set);

  if (range.start_ns >= range.end_ns)
    return;
  /* A million frames in a row are one range. */
  if (*last_end > 0 && EDGE (self, *last_end - 1)->time_ns == range.start_ns)
    {
      EDGE (self, *last_end - 1)->time_ns = range.end_ns;
      return;
    }
  g_array_append_vals (self->edges, (Edge[]){ { range.start_ns, set, 1 }, { range.end_ns, set, -1 } }, 2);
  *last_end = self->edges->len;
}

static int
compare_edges (gconstpointer a, gconstpointer b, gpointer unused)
{
  return PLB_COMPARE (((const Edge *) a)->time_ns, ((const Edge *) b)->time_ns);
}

/* Sorts the edges, and keeps those where a set as a whole begins or ends. */
static void
prepare (PlbTallies *self)
{
  if (self->lengths != NULL)
    return;

  g_autofree int *depths = g_new0 (int, self->n_sets + 1);
  gint64 shared_ns = 0;
  guint n_kept = 0;
  int n_open = 0;

  self->lengths = g_new0 (gint64, self->n_sets + 1);
  self->overlaps = g_new0 (gint64, self->n_sets + 1);
  plb_array_sort (self->edges, compare_edges, NULL, self->cancellable);
  if (g_cancellable_is_cancelled (self->cancellable))
    g_array_set_size (self->edges, 0);

  for (guint i = 0; i < self->edges->len; i++)
    {
      Edge edge = *EDGE (self, i);

      depths[edge.set] += edge.step;
      if (depths[edge.set] != (edge.step > 0))
        continue;
      if (n_open > 1)
        shared_ns += edge.time_ns - EDGE (self, n_kept - 1)->time_ns;
      n_open += edge.step;
      self->lengths[edge.set] -= edge.step * edge.time_ns;
      self->overlaps[edge.set] -= edge.step * shared_ns;
      *EDGE (self, n_kept++) = edge;
    }
  g_array_set_size (self->edges, n_kept);
}

const gint64 *
plb_tallies_get_lengths (PlbTallies *self)
{
  prepare (self);
  return self->lengths;
}

const gint64 *
plb_tallies_get_overlaps (PlbTallies *self)
{
  prepare (self);
  return self->overlaps;
}

/* Until the last step, a gauge's value is summed over its nanoseconds. */
static PlbTally
measure_range (PlbTallies *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns)
{
  PlbStats stats = plb_capture_measure (self->capture, track, from_ns, to_ns);
  double covered_ns = (double) stats.covered_ns;

  if (stats.covered_ns <= 0)
    return (PlbTally){ 0 };
  return (PlbTally){ track->kind == PLB_TRACK_ACCUMULATING ? stats.total : stats.mean * covered_ns,
                     covered_ns };
}

static void
add (PlbTally *self, PlbTally other, double share)
{
  self->value += share * other.value;
  self->covered_ns += share * other.covered_ns;
}

static void
measure_each (PlbTallies *self, const PlbTrack *track, PlbTally *tallies)
{
  g_autofree gint64 *starts = g_new0 (gint64, self->n_sets + 1);

  for (guint i = 0; i < self->edges->len && !g_cancellable_is_cancelled (self->cancellable); i++)
    {
      const Edge *edge = EDGE (self, i);

      if (edge->step > 0)
        starts[edge->set] = edge->time_ns;
      else
        add (&tallies[edge->set], measure_range (self, track, starts[edge->set], edge->time_ns), 1);
    }
}

/* Goes through a counter's time, from one point to the next. */
typedef struct
{
  PlbTallies *tallies;
  const PlbTrack *track;
  PlbCounterPoint points[POINTS_PER_READ];
  guint n_points;
  guint next;
  PlbRange segment;
  PlbTally within;
  PlbTally before;
} Sweep;

static void
step (Sweep *self, gint64 end_ns)
{
  gint64 from_ns = self->segment.end_ns;

  add (&self->before, self->within, 1);
  if (self->next == self->n_points)
    {
      self->n_points = plb_capture_read_points (self->tallies->capture, self->track, from_ns + 1,
                                                POINTS_PER_READ, self->points);
      self->next = 0;
    }
  if (self->n_points == 0)
    {
      /* A gauge's last value holds to the end of its span. */
      gint64 last_ns = plb_capture_get_span (self->tallies->capture, self->track).end_ns;

      self->segment = (PlbRange){ from_ns, last_ns > from_ns ? last_ns : end_ns + 1 };
      self->within = measure_range (self->tallies, self->track, from_ns, self->segment.end_ns);
      return;
    }

  const PlbCounterPoint *point = &self->points[self->next++];
  double length_ns = (double) (point->time_ns - from_ns);

  self->segment = (PlbRange){ from_ns, point->time_ns };
  if (point == self->points)
    {
      self->within = measure_range (self->tallies, self->track, from_ns, point->time_ns);
      return;
    }

  double value = self->track->kind == PLB_TRACK_ACCUMULATING ? point->value : point[-1].value * length_ns;

  self->within = isnan (value) ? (PlbTally){ 0 } : (PlbTally){ value, length_ns };
}

/* A set's tally is the running sum at its ends, less that at its beginnings. */
static void
sweep (PlbTallies *self, const PlbTrack *track, PlbTally *tallies)
{
  g_autofree Sweep *state = g_new0 (Sweep, 1);
  g_autofree PlbTally *starts = g_new0 (PlbTally, self->n_sets + 1);

  state->tallies = self;
  state->track = track;
  state->segment.end_ns = EDGE (self, 0)->time_ns;
  for (guint i = 0; i < self->edges->len && !g_cancellable_is_cancelled (self->cancellable); i++)
    {
      const Edge *edge = EDGE (self, i);

      while (state->segment.end_ns <= edge->time_ns)
        step (state, EDGE (self, self->edges->len - 1)->time_ns);

      PlbTally running = state->before;

      add (&running, state->within,
           (double) (edge->time_ns - state->segment.start_ns)
               / (double) (state->segment.end_ns - state->segment.start_ns));
      if (edge->step > 0)
        starts[edge->set] = running;
      else
        {
          add (&running, starts[edge->set], -1);
          add (&tallies[edge->set], running, 1);
        }
    }
}

static const PlbTally *
measure_recorded (PlbTallies *self, const PlbTrack *track)
{
  PlbTally *tallies = g_hash_table_lookup (self->by_track, track);

  if (tallies != NULL)
    return tallies;

  g_hash_table_insert (self->by_track, (gpointer) track, tallies = g_new0 (PlbTally, self->n_sets + 1));
  if (self->edges->len == 0)
    return tallies;

  PlbStats whole = plb_capture_measure (self->capture, track, EDGE (self, 0)->time_ns,
                                        EDGE (self, self->edges->len - 1)->time_ns);

  (whole.count / POINTS_PER_MEASURE >= self->edges->len / 2 ? measure_each : sweep) (self, track, tallies);
  for (guint set = 0; set < self->n_sets && track->kind != PLB_TRACK_ACCUMULATING; set++)
    if (tallies[set].covered_ns > 0)
      tallies[set].value /= tallies[set].covered_ns;
  return tallies;
}

static void
compute (PlbTallies *self, const PlbTrack *track, PlbTally *tallies)
{
  g_autoptr (GPtrArray) inputs = plb_capture_dup_inputs (self->capture, track);
  g_autofree double *means = g_new (double, inputs->len);
  g_autofree double *covered_ns = g_new (double, inputs->len);

  for (guint set = 0; set < self->n_sets; set++)
    {
      for (guint i = 0; i < inputs->len; i++)
        {
          const PlbTrack *input = inputs->pdata[i];
          PlbTally tally = measure_recorded (self, input)[set];
          gboolean is_rate = input->kind == PLB_TRACK_ACCUMULATING && tally.covered_ns > 0;

          means[i] = is_rate ? tally.value * SECOND_NS / tally.covered_ns : tally.value;
          covered_ns[i] = tally.covered_ns;
        }
      tallies[set].covered_ns
          = plb_capture_compute (self->capture, track, means, covered_ns, &tallies[set].value);
      if (track->kind == PLB_TRACK_ACCUMULATING)
        tallies[set].value *= tallies[set].covered_ns / SECOND_NS;
    }
}

const PlbTally *
plb_tallies_measure (PlbTallies *self, const PlbTrack *track)
{
  PlbTally *tallies = g_hash_table_lookup (self->by_track, track);

  prepare (self);
  if (track->expression == NULL)
    return measure_recorded (self, track);
  if (tallies == NULL)
    {
      g_hash_table_insert (self->by_track, (gpointer) track, tallies = g_new0 (PlbTally, self->n_sets + 1));
      compute (self, track, tallies);
    }
  return tallies;
}
