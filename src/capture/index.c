#include "capture/index.h"

#include "capture/capture-private.h"
#include "capture/files.h"

/* A reader ignores an index of a later version. Raise it when the index or the pages change, or when a new
 * chunk type must be understood. */
#define INDEX_VERSION 2
#define COPIES_SIZE (256u << 10)
#define MAX_TRAILER_SIZE 128

enum
{
  HAS_POINTS = 1,
  HAS_LANES = 2,
  HAS_LINES = 4,
};

static void
store_copies (PlbCapture *self)
{
  if (self->record_copies.size > 0)
    {
      PlbRef ref = plb_store_add (self->store, PLB_CHUNK_RECORD_COPIES, self->record_copies.data,
                                  self->record_copies.size, FALSE);

      g_array_append_val (self->stored_copies, ref);
    }
  plb_buffer_clear (&self->record_copies);
}

void
plb_index_copy_records (PlbCapture *self, guint32 stream, const guint8 *data, gsize size)
{
  if (self->record_copies.size + size > COPIES_SIZE)
    store_copies (self);
  plb_buffer_put_varint (&self->record_copies, stream);
  plb_buffer_put_varint (&self->record_copies, size);
  plb_buffer_put (&self->record_copies, data, size);
}

static gboolean
load_copies (PlbCapture *self, PlbRef ref)
{
  g_autoptr (GBytes) copies = plb_store_read (self->store, ref, PLB_CHUNK_RECORD_COPIES);

  if (copies == NULL)
    return FALSE;

  for (PlbCursor in = plb_cursor_over (g_bytes_get_data (copies, NULL), g_bytes_get_size (copies));
       in.left > 0;)
    {
      PlbStream *stream = plb_capture_ensure_stream (self, (guint32) plb_cursor_varint (&in));
      PlbCursor records = plb_cursor_block (&in);

      if (records.failed || !plb_capture_take_records (self, stream, records.at, records.left))
        return FALSE;
    }
  return TRUE;
}

static void
save_refs (const GArray *refs, PlbBuffer *out)
{
  plb_buffer_put_varint (out, refs->len);
  for (guint i = 0; i < refs->len; i++)
    plb_buffer_put_varint (out, g_array_index (refs, PlbRef, i));
}

static gboolean
load_symbols (PlbCapture *self, PlbRef ref)
{
  g_autoptr (GBytes) part = plb_store_read (self->store, ref, PLB_CHUNK_SYMBOLS);

  return part != NULL
         && plb_capture_take_symbols (self, g_bytes_get_data (part, NULL), g_bytes_get_size (part), 0);
}

static void
save_streams (PlbCapture *self, PlbBuffer *out)
{
  GHashTableIter iter;
  PlbStream *stream;

  plb_buffer_put_varint (out, g_hash_table_size (self->streams));
  g_hash_table_iter_init (&iter, self->streams);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &stream))
    {
      plb_buffer_put_varint (out, stream->id);
      plb_buffer_put_varint (out, stream->next_sequence);
      plb_buffer_put_varint (out, stream->has_time);
      plb_buffer_put_signed (out, stream->end_ns);
    }
}

static void
load_streams (PlbCapture *self, PlbCursor *in)
{
  for (guint64 left = plb_cursor_varint (in); left > 0 && !in->failed; left--)
    {
      PlbStream *stream = plb_capture_ensure_stream (self, (guint32) plb_cursor_varint (in));

      stream->next_sequence = (guint32) plb_cursor_varint (in);
      stream->has_time = plb_cursor_varint (in) != 0;
      stream->end_ns = plb_clamp_time (plb_cursor_signed (in));
    }
}

static void
save_tracks (PlbCapture *self, PlbBuffer *out)
{
  GHashTableIter iter;
  PlbTrackState *state;

  plb_buffer_put_varint (out, g_hash_table_size (self->track_states));
  g_hash_table_iter_init (&iter, self->track_states);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &state))
    {
      plb_buffer_put_varint (out, state->stream->id);
      plb_buffer_put_varint (out, (guint32) state->key);
      plb_buffer_put_varint (out, state->n_events);
      plb_buffer_put_varint (out, (state->points != NULL ? HAS_POINTS : 0)
                                      | (state->stacker != NULL ? HAS_LANES : 0)
                                      | (state->has_lines ? HAS_LINES : 0));
      if (state->points != NULL)
        plb_points_save (state->points, out);
      if (state->stacker != NULL)
        plb_stacker_save (state->stacker, self->end_ns, out);
    }
}

static gboolean
load_tracks (PlbCapture *self, PlbCursor *in)
{
  for (guint64 left = plb_cursor_varint (in); left > 0 && !in->failed; left--)
    {
      PlbStream *stream = plb_capture_ensure_stream (self, (guint32) plb_cursor_varint (in));
      PlbTrackState *state = plb_capture_ensure_track (self, stream, (guint32) plb_cursor_varint (in));

      state->n_events = plb_cursor_varint (in);

      guint64 flags = plb_cursor_varint (in);
      if (((flags & HAS_POINTS) != 0) != (state->points != NULL) || state->stacker != NULL)
        return FALSE;
      state->has_lines = (flags & HAS_LINES) != 0;
      if (state->points != NULL)
        plb_points_load (state->points, in);
      if ((flags & HAS_LANES) != 0)
        plb_stacker_load (state->stacker = plb_stacker_new (self->store), in);
    }
  return TRUE;
}

PlbRef
plb_index_save (PlbCapture *self)
{
  PlbBuffer out = { 0 };
  PlbRef ref = 0;

  /* What damage did cannot be told from the records. */
  if (self->damaged)
    return 0;

  store_copies (self);
  plb_buffer_put_varint (&out, INDEX_VERSION);
  save_refs (self->stored_copies, &out);
  save_refs (self->stored_symbols, &out);

  plb_buffer_put_varint (&out, self->info.started);
  plb_buffer_put_signed (&out, self->zero_ns);
  plb_buffer_put_signed (&out, self->end_ns);
  plb_buffer_put_varint (&out, self->saw_crash_report);
  plb_buffer_put_signed (&out, self->crash_ns);
  plb_buffer_put_varint (&out, self->info.samples);
  save_streams (self, &out);
  for (guint i = 0; i < G_N_ELEMENTS (self->shelves); i++)
    plb_shelf_save (&self->shelves[i], &out);
  save_tracks (self, &out);

  if (!out.failed && out.size <= PLB_CHUNK_MAX_SIZE)
    ref = plb_store_add (self->store, PLB_CHUNK_INDEX, out.data, out.size, FALSE);
  plb_buffer_clear (&out);
  return ref;
}

gboolean
plb_index_load (PlbCapture *self, PlbRef ref)
{
  g_autoptr (GBytes) index = plb_store_read (self->store, ref, PLB_CHUNK_INDEX);

  if (index == NULL)
    return FALSE;

  PlbCursor in = plb_cursor_over (g_bytes_get_data (index, NULL), g_bytes_get_size (index));
  guint64 version = plb_cursor_varint (&in);
  if (version < 1 || version > INDEX_VERSION)
    return FALSE;
  for (guint64 left = plb_cursor_varint (&in); left > 0; left--)
    if (!load_copies (self, plb_cursor_varint (&in)))
      return FALSE;
  for (guint64 left = version >= 2 ? plb_cursor_varint (&in) : 0; left > 0; left--)
    if (!load_symbols (self, plb_cursor_varint (&in)))
      return FALSE;

  self->info.started = plb_cursor_varint (&in) != 0;
  self->zero_ns = plb_clamp_time (plb_cursor_signed (&in));
  self->end_ns = plb_clamp_time (plb_cursor_signed (&in));
  self->saw_crash_report = plb_cursor_varint (&in) != 0;
  self->crash_ns = plb_clamp_time (plb_cursor_signed (&in));
  self->info.samples = plb_cursor_varint (&in);
  load_streams (self, &in);
  for (guint i = 0; i < G_N_ELEMENTS (self->shelves); i++)
    plb_shelf_load (&self->shelves[i], &in);
  return load_tracks (self, &in) && !in.failed && self->end_ns >= self->zero_ns;
}

static void
take_end (const PlbRecord *record, void *user_data)
{
  if (record->kind == PLB_RECORD_END)
    ((PlbTrailer *) user_data)->index = (PlbRef) record->end.index;
}

gboolean
plb_trailer_read (int fd, guint64 size, PlbTrailer *out_trailer)
{
  guint8 tail[MAX_TRAILER_SIZE];
  gsize length = MIN (size, sizeof tail);
  PlbChunk chunk;

  if (plb_read_at (fd, tail, length, size - length) != (gssize) length)
    return FALSE;

  for (gsize at = 0; at < length; at += plb_chunk_resync (tail + at, length - at))
    if (plb_chunk_parse (tail + at, length - at, &chunk) == PLB_PARSE_OK
        && at + PLB_CHUNK_HEADER_SIZE + chunk.size == length && chunk.stream == PLB_INDEX_STREAM
        && chunk.type == PLB_CHUNK_END && chunk.codec == PLB_CODEC_NONE)
      {
        *out_trailer = (PlbTrailer){ .sequence = chunk.sequence };
        return plb_records_decode (chunk.payload, chunk.size, take_end, out_trailer);
      }
  return FALSE;
}
