/* The payload of PLB_CHUNK_SAMPLE_BLOCK. docs/format.md has the layout. */
#pragma once

#include "capture/sample-block.h"

PlbExtent plb_sample_block_encode (const PlbSampleBlock *self, PlbBuffer *out);

/* Decoding takes three steps over one cursor, since only the first needs the capture, which must be locked
 * for it, and counting samples needs only the first two. They return FALSE if the payload is malformed. */
typedef struct
{
  PlbCursor in;
  PlbSampleBlock *block;
  GPtrArray *images; /* const PlbImage *; the first is NULL */
} PlbBlockDecoder;

gboolean plb_block_decoder_begin (PlbBlockDecoder *self, PlbCapture *capture, guint32 stream,
                                  const guint8 *data, gsize size);
/* Leaves the samples' nodes unset. */
gboolean plb_block_decoder_read_samples (PlbBlockDecoder *self);
gboolean plb_block_decoder_read_stacks (PlbBlockDecoder *self);
void plb_block_decoder_clear (PlbBlockDecoder *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbBlockDecoder, plb_block_decoder_clear)
