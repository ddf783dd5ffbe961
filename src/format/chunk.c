#include "format/chunk.h"

#include <string.h>

#include "format/crc32c.h"

static const uint8_t file_magic[8] = { 0x89, 'P', 'L', 'U', 'M', 'B', '\r', '\n' };
static const uint8_t sync_marker[4] = { 0xf5, 'P', 'L', 'C' };

/* Offsets in a chunk's header. */
enum
{
  AT_TYPE = 4,
  AT_FLAGS = 6,
  AT_CODEC = 7,
  AT_STREAM = 8,
  AT_SEQUENCE = 12,
  AT_SIZE = 16,
  AT_RAW_SIZE = 20,
  AT_START = 24,
  AT_END = 32,
  AT_PAYLOAD_CRC = 40,
};

void
plb_extent_add (PlbExtent *self, int64_t start_ns, int64_t end_ns)
{
  if (self->count == 0 || start_ns < self->start_ns)
    self->start_ns = start_ns;
  if (self->count == 0 || end_ns > self->end_ns)
    self->end_ns = end_ns;
  self->count++;
}

static bool
may_begin_with (const uint8_t *data, size_t size, const uint8_t *prefix, size_t prefix_size)
{
  return size == 0 || memcmp (data, prefix, size < prefix_size ? size : prefix_size) == 0;
}

/* Both kinds of header end with the CRC of what comes before it. */
static void
seal (uint8_t *header, size_t size)
{
  plb_store_le (header + size - 4, plb_crc32c (header, size - 4), 4);
}

static PlbParseResult
check_header (const uint8_t *data, size_t size, const uint8_t *magic, size_t magic_size, size_t header_size)
{
  if (!may_begin_with (data, size, magic, magic_size))
    return PLB_PARSE_BAD;
  if (size < header_size)
    return PLB_PARSE_SHORT;
  if (plb_load_le (data + header_size - 4, 4) != plb_crc32c (data, header_size - 4))
    return PLB_PARSE_BAD;
  return PLB_PARSE_OK;
}

void
plb_file_header_write (PlbBuffer *out)
{
  uint8_t header[PLB_FILE_HEADER_SIZE];

  memcpy (header, file_magic, sizeof file_magic);
  plb_store_le (header + sizeof file_magic, PLB_FORMAT_VERSION, 4);
  seal (header, sizeof header);
  plb_buffer_put (out, header, sizeof header);
}

PlbParseResult
plb_file_header_parse (const uint8_t *data, size_t size, uint32_t *out_version)
{
  PlbParseResult result = check_header (data, size, file_magic, sizeof file_magic, PLB_FILE_HEADER_SIZE);

  if (result == PLB_PARSE_OK)
    *out_version = (uint32_t) plb_load_le (data + sizeof file_magic, 4);
  return result;
}

void
plb_chunk_write (PlbBuffer *out, const PlbChunk *chunk)
{
  uint8_t header[PLB_CHUNK_HEADER_SIZE];

  memcpy (header, sync_marker, sizeof sync_marker);
  plb_store_le (header + AT_TYPE, chunk->type, 2);
  header[AT_FLAGS] = chunk->flags;
  header[AT_CODEC] = chunk->codec;
  plb_store_le (header + AT_STREAM, chunk->stream, 4);
  plb_store_le (header + AT_SEQUENCE, chunk->sequence, 4);
  plb_store_le (header + AT_SIZE, chunk->size, 4);
  plb_store_le (header + AT_RAW_SIZE, chunk->codec == PLB_CODEC_NONE ? chunk->size : chunk->raw_size, 4);
  plb_store_le (header + AT_START, (uint64_t) chunk->start_ns, 8);
  plb_store_le (header + AT_END, (uint64_t) chunk->end_ns, 8);
  plb_store_le (header + AT_PAYLOAD_CRC, plb_crc32c (chunk->payload, chunk->size), 4);
  seal (header, sizeof header);

  plb_buffer_put (out, header, sizeof header);
  plb_buffer_put (out, chunk->payload, chunk->size);
}

PlbParseResult
plb_chunk_parse_header (const uint8_t *data, size_t size, PlbChunk *out)
{
  PlbParseResult result = check_header (data, size, sync_marker, sizeof sync_marker, PLB_CHUNK_HEADER_SIZE);

  if (result != PLB_PARSE_OK)
    return result;

  *out = (PlbChunk){
    .type = (uint16_t) plb_load_le (data + AT_TYPE, 2),
    .flags = data[AT_FLAGS],
    .codec = data[AT_CODEC],
    .stream = (uint32_t) plb_load_le (data + AT_STREAM, 4),
    .sequence = (uint32_t) plb_load_le (data + AT_SEQUENCE, 4),
    .size = (uint32_t) plb_load_le (data + AT_SIZE, 4),
    .raw_size = (uint32_t) plb_load_le (data + AT_RAW_SIZE, 4),
    .start_ns = (int64_t) plb_load_le (data + AT_START, 8),
    .end_ns = (int64_t) plb_load_le (data + AT_END, 8),
  };
  return out->size <= PLB_CHUNK_MAX_SIZE && out->raw_size <= PLB_CHUNK_MAX_SIZE ? PLB_PARSE_OK
                                                                                : PLB_PARSE_BAD;
}

PlbParseResult
plb_chunk_parse (const uint8_t *data, size_t size, PlbChunk *out)
{
  PlbParseResult result = plb_chunk_parse_header (data, size, out);

  if (result != PLB_PARSE_OK)
    return result;
  if (size - PLB_CHUNK_HEADER_SIZE < out->size)
    return PLB_PARSE_SHORT;

  out->payload = data + PLB_CHUNK_HEADER_SIZE;
  if (plb_load_le (data + AT_PAYLOAD_CRC, 4) != plb_crc32c (out->payload, out->size))
    return PLB_PARSE_BAD;
  return PLB_PARSE_OK;
}

size_t
plb_chunk_resync (const uint8_t *data, size_t size)
{
  for (size_t i = 1; i < size; i++)
    if (data[i] == sync_marker[0] && may_begin_with (data + i, size - i, sync_marker, sizeof sync_marker))
      return i;
  return size;
}
