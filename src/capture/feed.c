#include "config.h"

#include "capture/feed.h"

#include <glib/gi18n.h>

#include "capture/capture-private.h"
#include "capture/index.h"

PlbStream *
plb_capture_ensure_stream (PlbCapture *self, guint32 id)
{
  PlbStream *stream = g_hash_table_lookup (self->streams, GUINT_TO_POINTER (id));

  if (stream == NULL)
    {
      stream = g_new0 (PlbStream, 1);
      stream->id = id;
      g_hash_table_insert (self->streams, GUINT_TO_POINTER (id), stream);
    }
  return stream;
}

void
plb_capture_note_damage (PlbCapture *self)
{
  if (!self->damaged)
    plb_capture_keep_warning (
        self, "capture-damaged", _ ("Part of the file is damaged. What was stored there is missing."),
        _ ("The rest is intact. If the file was copied, copy it again in binary mode."));
  self->damaged = TRUE;
}

void
plb_capture_reach_time (PlbCapture *self, PlbStream *stream, gint64 start_ns, gint64 end_ns)
{
  start_ns = plb_clamp_time (start_ns);
  end_ns = plb_clamp_time (end_ns);

  /* This is the first start record, unless damage took it. */
  if (!self->info.started)
    {
      self->info.started = TRUE;
      self->zero_ns = self->end_ns = start_ns;
    }

  if (stream->lacks_chunks && stream->has_time && start_ns > stream->end_ns)
    {
      PlbLoss loss = { .stream = stream, .range = { stream->end_ns, start_ns } };

      g_array_append_val (self->losses, loss);
    }
  stream->lacks_chunks = FALSE;
  stream->end_ns = stream->has_time ? MAX (stream->end_ns, end_ns) : end_ns;
  stream->has_time = TRUE;
  self->end_ns = MAX (self->end_ns, end_ns);
}

static gboolean
take_payload (PlbCapture *self, PlbStream *stream, PlbChunkType type, const guint8 *data, gsize size,
              PlbRef ref)
{
  if (data == NULL)
    return FALSE;
  if (type == PLB_CHUNK_COUNTERS)
    return plb_capture_take_counters (self, stream, data, size, ref);
  if (type == PLB_CHUNK_SYMBOLS)
    return plb_capture_take_symbols (self, data, size, ref);
  if (type != PLB_CHUNK_RECORDS && type != PLB_CHUNK_END)
    return plb_capture_take_events (self, stream, type, data, size, ref);
  if (plb_store_is_writing (self->store))
    plb_index_copy_records (self, stream->id, data, size);
  return plb_capture_take_records (self, stream, data, size);
}

gboolean
plb_capture_feed (PlbCapture *self, const PlbChunk *chunk, GError **error)
{
  return plb_capture_feed_from (self, chunk, 0, error);
}

gboolean
plb_capture_feed_from (PlbCapture *self, const PlbChunk *chunk, guint64 offset, GError **error)
{
  gboolean is_known = plb_chunk_type_is_data (chunk->type) && chunk->codec <= PLB_CODEC_ZSTD;
  gboolean has_payload = is_known && chunk->payload != NULL;
  const guint8 *data = NULL;
  gsize size = 0;

  if (!is_known && (chunk->flags & PLB_CHUNK_MUST_UNDERSTAND) != 0)
    {
      g_set_error_literal (error, PLB_CAPTURE_ERROR, PLB_CAPTURE_ERROR_TOO_NEW,
                           _ ("It holds data that needs a newer Plumbline. Update Plumbline to open it."));
      return FALSE;
    }
  if (has_payload)
    data = plb_packer_unpack (&self->packer, chunk, &size);

  PLB_CAPTURE_LOCK (self);
  PlbStream *stream = plb_capture_ensure_stream (self, chunk->stream);

  self->revision++;
  plb_cache_age (plb_store_get_cache (self->store), PLB_CACHE_MAX_AGE);
  if (chunk->sequence != stream->next_sequence)
    {
      plb_capture_note_damage (self);
      if (chunk->sequence < stream->next_sequence)
        return TRUE;
      stream->lacks_chunks = TRUE;
    }
  stream->next_sequence = chunk->sequence + 1;

  if (has_payload && !take_payload (self, stream, chunk->type, data, size, offset))
    {
      plb_capture_note_damage (self);
      stream->lacks_chunks = TRUE;
    }
  else if (is_known && (chunk->start_ns != 0 || chunk->end_ns != 0))
    plb_capture_reach_time (self, stream, chunk->start_ns, chunk->end_ns);
  return TRUE;
}

void
plb_capture_mark_damaged (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);

  self->revision++;
  plb_capture_note_damage (self);
}

void
plb_capture_warn (PlbCapture *self, const char *code, const char *message, const char *fix)
{
  PLB_CAPTURE_LOCK (self);

  self->revision++;
  plb_capture_keep_warning (self, code, message, fix);
}
