#include "config.h"

#include "capture/feed.h"

#include <glib/gi18n.h>

#include "capture/capture-private.h"

static PlbStream *
ensure_stream (PlbCapture *self, guint32 id)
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

static void
note_damage (PlbCapture *self)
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

/* Returns: (nullable): the payload as its producer wrote it */
static const guint8 *
decompress (PlbCapture *self, const PlbChunk *chunk, gsize *out_size)
{
  *out_size = chunk->size;
  if (chunk->codec == PLB_CODEC_NONE)
    return chunk->payload;

  if (self->decompressor == NULL)
    self->decompressor = ZSTD_createDCtx ();
  plb_buffer_reset (&self->payload);
  if (self->decompressor == NULL || plb_buffer_grow (&self->payload, chunk->raw_size) == NULL)
    return NULL;

  *out_size = ZSTD_decompressDCtx (self->decompressor, self->payload.data, chunk->raw_size, chunk->payload,
                                   chunk->size);
  return *out_size == chunk->raw_size ? self->payload.data : NULL;
}

static gboolean
take_payload (PlbCapture *self, PlbStream *stream, PlbChunkType type, const guint8 *data, gsize size)
{
  if (data == NULL)
    return FALSE;
  if (type == PLB_CHUNK_RECORDS || type == PLB_CHUNK_END)
    return plb_capture_take_records (self, stream, data, size);
  if (type == PLB_CHUNK_COUNTERS)
    return plb_capture_take_counters (self, stream, data, size);
  return plb_capture_take_events (self, stream, type, data, size);
}

gboolean
plb_capture_feed (PlbCapture *self, const PlbChunk *chunk, GError **error)
{
  gboolean is_known
      = chunk->type >= PLB_CHUNK_RECORDS && chunk->type <= PLB_CHUNK_END && chunk->codec <= PLB_CODEC_ZSTD;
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
    data = decompress (self, chunk, &size);

  PLB_CAPTURE_LOCK (self);
  PlbStream *stream = ensure_stream (self, chunk->stream);

  self->revision++;
  if (chunk->sequence != stream->next_sequence)
    {
      note_damage (self);
      if (chunk->sequence < stream->next_sequence)
        return TRUE;
      stream->lacks_chunks = TRUE;
    }
  stream->next_sequence = chunk->sequence + 1;

  if (has_payload && !take_payload (self, stream, chunk->type, data, size))
    {
      note_damage (self);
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
  note_damage (self);
}

void
plb_capture_warn (PlbCapture *self, const char *code, const char *message, const char *fix)
{
  PLB_CAPTURE_LOCK (self);

  self->revision++;
  plb_capture_keep_warning (self, code, message, fix);
}

void
plb_capture_forget (PlbCapture *self, gint64 time_ns, guint64 n_lines)
{
  PLB_CAPTURE_LOCK (self);

  for (guint i = 0; i < self->tracks->len; i++)
    {
      PlbTrackState *state = self->tracks->pdata[i];

      if (state->points != NULL)
        plb_points_forget_before (state->points, plb_clamp_time (time_ns) + self->zero_ns);
    }
  plb_capture_forget_log (self, n_lines);
}
