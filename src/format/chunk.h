/* The framing shared by capture files and by both directions of the agent's pipe. docs/format.md has the
 * byte layout. */
#pragma once

#include "format/bytes.h"

#define PLB_FORMAT_VERSION 1
#define PLB_FILE_HEADER_SIZE 16
#define PLB_CHUNK_HEADER_SIZE 48
/* Of a payload, as stored and once decompressed. */
#define PLB_CHUNK_MAX_SIZE (16u << 20)

typedef enum
{
  PLB_CHUNK_RECORDS = 1, /* records.h */
  PLB_CHUNK_COUNTERS,    /* counters.h */
  PLB_CHUNK_SLICES,      /* events.h */
  PLB_CHUNK_SAMPLES,     /* events.h */
  PLB_CHUNK_LOGS,        /* events.h */
  PLB_CHUNK_END,         /* one PLB_RECORD_END */
  /* The host adds these. They are a cache, which a reader may skip. */
  PLB_CHUNK_PAGE,
  PLB_CHUNK_INDEX,
  PLB_CHUNK_RECORD_COPIES,
  /* More data: */
  PLB_CHUNK_COPIES,       /* copies.h */
  PLB_CHUNK_SAMPLE_BLOCK, /* capture/block-codec.h */
  PLB_CHUNK_SYMBOLS,      /* capture/symbol-table.h */
  /* On the pipe only: */
  PLB_CHUNK_BYTES = 64, /* the next piece of a file */
} PlbChunkType;

/* The stream of the cache, and of the edits made after a recording. */
#define PLB_INDEX_STREAM UINT32_MAX

/* A reader that does not know the chunk's type or codec must refuse the file. */
#define PLB_CHUNK_MUST_UNDERSTAND 1

typedef enum
{
  PLB_CODEC_NONE,
  PLB_CODEC_ZSTD,
} PlbCodec;

typedef struct
{
  uint16_t type;
  uint8_t flags;
  uint8_t codec;
  uint32_t stream;
  /* Counts from 0 in each stream. A chunk that its producer drops takes no number, so a missing number
   * always means damage. */
  uint32_t sequence;
  uint32_t size;
  uint32_t raw_size; /* once decompressed */
  /* The first and last time in the payload; both 0 when it has none. */
  int64_t start_ns;
  int64_t end_ns;
  const uint8_t *payload; /* borrowed */
} PlbChunk;

/* What an encoder put in a payload. */
typedef struct
{
  uint64_t count;
  int64_t start_ns;
  int64_t end_ns;
} PlbExtent;

/* Counts one more item, which lasts from @start_ns to @end_ns. */
void plb_extent_add (PlbExtent *self, int64_t start_ns, int64_t end_ns);

typedef enum
{
  PLB_PARSE_OK,
  PLB_PARSE_SHORT, /* right so far, but more bytes are needed */
  PLB_PARSE_BAD,
} PlbParseResult;

void plb_file_header_write (PlbBuffer *out);
PlbParseResult plb_file_header_parse (const uint8_t *data, size_t size, uint32_t *out_version);

/* Appends the header, with both checksums, and the payload. With PLB_CODEC_NONE, raw_size need not be set. */
void plb_chunk_write (PlbBuffer *out, const PlbChunk *chunk);
/* Checks the header alone; @out's payload is NULL. */
PlbParseResult plb_chunk_parse_header (const uint8_t *data, size_t size, PlbChunk *out);
/* Checks header and payload. The chunk takes PLB_CHUNK_HEADER_SIZE + out->size bytes of @data. */
PlbParseResult plb_chunk_parse (const uint8_t *data, size_t size, PlbChunk *out);
/* Returns: the offset of the first place after data[0] where a chunk may begin, or @size */
size_t plb_chunk_resync (const uint8_t *data, size_t size);
