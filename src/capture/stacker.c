#include "capture/stacker.h"

/* A slice waits while it is among the newest MIN_WAITING, or among the newest MAX_WAITING and began within
 * PATIENCE_NS of the track's end. */
#define MIN_WAITING 256
#define MAX_WAITING 4096
#define PATIENCE_NS 1000000000
#define NO_LANE G_MAXUINT

typedef struct
{
  PlbTree tree;
  gint64 free_ns; /* from when a slice fits */
} Lane;

typedef struct
{
  guint64 cookie;
  PlbWaiting waiting;
  char *name;
} Open;

struct PlbStacker
{
  PlbStore *store;
  GArray *lanes;
  PlbRange span;

  GArray *ended; /* PlbWaiting */
  GStringChunk *names;
  guint settle_at;
  GHashTable *opens;
  GHashTable *opens_by_cookie;

  /* All that wait, in their lanes for now; NULL when out of date. */
  GArray *stacked;
  guint n_stacked_lanes;
};

#define LANE(self, index) (&g_array_index ((self)->lanes, Lane, index))

static void
open_free (gpointer data)
{
  g_free (((Open *) data)->name);
  g_free (data);
}

PlbStacker *
plb_stacker_new (PlbStore *store)
{
  PlbStacker *self = g_new0 (PlbStacker, 1);

  self->store = store;
  self->lanes = g_array_new (FALSE, FALSE, sizeof (Lane));
  self->span = (PlbRange){ PLB_TIME_LIMIT, -PLB_TIME_LIMIT };
  self->ended = g_array_new (FALSE, FALSE, sizeof (PlbWaiting));
  self->names = g_string_chunk_new (512);
  self->settle_at = 2 * MIN_WAITING;
  self->opens = g_hash_table_new_full (NULL, NULL, open_free, NULL);
  self->opens_by_cookie = g_hash_table_new (g_int64_hash, g_int64_equal);
  return self;
}

void
plb_stacker_free (PlbStacker *self)
{
  for (guint i = 0; i < self->lanes->len; i++)
    plb_tree_clear (&LANE (self, i)->tree);
  g_array_unref (self->lanes);
  g_array_unref (self->ended);
  g_string_chunk_free (self->names);
  g_hash_table_unref (self->opens_by_cookie);
  g_hash_table_unref (self->opens);
  g_clear_pointer (&self->stacked, g_array_unref);
  g_free (self);
}

static Lane *
ensure_lane (PlbStacker *self, guint index)
{
  while (self->lanes->len <= index)
    {
      Lane lane = { .free_ns = G_MININT64 };

      plb_tree_init (&lane.tree, self->store, PLB_PAGE_EVENTS);
      g_array_append_val (self->lanes, lane);
    }
  return LANE (self, index);
}

static void
end_node (PlbNode *node, gint64 end_ns)
{
  node->end_ns = MAX (plb_clamp_time (end_ns), node->start_ns);
  node->covered_ns = node->longest_ns = node->end_ns - node->start_ns;
}

PlbNode
plb_waiting_get_node (const PlbWaiting *self, gint64 end_ns)
{
  PlbNode node = self->node;

  if (node.is_open)
    end_node (&node, end_ns);
  return node;
}

/* Of two that begin together the longer is the outer; of two alike, the one that was reported last. */
static int
compare_outer_first (gconstpointer a, gconstpointer b)
{
  const PlbNode *first = a;
  const PlbNode *second = b;

  if (first->start_ns != second->start_ns)
    return first->start_ns < second->start_ns ? -1 : 1;
  if (first->end_ns != second->end_ns)
    return first->end_ns > second->end_ns ? -1 : 1;
  return (first->number < second->number) - (first->number > second->number);
}

const GArray *
plb_stacker_get_waiting (PlbStacker *self)
{
  gint64 free_ns[PLB_MAX_LANES];
  GHashTableIter iter;
  Open *open;

  if (self->stacked != NULL)
    return self->stacked;

  self->stacked = g_array_copy (self->ended);
  g_hash_table_iter_init (&iter, self->opens);
  while (g_hash_table_iter_next (&iter, (gpointer *) &open, NULL))
    g_array_append_val (self->stacked, open->waiting);
  g_array_sort (self->stacked, compare_outer_first);

  self->n_stacked_lanes = 0;
  for (guint lane = 0; lane < PLB_MAX_LANES; lane++)
    free_ns[lane] = lane < self->lanes->len ? LANE (self, lane)->free_ns : G_MININT64;
  for (guint i = 0; i < self->stacked->len; i++)
    {
      PlbWaiting *each = &g_array_index (self->stacked, PlbWaiting, i);

      if (each->lane != NO_LANE)
        continue;
      for (each->lane = 0; each->lane + 1 < PLB_MAX_LANES && free_ns[each->lane] > each->node.start_ns;)
        each->lane++;
      free_ns[each->lane] = each->node.end_ns;
      self->n_stacked_lanes = MAX (self->n_stacked_lanes, each->lane + 1);
    }
  return self->stacked;
}

/* Fixes the lanes of the first @count that wait. An open slice then blocks its lane until it ends. */
static void
settle (PlbStacker *self, guint count)
{
  g_autoptr (GArray) stacked = g_steal_pointer (&self->stacked);
  GStringChunk *old_names = self->names;

  self->names = g_string_chunk_new (512);
  g_array_set_size (self->ended, 0);
  for (guint i = 0; i < stacked->len; i++)
    {
      PlbWaiting each = g_array_index (stacked, PlbWaiting, i);

      if (i < count)
        {
          Lane *lane = ensure_lane (self, each.lane);

          lane->free_ns = each.node.end_ns;
          if (each.open != NULL)
            ((Open *) each.open)->waiting.lane = each.lane;
          else
            plb_tree_add_event (&lane->tree, &each.node);
        }
      else if (each.open == NULL)
        {
          each.lane = NO_LANE;
          each.node.name = g_string_chunk_insert_const (self->names, each.node.name);
          g_array_append_val (self->ended, each);
        }
    }
  g_string_chunk_free (old_names);
  self->settle_at = 2 * MAX (self->ended->len, MIN_WAITING) + g_hash_table_size (self->opens);
}

static void
add_ended (PlbStacker *self, PlbNode node)
{
  node.name = g_string_chunk_insert_const (self->names, node.name);
  g_array_append_vals (self->ended, &(PlbWaiting){ node, NO_LANE }, 1);
  if (self->ended->len < self->settle_at)
    return;

  const GArray *stacked = plb_stacker_get_waiting (self);
  guint count = stacked->len - MIN (stacked->len, MAX_WAITING);

  while (count < stacked->len - MIN_WAITING
         && g_array_index (stacked, PlbWaiting, count).node.start_ns < self->span.end_ns - PATIENCE_NS)
    count++;
  settle (self, count);
}

static void
reach (PlbStacker *self, const PlbNode *node)
{
  self->span.start_ns = MIN (self->span.start_ns, node->start_ns);
  self->span.end_ns = MAX (self->span.end_ns, MAX (node->end_ns, node->start_ns + 1));
}

static void
end_slice (PlbStacker *self, const PlbSlice *end)
{
  Open *open = g_hash_table_lookup (self->opens_by_cookie, &end->cookie);

  if (open == NULL)
    return;
  g_hash_table_remove (self->opens_by_cookie, open);
  g_hash_table_steal (self->opens, open);

  PlbNode *node = &open->waiting.node;
  node->is_open = FALSE;
  end_node (node, end->time_ns);
  reach (self, node);
  if (open->waiting.lane == NO_LANE)
    add_ended (self, *node);
  else
    {
      LANE (self, open->waiting.lane)->free_ns = node->end_ns;
      plb_tree_add_event (&LANE (self, open->waiting.lane)->tree, node);
    }
  open_free (open);
}

void
plb_stacker_add_slice (PlbStacker *self, const PlbSlice *slice, guint64 number)
{
  g_clear_pointer (&self->stacked, g_array_unref);
  if (slice->phase == PLB_SLICE_END)
    {
      end_slice (self, slice);
      return;
    }

  PlbNode node = { plb_clamp_time (slice->time_ns), .count = 1, .number = number, .name = slice->name,
                   .name_hash = g_str_hash (slice->name) };

  end_node (&node,
            node.start_ns + (slice->phase == PLB_SLICE_WHOLE ? plb_clamp_time (slice->duration_ns) : 0));
  reach (self, &node);
  if (slice->phase == PLB_SLICE_WHOLE)
    {
      add_ended (self, node);
      return;
    }

  Open *open = g_new (Open, 1);
  node.name = open->name = g_strdup (slice->name);
  node.is_open = TRUE;
  node.end_ns = PLB_TIME_LIMIT;
  open->cookie = slice->cookie;
  open->waiting = (PlbWaiting){ node, NO_LANE, open };
  g_hash_table_add (self->opens, open);
  g_hash_table_add (self->opens_by_cookie, open);
}

void
plb_stacker_add_line (PlbStacker *self, const PlbLogLine *line, guint64 number)
{
  gint64 time_ns = plb_clamp_time (line->time_ns);
  PlbNode node = { time_ns,
                   time_ns,
                   .count = 1,
                   .number = number,
                   .name = "",
                   .name_hash = g_str_hash (""),
                   .level = (guint8) line->level };

  reach (self, &node);
  plb_tree_add_event (&ensure_lane (self, 0)->tree, &node);
}

guint
plb_stacker_count_lanes (PlbStacker *self)
{
  plb_stacker_get_waiting (self);
  return MAX (self->lanes->len, self->n_stacked_lanes);
}

const PlbTree *
plb_stacker_get_tree (const PlbStacker *self, guint lane)
{
  return lane < self->lanes->len ? &LANE (self, lane)->tree : NULL;
}

PlbRange
plb_stacker_get_span (const PlbStacker *self, gint64 end_ns)
{
  if (self->span.start_ns >= self->span.end_ns)
    return (PlbRange){ 0 };
  return (PlbRange){ self->span.start_ns, g_hash_table_size (self->opens) > 0
                                              ? MAX (self->span.end_ns, end_ns)
                                              : self->span.end_ns };
}

void
plb_stacker_put_away (PlbStacker *self)
{
  settle (self, plb_stacker_get_waiting (self)->len);
  g_array_unref (self->ended);
  self->ended = g_array_new (FALSE, FALSE, sizeof (PlbWaiting));
  for (guint i = 0; i < self->lanes->len; i++)
    plb_tree_put_away (&LANE (self, i)->tree);
}

void
plb_stacker_save (PlbStacker *self, gint64 end_ns, PlbBuffer *index)
{
  self->span = plb_stacker_get_span (self, end_ns);
  settle (self, plb_stacker_get_waiting (self)->len);

  const GArray *opens = plb_stacker_get_waiting (self);
  for (guint i = 0; i < opens->len; i++)
    {
      const PlbWaiting *each = &g_array_index (opens, PlbWaiting, i);
      PlbNode node = plb_waiting_get_node (each, end_ns);

      plb_tree_add_event (&LANE (self, each->lane)->tree, &node);
    }
  g_clear_pointer (&self->stacked, g_array_unref);
  g_hash_table_remove_all (self->opens_by_cookie);
  g_hash_table_remove_all (self->opens);

  plb_buffer_put_signed (index, self->span.start_ns);
  plb_buffer_put_signed (index, self->span.end_ns);
  plb_buffer_put_varint (index, self->lanes->len);
  for (guint i = 0; i < self->lanes->len; i++)
    plb_tree_save (&LANE (self, i)->tree, NULL, index);
}

void
plb_stacker_load (PlbStacker *self, PlbCursor *index)
{
  self->span.start_ns = plb_clamp_time (plb_cursor_signed (index));
  self->span.end_ns = plb_clamp_time (plb_cursor_signed (index));

  guint64 n_lanes = plb_cursor_varint (index);
  if (n_lanes > PLB_MAX_LANES)
    plb_cursor_fail (index);
  for (guint i = 0; i < n_lanes && !index->failed; i++)
    plb_tree_load (&ensure_lane (self, i)->tree, index);
}
