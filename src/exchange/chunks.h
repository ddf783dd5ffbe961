/* For code that writes a capture's stream itself. */
#pragma once

#include <glib.h>

#include "format/chunk.h"
#include "format/events.h"

/* Returns: an uncompressed chunk, which borrows @payload */
static inline PlbChunk
plb_chunk_over (PlbChunkType type, guint32 stream, guint32 sequence, const PlbBuffer *payload,
                PlbExtent extent)
{
  if (payload->failed)
    g_error ("out of memory");
  return (PlbChunk){
    .type = type,
    .flags = type == PLB_CHUNK_SAMPLE_BLOCK || type == PLB_CHUNK_COPIES ? PLB_CHUNK_MUST_UNDERSTAND : 0,
    .stream = stream,
    .sequence = sequence,
    .size = (guint32) payload->size,
    .raw_size = (guint32) payload->size,
    .start_ns = extent.start_ns,
    .end_ns = extent.end_ns,
    .payload = payload->data,
  };
}
