#include "capture/block-builder.h"

#include <string.h>

#include "capture/capture-private.h"
#include "capture/keys.h"
#include "capture/numbering.h"
#include "capture/trie.h"

#define CACHE_BITS 14
#define NO_FRAME G_MAXUINT32

/* What an address is, for a while. */
typedef struct
{
  guint64 process;
  guint64 address;
  PlbRange span;
  PlbFrame frame;
  guint32 number;
} Resolved;

struct PlbBlockBuilder
{
  PlbCapture *capture;
  PlbSampleBlockFunc func;
  gpointer user_data;
  const char *kernel_path;

  PlbSampleBlock *block;
  PlbTrie trie;
  GHashTable *frame_numbers;
  GHashTable *origin_numbers;
  Resolved cache[1 << CACHE_BITS];
};

static int
compare_images (const PlbImage *a, const PlbImage *b)
{
  if (a == b || a == NULL || b == NULL)
    return (a != NULL) - (b != NULL);
  return a->path != b->path ? strcmp (a->path, b->path) : strcmp (a->build_id, b->build_id);
}

static int
compare_places (PlbFrame a, PlbFrame b)
{
  return a.image != b.image ? compare_images (a.image, b.image) : PLB_COMPARE (a.offset, b.offset);
}

static int
compare_frames (gconstpointer first, gconstpointer second)
{
  const PlbBlockFrame *a = first;
  const PlbBlockFrame *b = second;
  int order = compare_places (a->frame, b->frame);

  if (order == 0)
    order = compare_places (a->link, b->link);
  return order != 0 ? order : a->link_is_caller - b->link_is_caller;
}

static guint
hash_frame (gconstpointer data)
{
  const PlbBlockFrame *frame = data;

  return plb_frame_hash (&frame->frame) + (guint) frame->link.offset * 31;
}

static gboolean
frames_equal (gconstpointer a, gconstpointer b)
{
  return compare_frames (a, b) == 0;
}

static guint
hash_origin (gconstpointer data)
{
  const PlbSampleOrigin *origin = data;

  return origin->owner * 257 + (guint) origin->core + origin->track * 65599 + g_str_hash (origin->event);
}

static gboolean
origins_equal (gconstpointer a, gconstpointer b)
{
  const PlbSampleOrigin *first = a;
  const PlbSampleOrigin *second = b;

  return first->track == second->track && first->owner == second->owner && first->core == second->core
         && g_str_equal (first->event, second->event);
}

static void
begin_block (PlbBlockBuilder *self, guint32 stream)
{
  self->block = plb_sample_block_new (stream);
  plb_trie_init (&self->trie);
  g_hash_table_remove_all (self->frame_numbers);
  g_hash_table_remove_all (self->origin_numbers);
  memset (self->cache, 0, sizeof self->cache);
}

PlbBlockBuilder *
plb_block_builder_new (PlbCapture *capture, guint32 stream, PlbSampleBlockFunc func, gpointer user_data)
{
  PLB_CAPTURE_LOCK (capture);
  PlbBlockBuilder *self = g_new (PlbBlockBuilder, 1);

  self->capture = capture;
  self->func = func;
  self->user_data = user_data;
  self->kernel_path = plb_capture_keep_text (capture, PLB_IMAGE_KERNEL);
  self->frame_numbers = g_hash_table_new_full (hash_frame, frames_equal, g_free, NULL);
  self->origin_numbers = g_hash_table_new_full (hash_origin, origins_equal, g_free, NULL);
  begin_block (self, stream);
  return self;
}

void
plb_block_builder_free (PlbBlockBuilder *self)
{
  plb_sample_block_free (self->block);
  plb_trie_clear (&self->trie);
  g_hash_table_unref (self->frame_numbers);
  g_hash_table_unref (self->origin_numbers);
  g_free (self);
}

static const Resolved *
resolve (PlbBlockBuilder *self, guint64 process, gint64 time_ns, guint64 address)
{
  Resolved *entry = &self->cache[(address + (process << 20)) * 0x9e3779b97f4a7c15u >> (64 - CACHE_BITS)];

  if (entry->address != address || entry->process != process || time_ns < entry->span.start_ns
      || time_ns >= entry->span.end_ns)
    {
      PLB_CAPTURE_LOCK (self->capture);

      *entry = (Resolved){ process, address, .number = NO_FRAME };
      entry->frame = plb_mappings_resolve (self->capture->mappings, process, time_ns, address, &entry->span);
    }
  return entry;
}

static guint32
number_frame (PlbBlockBuilder *self, PlbBlockFrame frame)
{
  return plb_number_item (self->frame_numbers, self->block->frames, &frame);
}

static guint32
number_resolved (PlbBlockBuilder *self, const Resolved *resolved)
{
  if (resolved->number == NO_FRAME)
    ((Resolved *) resolved)->number = number_frame (self, (PlbBlockFrame){ resolved->frame });
  return resolved->number;
}

/* Returns: how many of @out_frames, which come innermost first, were set */
static guint
number_stack (PlbBlockBuilder *self, guint64 process, gint64 time_ns, PlbStack stack, guint32 *out_frames)
{
  const PlbImage *inner = NULL;
  guint depth = 0;

  if (stack.depth == 0)
    out_frames[depth++] = number_frame (self, (PlbBlockFrame){ 0 });
  for (gsize i = 0; i < stack.depth; i++)
    {
      const Resolved *resolved = resolve (self, process, time_ns, stack.frames[i]);
      PlbFrame frame = resolved->frame;
      /* Code without frame pointers leaves other values where a return address should be. */
      gboolean is_stray = frame.image == NULL && frame.offset < PLB_FRAME_FIRST_MARK && inner != NULL
                          && inner->path != self->kernel_path;

      if (is_stray || depth == PLB_MAX_STACK_DEPTH - 1)
        {
          out_frames[depth++] = number_frame (self, (PlbBlockFrame){ { NULL, PLB_FRAME_CUT_OFF } });
          break;
        }

      inner = frame.image;
      if (i + 2 < stack.depth && stack.frames[i + 1] == PLB_FRAME_LINK)
        {
          PlbBlockFrame linked = { frame };

          i += 2;
          resolved = resolve (self, process, time_ns, stack.frames[i]);
          if (resolved->frame.image != NULL)
            linked = (PlbBlockFrame){ frame, resolved->frame,
                                      i + 1 < stack.depth && stack.frames[i + 1] == stack.frames[i] };
          out_frames[depth++] = number_frame (self, linked);
        }
      else
        out_frames[depth++] = number_resolved (self, resolved);
    }
  return depth;
}

void
plb_block_builder_add (const PlbSample *sample, void *builder)
{
  PlbBlockBuilder *self = builder;
  PlbBlockSample row = { plb_clamp_time (sample->time_ns), sample->weight };
  PlbSampleOrigin origin = { sample->track, sample->owner, sample->core };
  guint32 frames[PLB_MAX_STACK_DEPTH];
  guint64 process;

  {
    PLB_CAPTURE_LOCK (self->capture);

    origin.event = plb_capture_keep_text (self->capture, sample->event);
    process = plb_capture_find_process (self->capture, (guint64) self->block->stream << 32 | sample->owner);
  }

  row.origin = plb_number_item (self->origin_numbers, self->block->origins, &origin);
  for (guint depth = number_stack (self, process, row.time_ns, sample->stack, frames); depth > 0; depth--)
    row.node = plb_trie_step (&self->trie, row.node, frames[depth - 1]);
  g_array_append_val (self->block->samples, row);
  if (self->block->samples->len >= PLB_BLOCK_SAMPLES || self->trie.n_nodes >= PLB_BLOCK_NODES)
    plb_block_builder_flush (self);
}

static void
sort_frames (PlbBlockBuilder *self)
{
  g_autofree guint32 *ranks = plb_sort_and_rank (self->block->frames, compare_frames);

  for (guint node = 1; node < self->trie.n_nodes; node++)
    self->trie.nodes[node].label = ranks[self->trie.nodes[node].label];
}

static int
compare_labels (gconstpointer a, gconstpointer b, gpointer data)
{
  const PlbTrieNode *nodes = data;

  return PLB_COMPARE (nodes[*(const guint32 *) a].label, nodes[*(const guint32 *) b].label);
}

static void
list_nodes (PlbBlockBuilder *self)
{
  guint n_nodes = self->trie.n_nodes;
  g_autofree guint32 *list = plb_trie_list (&self->trie, compare_labels, self->trie.nodes);
  g_autofree guint32 *places = g_new0 (guint32, n_nodes);
  guint32 *frames = (guint32 *) g_array_set_size (self->block->node_frames, n_nodes)->data;
  guint16 *depths = (guint16 *) g_array_set_size (self->block->node_depths, n_nodes)->data;

  for (guint i = 1; i < n_nodes; i++)
    {
      PlbTrieNode node = self->trie.nodes[list[i]];

      places[list[i]] = i;
      frames[i] = node.label;
      depths[i] = depths[places[node.parent]] + 1;
    }
  for (guint i = 0; i < self->block->samples->len; i++)
    {
      PlbBlockSample *sample = &g_array_index (self->block->samples, PlbBlockSample, i);

      sample->node = places[sample->node];
    }
}

static int
compare_samples (gconstpointer a, gconstpointer b, gpointer data)
{
  const PlbSampleOrigin *origins = data;
  const PlbBlockSample *first = a;
  const PlbBlockSample *second = b;
  int order = PLB_COMPARE (origins[first->origin].core, origins[second->origin].core);

  return order != 0 ? order : PLB_COMPARE (first->time_ns, second->time_ns);
}

void
plb_block_builder_flush (PlbBlockBuilder *self)
{
  if (self->block->samples->len == 0)
    return;

  sort_frames (self);
  list_nodes (self);
  plb_trie_clear (&self->trie);
  g_array_sort_with_data (self->block->samples, compare_samples, self->block->origins->data);

  g_autoptr (PlbSampleBlock) block = self->block;
  {
    PLB_CAPTURE_LOCK (self->capture);

    block->zero_ns = self->capture->zero_ns;
  }
  begin_block (self, block->stream);
  self->func (block, self->user_data);
}
