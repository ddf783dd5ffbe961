#include "config.h"

#include "capture/compact.h"

#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/block-builder.h"
#include "capture/block-codec.h"
#include "capture/capture-private.h"
#include "capture/scanner.h"
#include "capture/sink.h"

#define COPIES_SIZE (1u << 20)

typedef struct
{
  PlbCapture *capture;
  PlbUnwindFunc unwind;
  gpointer user_data;
  PlbSink *sink;
  GHashTable *streams;
  PlbPacker packer;
  GArray *frames;
  GError *error;
} Compaction;

/* One agent's. */
typedef struct
{
  Compaction *compaction;
  guint32 id;
  guint32 sequence;
  PlbBlockBuilder *builder;
  PlbCopyEncoder *copies;
} Stream;

static void
fail_as_damaged (Compaction *self)
{
  if (self->error == NULL)
    g_set_error_literal (&self->error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                         _ ("Part of the file is damaged, so it was left as it is. If it was copied, copy it "
                            "again in binary mode."));
}

static void
add_chunk (Stream *stream, PlbChunk chunk)
{
  Compaction *self = stream->compaction;

  chunk.stream = stream->id;
  chunk.sequence = stream->sequence++;
  if (self->error == NULL)
    plb_sink_add_chunk (self->sink, &chunk, &self->error);
}

static void
add_payload (Stream *stream, PlbChunkType type, PlbBuffer *payload, PlbExtent extent)
{
  if (payload->failed)
    fail_as_damaged (stream->compaction);
  add_chunk (stream,
             (PlbChunk){ type, PLB_CHUNK_MUST_UNDERSTAND, .size = (guint32) payload->size,
                         .start_ns = extent.start_ns, .end_ns = extent.end_ns, .payload = payload->data });
  plb_buffer_clear (payload);
}

static void
write_block (const PlbSampleBlock *block, gpointer stream)
{
  PlbBuffer payload = { 0 };

  add_payload (stream, PLB_CHUNK_SAMPLE_BLOCK, &payload, plb_sample_block_encode (block, &payload));
}

static void
write_copies (Stream *stream)
{
  PlbBuffer payload = { 0 };

  if (plb_copy_encoder_get_size (stream->copies) > 0)
    add_payload (stream, PLB_CHUNK_COPIES, &payload, plb_copy_encoder_finish (stream->copies, &payload));
}

static void
flush_stream (gpointer id, gpointer data, gpointer unused)
{
  plb_block_builder_flush (((Stream *) data)->builder);
  write_copies (data);
}

static void
stream_free (gpointer data)
{
  plb_block_builder_free (((Stream *) data)->builder);
  plb_copy_encoder_free (((Stream *) data)->copies);
  g_free (data);
}

static Stream *
ensure_stream (Compaction *self, guint32 id)
{
  Stream *stream = g_hash_table_lookup (self->streams, GUINT_TO_POINTER (id));

  if (stream == NULL)
    {
      stream = g_new (Stream, 1);
      *stream = (Stream){ self, id, .builder = plb_block_builder_new (self->capture, id, write_block, stream),
                          .copies = plb_copy_encoder_new () };
      g_hash_table_insert (self->streams, GUINT_TO_POINTER (id), stream);
    }
  return stream;
}

static void
take_copy (const PlbStackCopy *copy, void *user_data)
{
  Stream *stream = user_data;
  Compaction *self = stream->compaction;
  GArray *frames = g_array_set_size (self->frames, 0);
  PlbStackCopy unwound = *copy;

  g_array_append_vals (frames, copy->sample.stack.frames, (guint) copy->n_kernel_frames);

  /* Time zero never changes once a file is open. */
  gboolean is_done = self->unwind (copy, (guint64) stream->id << 32 | copy->sample.owner,
                                   plb_clamp_time (copy->sample.time_ns) - self->capture->zero_ns, frames,
                                   self->user_data);
  if (!is_done)
    {
      while (frames->len > 0 && g_array_index (frames, guint64, frames->len - 1) >= PLB_FRAME_FIRST_MARK)
        g_array_set_size (frames, frames->len - 1);
      g_array_append_vals (frames, &(guint64){ PLB_FRAME_NOT_UNWOUND }, 1);
    }

  /* An earlier attempt may have had an image that this one lacks. */
  if (is_done || frames->len > copy->sample.stack.depth)
    unwound.sample.stack = (PlbStack){ (const guint64 *) frames->data, frames->len };
  if (is_done)
    plb_block_builder_add (&unwound.sample, stream->builder);
  else
    plb_copy_encoder_add (stream->copies, &unwound);
  if (plb_copy_encoder_get_size (stream->copies) >= COPIES_SIZE)
    write_copies (stream);
}

static void
take_samples (Stream *stream, const PlbChunk *chunk)
{
  gsize size = 0;
  const guint8 *data = plb_packer_unpack (&stream->compaction->packer, chunk, &size);

  if (data == NULL
      || !(chunk->type == PLB_CHUNK_COPIES
               ? plb_copies_decode (data, size, take_copy, stream)
               : plb_samples_decode (data, size, plb_block_builder_add, stream->builder)))
    fail_as_damaged (stream->compaction);
}

static gboolean
is_cache (PlbChunkType type)
{
  return type == PLB_CHUNK_PAGE || type == PLB_CHUNK_INDEX || type == PLB_CHUNK_RECORD_COPIES;
}

static void
take_chunk (Compaction *self, const PlbChunk *chunk)
{
  /* The sink writes these streams' ends, and the cache, anew. */
  if (chunk->stream == PLB_HOST_STREAM || chunk->stream == PLB_INDEX_STREAM)
    {
      if (chunk->type != PLB_CHUNK_END && !is_cache (chunk->type))
        plb_sink_add_host_chunk (self->sink, chunk, &self->error);
      return;
    }

  Stream *stream = ensure_stream (self, chunk->stream);
  if (chunk->type == PLB_CHUNK_END)
    flush_stream (NULL, stream, NULL);
  if (chunk->type == PLB_CHUNK_SAMPLES || chunk->type == PLB_CHUNK_COPIES)
    take_samples (stream, chunk);
  else
    add_chunk (stream, *chunk);
}

/* An edit that is not yet saved goes through the same path as one that is. Returns: how many there were */
static guint
take_edits (Compaction *self)
{
  PlbBuffer bytes = { 0 };
  guint32 sequence = 0;
  guint count = plb_capture_write_edits (self->capture, &bytes, PLB_INDEX_STREAM, &sequence);
  PlbChunk chunk;

  for (gsize at = 0; at < bytes.size && self->error == NULL
                     && plb_chunk_parse (bytes.data + at, bytes.size - at, &chunk) == PLB_PARSE_OK;
       at += PLB_CHUNK_HEADER_SIZE + chunk.size)
    take_chunk (self, &chunk);
  plb_buffer_clear (&bytes);
  return count;
}

static void
take_file (Compaction *self, PlbScanner *scanner)
{
  /* Half a chunk is no damage where a recording was cut off, which opening has then made sure of. */
  gboolean may_skip = self->capture->trusted_size == 0 && !plb_capture_get_info (self->capture).complete;
  PlbParseResult result;
  PlbChunk chunk;

  for (gsize step = 0; scanner->offset < scanner->size && self->error == NULL; scanner->offset += step)
    {
      if (!plb_scanner_peek_chunk (scanner, TRUE, &chunk, &result, &step, &self->error))
        return;
      if (result == PLB_PARSE_OK)
        take_chunk (self, &chunk);
      else if (!may_skip)
        fail_as_damaged (self);
    }
  g_hash_table_foreach (self->streams, flush_stream, NULL);
}

static gboolean
is_damaged (PlbCapture *capture)
{
  PLB_CAPTURE_LOCK (capture);

  return capture->damaged;
}

static gboolean
is_cut_short (PlbCapture *capture)
{
  PLB_CAPTURE_LOCK (capture);
  const PlbStream *host = g_hash_table_lookup (capture->streams, GUINT_TO_POINTER (PLB_HOST_STREAM));

  return host != NULL && (!host->ended || host->cut_short);
}

static gboolean
is_same_file (int fd, const char *path)
{
  struct stat ours;
  struct stat named;

  return fstat (fd, &ours) == 0 && stat (path, &named) == 0 && named.st_dev == ours.st_dev
         && named.st_ino == ours.st_ino;
}

static void
adopt_file (PlbCapture *capture, PlbFileState file)
{
  PLB_CAPTURE_LOCK (capture);

  capture->file = file;
}

static void
rewrite (Compaction *self, const char *path, PlbScanner *scanner)
{
  /* The sink refuses a file that is locked, so the first lock only asks whether the file can be had. */
  int fd = plb_capture_lock_file (self->capture, path, &scanner->size, &self->error);

  if (fd < 0 || close (fd) != 0 || !plb_sink_open (self->sink, path, TRUE, &self->error)
      || (scanner->fd = plb_capture_lock_file (self->capture, path, &scanner->size, &self->error)) < 0)
    return;

  take_file (self, scanner);

  guint n_edits = take_edits (self);
  if (is_damaged (self->capture) || is_damaged (plb_sink_get_capture (self->sink)))
    fail_as_damaged (self);
  if (self->error == NULL && !is_same_file (scanner->fd, path))
    g_set_error_literal (
        &self->error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
        _ ("The file was moved or deleted meanwhile. Open it where it is now, and try again."));
  if (self->error != NULL
      || !plb_sink_close_and_keep (self->sink, is_cut_short (self->capture), &self->error))
    return;

  plb_capture_forget_edits (self->capture, n_edits);
  adopt_file (self->capture, plb_capture_get_file_state (plb_sink_get_capture (self->sink)));
}

gboolean
plb_capture_compact (PlbCapture *self, const char *path, PlbUnwindFunc unwind, PlbProgressFunc progress,
                     gpointer user_data, GCancellable *cancellable, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) saving = g_mutex_locker_new (&self->saving_mutex);
  g_auto (PlbScanner) scanner = { .fd = -1,
                                  .offset = PLB_FILE_HEADER_SIZE,
                                  .progress = progress,
                                  .user_data = user_data,
                                  .cancellable = cancellable };
  g_autoptr (GHashTable) streams = g_hash_table_new_full (NULL, NULL, NULL, stream_free);
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint64));
  Compaction compaction = { self, unwind, user_data, plb_sink_new (), streams, .frames = frames };

  rewrite (&compaction, path, &scanner);
  plb_sink_free (compaction.sink);
  plb_packer_clear (&compaction.packer);
  if (compaction.error == NULL)
    return TRUE;
  g_propagate_error (error, compaction.error);
  return FALSE;
}

gboolean
plb_capture_can_compact (PlbCapture *self)
{
  g_autoptr (GArray) chunks = plb_capture_find_sample_chunks (self);
  PLB_CAPTURE_LOCK (self);
  PlbChunk header;

  for (guint i = 0; i < chunks->len && !self->damaged; i++)
    if (plb_store_peek (self->store, g_array_index (chunks, PlbShelved, i).ref, &header)
        && header.type != PLB_CHUNK_SAMPLE_BLOCK)
      return TRUE;
  return FALSE;
}
