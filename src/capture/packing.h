/* Compressing chunks for a file, and back. */
#pragma once

#include <glib.h>
#include <zstd.h>

#include "format/chunk.h"

/* All zeros is a valid packer. */
typedef struct
{
  ZSTD_CCtx *compressor;
  ZSTD_DCtx *decompressor;
  PlbBuffer scratch;
} PlbPacker;

void plb_packer_clear (PlbPacker *self);

/* Appends @chunk to @out, compressed if that makes it smaller. */
void plb_packer_write (PlbPacker *self, PlbBuffer *out, const PlbChunk *chunk);
/* Returns: (nullable): the payload as its producer wrote it, valid until the next call */
const guint8 *plb_packer_unpack (PlbPacker *self, const PlbChunk *chunk, gsize *out_size);
