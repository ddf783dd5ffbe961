#include "capture/page.h"

#include <string.h>

#define NODES_PER_LEAF (PLB_NODES_PER_CHILD * PLB_PAGE_FANOUT)

PlbPage *
plb_page_new (PlbPageKind kind, guint level)
{
  PlbPage *self = g_atomic_rc_box_new0 (PlbPage);

  self->kind = kind;
  self->level = level;
  if (level > 0)
    self->nodes = g_array_new (FALSE, FALSE, sizeof (PlbNode));
  else if (kind == PLB_PAGE_EVENTS)
    self->events = g_array_new (FALSE, FALSE, sizeof (PlbNode));
  else
    self->points = g_array_new (FALSE, FALSE, sizeof (PlbCounterPoint));
  return self;
}

PlbPage *
plb_page_ref (PlbPage *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
page_clear (gpointer data)
{
  PlbPage *self = data;

  g_clear_pointer (&self->points, g_array_unref);
  g_clear_pointer (&self->events, g_array_unref);
  g_clear_pointer (&self->nodes, g_array_unref);
  g_clear_pointer (&self->coarse_nodes, g_array_unref);
  g_clear_pointer (&self->totals, g_array_unref);
  g_clear_pointer (&self->names, g_string_chunk_free);
}

void
plb_page_unref (PlbPage *self)
{
  g_atomic_rc_box_release_full (self, page_clear);
}

/* A GArray takes a power of two. */
static gsize
measure_array (GArray *array)
{
  return array != NULL && array->len > 0
             ? (gsize) 1 << g_bit_storage ((gsize) array->len * g_array_get_element_size (array) - 1)
             : 0;
}

gsize
plb_page_get_size (const PlbPage *self)
{
  return sizeof *self + measure_array (self->points) + measure_array (self->events)
         + measure_array (self->nodes) + measure_array (self->coarse_nodes) + measure_array (self->totals)
         + self->names_size;
}

const char *
plb_page_keep_name (PlbPage *self, const char *name)
{
  if (*name == '\0')
    return "";
  if (self->names == NULL)
    self->names = g_string_chunk_new (512);
  return g_string_chunk_insert_const (self->names, name);
}

guint
plb_count_points_before (const GArray *points, gint64 time_ns)
{
  guint low = 0;

  for (guint high = points->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (points, PlbCounterPoint, middle).time_ns < time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* Any two neighbours that these append are wider together than their share, so there are at most 2 × @n + 1.
 */
static void
fold_points (GArray *out, const GArray *points, gboolean accumulates, guint n)
{
  const PlbCounterPoint *point = (const PlbCounterPoint *) points->data;
  const PlbCounterPoint *last = point + points->len - 1;
  gint64 share_ns = (last->time_ns - point->time_ns) / n + 1;

  while (point < last)
    {
      PlbNode node = plb_node_of_segment (point++, accumulates);

      for (; point < last && point[1].time_ns - node.start_ns <= share_ns; point++)
        {
          PlbNode segment = plb_node_of_segment (point, accumulates);

          plb_node_merge_counts (&node, &segment);
        }
      g_array_append_val (out, node);
    }
}

static inline void
merge (PlbPageKind kind, PlbNode *node, const PlbNode *other)
{
  if (kind == PLB_PAGE_EVENTS)
    plb_node_merge_events (node, other);
  else
    plb_node_merge_counts (node, other);
}

static PlbNode
merge_all (PlbPageKind kind, const PlbNode *nodes, guint n_nodes)
{
  PlbNode whole = nodes[0];

  for (guint i = 1; i < n_nodes; i++)
    merge (kind, &whole, &nodes[i]);
  return whole;
}

static void
fold_nodes (GArray *out, PlbPageKind kind, const PlbNode *nodes, guint n_nodes, guint n)
{
  const PlbNode *next = nodes;
  const PlbNode *end = nodes + n_nodes;
  PlbRange whole = { nodes->start_ns, nodes->end_ns };

  for (guint i = kind == PLB_PAGE_EVENTS ? 1 : n_nodes - 1; i < n_nodes; i++)
    {
      whole.start_ns = MIN (whole.start_ns, nodes[i].start_ns);
      whole.end_ns = MAX (whole.end_ns, nodes[i].end_ns);
    }

  gint64 share_ns = (whole.end_ns - whole.start_ns) / n + 1;

  while (next < end)
    {
      PlbNode node = *next++;

      while (next < end && MAX (node.end_ns, next->end_ns) - MIN (node.start_ns, next->start_ns) <= share_ns)
        merge (kind, &node, next++);
      g_array_append_val (out, node);
    }
}

static void
fold (GArray *out, const PlbPage *page, guint n)
{
  const GArray *below = page->level > 0 ? page->nodes : page->events;
  guint first = out->len;

  if (page->points != NULL)
    fold_points (out, page->points, page->kind == PLB_PAGE_ACCUMULATING, n);
  else
    fold_nodes (out, page->kind, (const PlbNode *) below->data, below->len, n);

  /* Only events that are out of order or overlap can get here. Pages must not grow with their level. */
  if (out->len - first > 2 * n + 1)
    {
      PlbNode *nodes = &g_array_index (out, PlbNode, first);
      guint n_nodes = out->len - first;
      guint step = n_nodes / n;

      for (guint i = 0; i < n_nodes; i += step)
        nodes[i / step] = merge_all (page->kind, nodes + i, MIN (step, n_nodes - i));
      g_array_set_size (out, first + (n_nodes + step - 1) / step);
    }
}

static gboolean
hides_detail (PlbPageKind kind, const PlbNode *node)
{
  if (kind == PLB_PAGE_EVENTS)
    return node->count > 1;
  return node->covered_ns > 0 && (node->min != node->max || node->covered_ns < node->end_ns - node->start_ns);
}

static void
describe (PlbPageKind kind, const GArray *all_nodes, PlbChild *child)
{
  const PlbNode *nodes = &g_array_index (all_nodes, PlbNode, child->first);
  gint64 blur_ns = 0;

  for (guint i = 0; i < child->n_nodes; i++)
    if (hides_detail (kind, &nodes[i]))
      blur_ns = MAX (blur_ns, MAX (nodes[i].end_ns - nodes[i].start_ns, 1));
  child->blur_ns = blur_ns;
  child->whole = merge_all (kind, nodes, child->n_nodes);
}

void
plb_page_describe_children (PlbPage *self)
{
  for (guint i = 0; i < self->n_children; i++)
    describe (self->kind, self->nodes, &self->children[i]);
}

void
plb_page_summarise (PlbPage *self)
{
  if (self->points != NULL && self->points->len < 2)
    return;
  if (self->level == 0)
    {
      /* A little under, so that the usual excess does not double the array. */
      self->nodes = g_array_sized_new (FALSE, FALSE, sizeof (PlbNode), NODES_PER_LEAF);
      fold (self->nodes, self, NODES_PER_LEAF * 7 / 8);
      self->children[0].n_nodes = self->nodes->len;
      describe (self->kind, self->nodes, &self->children[0]);
    }

  self->coarse_nodes = g_array_sized_new (FALSE, FALSE, sizeof (PlbNode), self->nodes->len / 2);
  for (guint i = 0; i < MAX (self->n_children, 1); i++)
    {
      const PlbChild *child = &self->children[i];

      self->coarse[i].first = self->coarse_nodes->len;
      fold_nodes (self->coarse_nodes, self->kind, &g_array_index (self->nodes, PlbNode, child->first),
                  child->n_nodes, child->n_nodes * 2 / 5 + 1);
      self->coarse[i].n_nodes = self->coarse_nodes->len - self->coarse[i].first;
      describe (self->kind, self->coarse_nodes, &self->coarse[i]);
    }
}

const PlbNode *
plb_page_choose_nodes (const PlbPage *self, const PlbChild *child, gint64 resolution_ns, guint *out_count)
{
  const PlbChild *coarse = &self->coarse[child - self->children];
  const GArray *nodes = self->nodes;

  if (nodes == NULL || child->blur_ns > resolution_ns)
    return NULL;
  *out_count = 1;
  if (child->whole.end_ns - child->whole.start_ns < resolution_ns)
    return &child->whole;

  if (self->coarse_nodes != NULL && coarse->blur_ns <= resolution_ns)
    {
      nodes = self->coarse_nodes;
      child = coarse;
    }
  *out_count = child->n_nodes;
  return &g_array_index (nodes, PlbNode, child->first);
}

void
plb_total_merge (PlbTotal *self, const PlbTotal *other)
{
  if (other->max_ns > self->max_ns
      || (other->max_ns == self->max_ns && other->longest_start_ns < self->longest_start_ns))
    {
      self->max_ns = other->max_ns;
      self->longest_start_ns = other->longest_start_ns;
    }
  self->count += other->count;
  self->total_ns = plb_add_times (self->total_ns, other->total_ns);
  self->min_ns = MIN (self->min_ns, other->min_ns);
}

/* @places: from a name in the page to its place among the totals, plus 1 */
static void
add_total (PlbPage *self, GHashTable *places, PlbTotal total)
{
  guint place = GPOINTER_TO_UINT (g_hash_table_lookup (places, total.name));

  if (place > 0)
    plb_total_merge (&g_array_index (self->totals, PlbTotal, place - 1), &total);
  else if (self->totals->len == PLB_PAGE_MAX_TOTALS)
    g_clear_pointer (&self->totals, g_array_unref);
  else
    {
      total.name = plb_page_keep_name (self, total.name);
      g_array_append_val (self->totals, total);
      g_hash_table_insert (places, (char *) total.name, GUINT_TO_POINTER (self->totals->len));
    }
}

static void
add_totals (PlbPage *self, const PlbPage *child)
{
  g_autoptr (GHashTable) places = g_hash_table_new (g_str_hash, g_str_equal);

  if (self->n_children == 0)
    self->totals = g_array_new (FALSE, FALSE, sizeof (PlbTotal));
  if (child->level > 0 && child->totals == NULL)
    g_clear_pointer (&self->totals, g_array_unref);
  for (guint i = 0; self->totals != NULL && i < self->totals->len; i++)
    g_hash_table_insert (places, (char *) g_array_index (self->totals, PlbTotal, i).name,
                         GUINT_TO_POINTER (i + 1));

  for (guint i = 0; self->totals != NULL && child->level > 0 && i < child->totals->len; i++)
    add_total (self, places, g_array_index (child->totals, PlbTotal, i));
  for (guint i = 0; self->totals != NULL && child->level == 0 && i < child->events->len; i++)
    {
      const PlbNode *event = &g_array_index (child->events, PlbNode, i);
      gint64 length_ns = event->end_ns - event->start_ns;

      add_total (self, places,
                 (PlbTotal){ event->name, 1, length_ns, length_ns, length_ns, event->start_ns });
    }
}

void
plb_page_add_child (PlbPage *self, const PlbPage *child, PlbRef ref)
{
  guint first = self->nodes->len;

  fold (self->nodes, child, PLB_NODES_PER_CHILD);
  if (self->kind == PLB_PAGE_EVENTS)
    {
      for (guint i = first; i < self->nodes->len; i++)
        {
          PlbNode *node = &g_array_index (self->nodes, PlbNode, i);

          node->name = plb_page_keep_name (self, node->name);
        }
      add_totals (self, child);
    }
  self->children[self->n_children] = (PlbChild){ ref, first, self->nodes->len - first };
  describe (self->kind, self->nodes, &self->children[self->n_children++]);
}
