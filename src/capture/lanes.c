/* Reading a track's lanes: folded for drawing, and one by one for tables. */
#include "capture/lanes.h"

#include "capture/capture-private.h"

static gboolean
touches (const PlbNode *node, gint64 from_ns, gint64 to_ns)
{
  return node->start_ns < to_ns && (node->end_ns > from_ns || node->start_ns >= from_ns);
}

guint
plb_capture_count_lanes (PlbCapture *self, const PlbTrack *track)
{
  PLB_CAPTURE_LOCK (self);
  PlbStacker *stacker = ((const PlbTrackState *) track)->stacker;

  return stacker != NULL ? plb_stacker_count_lanes (stacker) : 0;
}

typedef struct
{
  PlbVisitor visitor;
  gint64 zero_ns;
  gint64 resolution_ns;
  PlbRunFunc func;
  gpointer user_data;
} Folding;

static void
give_run (Folding *self, const PlbNode *node)
{
  PlbRun run = {
    .start_ns = node->start_ns - self->zero_ns,
    .end_ns = node->end_ns - self->zero_ns,
    .count = node->count,
    .busy_ns = node->covered_ns,
    .name = node->name,
    .name_hash = node->name_hash,
    .level = node->level,
    .is_open = node->is_open,
    .longest_ns = node->longest_ns,
    .number = node->number,
  };

  if (node->count > 0)
    self->func (&run, self->user_data);
}

/* A run never outlasts this call, because its name belongs to the page. */
static void
fold_nodes (Folding *self, const PlbNode *nodes, guint n_nodes)
{
  PlbNode run = { 0 };

  for (const PlbNode *node = nodes; node < nodes + n_nodes; node++)
    {
      __builtin_prefetch (node + PLB_PREFETCH_NODES);
      /* Folded nodes may end in an instant at the range's very start. */
      if (!touches (node, self->visitor.from_ns - (node->count > 1), self->visitor.to_ns))
        continue;
      if (run.count > 0 && self->resolution_ns > 0
          && MAX (run.end_ns, node->end_ns) - MIN (run.start_ns, node->start_ns) <= self->resolution_ns)
        plb_node_merge_events (&run, node);
      else
        {
          give_run (self, &run);
          run = *node;
        }
    }
  give_run (self, &run);
}

static void
fold_rough_nodes (PlbVisitor *visitor, const PlbNode *nodes, guint n_nodes)
{
  fold_nodes ((Folding *) visitor, nodes, n_nodes);
}

static gboolean
fold_child (PlbVisitor *visitor, const PlbPage *page, const PlbChild *child)
{
  Folding *self = (Folding *) visitor;
  guint n_nodes = 0;
  const PlbNode *nodes = plb_page_choose_nodes (page, child, self->resolution_ns, &n_nodes);

  if (nodes != NULL)
    fold_nodes (self, nodes, n_nodes);
  return nodes != NULL;
}

static void
fold_leaf (PlbVisitor *visitor, const PlbPage *leaf)
{
  if (!fold_child (visitor, leaf, &leaf->children[0]))
    fold_nodes ((Folding *) visitor, (const PlbNode *) leaf->events->data, leaf->events->len);
}

/* Returns: (transfer full) (element-type PlbNode): the events that wait in @lane and touch the range */
static GArray *
dup_waiting (PlbCapture *self, PlbStacker *stacker, guint lane, gint64 from_ns, gint64 to_ns)
{
  const GArray *waiting = plb_stacker_get_waiting (stacker);
  GArray *nodes = g_array_new (FALSE, FALSE, sizeof (PlbNode));

  for (guint i = 0; i < waiting->len; i++)
    {
      const PlbWaiting *each = &g_array_index (waiting, PlbWaiting, i);

      if (each->lane == lane && touches (&each->node, from_ns, to_ns))
        {
          PlbNode node = plb_waiting_get_node (each, self->end_ns);

          g_array_append_val (nodes, node);
        }
    }
  return nodes;
}

void
plb_capture_fold (PlbCapture *self, const PlbTrack *track, guint lane, gint64 from_ns, gint64 to_ns,
                  gint64 resolution_ns, PlbHaste haste, PlbRunFunc func, gpointer user_data)
{
  PLB_CAPTURE_LOCK (self);
  PlbStacker *stacker = ((const PlbTrackState *) track)->stacker;
  Folding folding = {
    { plb_capture_to_device (self, from_ns), plb_capture_to_device (self, to_ns), fold_child, fold_leaf, NULL,
      fold_rough_nodes, haste == PLB_HURRIED ? plb_roughen (MAX (resolution_ns, 0)) : 0 },
    self->zero_ns,
    MAX (resolution_ns, 0),
    func,
    user_data,
  };

  if (stacker == NULL || from_ns >= to_ns)
    return;
  if (plb_stacker_get_tree (stacker, lane) != NULL)
    plb_tree_visit (plb_stacker_get_tree (stacker, lane), &folding.visitor);

  g_autoptr (GArray) waiting
      = dup_waiting (self, stacker, lane, folding.visitor.from_ns, folding.visitor.to_ns);
  if (waiting->len > 0)
    fold_nodes (&folding, (const PlbNode *) waiting->data, waiting->len);
}

/* Goes through the events of a range, with the capture locked only to fetch each page. */
typedef struct Walk Walk;

struct Walk
{
  void (*take_event) (Walk *self, const PlbNode *event);
  void (*take_total) (Walk *self, const PlbTotal *total); /* nullable */
  gpointer result;
  gint64 from_ns;
  gint64 to_ns;
  gint64 zero_ns;
  GArray *to_read;
};

typedef struct
{
  PlbRef ref;
  guint level;
} PagePlace;

static void
walk_events (Walk *self, const GArray *events)
{
  for (guint i = 0; i < events->len; i++)
    if (touches (&g_array_index (events, PlbNode, i), self->from_ns, self->to_ns))
      self->take_event (self, &g_array_index (events, PlbNode, i));
}

static void
walk_page (Walk *self, const PlbPage *page)
{
  gboolean has_totals = self->take_total != NULL && page->totals != NULL;

  if (page->level == 0)
    walk_events (self, page->events);

  for (guint i = 0; i < page->n_children; i++)
    has_totals
        &= page->children[i].whole.start_ns >= self->from_ns && page->children[i].whole.end_ns < self->to_ns;
  for (guint i = 0; has_totals && i < page->totals->len; i++)
    self->take_total (self, &g_array_index (page->totals, PlbTotal, i));

  for (guint i = 0; !has_totals && i < page->n_children; i++)
    if (touches (&page->children[i].whole, self->from_ns - 1, self->to_ns))
      g_array_append_vals (self->to_read, &(PagePlace){ page->children[i].ref, page->level - 1 }, 1);
}

/* Takes in everything that may change, and notes the stored pages under it. */
static void
begin_walk (PlbCapture *capture, const PlbTrack *track, gint64 from_ns, gint64 to_ns, Walk *self)
{
  PLB_CAPTURE_LOCK (capture);
  PlbStacker *stacker = ((const PlbTrackState *) track)->stacker;

  self->from_ns = plb_capture_to_device (capture, from_ns);
  self->to_ns = plb_capture_to_device (capture, to_ns);
  self->zero_ns = capture->zero_ns;
  for (guint lane = 0; stacker != NULL && from_ns < to_ns && lane < plb_stacker_count_lanes (stacker); lane++)
    {
      const PlbTree *tree = plb_stacker_get_tree (stacker, lane);
      g_autoptr (GArray) waiting = dup_waiting (capture, stacker, lane, self->from_ns, self->to_ns);

      walk_events (self, waiting);
      for (guint level = 0; tree != NULL && level < tree->n_levels; level++)
        {
          g_autoptr (PlbPage) page = plb_tree_get_spine (tree, level);

          if (page != NULL)
            walk_page (self, page);
        }
    }
}

static void
walk (PlbCapture *capture, const PlbTrack *track, gint64 from_ns, gint64 to_ns, Walk self,
      GCancellable *cancellable)
{
  g_autoptr (GArray) to_read = self.to_read = g_array_new (FALSE, FALSE, sizeof (PagePlace));

  begin_walk (capture, track, from_ns, to_ns, &self);
  while (to_read->len > 0 && !g_cancellable_is_cancelled (cancellable))
    {
      PagePlace place = g_array_index (to_read, PagePlace, to_read->len - 1);

      /* Past the cache, which one long walk would empty of all that the screen needs. */
      g_array_set_size (to_read, to_read->len - 1);
      g_mutex_lock (&capture->mutex);
      g_autoptr (GBytes) payload = plb_store_read (capture->store, place.ref, PLB_CHUNK_PAGE);
      g_mutex_unlock (&capture->mutex);

      g_autoptr (PlbPage) page = payload != NULL ? plb_page_decode (payload, PLB_PAGE_EVENTS, NULL) : NULL;
      if (page != NULL && page->level == place.level)
        walk_page (&self, page);
      else
        {
          PLB_CAPTURE_LOCK (capture);
          plb_store_report_damage (capture->store);
        }
    }
}

static void
add_total (Walk *self, const PlbTotal *total)
{
  PlbTotal *sum = g_hash_table_lookup (self->result, total->name);

  if (sum != NULL)
    plb_total_merge (sum, total);
  else
    {
      sum = g_memdup2 (total, sizeof *total);
      sum->name = g_strdup (total->name);
      g_hash_table_insert (self->result, (char *) sum->name, sum);
    }
}

static void
add_to_total (Walk *self, const PlbNode *event)
{
  gint64 start_ns = MAX (event->start_ns, self->from_ns);
  gint64 length_ns = MIN (event->end_ns, self->to_ns) - start_ns;

  add_total (self, &(PlbTotal){ event->name, 1, length_ns, length_ns, length_ns, start_ns });
}

static void
slice_total_free (gpointer data)
{
  g_free (((PlbSliceTotal *) data)->name);
  g_free (data);
}

static gint64
get_zero (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);

  return self->zero_ns;
}

GPtrArray *
plb_capture_total_slices (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns,
                          GCancellable *cancellable)
{
  g_autoptr (GHashTable) sums = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *totals = g_ptr_array_new_with_free_func (slice_total_free);
  GHashTableIter iter;
  PlbTotal *sum;

  if (track->kind == PLB_TRACK_SLICES)
    walk (self, track, from_ns, to_ns, (Walk){ add_to_total, add_total, sums }, cancellable);

  gint64 zero_ns = get_zero (self);
  g_hash_table_iter_init (&iter, sums);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &sum))
    {
      gint64 start_ns = sum->longest_start_ns - zero_ns;
      PlbSliceTotal total = { (char *) sum->name, sum->count,  sum->total_ns,
                              sum->min_ns,        sum->max_ns, { start_ns, start_ns + sum->max_ns } };

      g_free (sum);
      g_ptr_array_add (totals, g_memdup2 (&total, sizeof total));
    }
  return totals;
}

static void
add_place (Walk *self, const PlbNode *event)
{
  PlbEventPlace place
      = { event->start_ns - self->zero_ns, event->end_ns - self->zero_ns, event->number, event->is_open };

  g_array_append_val (self->result, place);
}

void
plb_capture_find_events (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns,
                         GArray *places)
{
  walk (self, track, from_ns, to_ns, (Walk){ add_place, NULL, places }, NULL);
}
