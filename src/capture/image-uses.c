/* Which parts of which images a capture's stacks run through. */
#include <string.h>

#include "capture/sample-block.h"

typedef struct
{
  PlbImageUse use;
  guint n_unique; /* offsets, when they were last sorted */
  guint n_open;   /* frames in the stack being walked */
} Use;

static Use *
ensure_use (GHashTable *uses, PlbFrame frame)
{
  if (frame.image == NULL)
    return NULL;

  Use *use = g_hash_table_lookup (uses, frame.image);
  if (use == NULL)
    {
      use = g_new0 (Use, 1);
      use->use = (PlbImageUse){ frame.image, g_array_new (FALSE, FALSE, sizeof (guint64)) };
      g_hash_table_insert (uses, (gpointer) frame.image, use);
    }
  g_array_append_val (use->use.offsets, frame.offset);
  return use;
}

static int
compare_offsets (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (*(const guint64 *) a, *(const guint64 *) b);
}

static void
sort_offsets (Use *use)
{
  guint64 *offsets = (guint64 *) use->use.offsets->data;

  g_array_sort (use->use.offsets, compare_offsets);
  use->n_unique = 0;
  for (guint i = 0; i < use->use.offsets->len; i++)
    if (use->n_unique == 0 || offsets[i] != offsets[use->n_unique - 1])
      offsets[use->n_unique++] = offsets[i];
  g_array_set_size (use->use.offsets, use->n_unique);
}

static void
sort_if_doubled (gpointer image, gpointer data, gpointer unused)
{
  Use *use = data;

  if (use->use.offsets->len > 2 * use->n_unique)
    sort_offsets (use);
}

static void
take_block (const PlbSampleBlock *block, gpointer uses)
{
  guint n_nodes = block->node_frames->len;
  g_autofree Use **frame_uses = g_new0 (Use *, block->frames->len + 1);
  g_autofree guint32 *counts = g_new0 (guint32, n_nodes);
  g_autofree Use **open = g_new0 (Use *, PLB_MAX_STACK_DEPTH);
  guint64 n_passed = 0;
  guint n_open = 0;

  for (guint i = 0; i < block->frames->len; i++)
    {
      frame_uses[i] = ensure_use (uses, g_array_index (block->frames, PlbBlockFrame, i).frame);
      ensure_use (uses, g_array_index (block->frames, PlbBlockFrame, i).link);
    }
  g_hash_table_foreach (uses, sort_if_doubled, NULL);
  for (guint i = 0; i < block->samples->len; i++)
    counts[g_array_index (block->samples, PlbBlockSample, i).node]++;

  /* An image gets the samples that pass between its outermost frame's opening and its closing. */
  for (guint node = 1; node <= n_nodes; node++)
    {
      for (guint depth = node < n_nodes ? g_array_index (block->node_depths, guint16, node) : 1;
           n_open >= depth; n_open--)
        if (open[n_open - 1] != NULL && --open[n_open - 1]->n_open == 0)
          open[n_open - 1]->use.samples += n_passed;
      if (node == n_nodes)
        break;

      Use *use = open[n_open++] = frame_uses[g_array_index (block->node_frames, guint32, node)];
      if (use != NULL && use->n_open++ == 0)
        use->use.samples -= n_passed;
      n_passed += counts[node];
    }
}

static int
compare_uses (gconstpointer a, gconstpointer b)
{
  const PlbImageUse *first = a;
  const PlbImageUse *second = b;

  if (first->samples != second->samples)
    return PLB_COMPARE (second->samples, first->samples);
  return strcmp (first->image->path, second->image->path);
}

static void
clear_use (gpointer use)
{
  g_array_unref (((PlbImageUse *) use)->offsets);
}

GArray *
plb_capture_dup_image_uses (PlbCapture *self, GCancellable *cancellable)
{
  g_autoptr (GHashTable) uses = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  GArray *list = g_array_new (FALSE, FALSE, sizeof (PlbImageUse));
  GHashTableIter iter;
  Use *use;

  plb_capture_read_samples (self, (PlbRange){ G_MININT64, G_MAXINT64 }, take_block, uses, cancellable);
  g_hash_table_iter_init (&iter, uses);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &use))
    {
      sort_offsets (use);
      g_array_append_val (list, use->use);
    }
  g_array_set_clear_func (list, clear_use);
  g_array_sort (list, compare_uses);
  return list;
}
