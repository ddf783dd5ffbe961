#include "capture/packing.h"

#define COMPRESSION_LEVEL 1
#define SMALLEST_TO_COMPRESS 128

void
plb_packer_clear (PlbPacker *self)
{
  ZSTD_freeCCtx (self->compressor);
  ZSTD_freeDCtx (self->decompressor);
  plb_buffer_clear (&self->scratch);
  *self = (PlbPacker){ 0 };
}

static void
compress (PlbPacker *self, PlbChunk *chunk)
{
  if (self->compressor == NULL)
    self->compressor = ZSTD_createCCtx ();
  plb_buffer_reset (&self->scratch);
  if (self->compressor == NULL || plb_buffer_grow (&self->scratch, chunk->size) == NULL)
    return;

  gsize size = ZSTD_compressCCtx (self->compressor, self->scratch.data, chunk->size - 1, chunk->payload,
                                  chunk->size, COMPRESSION_LEVEL);
  if (ZSTD_isError (size))
    return;
  chunk->codec = PLB_CODEC_ZSTD;
  chunk->raw_size = chunk->size;
  chunk->size = (guint32) size;
  chunk->payload = self->scratch.data;
}

void
plb_packer_write (PlbPacker *self, PlbBuffer *out, const PlbChunk *chunk)
{
  PlbChunk stored = *chunk;

  /* No reader would take it. */
  out->failed |= chunk->size > PLB_CHUNK_MAX_SIZE;
  if (chunk->codec == PLB_CODEC_NONE && chunk->size >= SMALLEST_TO_COMPRESS)
    compress (self, &stored);
  plb_chunk_write (out, &stored);
}

const guint8 *
plb_packer_unpack (PlbPacker *self, const PlbChunk *chunk, gsize *out_size)
{
  *out_size = chunk->size;
  if (chunk->codec != PLB_CODEC_ZSTD)
    return chunk->codec == PLB_CODEC_NONE ? chunk->payload : NULL;

  if (self->decompressor == NULL)
    self->decompressor = ZSTD_createDCtx ();
  plb_buffer_reset (&self->scratch);
  if (self->decompressor == NULL || plb_buffer_grow (&self->scratch, chunk->raw_size) == NULL)
    return NULL;

  *out_size = ZSTD_decompressDCtx (self->decompressor, self->scratch.data, chunk->raw_size, chunk->payload,
                                   chunk->size);
  return *out_size == chunk->raw_size ? self->scratch.data : NULL;
}
