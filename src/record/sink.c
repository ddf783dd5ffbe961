#include "record/sink.h"

#include "capture/feed.h"
#include "capture/writer.h"

struct PlbSink
{
  GMutex mutex;
  PlbCapture *capture;
  PlbWriter *writer;
  guint32 sequence;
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
  return self->writer != NULL;
}

gboolean
plb_sink_keep (PlbSink *self, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return plb_writer_keep (self->writer, error);
}

static gboolean
write_chunk (PlbSink *self, const PlbChunk *chunk, GError **error)
{
  if (self->writer == NULL)
    return TRUE;

  gboolean ok = plb_writer_add (self->writer, chunk, error);
  g_mutex_lock (&self->size_mutex);
  self->size = plb_writer_get_size (self->writer);
  g_mutex_unlock (&self->size_mutex);
  return ok;
}

gboolean
plb_sink_add_chunk (PlbSink *self, const PlbChunk *chunk, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return write_chunk (self, chunk, error) && plb_capture_feed (self->capture, chunk, error);
}

/* The capture gets a record that the file cannot take, too: it may be the one that says why. */
static void
add_record (PlbSink *self, const PlbRecord *record)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  PlbBuffer bytes = { 0 };
  PlbChunk chunk;

  plb_record_write_chunk (&bytes, PLB_HOST_STREAM, self->sequence, record);
  if (plb_chunk_parse (bytes.data, bytes.size, &chunk) == PLB_PARSE_OK)
    {
      self->sequence++;
      write_chunk (self, &chunk, NULL);
      plb_capture_feed (self->capture, &chunk, NULL);
    }
  plb_buffer_clear (&bytes);
}

gboolean
plb_sink_close (PlbSink *self, gboolean cut_short, GError **error)
{
  add_record (self,
              &(PlbRecord){ PLB_RECORD_END, .end.reason = cut_short ? PLB_END_CUT_SHORT : PLB_END_DONE });

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_autoptr (PlbWriter) writer = g_steal_pointer (&self->writer);

  return writer == NULL || plb_writer_close (writer, error);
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
