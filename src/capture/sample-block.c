#include "capture/sample-block.h"

#include "capture/block-builder.h"
#include "capture/block-codec.h"
#include "capture/capture-private.h"
#include "format/copies.h"

PlbSampleBlock *
plb_sample_block_new (guint32 stream)
{
  PlbSampleBlock *self = g_new (PlbSampleBlock, 1);

  *self = (PlbSampleBlock){
    .stream = stream,
    .origins = g_array_new (FALSE, FALSE, sizeof (PlbSampleOrigin)),
    .samples = g_array_new (FALSE, FALSE, sizeof (PlbBlockSample)),
    .frames = g_array_new (FALSE, FALSE, sizeof (PlbBlockFrame)),
    .node_frames = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (guint32)), &(guint32){ 0 }, 1),
    .node_depths = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (guint16)), &(guint16){ 0 }, 1),
  };
  return self;
}

void
plb_sample_block_free (PlbSampleBlock *self)
{
  g_array_unref (self->origins);
  g_array_unref (self->samples);
  g_array_unref (self->frames);
  g_array_unref (self->node_frames);
  g_array_unref (self->node_depths);
  g_free (self);
}

typedef struct
{
  PlbCapture *capture;
  PlbRange range;
  PlbSampleBlockFunc func;
  gpointer user_data;
  GHashTable *builders; /* by stream */
} Reading;

GArray *
plb_capture_find_sample_chunks (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);

  return plb_shelf_find (plb_capture_get_shelf (self, PLB_CHUNK_SAMPLES), 0, G_MAXUINT64);
}

/* Returns: (transfer full) (nullable): the payload; NULL if it is unreadable, or has nothing in the range */
static GBytes *
fetch_chunk (Reading *self, PlbRef ref, PlbChunkType *out_type)
{
  PLB_CAPTURE_LOCK (self->capture);
  PlbChunk header;

  if (!plb_store_peek (self->capture->store, ref, &header))
    return NULL;
  if ((header.start_ns != 0 || header.end_ns != 0)
      && (header.end_ns < plb_capture_to_device (self->capture, self->range.start_ns)
          || header.start_ns >= plb_capture_to_device (self->capture, self->range.end_ns)))
    return NULL;
  *out_type = header.type;
  return plb_store_read (self->capture->store, ref, header.type);
}

static gboolean
begin_decoding (PlbCapture *capture, PlbBlockDecoder *decoder, guint32 stream, const guint8 *data, gsize size)
{
  PLB_CAPTURE_LOCK (capture);

  return plb_block_decoder_begin (decoder, capture, stream, data, size);
}

static gboolean
read_chunk (Reading *self, guint32 stream, PlbChunkType type, const guint8 *data, gsize size)
{
  if (type == PLB_CHUNK_SAMPLE_BLOCK)
    {
      g_auto (PlbBlockDecoder) decoder = { 0 };
      gboolean ok = begin_decoding (self->capture, &decoder, stream, data, size)
                    && plb_block_decoder_read_samples (&decoder) && plb_block_decoder_read_stacks (&decoder);

      if (ok)
        self->func (decoder.block, self->user_data);
      return ok;
    }

  PlbBlockBuilder *builder = g_hash_table_lookup (self->builders, GUINT_TO_POINTER (stream));
  if (builder == NULL)
    {
      builder = plb_block_builder_new (self->capture, stream, self->func, self->user_data);
      g_hash_table_insert (self->builders, GUINT_TO_POINTER (stream), builder);
    }
  if (type == PLB_CHUNK_COPIES)
    return plb_copies_decode_samples (data, size, plb_block_builder_add, builder);
  return type == PLB_CHUNK_SAMPLES && plb_samples_decode (data, size, plb_block_builder_add, builder);
}

static void
flush_builder (gpointer stream, gpointer builder, gpointer unused)
{
  plb_block_builder_flush (builder);
}

void
plb_capture_read_samples (PlbCapture *self, PlbRange range, PlbSampleBlockFunc func, gpointer user_data,
                          GCancellable *cancellable)
{
  g_autoptr (GArray) chunks = plb_capture_find_sample_chunks (self);
  g_autoptr (GHashTable) builders
      = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) plb_block_builder_free);
  Reading reading = { self, range, func, user_data, builders };

  for (guint i = 0; i < chunks->len; i++)
    {
      const PlbShelved *chunk = &g_array_index (chunks, PlbShelved, i);
      PlbChunkType type = PLB_CHUNK_SAMPLES;

      if (g_cancellable_is_cancelled (cancellable))
        return;

      g_autoptr (GBytes) payload = fetch_chunk (&reading, chunk->ref, &type);
      if (payload != NULL
          && !read_chunk (&reading, chunk->stream, type, g_bytes_get_data (payload, NULL),
                          g_bytes_get_size (payload)))
        {
          PLB_CAPTURE_LOCK (self);

          plb_store_report_damage (self->store);
        }
    }
  g_hash_table_foreach (builders, flush_builder, NULL);
}
