/* A counter as pixel columns, in one pass over the coarsest nodes that are no wider than a column. A node on
 * the line between two columns gives its extremes to both. This runs for every series of every frame. */
#include "capture/points.h"

#include <string.h>

/* The column being filled. The loops keep a copy of it in registers. */
typedef struct
{
  PlbSketch *out;
  gint64 start_ns;
  gint64 end_ns;
  guint64 error; /* the nanoseconds that do not divide among the columns, spread as a line's pixels are */
  double min;
  double max;
  double sum;
  double covered_ns;
  gboolean has_gap;
} Column;

typedef struct
{
  PlbVisitor visitor;
  PlbSketch *out_end;
  guint64 n_columns;
  gint64 width_ns;
  guint64 spare_ns;
  double scale; /* from a sum for each nanosecond to a mean */
  Column column;
} Sketching;

#define HOT static inline __attribute__ ((always_inline))

HOT void
step (const Sketching *self, Column *column)
{
  gboolean is_wider = (column->error += self->spare_ns) >= self->n_columns;

  column->error -= is_wider ? self->n_columns : 0;
  column->start_ns = column->end_ns;
  column->end_ns += self->width_ns + is_wider;
}

HOT void
finish_column (const Sketching *self, Column *column)
{
  PlbSketch sketch = { .has_gap = column->has_gap };

  if (column->covered_ns > 0)
    {
      double mean = column->sum * self->scale / column->covered_ns;

      mean = MAX (mean, column->min);
      sketch = (PlbSketch){ column->min, MIN (mean, column->max), column->max, (float) column->covered_ns,
                            column->has_gap };
    }
  *column->out++ = sketch;
  column->min = INFINITY;
  column->max = -INFINITY;
  column->sum = column->covered_ns = 0;
  column->has_gap = FALSE;
  step (self, column);
}

HOT void
add_share (Column *column, const PlbNode *node, double share)
{
  column->min = MIN (column->min, node->min);
  column->max = MAX (column->max, node->max);
  column->sum += node->sum * share;
  column->covered_ns += (double) node->covered_ns * share;
  column->has_gap |= node->covered_ns < node->end_ns - node->start_ns;
}

/* Returns: FALSE once every column is finished */
HOT gboolean
add_node (const Sketching *self, Column *column, const PlbNode *node)
{
  if (node->end_ns <= column->start_ns)
    return TRUE;

  double per_ns = 1 / (double) (node->end_ns - node->start_ns);
  while (node->end_ns > column->end_ns)
    {
      gint64 part_ns = column->end_ns - MAX (node->start_ns, column->start_ns);

      if (part_ns > 0)
        add_share (column, node, (double) part_ns * per_ns);
      finish_column (self, column);
      if (column->out == self->out_end)
        return FALSE;
    }
  add_share (column, node, (double) (node->end_ns - MAX (node->start_ns, column->start_ns)) * per_ns);
  return TRUE;
}

static void
add_nodes (Sketching *self, const PlbNode *nodes, guint n_nodes)
{
  Column column = self->column;
  gboolean has_room = !self->visitor.is_done;

  for (const PlbNode *node = nodes; has_room && node < nodes + n_nodes; node++)
    {
      __builtin_prefetch (node + PLB_PREFETCH_NODES);
      has_room = add_node (self, &column, node);
    }
  self->column = column;
  self->visitor.is_done = !has_room;
}

HOT void
add_points (Sketching *self, const GArray *points, gboolean accumulates)
{
  Column column = self->column;
  guint first = plb_count_points_before (points, column.start_ns + 1);
  const PlbCounterPoint *point = (const PlbCounterPoint *) points->data + first - (first > 0);
  const PlbCounterPoint *last = (const PlbCounterPoint *) points->data + points->len - 1;
  gboolean has_room = TRUE;

  while (has_room && point < last)
    {
      PlbNode segment = plb_node_of_segment (point++, accumulates);

      has_room = add_node (self, &column, &segment);

      /* The segments that lie wholly in the column, up to a gap. */
      for (;
           has_room && point < last && point[1].time_ns <= column.end_ns && !isnan (point[accumulates].value);
           point++)
        {
          double length_ns = (double) (point[1].time_ns - point[0].time_ns);
          double value = accumulates ? point[1].value * PLB_NS_PER_SECOND / length_ns : point[0].value;

          column.min = MIN (column.min, value);
          column.max = MAX (column.max, value);
          column.sum += accumulates ? point[1].value : value * length_ns;
        }
      column.covered_ns += (double) (point->time_ns - segment.end_ns);
    }
  self->column = column;
  self->visitor.is_done = !has_room;
}

static void
sketch_nodes (PlbVisitor *visitor, const PlbNode *nodes, guint n_nodes)
{
  add_nodes ((Sketching *) visitor, nodes, n_nodes);
}

static gboolean
sketch_child (PlbVisitor *visitor, const PlbPage *page, const PlbChild *child)
{
  Sketching *self = (Sketching *) visitor;
  guint n_nodes = 0;
  const PlbNode *nodes = plb_page_choose_nodes (page, child, self->width_ns, &n_nodes);

  if (nodes != NULL)
    add_nodes (self, nodes, n_nodes);
  return nodes != NULL;
}

static void
sketch_leaf (PlbVisitor *visitor, const PlbPage *leaf)
{
  if (sketch_child (visitor, leaf, &leaf->children[0]))
    return;
  if (leaf->points->len < 2)
    return;
  if (leaf->kind == PLB_PAGE_ACCUMULATING)
    add_points ((Sketching *) visitor, leaf->points, TRUE);
  else
    add_points ((Sketching *) visitor, leaf->points, FALSE);
}

static void
sketch_gap (PlbVisitor *visitor, const PlbChild *child)
{
  PlbNode gap = { child->whole.start_ns, child->whole.end_ns, .min = INFINITY, .max = -INFINITY };

  add_nodes ((Sketching *) visitor, &gap, 1);
}

static void
sketch (const PlbPoints *points, gint64 from_ns, guint64 length_ns, gint64 end_ns, guint n_columns,
        PlbHaste haste, PlbSketch *out)
{
  Sketching self = {
    .visitor = { from_ns, from_ns + (gint64) length_ns, sketch_child, sketch_leaf, sketch_gap, sketch_nodes },
    .out_end = out + n_columns,
    .n_columns = n_columns,
    .width_ns = (gint64) (length_ns / n_columns),
    .spare_ns = length_ns % n_columns,
    .scale = points->accumulates ? PLB_NS_PER_SECOND : 1,
    .column = { .out = out, .end_ns = from_ns, .min = INFINITY, .max = -INFINITY },
  };

  if (haste == PLB_HURRIED)
    self.visitor.rough_ns = plb_roughen (self.width_ns);
  step (&self, &self.column);
  plb_tree_visit (&points->tree, &self.visitor);
  if (!points->accumulates && !isnan (points->last.value))
    {
      /* A last point that never held is still a value to show. */
      PlbCounterPoint held[2] = { points->last, { MAX (end_ns, points->last.time_ns + 1) } };
      PlbNode segment = plb_node_of_segment (held, FALSE);

      add_nodes (&self, &segment, 1);
    }
  if (self.column.out < self.out_end)
    finish_column (&self, &self.column);
  memset (self.column.out, 0, (gsize) (self.out_end - self.column.out) * sizeof *out);
}

void
plb_points_sketch (const PlbPoints *self, gint64 from_ns, gint64 to_ns, gint64 end_ns, guint n_columns,
                   PlbHaste haste, PlbSketch *out_columns)
{
  guint64 length_ns = (guint64) MAX (to_ns - from_ns, 1);

  if (n_columns == 0)
    return;
  sketch (self, from_ns, length_ns, end_ns, (guint) MIN (n_columns, length_ns), haste, out_columns);

  /* Columns narrower than a nanosecond share it. */
  for (guint i = n_columns; length_ns < n_columns && i-- > 0;)
    out_columns[i] = out_columns[length_ns * i / n_columns];
}
