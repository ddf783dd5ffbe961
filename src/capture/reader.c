#include "config.h"

#include "capture/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/capture-private.h"
#include "capture/feed.h"

#define READ_SIZE (256u << 10)
#define PROGRESS_STEP (4u << 20)

/* The file is read, not mapped: a mapping turns a failing disk, or a file cut while open, into a crash. */
typedef struct
{
  int fd;
  guint64 size; /* when opened; what a recording adds later is left out */
  guint64 offset;
  PlbBuffer window;
  guint64 window_offset;
} Source;

static void
source_clear (Source *self)
{
  if (self->fd >= 0)
    close (self->fd);
  plb_buffer_clear (&self->window);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Source, source_clear)

static gboolean
fail_with_errno (int number, GError **error)
{
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (number), "%s.",
               number == ENOENT ? _ ("There is no such file") : g_strerror (number));
  return FALSE;
}

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, PLB_CAPTURE_ERROR, PLB_CAPTURE_ERROR_NOT_A_CAPTURE, message);
  return FALSE;
}

static gboolean
source_open (Source *self, const char *path, GError **error)
{
  struct stat status;

  /* Without O_NONBLOCK, a named pipe would block here. */
  self->fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (self->fd < 0 || fstat (self->fd, &status) != 0)
    return fail_with_errno (errno, error);
  if (S_ISDIR (status.st_mode))
    return refuse (error, _ ("It is a folder. Choose a .plumb file in it."));
  if (!S_ISREG (status.st_mode))
    return refuse (error, _ ("It is not an ordinary file. Save the capture as one first."));
  self->size = (guint64) status.st_size;
  return TRUE;
}

/* Gives at least @wanted bytes from the offset on, or all that are left. */
static gboolean
source_peek (Source *self, gsize wanted, PlbCursor *out_bytes, GError **error)
{
  guint64 left = self->size - self->offset;

  if (self->offset + MIN (wanted, left) > self->window_offset + self->window.size)
    {
      gsize size = MIN (MAX (wanted, READ_SIZE), left);

      plb_buffer_reset (&self->window);
      self->window_offset = self->offset;
      if (plb_buffer_grow (&self->window, size) == NULL)
        return fail_with_errno (ENOMEM, error);

      for (self->window.size = 0; self->window.size < size;)
        {
          gssize count = pread (self->fd, self->window.data + self->window.size, size - self->window.size,
                                (off_t) (self->offset + self->window.size));

          if (count > 0)
            self->window.size += (gsize) count;
          else if (count == 0)
            self->size = self->offset + (size = self->window.size);
          else if (errno != EINTR)
            return fail_with_errno (errno, error);
        }
    }

  gsize skipped = self->offset - self->window_offset;
  *out_bytes = self->window.size > 0
                   ? plb_cursor_over (self->window.data + skipped, self->window.size - skipped)
                   : plb_cursor_over ("", 0);
  return TRUE;
}

static gboolean
read_file_header (Source *source, PlbCapture *capture, GError **error)
{
  PlbCursor bytes;
  guint32 version = 0;
  PlbChunk chunk;

  if (source->size == 0)
    return refuse (error, _ ("It is empty, so it is not a Plumbline capture."));
  if (!source_peek (source, PLB_FILE_HEADER_SIZE + PLB_CHUNK_HEADER_SIZE, &bytes, error))
    return FALSE;

  PlbParseResult result = plb_file_header_parse (bytes.at, bytes.left, &version);
  if (result == PLB_PARSE_SHORT)
    return refuse (error, _ ("It was cut off before any data. Copy or record it again."));

  if (result == PLB_PARSE_BAD)
    {
      if (plb_cursor_take (&bytes, PLB_FILE_HEADER_SIZE) == NULL
          || plb_chunk_parse_header (bytes.at, bytes.left, &chunk) != PLB_PARSE_OK)
        return refuse (error, _ ("It is not a Plumbline capture."));
      /* Only the header is damaged. */
      plb_capture_mark_damaged (capture);
    }
  else if (version > PLB_FORMAT_VERSION)
    {
      g_set_error (
          error, PLB_CAPTURE_ERROR, PLB_CAPTURE_ERROR_TOO_NEW,
          _ ("It is in format %u, and this Plumbline reads up to format %u. Update Plumbline to open it."),
          version, PLB_FORMAT_VERSION);
      return FALSE;
    }
  else
    capture->info.format_version = version;

  source->offset = PLB_FILE_HEADER_SIZE;
  return TRUE;
}

/* Moves on by one chunk, or to where the next one may begin. */
static gboolean
read_chunk (Source *source, PlbCapture *capture, PlbOpenMode mode, gboolean *out_torn, GError **error)
{
  PlbCursor bytes;
  PlbChunk chunk;

  if (!source_peek (source, PLB_CHUNK_HEADER_SIZE, &bytes, error))
    return FALSE;

  PlbParseResult result = plb_chunk_parse_header (bytes.at, bytes.left, &chunk);
  if (result == PLB_PARSE_OK && source->size - source->offset < PLB_CHUNK_HEADER_SIZE + chunk.size)
    result = PLB_PARSE_SHORT;
  if (result == PLB_PARSE_OK
      && (mode == PLB_OPEN_ALL || chunk.type == PLB_CHUNK_RECORDS || chunk.type == PLB_CHUNK_END))
    {
      if (!source_peek (source, PLB_CHUNK_HEADER_SIZE + chunk.size, &bytes, error))
        return FALSE;
      result = plb_chunk_parse (bytes.at, bytes.left, &chunk);
    }

  if (result == PLB_PARSE_OK)
    {
      /* A chunk cannot reach past the end of the file and yet have another after it. */
      if (*out_torn)
        plb_capture_mark_damaged (capture);
      source->offset += PLB_CHUNK_HEADER_SIZE + chunk.size;
      return plb_capture_feed (capture, &chunk, error);
    }

  if (result == PLB_PARSE_SHORT)
    *out_torn = TRUE;
  else if (!*out_torn)
    plb_capture_mark_damaged (capture);
  source->offset += plb_chunk_resync (bytes.at, bytes.left);
  return TRUE;
}

static void
explain_ending (Source *source, PlbCapture *capture, gboolean torn)
{
  PlbCaptureInfo info = plb_capture_get_info (capture);
  GHashTableIter iter;
  PlbStream *stream;
  gboolean unfinished = !info.started;

  g_hash_table_iter_init (&iter, capture->streams);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &stream))
    unfinished |= !stream->ended || stream->cut_short;

  if (!unfinished)
    {
      if (torn)
        plb_capture_mark_damaged (capture);
    }
  else if (flock (source->fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    plb_capture_warn (capture, "capture-in-progress", _ ("The capture is still being recorded."),
                      _ ("Open it again once it has stopped."));
  else
    {
      g_autofree char *message = g_strdup_printf (_ ("The capture was cut short: its data ends at %.1f s."),
                                                  (double) info.duration_ns / 1e9);

      plb_capture_warn (capture, "capture-incomplete", message,
                        _ ("Everything before that was kept. Record again for the rest."));
    }
}

PlbCapture *
plb_capture_open (const char *path, PlbOpenMode mode, PlbProgressFunc progress, gpointer user_data,
                  GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbCapture) capture = plb_capture_new ();
  g_auto (Source) source = { .fd = -1 };
  guint64 next_progress = PROGRESS_STEP;
  gboolean torn = FALSE;

  if (!source_open (&source, path, error) || !read_file_header (&source, capture, error))
    return NULL;

  while (source.offset < source.size)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error)
          || !read_chunk (&source, capture, mode, &torn, error))
        return NULL;
      if (progress != NULL && source.offset >= next_progress)
        {
          progress ((double) source.offset / (double) source.size, user_data);
          next_progress = source.offset + PROGRESS_STEP;
        }
    }

  explain_ending (&source, capture, torn);
  return g_steal_pointer (&capture);
}
