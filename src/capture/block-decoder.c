/* Reading what block-encoder.c writes. */
#include "capture/block-codec.h"
#include "capture/capture-private.h"
#include "capture/planes.h"

/* A block is full once it passes the limit, with one more stack at most. */
#define MAX_NODES (PLB_BLOCK_NODES + PLB_MAX_STACK_DEPTH)

#define VALUE(column, i) g_array_index (column, guint64, i)

/* Returns: (transfer full): at most @max_count values; exactly as many if @is_exact, unless @in has failed */
static GArray *
read_column (PlbCursor *in, guint max_count, gboolean is_exact)
{
  GArray *column = g_array_new (FALSE, FALSE, sizeof (guint64));

  plb_planes_read (in, max_count, column);
  if (is_exact && column->len != max_count)
    plb_cursor_fail (in);
  return column;
}

gboolean
plb_block_decoder_begin (PlbBlockDecoder *self, PlbCapture *capture, guint32 stream, const guint8 *data,
                         gsize size)
{
  *self
      = (PlbBlockDecoder){ plb_cursor_over (data, size), plb_sample_block_new (stream), g_ptr_array_new () };
  self->block->zero_ns = capture->zero_ns;

  PlbCursor *in = &self->in;
  for (guint64 left = plb_cursor_varint (in); left > 0 && !in->failed; left--)
    {
      PlbSampleOrigin origin;

      origin.track = (guint32) plb_cursor_varint (in);
      origin.owner = (guint32) plb_cursor_varint (in);
      origin.core = (gint32) plb_cursor_signed (in);
      origin.event = plb_capture_keep_text (capture, plb_cursor_string (in));
      g_array_append_val (self->block->origins, origin);
    }

  PlbCursor images = plb_cursor_block (in);
  g_ptr_array_add (self->images, NULL);
  while (images.left > 0)
    {
      const char *path = plb_cursor_string (&images);

      g_ptr_array_add (self->images,
                       (gpointer) plb_capture_keep_image (capture, path, plb_cursor_string (&images)));
    }
  return !images.failed;
}

void
plb_block_decoder_clear (PlbBlockDecoder *self)
{
  g_clear_pointer (&self->block, plb_sample_block_free);
  g_clear_pointer (&self->images, g_ptr_array_unref);
}

gboolean
plb_block_decoder_read_samples (PlbBlockDecoder *self)
{
  g_autoptr (GArray) origins = read_column (&self->in, PLB_BLOCK_SAMPLES, FALSE);
  g_autoptr (GArray) times = read_column (&self->in, origins->len, TRUE);
  g_autoptr (GArray) weights = read_column (&self->in, origins->len, TRUE);
  guint64 time_ns = 0;
  guint64 weight = 0;

  if (self->in.failed)
    return FALSE;

  PlbBlockSample *samples = (PlbBlockSample *) g_array_set_size (self->block->samples, origins->len)->data;
  for (guint i = 0; i < origins->len; i++)
    {
      if (VALUE (origins, i) >= self->block->origins->len)
        return FALSE;
      time_ns += VALUE (times, i);
      weight += VALUE (weights, i);
      samples[i]
          = (PlbBlockSample){ plb_clamp_time ((gint64) time_ns), weight, (guint32) VALUE (origins, i) };
    }
  return TRUE;
}

static gboolean
read_frames (PlbBlockDecoder *self)
{
  g_autoptr (GArray) images = read_column (&self->in, MAX_NODES, FALSE);
  g_autoptr (GArray) offsets = read_column (&self->in, images->len, TRUE);
  g_autoptr (GArray) links = read_column (&self->in, images->len, TRUE);
  g_autoptr (GArray) link_offsets = read_column (&self->in, images->len, TRUE);
  PlbBlockFrame frame = { 0 };

  if (self->in.failed)
    return FALSE;

  PlbBlockFrame *frames = (PlbBlockFrame *) g_array_set_size (self->block->frames, images->len)->data;
  for (guint i = 0; i < images->len; i++)
    {
      if (VALUE (images, i) >= self->images->len || VALUE (links, i) / 2 >= self->images->len)
        return FALSE;
      frames[i] = frame = (PlbBlockFrame){
        { self->images->pdata[VALUE (images, i)], frame.frame.offset + VALUE (offsets, i) },
        { self->images->pdata[VALUE (links, i) / 2], frame.link.offset + VALUE (link_offsets, i) },
        VALUE (links, i) % 2 != 0,
      };
    }
  return TRUE;
}

/* Sets the nodes' depths, and the samples' nodes. */
static gboolean
read_shape (PlbBlockDecoder *self)
{
  GArray *samples = self->block->samples;
  g_autoptr (GArray) ends = read_column (&self->in, samples->len, FALSE);
  g_autoptr (GArray) climbs = read_column (&self->in, ends->len, TRUE);
  g_autoptr (GArray) ranks = read_column (&self->in, samples->len, TRUE);
  guint node = 0;
  guint64 next_depth = 1;

  if (self->in.failed)
    return FALSE;

  for (guint i = 0; i < ends->len; i++)
    {
      guint64 length = VALUE (ends, i);

      if (length == 0 || length >= MAX_NODES - node || next_depth + length > PLB_MAX_STACK_DEPTH + 1)
        return FALSE;

      guint16 *depths = (guint16 *) g_array_set_size (self->block->node_depths, node + length + 1)->data;
      while (length-- > 0)
        depths[++node] = (guint16) next_depth++;
      if (VALUE (climbs, i) >= next_depth)
        return FALSE;
      next_depth -= VALUE (climbs, i);
      VALUE (ends, i) = node;
    }

  for (guint i = 0; i < samples->len; i++)
    {
      if (VALUE (ranks, i) >= ends->len)
        return FALSE;
      g_array_index (samples, PlbBlockSample, i).node = (guint32) VALUE (ends, VALUE (ranks, i));
    }
  return TRUE;
}

/* The frames that can follow the root, and then each frame, lie from its start to the next one's. */
static gboolean
read_callees (PlbBlockDecoder *self, guint32 *starts, GArray *callees)
{
  guint n_frames = self->block->frames->len;
  g_autoptr (GArray) counts = read_column (&self->in, n_frames + 1, TRUE);
  g_autoptr (GArray) firsts = read_column (&self->in, n_frames + 1, FALSE);
  g_autoptr (GArray) steps = read_column (&self->in, MAX_NODES, FALSE);
  guint32 *list = (guint32 *) g_array_set_size (callees, firsts->len + steps->len)->data;
  guint n_firsts = 0;
  guint n_steps = 0;
  guint64 first = 0;

  for (guint caller = 0; caller <= n_frames && !self->in.failed; caller++)
    {
      guint64 callee = 0;

      for (guint64 choice = 0; choice < VALUE (counts, caller); choice++)
        {
          if (choice == 0 ? n_firsts == firsts->len : n_steps == steps->len)
            return FALSE;
          callee = choice == 0 ? (first += VALUE (firsts, n_firsts++)) : callee + VALUE (steps, n_steps++);
          if (callee >= n_frames)
            return FALSE;
          list[n_firsts + n_steps - 1] = (guint32) callee;
        }
      starts[caller + 1] = n_firsts + n_steps;
    }
  return !self->in.failed;
}

static gboolean
read_calls (PlbBlockDecoder *self)
{
  guint n_nodes = self->block->node_depths->len;
  g_autofree guint32 *starts = g_new0 (guint32, self->block->frames->len + 2);
  g_autoptr (GArray) callees = g_array_new (FALSE, FALSE, sizeof (guint32));

  if (!read_callees (self, starts, callees))
    return FALSE;

  g_autoptr (GArray) choices = read_column (&self->in, n_nodes - 1, TRUE);
  const guint16 *depths = (const guint16 *) self->block->node_depths->data;
  guint32 *frames = (guint32 *) g_array_set_size (self->block->node_frames, n_nodes)->data;
  guint32 callers[PLB_MAX_STACK_DEPTH + 1] = { 0 };

  if (self->in.failed)
    return FALSE;
  for (guint i = 1; i < n_nodes; i++)
    {
      const guint32 *start = &starts[callers[depths[i] - 1]];

      if (VALUE (choices, i - 1) >= start[1] - start[0])
        return FALSE;
      frames[i] = g_array_index (callees, guint32, start[0] + VALUE (choices, i - 1));
      callers[depths[i]] = frames[i] + 1;
    }
  return TRUE;
}

gboolean
plb_block_decoder_read_stacks (PlbBlockDecoder *self)
{
  return read_frames (self) && read_shape (self) && read_calls (self);
}
