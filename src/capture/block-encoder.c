/* Writing what block-decoder.c reads. */
#include <stdlib.h>

#include "capture/block-codec.h"
#include "capture/planes.h"
#include "capture/trie.h"

static void
put (GArray *column, guint64 value)
{
  g_array_append_val (column, value);
}

static void
write_origins (const PlbSampleBlock *self, PlbBuffer *out)
{
  plb_buffer_put_varint (out, self->origins->len);
  for (guint i = 0; i < self->origins->len; i++)
    {
      const PlbSampleOrigin *origin = &g_array_index (self->origins, PlbSampleOrigin, i);

      plb_buffer_put_varint (out, origin->track);
      plb_buffer_put_varint (out, origin->owner);
      plb_buffer_put_signed (out, origin->core);
      plb_buffer_put_string (out, origin->event);
    }
}

/* Returns: (transfer full): each image's number, from 1 */
static GHashTable *
write_images (const PlbSampleBlock *self, PlbBuffer *out)
{
  GHashTable *numbers = g_hash_table_new (NULL, NULL);
  PlbBuffer list = { 0 };

  for (guint i = 0; i < 2 * self->frames->len; i++)
    {
      const PlbBlockFrame *frame = &g_array_index (self->frames, PlbBlockFrame, i / 2);
      const PlbImage *image = i % 2 == 0 ? frame->frame.image : frame->link.image;

      if (image != NULL && !g_hash_table_contains (numbers, image))
        {
          g_hash_table_insert (numbers, (gpointer) image, GUINT_TO_POINTER (g_hash_table_size (numbers) + 1));
          plb_buffer_put_string (&list, image->path);
          plb_buffer_put_string (&list, image->build_id);
        }
    }
  plb_buffer_put_block (out, &list);
  plb_buffer_clear (&list);
  return numbers;
}

static PlbExtent
write_samples (const PlbSampleBlock *self, GArray *column, PlbBuffer *out)
{
  const PlbBlockSample *samples = (const PlbBlockSample *) self->samples->data;
  PlbExtent extent = { 0 };

  for (guint i = 0; i < self->samples->len; i++)
    put (column, samples[i].origin);
  plb_planes_write (out, column);
  for (guint i = 0; i < self->samples->len; i++)
    {
      put (column, (guint64) (samples[i].time_ns - (i > 0 ? samples[i - 1].time_ns : 0)));
      plb_extent_add (&extent, samples[i].time_ns, samples[i].time_ns);
    }
  plb_planes_write (out, column);
  for (guint i = 0; i < self->samples->len; i++)
    put (column, samples[i].weight - (i > 0 ? samples[i - 1].weight : 0));
  plb_planes_write (out, column);
  return extent;
}

static void
write_frames (const PlbSampleBlock *self, GHashTable *images, GArray *column, PlbBuffer *out)
{
  const PlbBlockFrame *frames = (const PlbBlockFrame *) self->frames->data;
  guint count = self->frames->len;

  for (guint i = 0; i < count; i++)
    put (column, GPOINTER_TO_UINT (g_hash_table_lookup (images, frames[i].frame.image)));
  plb_planes_write (out, column);
  for (guint i = 0; i < count; i++)
    put (column, frames[i].frame.offset - (i > 0 ? frames[i - 1].frame.offset : 0));
  plb_planes_write (out, column);
  for (guint i = 0; i < count; i++)
    put (column, 2 * GPOINTER_TO_UINT (g_hash_table_lookup (images, frames[i].link.image))
                     + (frames[i].link_is_caller != 0));
  plb_planes_write (out, column);
  for (guint i = 0; i < count; i++)
    put (column, frames[i].link.offset - (i > 0 ? frames[i - 1].link.offset : 0));
  plb_planes_write (out, column);
}

/* A caller's number in the high half, 0 for the root and else its frame's plus 1; the callee's in the low. */
typedef guint64 Call;

static int
compare_calls (const void *a, const void *b)
{
  return PLB_COMPARE (*(const Call *) a, *(const Call *) b);
}

/* Few frames can follow any one, so each node's is written as a choice among those. */
static void
write_calls (const PlbSampleBlock *self, GArray *column, PlbBuffer *out)
{
  const guint32 *frames = (const guint32 *) self->node_frames->data;
  const guint16 *depths = (const guint16 *) self->node_depths->data;
  guint n_nodes = self->node_frames->len;
  guint32 callers[PLB_MAX_STACK_DEPTH + 1] = { 0 };
  g_autofree guint32 *node_calls = g_new0 (guint32, n_nodes);
  g_auto (PlbTrie) seen;

  plb_trie_init (&seen);
  for (guint i = 0; i < self->frames->len + 1; i++)
    plb_trie_step (&seen, 0, i);

  guint first_call = seen.n_nodes;
  for (guint i = 1; i < n_nodes; i++)
    {
      node_calls[i] = plb_trie_step (&seen, callers[depths[i] - 1] + 1, frames[i]) - first_call;
      callers[depths[i]] = frames[i] + 1;
    }

  guint n_calls = seen.n_nodes - first_call;
  g_autofree Call *calls = g_new (Call, n_calls + 1);
  g_autofree guint32 *choices = g_new0 (guint32, n_calls + 1);
  for (guint i = 0; i < n_calls; i++)
    calls[i] = (Call) (seen.nodes[first_call + i].parent - 1) << 32 | seen.nodes[first_call + i].label;
  qsort (calls, n_calls, sizeof *calls, compare_calls);

  g_autoptr (GArray) firsts = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (gint64));
  guint64 last_first = 0;
  for (guint caller = 0, i = 0; caller <= self->frames->len; caller++)
    {
      guint choice = 0;

      for (; i < n_calls && calls[i] >> 32 == caller; i++)
        {
          guint32 callee = (guint32) calls[i];

          put (choice == 0 ? firsts : steps, choice == 0 ? callee - last_first : calls[i] - calls[i - 1]);
          last_first = choice == 0 ? callee : last_first;
          choices[plb_trie_step (&seen, caller + 1, callee) - first_call] = choice++;
        }
      put (column, choice);
    }
  plb_planes_write (out, column);
  plb_planes_write (out, firsts);
  plb_planes_write (out, steps);

  for (guint i = 1; i < n_nodes; i++)
    put (column, choices[node_calls[i]]);
  plb_planes_write (out, column);
}

/* A sample names its stack by its rank among the nodes where stacks end. */
static void
write_shape (const PlbSampleBlock *self, GArray *column, PlbBuffer *out)
{
  const PlbBlockSample *samples = (const PlbBlockSample *) self->samples->data;
  const guint16 *depths = (const guint16 *) self->node_depths->data;
  guint n_nodes = self->node_depths->len;
  g_autofree guint32 *ranks = g_new0 (guint32, n_nodes);
  g_autoptr (GArray) climbs = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (guint i = 0; i < self->samples->len; i++)
    ranks[samples[i].node] = 1;
  for (guint i = 0, last = 0; i < n_nodes; i++)
    if (ranks[i] != 0)
      {
        ranks[i] = column->len;
        put (column, i - last);
        put (climbs, i + 1 < n_nodes ? depths[i] + 1u - depths[i + 1] : 0);
        last = i;
      }
  plb_planes_write (out, column);
  plb_planes_write (out, climbs);

  for (guint i = 0; i < self->samples->len; i++)
    put (column, ranks[samples[i].node]);
  plb_planes_write (out, column);
}

PlbExtent
plb_sample_block_encode (const PlbSampleBlock *self, PlbBuffer *out)
{
  g_autoptr (GArray) column = g_array_new (FALSE, FALSE, sizeof (gint64));

  write_origins (self, out);

  g_autoptr (GHashTable) images = write_images (self, out);
  PlbExtent extent = write_samples (self, column, out);

  write_frames (self, images, column, out);
  write_shape (self, column, out);
  write_calls (self, column, out);
  return extent;
}
