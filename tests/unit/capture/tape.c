#include "unit/capture/tape.h"

#include <glib/gstdio.h>

Tape *
tape_new (void)
{
  Tape *self = g_new0 (Tape, 1);

  self->folder = g_dir_make_tmp ("plumbline-XXXXXX", NULL);
  self->path = g_build_filename (self->folder, "tape.plumb", NULL);
  self->sink = plb_sink_new ();
  self->events = plb_event_encoder_new ();
  g_assert_true (plb_sink_open (self->sink, self->path, FALSE, NULL) && plb_sink_keep (self->sink, NULL));
  tape_add_record (self, (PlbRecord){ PLB_RECORD_START, .start = { TAPE_ZERO_NS } });
  return self;
}

void
tape_free (Tape *self)
{
  plb_sink_free (self->sink);
  plb_event_encoder_free (self->events);
  plb_buffer_clear (&self->payload);
  g_unlink (self->path);
  g_assert_no_errno (g_rmdir (self->folder));
  g_free (self->path);
  g_free (self->folder);
  g_free (self);
}

void
tape_send (Tape *self, PlbChunkType type, PlbExtent extent)
{
  PlbChunk chunk = { type,
                     .stream = 1,
                     .sequence = self->sequence++,
                     .size = (guint32) self->payload.size,
                     .start_ns = extent.start_ns,
                     .end_ns = extent.end_ns,
                     .payload = self->payload.data };

  g_assert_true (plb_sink_add_chunk (self->sink, &chunk, NULL));
  plb_buffer_reset (&self->payload);
}

void
tape_add_record (Tape *self, PlbRecord record)
{
  plb_record_encode (&self->payload, &record);
  tape_send (self, record.kind == PLB_RECORD_END ? PLB_CHUNK_END : PLB_CHUNK_RECORDS, (PlbExtent){ 0 });
}

void
tape_define (Tape *self, guint32 id, PlbTrackKind kind, const char *name)
{
  tape_add_record (
      self, (PlbRecord){ PLB_RECORD_TRACK, .track = { id, .kind = kind, .name = name, .period_ns = 10 } });
}

void
tape_add_series (Tape *self, PlbSeries *const *series, gsize n_series)
{
  PlbExtent extent = plb_counters_encode (&self->payload, series, n_series);

  if (self->payload.size > 0)
    tape_send (self, PLB_CHUNK_COUNTERS, extent);
}

void
tape_add_events (Tape *self, PlbChunkType type)
{
  if (plb_event_encoder_get_size (self->events) > 0)
    tape_send (self, type, plb_event_encoder_finish (self->events, &self->payload));
}

void
tape_close (Tape *self, gint64 end_ns)
{
  tape_add_record (self, (PlbRecord){ PLB_RECORD_END, .end = { TAPE_ZERO_NS + end_ns } });
  g_assert_true (plb_sink_close (self->sink, FALSE, NULL));
}

GByteArray *
tape_read (Tape *self)
{
  char *data = NULL;
  gsize size = 0;

  g_assert_true (g_file_get_contents (self->path, &data, &size, NULL));
  return g_byte_array_new_take ((guint8 *) data, size);
}

static void
write_file (const char *path, const guint8 *data, gsize size)
{
  g_assert_true (g_file_set_contents_full (path, (const char *) data, (gssize) size, G_FILE_SET_CONTENTS_NONE,
                                           0600, NULL));
}

void
tape_write (Tape *self, const guint8 *data, gsize size)
{
  g_unlink (self->path);
  write_file (self->path, data, size);
}

/* What the first release would have written. */
static void
copy_without_index (Tape *self, const char *path)
{
  g_autoptr (GByteArray) bytes = tape_read (self);
  g_autoptr (GByteArray) copy = g_byte_array_append (g_byte_array_new (), bytes->data, PLB_FILE_HEADER_SIZE);
  PlbChunk chunk;

  for (gsize at = PLB_FILE_HEADER_SIZE; at < bytes->len; at += PLB_CHUNK_HEADER_SIZE + chunk.size)
    {
      g_assert_cmpint (plb_chunk_parse (bytes->data + at, bytes->len - at, &chunk), ==, PLB_PARSE_OK);
      if (chunk.stream != PLB_INDEX_STREAM)
        g_byte_array_append (copy, bytes->data + at, PLB_CHUNK_HEADER_SIZE + chunk.size);
    }
  write_file (path, copy->data, copy->len);
}

PlbCapture *
tape_get (Tape *self, TapeWay way)
{
  g_autofree char *copy = g_build_filename (self->folder, "copy.plumb", NULL);
  g_autoptr (GError) error = NULL;

  if (way == TAPE_LIVE)
    return g_object_ref (plb_sink_get_capture (self->sink));
  if (way == TAPE_REBUILT)
    copy_without_index (self, copy);

  PlbCapture *capture
      = plb_capture_open (way == TAPE_REBUILT ? copy : self->path, PLB_OPEN_QUICK, NULL, NULL, NULL, &error);
  g_assert_no_error (error);
  g_unlink (copy);
  return capture;
}

void
tape_add_test (const char *path, GTestDataFunc func)
{
  static const char *const ways[TAPE_N_WAYS] = { "live", "indexed", "rebuilt" };

  for (guint way = 0; way < TAPE_N_WAYS; way++)
    {
      g_autofree char *full_path = g_strconcat (path, "/", ways[way], NULL);

      g_test_add_data_func (full_path, GUINT_TO_POINTER (way), func);
    }
}
