#include "capture/points.h"

#include <math.h>

#define FANOUT 16
#define MAX_LEVELS 8 /* FANOUT to this power exceeds what a GArray holds */
#define NS_PER_SECOND 1e9

typedef struct
{
  gint64 time_ns;
  double value; /* NAN for a gap */
} Point;

/* Of a run of segments. Segment i lies between points i and i + 1; its value is that of the first for a
 * gauge, and of the second for an accumulating counter. */
typedef struct
{
  double min;
  double max;
  double sum; /* of counts, or of a gauge's values times their nanoseconds */
  gint64 covered_ns;
} Summary;

static const Summary empty_summary = { .min = INFINITY, .max = -INFINITY };

struct PlbPoints
{
  gboolean accumulates;
  gint64 period_ns;
  guint64 n_forgotten;
  GArray *points;
  GArray *gaps;               /* guint: the indexes of the gap points */
  GArray *levels[MAX_LEVELS]; /* Summary: levels[k] has one for every FANOUT^(k+1) whole segments */
};

#define POINT(self, index) g_array_index ((self)->points, Point, index)

PlbPoints *
plb_points_new (gboolean accumulates, gint64 period_ns)
{
  PlbPoints *self = g_new0 (PlbPoints, 1);

  self->accumulates = accumulates;
  self->period_ns = CLAMP (period_ns, 1, PLB_TIME_LIMIT);
  self->points = g_array_new (FALSE, FALSE, sizeof (Point));
  self->gaps = g_array_new (FALSE, FALSE, sizeof (guint));
  return self;
}

void
plb_points_free (PlbPoints *self)
{
  g_array_unref (self->points);
  g_array_unref (self->gaps);
  for (guint level = 0; level < MAX_LEVELS; level++)
    g_clear_pointer (&self->levels[level], g_array_unref);
  g_free (self);
}

/* Returns: the number of points before @time_ns */
static guint
count_points_before (const PlbPoints *self, gint64 time_ns)
{
  guint low = 0;

  for (guint high = self->points->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (POINT (self, middle).time_ns < time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static guint
count_gaps_before (const PlbPoints *self, guint index)
{
  guint low = 0;

  for (guint high = self->gaps->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (self->gaps, guint, middle) < index)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static void
merge (Summary *self, const Summary *other)
{
  self->min = MIN (self->min, other->min);
  self->max = MAX (self->max, other->max);
  self->sum += other->sum;
  self->covered_ns += other->covered_ns;
}

static void
add_gauge (Summary *summary, double value, gint64 length_ns)
{
  if (!isnan (value))
    merge (summary, &(Summary){ value, value, value * (double) length_ns, length_ns });
}

/* Adds the part of a segment that lies in the range; there must be one. */
static void
add_segment (const PlbPoints *self, Summary *summary, guint index, gint64 from_ns, gint64 to_ns)
{
  const Point *start = &POINT (self, index);
  const Point *end = start + 1;
  gint64 whole_ns = end->time_ns - start->time_ns;
  gint64 part_ns = MIN (end->time_ns, to_ns) - MAX (start->time_ns, from_ns);

  if (!self->accumulates)
    add_gauge (summary, start->value, part_ns);
  else if (!isnan (end->value))
    {
      double rate = end->value * NS_PER_SECOND / (double) whole_ns;
      double count = part_ns == whole_ns ? end->value : end->value * (double) part_ns / (double) whole_ns;

      merge (summary, &(Summary){ rate, rate, count, part_ns });
    }
}

/* Adds items @first to @end, not included, of one level; level 0 is the segments themselves. */
static void
add_items (const PlbPoints *self, Summary *summary, guint level, guint first, guint end)
{
  for (guint i = first; i < end; i++)
    if (level == 0)
      add_segment (self, summary, i, G_MININT64, G_MAXINT64);
    else
      merge (summary, &g_array_index (self->levels[level - 1], Summary, i));
}

static void
add_whole_segments (const PlbPoints *self, Summary *summary, guint first, guint end)
{
  for (guint level = 0; first < end; level++)
    {
      guint first_parent = first / FANOUT + (first % FANOUT != 0);
      guint end_parent = end / FANOUT;

      if (first_parent >= end_parent)
        {
          add_items (self, summary, level, first, end);
          return;
        }
      add_items (self, summary, level, first, first_parent * FANOUT);
      add_items (self, summary, level, end_parent * FANOUT, end);
      first = first_parent;
      end = end_parent;
    }
}

/* Ignores a point that is not later than the last. */
static void
append (PlbPoints *self, Point point)
{
  guint index = self->points->len;

  if (index > 0 && point.time_ns <= POINT (self, index - 1).time_ns)
    return;
  if (isnan (point.value))
    g_array_append_val (self->gaps, index);
  g_array_append_val (self->points, point);

  for (guint level = 0, n_items = index; n_items > 0 && n_items % FANOUT == 0; level++, n_items /= FANOUT)
    {
      Summary summary = empty_summary;

      add_items (self, &summary, level, n_items - FANOUT, n_items);
      if (self->levels[level] == NULL)
        self->levels[level] = g_array_new (FALSE, FALSE, sizeof (Summary));
      g_array_append_val (self->levels[level], summary);
    }
}

/* Removes the points from @index on. Returns: (transfer full): those points */
static Point *
cut (PlbPoints *self, guint index, guint *out_count)
{
  guint n_items = index > 0 ? index - 1 : 0;
  Point *tail;

  *out_count = self->points->len - index;
  if (*out_count == 0)
    return NULL;

  tail = g_memdup2 (&POINT (self, index), *out_count * sizeof (Point));
  g_array_set_size (self->points, index);
  g_array_set_size (self->gaps, count_gaps_before (self, index));
  for (guint level = 0; level < MAX_LEVELS && self->levels[level] != NULL; level++)
    g_array_set_size (self->levels[level], n_items /= FANOUT);
  return tail;
}

static Point
convert (const PlbPoint *point)
{
  double value = NAN;

  if (point->type == PLB_POINT_INT)
    value = (double) point->integer;
  else if (point->type == PLB_POINT_DOUBLE && isfinite (point->real))
    value = point->real;
  return (Point){ plb_clamp_time (point->time_ns), value };
}

/* Unless the last point is the one at @previous_ns, marks a gap that ends with a gap point there. */
static void
join (PlbPoints *self, gint64 previous_ns)
{
  if (!self->accumulates && self->points->len > 0)
    {
      gint64 last_ns = POINT (self, self->points->len - 1).time_ns;

      append (self, (Point){ MIN (last_ns + self->period_ns, previous_ns), NAN });
    }
  append (self, (Point){ previous_ns, NAN });
}

void
plb_points_add (PlbPoints *self, const PlbSeriesView *series)
{
  gint64 previous_ns = plb_clamp_time (series->points[0].time_ns) - 1;
  gint64 last_ns = plb_clamp_time (series->points[series->n_points - 1].time_ns);
  guint n_later = 0;
  guint next = 0;

  if (series->has_previous)
    previous_ns = MIN (previous_ns, plb_clamp_time (series->previous_ns));

  /* Only a series that comes late has points after it. It fills the gaps that stood in for it. */
  g_autofree Point *later = cut (self, count_points_before (self, previous_ns + 1), &n_later);

  if (series->has_previous)
    join (self, previous_ns);
  for (size_t i = 0; i < series->n_points; i++)
    {
      Point point = convert (&series->points[i]);

      for (; next < n_later && later[next].time_ns < point.time_ns; next++)
        if (!isnan (later[next].value))
          append (self, later[next]);
      append (self, point);
    }

  while (next < n_later && later[next].time_ns <= last_ns)
    next++;
  /* Unless this series reached the end of the gap, the rest of it stays. */
  if (next < n_later && isnan (later[next].value) && (next == 0 || later[next - 1].time_ns != last_ns))
    join (self, later[next].time_ns);
  for (; next < n_later; next++)
    append (self, later[next]);
}

void
plb_points_forget_before (PlbPoints *self, gint64 time_ns)
{
  guint first = count_points_before (self, time_ns);
  guint n_points = 0;

  if (first-- <= 1)
    return;
  self->n_forgotten += first - count_gaps_before (self, first);

  g_autofree Point *points = cut (self, 0, &n_points);
  for (guint i = first; i < n_points; i++)
    append (self, points[i]);
}

guint64
plb_points_count (const PlbPoints *self)
{
  return self->n_forgotten + self->points->len - self->gaps->len;
}

PlbStats
plb_points_measure (const PlbPoints *self, gint64 from_ns, gint64 to_ns, gint64 end_ns)
{
  Summary summary = empty_summary;
  PlbStats stats = { 0 };

  if (self->points->len == 0 || from_ns >= to_ns)
    return stats;

  guint last = self->points->len - 1;
  guint first = count_points_before (self, from_ns);
  guint end_inside = count_points_before (self, to_ns);

  if (first > 0 && first <= last && POINT (self, first).time_ns > from_ns)
    add_segment (self, &summary, first - 1, from_ns, to_ns);
  if (end_inside > first)
    {
      add_whole_segments (self, &summary, first, end_inside - 1);
      if (end_inside <= last)
        add_segment (self, &summary, end_inside - 1, from_ns, to_ns);
    }
  if (!self->accumulates && end_inside > last)
    {
      gint64 held_ns = MIN (to_ns, end_ns) - MAX (from_ns, POINT (self, last).time_ns);

      if (held_ns > 0 || first <= last)
        add_gauge (&summary, POINT (self, last).value, MAX (held_ns, 0));
    }

  stats.count = end_inside - first - (count_gaps_before (self, end_inside) - count_gaps_before (self, first));
  stats.covered_ns = summary.covered_ns;
  if (summary.min > summary.max)
    return stats;

  stats.min = summary.min;
  stats.max = summary.max;
  stats.mean = summary.min;
  if (self->accumulates)
    stats.total = summary.sum;
  if (summary.covered_ns > 0)
    stats.mean = summary.sum * (self->accumulates ? NS_PER_SECOND : 1) / (double) summary.covered_ns;
  /* Rounding must not push the mean of a flat line off it. */
  stats.mean = CLAMP (stats.mean, stats.min, stats.max);
  return stats;
}

PlbRange
plb_points_get_span (const PlbPoints *self, gint64 end_ns)
{
  guint first = 0;
  guint end = self->points->len;

  while (first < end && isnan (POINT (self, first).value))
    first++;
  while (first < end && isnan (POINT (self, end - 1).value))
    end--;

  if (first == end)
    return (PlbRange){ 0 };
  if (self->accumulates)
    return (PlbRange){ POINT (self, first > 0 ? first - 1 : 0).time_ns, POINT (self, end - 1).time_ns };
  return (PlbRange){ POINT (self, first).time_ns, end < self->points->len
                                                      ? POINT (self, end).time_ns
                                                      : MAX (end_ns, POINT (self, end - 1).time_ns) };
}
