#include "exchange/walk/frames-private.h"

#define NO_SITE G_MAXUINT32

typedef struct
{
  PlbCapture *capture;
  PlbRange range;
  const char *thread;
  PlbWalkSampleFunc func;
  gpointer user_data;
  GCancellable *cancellable;
  GCancellable *reading; /* cancelled to stop the reading of blocks */
  PlbFrameNames *names;
} Walk;

/* What is worked out once for a block. */
typedef struct
{
  const PlbSampleBlock *block;
  guint32 *parents; /* by node */
  guint32 *sites;   /* by frame */
} Block;

static guint32
find_site (Walk *self, const Block *block, guint32 node)
{
  guint32 frame = g_array_index (block->block->node_frames, guint32, node);

  if (block->sites[frame] == NO_SITE)
    block->sites[frame]
        = plb_sites_find (&self->names->sites, &g_array_index (block->block->frames, PlbBlockFrame, frame));
  return block->sites[frame];
}

static void
fill_stack (Walk *self, const Block *block, guint32 node)
{
  guint32 path[PLB_MAX_STACK_DEPTH + 1];
  guint depth = 0;

  for (; node != 0 && depth < G_N_ELEMENTS (path); node = block->parents[node])
    path[depth++] = find_site (self, block, node);
  plb_frame_names_fill (self->names, path, depth);
}

static guint32 *
find_parents (const PlbSampleBlock *block)
{
  guint32 *parents = g_new0 (guint32, block->node_depths->len);
  g_autofree guint32 *latest = g_new0 (guint32, G_MAXUINT16 + 1);

  for (guint32 node = 1; node < block->node_depths->len; node++)
    {
      guint depth = MAX (g_array_index (block->node_depths, guint16, node), 1);

      parents[node] = latest[depth - 1];
      latest[depth] = node;
    }
  return parents;
}

/* Returns: (transfer full): for each origin, the part of a sample that it gives; no event if it is unwanted
 */
static PlbWalkSample *
describe_origins (Walk *self, const PlbSampleBlock *block)
{
  PlbWalkSample *heads = g_new0 (PlbWalkSample, block->origins->len + 1);

  for (guint i = 0; i < block->origins->len; i++)
    {
      const PlbSampleOrigin *origin = &g_array_index (block->origins, PlbSampleOrigin, i);
      guint64 key = plb_sample_block_get_owner (block, origin);
      PlbOwner owner = { .name = "" };
      gboolean is_known = plb_capture_get_owner (self->capture, key, &owner);

      if (plb_thread_matches (&owner, self->thread))
        heads[i] = (PlbWalkSample){
          plb_capture_get_track_by_key (self->capture, (guint64) block->stream << 32 | origin->track),
          is_known ? key : 0,
          origin->core,
          .event = origin->event,
        };
    }
  return heads;
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (((const PlbBlockSample *) a)->time_ns, ((const PlbBlockSample *) b)->time_ns);
}

static void
take_block (const PlbSampleBlock *block, gpointer user_data)
{
  Walk *self = user_data;
  g_autofree PlbWalkSample *heads = describe_origins (self, block);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (PlbBlockSample));

  for (guint i = 0; i < block->samples->len; i++)
    {
      PlbBlockSample row = g_array_index (block->samples, PlbBlockSample, i);

      row.time_ns -= block->zero_ns;
      if (row.time_ns >= self->range.start_ns && row.time_ns < self->range.end_ns
          && heads[row.origin].event != NULL)
        g_array_append_val (rows, row);
    }
  g_array_sort (rows, compare_times);

  g_autofree guint32 *parents = find_parents (block);
  g_autofree guint32 *sites = g_new (guint32, block->frames->len + 1);
  gboolean ok
      = !g_cancellable_is_cancelled (self->reading) && !g_cancellable_is_cancelled (self->cancellable);

  memset (sites, 0xff, block->frames->len * sizeof *sites);
  for (guint i = 0; i < rows->len && ok; i++)
    {
      const PlbBlockSample *row = &g_array_index (rows, PlbBlockSample, i);
      PlbWalkSample sample = heads[row->origin];

      if (i == 0 || row->node != row[-1].node)
        fill_stack (self, &(Block){ block, parents, sites }, row->node);
      sample.time_ns = row->time_ns;
      sample.weight = row->weight;
      sample.frames = (const PlbWalkFrame *const *) self->names->stack->pdata;
      sample.n_frames = self->names->stack->len;
      ok = self->func (&sample, self->user_data);
    }
  if (!ok)
    g_cancellable_cancel (self->reading);
}

gboolean
plb_walk_samples (PlbCapture *capture, PlbRange range, const char *thread, PlbWalkSampleFunc func,
                  gpointer user_data, GCancellable *cancellable, GError **error)
{
  g_autoptr (GCancellable) reading = g_cancellable_new ();
  g_autoptr (PlbFrameNames) names = plb_frame_names_new (capture);
  Walk self = { capture, range, thread, func, user_data, cancellable, reading, names };

  plb_capture_read_samples (capture, range, take_block, &self, reading);

  /* A callback that stopped has its own error, which may be in the same place. */
  if (error != NULL && *error != NULL)
    return FALSE;
  return !g_cancellable_set_error_if_cancelled (cancellable, error) && !g_cancellable_is_cancelled (reading);
}
