/* Exact answers about a counter: summaries for what lies wholly in a range, and points at its two ends. */
#include "capture/points.h"

typedef struct
{
  PlbVisitor visitor;
  PlbNode sum;
} Measuring;

static gboolean
lies_inside (const PlbVisitor *visitor, const PlbNode *node)
{
  return node->start_ns >= visitor->from_ns && node->end_ns <= visitor->to_ns;
}

static gboolean
measure_child (PlbVisitor *visitor, const PlbPage *page, const PlbChild *child)
{
  if (lies_inside (visitor, &child->whole))
    plb_node_merge_counts (&((Measuring *) visitor)->sum, &child->whole);
  else if (child->whole.end_ns > visitor->from_ns && child->whole.start_ns < visitor->to_ns)
    return FALSE;
  return TRUE;
}

/* Adds the segments that reach into a part of the range. */
static void
measure_points (Measuring *self, const PlbPage *leaf, gint64 from_ns, gint64 to_ns)
{
  const PlbCounterPoint *points = (const PlbCounterPoint *) leaf->points->data;
  gboolean accumulates = leaf->kind == PLB_PAGE_ACCUMULATING;
  guint first = plb_count_points_before (leaf->points, from_ns + 1);

  for (guint i = first - (first > 0); i + 1 < leaf->points->len && points[i].time_ns < to_ns; i++)
    {
      PlbNode segment = plb_node_of_segment (&points[i], accumulates);
      gint64 part_ns = MIN (segment.end_ns, to_ns) - MAX (segment.start_ns, from_ns);

      if (segment.start_ns < from_ns)
        segment.count = 0;
      if (segment.covered_ns > part_ns)
        {
          segment.sum = accumulates ? segment.sum * (double) part_ns / (double) segment.covered_ns
                                    : segment.min * (double) part_ns;
          segment.covered_ns = part_ns;
        }
      plb_node_merge_counts (&self->sum, &segment);
    }
}

static void
measure_leaf (PlbVisitor *visitor, const PlbPage *leaf)
{
  Measuring *self = (Measuring *) visitor;

  if (leaf->nodes != NULL && lies_inside (visitor, &leaf->children[0].whole))
    plb_node_merge_counts (&self->sum, &leaf->children[0].whole);
  else
    measure_points (self, leaf, visitor->from_ns, visitor->to_ns);
}

PlbStats
plb_points_measure (const PlbPoints *self, gint64 from_ns, gint64 to_ns, gint64 end_ns)
{
  Measuring measuring = {
    { from_ns, to_ns, measure_child, measure_leaf },
    { .min = INFINITY, .max = -INFINITY },
  };
  PlbNode *sum = &measuring.sum;

  if (self->n_values == 0 || from_ns >= to_ns)
    return (PlbStats){ 0 };
  plb_tree_visit (&self->tree, &measuring.visitor);

  /* The last point begins no segment. */
  if (!isnan (self->last.value) && self->last.time_ns < to_ns)
    {
      double value = self->last.value;
      gint64 held_ns = MAX (MIN (to_ns, end_ns) - MAX (from_ns, self->last.time_ns), 0);
      gboolean is_inside = self->last.time_ns >= from_ns;

      sum->count += is_inside;
      if (!self->accumulates && (held_ns > 0 || is_inside))
        plb_node_merge_counts (
            sum,
            &(PlbNode){ .covered_ns = held_ns, .min = value, .max = value, .sum = value * (double) held_ns });
    }

  PlbStats stats = { sum->count, sum->covered_ns };
  if (!(sum->min <= sum->max))
    return stats;

  stats.min = stats.mean = sum->min;
  stats.max = sum->max;
  if (self->accumulates)
    stats.total = sum->sum;
  if (sum->covered_ns > 0)
    stats.mean = sum->sum * (self->accumulates ? PLB_NS_PER_SECOND : 1) / (double) sum->covered_ns;
  /* Rounding must not push the mean of a flat line off it. */
  stats.mean = CLAMP (stats.mean, stats.min, stats.max);
  return stats;
}

typedef struct
{
  PlbVisitor visitor;
  gboolean accumulates;
  PlbCounterPoint *points;
  guint n_points;
  guint max_points;
} Reading;

static void
read_point (Reading *self, PlbCounterPoint point)
{
  if (point.time_ns <= self->visitor.from_ns)
    self->n_points = 0;
  if (self->n_points > 0 && point.time_ns <= self->points[self->n_points - 1].time_ns)
    return;
  if (self->n_points < self->max_points)
    self->points[self->n_points++] = point;
  else
    self->visitor.is_done = TRUE;
}

static void
read_leaf (PlbVisitor *visitor, const PlbPage *leaf)
{
  guint first = plb_count_points_before (leaf->points, visitor->from_ns + 1);

  for (guint i = first - (first > 0); i < leaf->points->len && !visitor->is_done; i++)
    read_point ((Reading *) visitor, g_array_index (leaf->points, PlbCounterPoint, i));
}

static void
read_gap (PlbVisitor *visitor, const PlbChild *child)
{
  Reading *self = (Reading *) visitor;

  read_point (self,
              (PlbCounterPoint){ self->accumulates ? child->whole.end_ns : child->whole.start_ns + 1, NAN });
}

guint
plb_points_read (const PlbPoints *self, gint64 from_ns, guint max_points, PlbCounterPoint *out_points)
{
  Reading reading
      = { { from_ns, G_MAXINT64, NULL, read_leaf, read_gap }, self->accumulates, out_points, 0, max_points };

  plb_tree_visit (&self->tree, &reading.visitor);
  return reading.n_points;
}
