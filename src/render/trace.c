#include "render/trace.h"

#include <math.h>

#include "analysis/tracks.h"

/* Leaves room for sums in a float. */
#define LARGEST_VALUE 1e30f

void
plb_trace_clear (PlbTrace *self)
{
  g_free (self->min);
  g_free (self->missing);
  *self = (PlbTrace){ 0 };
}

static void
make_room (PlbTrace *self, int n_columns)
{
  if (n_columns <= self->room)
    return;

  plb_trace_clear (self);
  self->room = n_columns;
  self->min = g_new (float, 3 * (gsize) n_columns);
  self->mean = self->min + n_columns;
  self->max = self->mean + n_columns;
  self->missing = g_new (guint8, n_columns);
}

/* With under a nanosecond to a column, each nanosecond is asked for once and spread over its columns. */
static void
sketch (PlbCapture *capture, const PlbTrack *track, PlbRange range, int n_columns, PlbHaste haste,
        PlbSketch *columns)
{
  gint64 span_ns = range.end_ns - range.start_ns;

  plb_capture_sketch (capture, track, range.start_ns, range.end_ns, (guint) MIN (span_ns, n_columns), haste,
                      columns);
  if (span_ns >= n_columns)
    return;
  for (int ns = (int) span_ns - 1, x = n_columns - 1; ns >= 0; ns--)
    for (PlbSketch column = columns[ns]; x * span_ns >= (gint64) ns * n_columns; x--)
      columns[x] = column;
}

static float
limit (float value)
{
  return CLAMP (value, -LARGEST_VALUE, LARGEST_VALUE);
}

static void
take_columns (PlbTrace *self, const PlbSketch *columns, int n_columns)
{
  float *mins = self->min;
  float *means = self->mean;
  float *maxes = self->max;
  guint8 *missing = self->missing;
  double least = INFINITY;
  double most = -INFINITY;
  double covered_ns = 0;
  double sum = 0;
  guint8 any_missing = FALSE;

  for (int x = 0; x < n_columns; x++)
    {
      PlbSketch column = columns[x];

      missing[x] = column.has_gap != 0;
      any_missing |= missing[x];
      if (G_UNLIKELY (
              !(column.covered_ns > 0 && column.min >= -LARGEST_VALUE && column.max <= LARGEST_VALUE)))
        {
          if (!(column.covered_ns > 0) || isnan (column.min) || isnan (column.mean) || isnan (column.max))
            {
              mins[x] = means[x] = maxes[x] = NAN;
              continue;
            }
          column.min = limit ((float) column.min);
          column.mean = limit ((float) column.mean);
          column.max = limit ((float) column.max);
        }
      mins[x] = (float) column.min;
      means[x] = (float) column.mean;
      maxes[x] = (float) column.max;
      least = MIN (column.min, least);
      most = MAX (column.max, most);
      covered_ns += column.covered_ns;
      sum += column.mean * column.covered_ns;
    }

  self->has_missing = any_missing;
  if (covered_ns > 0)
    self->stats = (PlbStats){
      .covered_ns = (gint64) ceil (covered_ns), .min = least, .mean = sum / covered_ns, .max = most
    };
}

static void
take_losses (PlbTrace *self, const GArray *losses, PlbRange range, int n_columns)
{
  double columns_per_ns = n_columns / (double) (range.end_ns - range.start_ns);

  for (guint i = 0; i < losses->len; i++)
    {
      PlbRange loss = g_array_index (losses, PlbRange, i);
      int from;
      int to;

      if (loss.start_ns >= range.end_ns || MAX (loss.end_ns - 1, loss.start_ns) < range.start_ns)
        continue;
      from = MIN (
          (int) ((double) (MAX (loss.start_ns, range.start_ns) - range.start_ns) * columns_per_ns + 1e-6),
          n_columns - 1);
      to = (int) ceil ((double) (CLAMP (loss.end_ns, range.start_ns, range.end_ns) - range.start_ns)
                           * columns_per_ns
                       - 1e-6);
      memset (self->missing + from, TRUE, CLAMP (to, from + 1, n_columns) - from);
      self->has_missing = TRUE;
    }
}

void
plb_trace_fill (PlbTrace *self, PlbCapture *capture, const PlbTrack *track, PlbRange range, int n_columns,
                PlbHaste haste, PlbSketch *scratch)
{
  g_autoptr (GArray) losses = plb_track_dup_losses (capture, track);

  make_room (self, n_columns);
  self->stats = (PlbStats){ 0 };
  self->has_missing = FALSE;
  if (plb_track_is_counter (track))
    {
      sketch (capture, track, range, n_columns, haste, scratch);
      take_columns (self, scratch, n_columns);
    }
  else
    memset (self->missing, FALSE, n_columns);
  take_losses (self, losses, range, n_columns);
}

void
plb_levels_from_values (int *levels, const float *values, int count, double bottom, double top, int steps)
{
  float factor = limit ((float) (steps / (top - bottom)));
  float origin = (float) bottom;
  float highest = (float) steps;

  for (int x = 0; x < count; x++)
    {
      float level = (values[x] - origin) * factor + 0.5f;

      level = level < 0 ? 0 : level;
      level = level > highest ? highest : level;
      levels[x] = (int) (isnan (level) ? -1 : level);
    }
}

static gboolean
stands_out (const int *levels, int count, int x, int near, int sign, int least)
{
  for (int away = 1; away <= 3 * near; away++)
    {
      int margin = away < near ? 0 : least;

      if ((x >= away && levels[x - away] >= 0 && sign * (levels[x] - levels[x - away]) < margin)
          || (x + away < count && levels[x + away] >= 0 && sign * (levels[x] - levels[x + away]) < margin))
        return FALSE;
    }
  return TRUE;
}

/* Whether any of a block of columns could be one. It has no branch, so most columns cost next to nothing. */
static gboolean
may_have_spike (const int *levels, int size, int near, int sign, int least)
{
  int most = 0;

  for (int x = 0; x < size; x++)
    most |= sign > 0 ? levels[x] - levels[x - near] >= least : levels[x - near] - levels[x] >= least;
  return most;
}

int
plb_levels_find_spike (const int *levels, const int *means, int count, int from, int near, int least)
{
  const int block = 32;
  int sign = least < 0 ? -1 : 1;

  least = ABS (least);
  for (int x = from; x < count; x++)
    {
      /* Beside an unknown column the short cut does not hold. */
      while (x % block == 0 && x >= near && x + block <= count && levels[x - near] >= 0
             && levels[x + block - 1 - near] >= 0 && !may_have_spike (levels + x, block, near, sign, least))
        x += block;
      if (x < count && levels[x] >= 0 && 2 * sign * (levels[x] - means[x]) >= least
          && stands_out (levels, count, x, near, sign, least))
        return x;
    }
  return count;
}
