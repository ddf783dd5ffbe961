#include "capture/store.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "capture/files.h"
#include "capture/packing.h"

/* Holds what 30 busy tracks need across a 4K screen, at the zoom that needs most. */
#define CACHE_SIZE (112u << 20)
/* A capture with fewer pages than this needs no scratch file. */
#define SCRATCH_QUEUE_SIZE (1u << 20)
/* Most chunks are smaller, and so take one system call. */
#define FIRST_READ_SIZE 4096

/* A file, and the bytes that are yet to be written to it at `written`. */
typedef struct
{
  int fd;
  guint64 written;
  PlbBuffer queue;
} Area;

struct PlbStore
{
  Area file;
  Area scratch;
  gboolean is_writing;
  gboolean scratch_failed;
  guint32 sequence;
  PlbCache *cache;
  PlbPacker packer;
  PlbBuffer bytes;
  void (*on_damage) (gpointer user_data);
  gpointer user_data;
};

PlbStore *
plb_store_new (void (*on_damage) (gpointer user_data), gpointer user_data)
{
  PlbStore *self = g_new0 (PlbStore, 1);

  self->file.fd = self->scratch.fd = -1;
  self->cache = plb_cache_new (CACHE_SIZE);
  self->on_damage = on_damage;
  self->user_data = user_data;
  return self;
}

static void
area_clear (Area *area)
{
  if (area->fd >= 0)
    close (area->fd);
  plb_buffer_clear (&area->queue);
}

void
plb_store_free (PlbStore *self)
{
  area_clear (&self->file);
  area_clear (&self->scratch);
  plb_cache_free (self->cache);
  plb_packer_clear (&self->packer);
  plb_buffer_clear (&self->bytes);
  g_free (self);
}

void
plb_store_set_file (PlbStore *self, int fd)
{
  self->file.fd = fd;
}

int
plb_store_get_file (const PlbStore *self)
{
  return self->file.fd;
}

void
plb_store_write_from (PlbStore *self, guint64 offset)
{
  self->is_writing = TRUE;
  self->file.written = offset;
  plb_buffer_reset (&self->file.queue);
}

const PlbBuffer *
plb_store_get_queue (const PlbStore *self)
{
  return &self->file.queue;
}

void
plb_store_end_writing (PlbStore *self)
{
  self->is_writing = FALSE;
  if (self->file.queue.size == 0)
    plb_buffer_clear (&self->file.queue);
}

gboolean
plb_store_is_writing (const PlbStore *self)
{
  return self->is_writing;
}

/* When no disk takes the pages, they stay in memory. */
static void
flush_scratch (PlbStore *self)
{
  Area *area = &self->scratch;

  if (area->fd < 0)
    area->fd = plb_open_scratch_file ();
  self->scratch_failed
      = area->fd < 0 || !plb_write_at (area->fd, area->queue.data, area->queue.size, area->written);
  if (!self->scratch_failed)
    {
      area->written += area->queue.size;
      plb_buffer_reset (&area->queue);
    }
}

PlbRef
plb_store_add (PlbStore *self, PlbChunkType type, const guint8 *data, gsize size, gboolean scratch)
{
  Area *area = self->is_writing && !scratch ? &self->file : &self->scratch;
  PlbChunk chunk = { .type = type, .stream = PLB_INDEX_STREAM, .size = (guint32) size, .payload = data };
  PlbRef ref = area->written + area->queue.size;

  if (area == &self->file)
    chunk.sequence = self->sequence++;
  plb_packer_write (&self->packer, &area->queue, &chunk);
  if (area == &self->file)
    return ref;

  if (area->queue.size >= SCRATCH_QUEUE_SIZE && !self->scratch_failed)
    flush_scratch (self);
  return ref | PLB_REF_SCRATCH;
}

/* Reads on from @offset until the store's buffer holds @size bytes, or the file ends. */
static void
read_up_to (PlbStore *self, const Area *area, guint64 offset, gsize size)
{
  gsize had = self->bytes.size;
  guint8 *room = size > had ? plb_buffer_grow (&self->bytes, size - had) : NULL;

  if (room != NULL)
    {
      gssize count = plb_read_at (area->fd, room, size - had, offset + had);

      self->bytes.size = had + (gsize) MAX (count, 0);
    }
}

static gboolean
find_chunk (PlbStore *self, PlbRef ref, gboolean whole, PlbChunk *out_chunk)
{
  const Area *area = (ref & PLB_REF_SCRATCH) != 0 ? &self->scratch : &self->file;
  guint64 offset = ref & (PLB_REF_SCRATCH - 1);

  if (offset >= area->written && offset - area->written < area->queue.size)
    {
      gsize at = offset - area->written;

      return plb_chunk_parse (area->queue.data + at, area->queue.size - at, out_chunk) == PLB_PARSE_OK;
    }

  plb_buffer_reset (&self->bytes);
  read_up_to (self, area, offset, FIRST_READ_SIZE);
  if (plb_chunk_parse_header (self->bytes.data, self->bytes.size, out_chunk) != PLB_PARSE_OK)
    return FALSE;
  if (!whole)
    return TRUE;
  read_up_to (self, area, offset, PLB_CHUNK_HEADER_SIZE + out_chunk->size);
  return plb_chunk_parse (self->bytes.data, self->bytes.size, out_chunk) == PLB_PARSE_OK;
}

GBytes *
plb_store_read (PlbStore *self, PlbRef ref, PlbChunkType type)
{
  PlbChunk chunk;
  gsize size = 0;
  const guint8 *data = find_chunk (self, ref, TRUE, &chunk) && chunk.type == type
                           ? plb_packer_unpack (&self->packer, &chunk, &size)
                           : NULL;

  if (data == NULL)
    plb_store_report_damage (self);
  return data != NULL ? g_bytes_new (data, size) : NULL;
}

gboolean
plb_store_peek (PlbStore *self, PlbRef ref, PlbChunk *out_header)
{
  gboolean found = find_chunk (self, ref, FALSE, out_header);

  out_header->payload = NULL;
  if (!found)
    plb_store_report_damage (self);
  return found;
}

GBytes *
plb_store_get (PlbStore *self, PlbRef ref, PlbChunkType type)
{
  GBytes *payload = plb_cache_get (self->cache, plb_store_key (ref, type));

  if (payload == NULL && (payload = plb_store_read (self, ref, type)) != NULL)
    plb_cache_add (self->cache, plb_store_key (ref, type), payload, g_bytes_get_size (payload),
                   (GDestroyNotify) g_bytes_unref);
  return payload != NULL ? g_bytes_ref (payload) : NULL;
}

void
plb_store_report_damage (PlbStore *self)
{
  self->on_damage (self->user_data);
}

PlbCache *
plb_store_get_cache (PlbStore *self)
{
  return self->cache;
}
