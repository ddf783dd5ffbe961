/* An excerpt's stack samples, each in the form that it is stored in, and their symbols. */
#include "capture/block-codec.h"
#include "capture/page.h"
#include "capture/symbol-table.h"
#include "exchange/walk/excerpt-private.h"

#define COPIES_SIZE (1u << 20)

static gboolean
holds (const PlbExcerpt *self, gint64 device_ns)
{
  return plb_excerpt_holds (self, plb_clamp_time (device_ns) - self->zero_ns);
}

/* @nodes: not 0 where a stack ends. Copies those nodes and their ancestors, and sets their new numbers. */
static void
copy_nodes (const PlbSampleBlock *block, PlbSampleBlock *part, guint32 *nodes)
{
  const guint32 *node_frames = (const guint32 *) block->node_frames->data;
  const guint16 *depths = (const guint16 *) block->node_depths->data;
  g_autofree guint32 *frames = g_new0 (guint32, block->frames->len + 1);

  for (guint node = block->node_depths->len - 1, depth = 0; node > 0; node--)
    if (nodes[node] != 0 || depths[node] < depth)
      {
        depth = depths[node];
        nodes[node] = frames[node_frames[node]] = TRUE;
      }

  for (guint i = 0; i < block->frames->len; i++)
    if (frames[i] != 0)
      frames[i] = g_array_append_val (part->frames, g_array_index (block->frames, PlbBlockFrame, i))->len - 1;

  nodes[0] = 0;
  for (guint node = 1; node < block->node_depths->len; node++)
    if (nodes[node] != 0)
      {
        nodes[node] = part->node_depths->len;
        g_array_append_val (part->node_frames, frames[node_frames[node]]);
        g_array_append_val (part->node_depths, depths[node]);
      }
}

static void
take_block (const PlbSampleBlock *block, gpointer user_data)
{
  PlbExcerpt *self = user_data;
  g_autoptr (PlbSampleBlock) part = plb_sample_block_new (block->stream);
  g_autofree guint32 *nodes = g_new0 (guint32, block->node_depths->len);

  for (guint i = 0; i < block->samples->len; i++)
    {
      const PlbBlockSample *sample = &g_array_index (block->samples, PlbBlockSample, i);

      if (holds (self, sample->time_ns))
        {
          g_array_append_vals (part->samples, sample, 1);
          nodes[sample->node] = TRUE;
        }
    }
  if (part->samples->len == 0)
    return;

  copy_nodes (block, part, nodes);
  for (guint i = 0; i < part->samples->len; i++)
    {
      PlbBlockSample *sample = &g_array_index (part->samples, PlbBlockSample, i);

      sample->node = nodes[sample->node];
    }
  g_array_append_vals (part->origins, block->origins->data, block->origins->len);
  plb_excerpt_send (plb_excerpt_get_stream (self, block->stream), PLB_CHUNK_SAMPLE_BLOCK,
                    plb_sample_block_encode (part, &self->payload));
}

static void
take_sample (guint32 id, const PlbSample *sample, gpointer user_data)
{
  PlbExcerptStream *stream = plb_excerpt_get_stream (user_data, id);

  if (holds (user_data, sample->time_ns))
    plb_event_encoder_add_sample (stream->rows, sample);
  plb_excerpt_send_rows (stream, PLB_CHUNK_SAMPLES, PLB_EXCERPT_CHUNK_SIZE);
}

static void
send_copies (gpointer id, gpointer data, gpointer unused)
{
  PlbExcerptStream *stream = data;

  if (plb_copy_encoder_get_size (stream->copies) > 0)
    plb_excerpt_send (stream, PLB_CHUNK_COPIES,
                      plb_copy_encoder_finish (stream->copies, &stream->excerpt->payload));
}

static void
take_copy (guint32 id, const PlbStackCopy *copy, gpointer user_data)
{
  PlbExcerptStream *stream = plb_excerpt_get_stream (user_data, id);

  if (holds (user_data, copy->sample.time_ns))
    plb_copy_encoder_add (stream->copies, copy);
  if (plb_copy_encoder_get_size (stream->copies) >= COPIES_SIZE)
    send_copies (NULL, stream, NULL);
}

void
plb_excerpt_copy_samples (PlbExcerpt *self)
{
  plb_capture_scan_samples (self->capture, self->range,
                            &(PlbSampleScanner){ take_block, take_sample, take_copy, plb_excerpt_go_on },
                            self);
  plb_excerpt_flush_rows (self, PLB_CHUNK_SAMPLES);
  g_hash_table_foreach (self->streams, send_copies, NULL);
}

static void
copy_image (PlbExcerpt *self, const PlbImageState *state, const GArray *offsets)
{
  g_autoptr (PlbSymbolTable) all = plb_capture_read_symbols (self->capture, state->image);
  g_autoptr (PlbSymbolTable) used = plb_symbol_table_new ();
  PlbImageRecord record = { state->image->path,
                            state->image->build_id,
                            state->detail,
                            { state->problem.code, state->problem.message, state->problem.fix },
                            state->origin };
  PlbSymbol symbol;

  for (guint i = 0; i < offsets->len; i++)
    if (plb_symbol_table_find (all, g_array_index (offsets, guint64, i), &symbol))
      plb_symbol_table_add (used, &symbol);

  g_autoptr (GPtrArray) parts = plb_symbol_table_encode (used, state->image);
  for (guint i = 0; i < parts->len; i++)
    {
      plb_buffer_put (&self->payload, g_bytes_get_data (parts->pdata[i], NULL),
                      g_bytes_get_size (parts->pdata[i]));
      plb_excerpt_send (plb_excerpt_get_stream (self, PLB_HOST_STREAM), PLB_CHUNK_SYMBOLS, (PlbExtent){ 0 });
    }
  plb_excerpt_put_record (self, PLB_HOST_STREAM, &(PlbRecord){ PLB_RECORD_IMAGE, .image = record });
}

static char *
dup_image_key (const PlbImage *image)
{
  return g_strconcat (image->build_id, "\n", image->path, NULL);
}

void
plb_excerpt_copy_symbols (PlbExcerpt *self)
{
  g_autoptr (GArray) states = plb_capture_dup_image_states (self->capture);
  g_autoptr (GArray) uses
      = plb_capture_dup_image_uses (plb_sink_get_capture (self->sink), self->export->cancellable);
  g_autoptr (GHashTable) offsets_by_image = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  /* Each capture has images of its own. */
  for (guint i = 0; i < uses->len; i++)
    g_hash_table_insert (offsets_by_image, dup_image_key (g_array_index (uses, PlbImageUse, i).image),
                         g_array_index (uses, PlbImageUse, i).offsets);

  for (guint i = 0; i < states->len && plb_excerpt_go_on (self); i++)
    {
      const PlbImageState *state = &g_array_index (states, PlbImageState, i);
      g_autofree char *key = dup_image_key (state->image);
      const GArray *offsets = g_hash_table_lookup (offsets_by_image, key);

      if (offsets != NULL)
        copy_image (self, state, offsets);
    }
}
