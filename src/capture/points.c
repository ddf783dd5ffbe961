#include "capture/points.h"

/* With the point that it shares with the next, a leaf just fills a power of two. */
#define POINTS_PER_LEAF 2048
/* A leaf copies its points when reading them from their chunks would cost much more than they do. */
#define MAX_SOURCES 96
#define MAX_SOURCE_POINTS 4096

typedef PlbCounterPoint Point;

typedef struct
{
  PlbRef chunk;
  gint64 first_ns;
  gint64 last_ns;
} Source;

#define POINT(array, index) g_array_index (array, Point, index)

PlbPoints *
plb_points_new (PlbStore *store, gboolean accumulates, gint64 period_ns)
{
  PlbPoints *self = g_new0 (PlbPoints, 1);

  plb_tree_init (&self->tree, store, accumulates ? PLB_PAGE_ACCUMULATING : PLB_PAGE_GAUGE);
  self->accumulates = accumulates;
  self->period_ns = CLAMP (period_ns, 1, PLB_TIME_LIMIT);
  self->last = (Point){ G_MININT64, NAN };
  self->span.start_ns = PLB_TIME_LIMIT;
  self->sources = g_array_new (FALSE, FALSE, sizeof (Source));
  self->altered_ns = G_MININT64;
  return self;
}

void
plb_points_free (PlbPoints *self)
{
  plb_tree_clear (&self->tree);
  g_array_unref (self->sources);
  g_free (self);
}

/* Returns: FALSE for a point that is not later than the last, which is ignored */
static gboolean
append (PlbPoints *self, GArray *tail, Point point)
{
  gboolean has_value = !isnan (point.value);

  if (point.time_ns <= self->last.time_ns)
    return FALSE;

  if (has_value)
    {
      gint64 start_ns = self->accumulates && tail->len > 0 ? self->last.time_ns : point.time_ns;

      self->span.start_ns = MIN (self->span.start_ns, start_ns);
      self->n_values++;
    }
  if (has_value || (!self->accumulates && !isnan (self->last.value)))
    self->span.end_ns = point.time_ns;
  g_array_append_val (tail, point);
  self->last = point;
  return TRUE;
}

/* Removes the points after @time_ns. Returns: (transfer full) (nullable): those points */
static GArray *
cut (PlbPoints *self, GArray *tail, gint64 time_ns)
{
  if (self->last.time_ns <= time_ns)
    return NULL;

  g_autoptr (GPtrArray) leaves = g_ptr_array_new_with_free_func ((GDestroyNotify) plb_page_unref);
  GArray *later = g_array_new (FALSE, FALSE, sizeof (Point));
  PlbPage *leaf = NULL;

  for (gint64 first_ns = POINT (tail, 0).time_ns;
       first_ns > time_ns && (leaf = plb_tree_take_last_leaf (&self->tree)) != NULL;
       first_ns = POINT (leaf->points, 0).time_ns)
    g_ptr_array_add (leaves, leaf);
  for (guint i = leaves->len; i-- > 0;)
    {
      GArray *points = ((PlbPage *) leaves->pdata[i])->points;

      g_array_append_vals (later, points->data, points->len - 1);
    }
  g_array_append_vals (later, tail->data, tail->len);

  /* If damage kept a leaf in the tree, the point that it shares with the tail must stay. */
  guint n_kept = plb_count_points_before (later, time_ns + 1);
  for (guint level = 1; level < self->tree.n_levels; level++)
    n_kept = MAX (n_kept, self->tree.spine[level] != NULL);

  g_array_append_vals (g_array_set_size (tail, 0), later->data, n_kept);
  g_array_remove_range (later, 0, n_kept);
  for (guint i = 0; i < later->len; i++)
    self->n_values -= !isnan (POINT (later, i).value);
  self->last = n_kept > 0 ? POINT (tail, n_kept - 1) : (Point){ G_MININT64, NAN };
  return later;
}

/* Unless the last point is the one at @previous_ns, marks a gap that ends with a gap point there. */
static void
join (PlbPoints *self, GArray *tail, gint64 previous_ns)
{
  if (!self->accumulates && tail->len > 0)
    append (self, tail, (Point){ MIN (self->last.time_ns + self->period_ns, previous_ns), NAN });
  append (self, tail, (Point){ previous_ns, NAN });
}

/* A late series fills the gaps that stood in for it among the @later points. */
static void
merge_late (PlbPoints *self, GArray *tail, const PlbSeriesView *series, const GArray *later)
{
  gint64 last_ns = plb_clamp_time (series->points[series->n_points - 1].time_ns);
  guint next = 0;

  for (size_t i = 0; i < series->n_points; i++)
    {
      Point point = plb_convert_point (&series->points[i]);

      for (; next < later->len && POINT (later, next).time_ns < point.time_ns; next++)
        if (!isnan (POINT (later, next).value))
          append (self, tail, POINT (later, next));
      append (self, tail, point);
    }

  while (next < later->len && POINT (later, next).time_ns <= last_ns)
    next++;
  /* Unless this series reached the end of the gap, the rest of it stays. */
  if (next < later->len && isnan (POINT (later, next).value)
      && (next == 0 || POINT (later, next - 1).time_ns != last_ns))
    join (self, tail, POINT (later, next).time_ns);
  for (; next < later->len; next++)
    append (self, tail, POINT (later, next));
}

/* @chunks: room for MAX_SOURCES */
static PlbPointSource
find_source (const PlbPoints *self, const GArray *points, PlbRef *chunks)
{
  PlbPointSource source = { self->track, chunks };

  for (guint i = 0; points->len > 0 && POINT (points, 0).time_ns > self->altered_ns && i < self->sources->len;
       i++)
    {
      const Source *each = &g_array_index (self->sources, Source, i);

      if (each->last_ns >= POINT (points, 0).time_ns
          && each->first_ns <= POINT (points, points->len - 1).time_ns)
        chunks[source.n_chunks++] = each->chunk;
    }
  return source;
}

static void
store_full_leaves (PlbPoints *self, GArray *tail)
{
  guint first = 0;

  for (; tail->len - first >= POINTS_PER_LEAF; first += POINTS_PER_LEAF - 1)
    {
      g_autoptr (PlbPage) leaf = plb_page_new (self->tree.kind, 0);
      PlbRef chunks[MAX_SOURCES];

      g_array_append_vals (leaf->points, &POINT (tail, first), POINTS_PER_LEAF);

      PlbPointSource source = find_source (self, leaf->points, chunks);
      plb_tree_add_leaf (&self->tree, leaf, &source);
    }
  if (first == 0)
    return;

  g_array_remove_range (tail, 0, first);
  while (self->sources->len > 0 && g_array_index (self->sources, Source, 0).last_ns < POINT (tail, 0).time_ns)
    g_array_remove_index (self->sources, 0);
}

void
plb_points_add (PlbPoints *self, const PlbSeriesView *series, PlbRef chunk)
{
  GArray *tail = plb_tree_get_tail (&self->tree)->points;
  gint64 first_ns = plb_clamp_time (series->points[0].time_ns);
  gint64 previous_ns = first_ns - 1;
  gboolean is_plain = chunk != 0 && series->n_points <= MAX_SOURCE_POINTS && self->sources->len < MAX_SOURCES;

  /* Only a track's first series in a chunk can be read back. */
  is_plain &= chunk != self->last_chunk;
  self->last_chunk = chunk;
  if (series->has_previous)
    previous_ns = MAX (MIN (previous_ns, plb_clamp_time (series->previous_ns)), -PLB_TIME_LIMIT);

  g_autoptr (GArray) later = cut (self, tail, previous_ns);

  if (series->has_previous && self->last.time_ns != previous_ns)
    {
      join (self, tail, previous_ns);
      self->altered_ns = MAX (self->altered_ns, self->last.time_ns);
    }
  if (later != NULL)
    merge_late (self, tail, series, later);
  else
    for (size_t i = 0; i < series->n_points; i++)
      is_plain &= append (self, tail, plb_convert_point (&series->points[i]));

  self->track = series->track;
  if (is_plain && later == NULL)
    g_array_append_vals (self->sources, &(Source){ chunk, first_ns, self->last.time_ns }, 1);
  else
    {
      self->altered_ns = self->last.time_ns;
      g_array_set_size (self->sources, 0);
    }
  store_full_leaves (self, tail);
}

void
plb_points_save (PlbPoints *self, PlbBuffer *index)
{
  PlbRef chunks[MAX_SOURCES];
  PlbPointSource source = find_source (self, plb_tree_get_tail (&self->tree)->points, chunks);

  plb_buffer_put_varint (index, self->n_values);
  plb_buffer_put_signed (index, self->span.start_ns);
  plb_buffer_put_signed (index, self->span.end_ns);
  plb_buffer_put_signed (index, self->last.time_ns);
  plb_buffer_put_double (index, self->last.value);
  plb_tree_save (&self->tree, &source, index);
}

void
plb_points_load (PlbPoints *self, PlbCursor *index)
{
  self->n_values = plb_cursor_varint (index);
  self->span.start_ns = plb_clamp_time (plb_cursor_signed (index));
  self->span.end_ns = plb_clamp_time (plb_cursor_signed (index));
  self->last.time_ns = plb_clamp_time (plb_cursor_signed (index));
  self->last.value = plb_cursor_double (index);
  plb_tree_load (&self->tree, index);
}

PlbRange
plb_points_get_span (const PlbPoints *self, gint64 end_ns)
{
  PlbRange span = self->span;

  if (self->n_values == 0)
    return (PlbRange){ 0 };
  if (!self->accumulates && !isnan (self->last.value))
    span.end_ns = MAX (span.end_ns, end_ns);
  span.end_ns = MAX (span.end_ns, span.start_ns);
  return span;
}
