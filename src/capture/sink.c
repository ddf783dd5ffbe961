#include "capture/sink.h"

#include "capture/capture-private.h"
#include "capture/feed.h"
#include "capture/index.h"
#include "capture/writer.h"

struct PlbSink
{
  GMutex mutex;
  PlbCapture *capture;
  PlbWriter *writer;
  guint32 sequence;
  gboolean is_indexed; /* the file can be read back, and so gets pages and an index */
  /* Apart from the rest, so that the window can ask while a write waits for the disk. */
  GMutex size_mutex;
  guint64 size;
};

PlbSink *
plb_sink_new (void)
{
  PlbSink *self = g_new0 (PlbSink, 1);

  g_mutex_init (&self->mutex);
  g_mutex_init (&self->size_mutex);
  self->capture = plb_capture_new ();
  return self;
}

void
plb_sink_free (PlbSink *self)
{
  g_mutex_clear (&self->mutex);
  g_mutex_clear (&self->size_mutex);
  g_object_unref (self->capture);
  g_clear_pointer (&self->writer, plb_writer_free);
  g_free (self);
}

PlbCapture *
plb_sink_get_capture (PlbSink *self)
{
  return self->capture;
}

guint64
plb_sink_get_size (PlbSink *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->size_mutex);

  return self->size;
}

gboolean
plb_sink_open (PlbSink *self, const char *path, gboolean overwrite, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  self->writer = plb_writer_new (path, overwrite, error);
  if (self->writer == NULL)
    return FALSE;

  int fd = plb_writer_dup_fd (self->writer);
  g_mutex_lock (&self->capture->mutex);
  self->capture->file.is_being_recorded = TRUE;
  plb_store_set_file (self->capture->store, fd);
  g_mutex_unlock (&self->capture->mutex);
  self->is_indexed = fd >= 0;
  return TRUE;
}

gboolean
plb_sink_keep (PlbSink *self, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return plb_writer_keep (self->writer, error);
}

/* Tells the store where the file ends, after a write. What a failed one left out stays in the store's queue.
 */
static gboolean
note_write (PlbSink *self, gboolean ok)
{
  guint64 size = plb_writer_get_size (self->writer);

  g_mutex_lock (&self->size_mutex);
  self->size = size;
  g_mutex_unlock (&self->size_mutex);

  PLB_CAPTURE_LOCK (self->capture);
  self->is_indexed &= ok;
  if (self->is_indexed)
    plb_store_write_from (self->capture->store, size);
  else
    plb_store_end_writing (self->capture->store);
  return ok;
}

/* The capture is not locked while the disk is busy. Only this thread changes the queue. */
static gboolean
write_pages (PlbSink *self, GError **error)
{
  const PlbBuffer *queue = plb_store_get_queue (self->capture->store);

  return !self->is_indexed || queue->size == 0
         || note_write (self, plb_writer_add_bytes (self->writer, queue, error));
}

/* @must_show: feed the capture even if the file cannot take the chunk */
static gboolean
add_chunk (PlbSink *self, const PlbChunk *chunk, gboolean must_show, GError **error)
{
  guint64 offset = self->writer != NULL ? plb_writer_get_size (self->writer) : 0;

  if (self->writer != NULL && !note_write (self, plb_writer_add (self->writer, chunk, error)) && !must_show)
    return FALSE;
  return plb_capture_feed_from (self->capture, chunk, self->is_indexed ? offset : 0, error)
         && write_pages (self, error);
}

/* The capture has taken these already, and feeding them again could undo a later edit. */
static void
add_edits (PlbSink *self)
{
  PlbBuffer bytes = { 0 };
  PlbChunk chunk;
  guint32 sequence = self->sequence;
  guint count = self->writer != NULL
                    ? plb_capture_write_edits (self->capture, &bytes, PLB_HOST_STREAM, &sequence)
                    : 0;

  if (count > 0 && note_write (self, plb_writer_add_bytes (self->writer, &bytes, NULL)))
    {
      plb_capture_forget_edits (self->capture, count);
      g_mutex_lock (&self->capture->mutex);
      for (gsize at = 0; plb_chunk_parse (bytes.data + at, bytes.size - at, &chunk) == PLB_PARSE_OK;
           at += PLB_CHUNK_HEADER_SIZE + chunk.size)
        if (self->is_indexed)
          plb_index_copy_records (self->capture, PLB_HOST_STREAM, chunk.payload, chunk.size);
      plb_capture_ensure_stream (self->capture, PLB_HOST_STREAM)->next_sequence = self->sequence = sequence;
      g_mutex_unlock (&self->capture->mutex);
      write_pages (self, NULL);
    }
  plb_buffer_clear (&bytes);
}

gboolean
plb_sink_add_host_chunk (PlbSink *self, const PlbChunk *chunk, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  PlbChunk numbered = *chunk;

  add_edits (self);
  numbered.stream = PLB_HOST_STREAM;
  numbered.sequence = self->sequence++;
  return add_chunk (self, &numbered, FALSE, error);
}

gboolean
plb_sink_add_chunk (PlbSink *self, const PlbChunk *chunk, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  add_edits (self);
  return add_chunk (self, chunk, FALSE, error);
}

gboolean
plb_sink_end_slices (PlbSink *self, guint32 stream, guint32 track, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  guint64 key = (guint64) stream << 32 | track;

  g_mutex_lock (&self->capture->mutex);
  const PlbTrackState *state = g_hash_table_lookup (self->capture->track_states, &key);
  if (state != NULL && state->stacker != NULL)
    plb_stacker_put_away (state->stacker);
  g_mutex_unlock (&self->capture->mutex);
  return write_pages (self, error);
}

/* The capture gets a record that the file cannot take, too: it may be the one that says why. */
static void
add_record (PlbSink *self, const PlbRecord *record)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  PlbBuffer bytes = { 0 };
  PlbChunk chunk;

  add_edits (self);
  plb_record_write_chunk (&bytes, PLB_HOST_STREAM, self->sequence, record);
  if (plb_chunk_parse (bytes.data, bytes.size, &chunk) == PLB_PARSE_OK)
    {
      self->sequence++;
      add_chunk (self, &chunk, TRUE, NULL);
    }
  plb_buffer_clear (&bytes);
}

static void
queue_index (PlbCapture *capture)
{
  PLB_CAPTURE_LOCK (capture);
  PlbBuffer end = { 0 };

  plb_record_encode (&end, &(PlbRecord){ PLB_RECORD_END, .end.index = (gint64) plb_index_save (capture) });
  plb_store_add (capture->store, PLB_CHUNK_END, end.data, end.size, FALSE);
  plb_buffer_clear (&end);
}

static void
end_recording (PlbCapture *capture, guint64 size, gboolean is_whole)
{
  PLB_CAPTURE_LOCK (capture);

  plb_store_end_writing (capture->store);
  /* After a failed write, which of the pages reached the file is known only by opening it. */
  capture->file
      = (PlbFileState){ .size = is_whole ? size : 0,
                        .fingerprint = plb_fingerprint_file (plb_store_get_file (capture->store), size) };
}

static gboolean
close_file (PlbSink *self, gboolean cut_short, gboolean keep, GError **error)
{
  add_record (self,
              &(PlbRecord){ PLB_RECORD_END, .end.reason = cut_short ? PLB_END_CUT_SHORT : PLB_END_DONE });

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  if (self->writer == NULL)
    return TRUE;
  if (self->is_indexed)
    queue_index (self->capture);
  write_pages (self, NULL);

  g_autoptr (PlbWriter) writer = g_steal_pointer (&self->writer);
  gboolean ok = plb_writer_close (writer, error) && (!keep || plb_writer_keep (writer, error));

  end_recording (self->capture, plb_writer_get_size (writer), self->is_indexed);
  self->is_indexed = FALSE;
  return ok;
}

gboolean
plb_sink_close (PlbSink *self, gboolean cut_short, GError **error)
{
  return close_file (self, cut_short, FALSE, error);
}

gboolean
plb_sink_close_and_keep (PlbSink *self, gboolean cut_short, GError **error)
{
  return close_file (self, cut_short, TRUE, error);
}

void
plb_sink_note (PlbSink *self, const char *key, const char *value)
{
  add_record (self, &(PlbRecord){ PLB_RECORD_NOTE, .note = { key, value } });
}

void
plb_sink_warn (PlbSink *self, const char *code, const char *message, const char *fix)
{
  add_record (self, &(PlbRecord){ PLB_RECORD_WARNING, .warning = { code, message, fix } });
}

void
plb_sink_log (PlbSink *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  add_record (self, &(PlbRecord){ PLB_RECORD_JOURNAL, .journal = { g_get_real_time () * 1000, text } });
}
