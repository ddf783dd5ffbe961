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
#include "capture/index.h"
#include "capture/scanner.h"

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, PLB_CAPTURE_ERROR, PLB_CAPTURE_ERROR_NOT_A_CAPTURE, message);
  return FALSE;
}

static gboolean
source_open (PlbScanner *self, const char *path, GError **error)
{
  struct stat status;

  /* Without O_NONBLOCK, a named pipe would block here. */
  self->fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (self->fd < 0 || fstat (self->fd, &status) != 0)
    return plb_fail_to_read (errno, error);
  if (S_ISDIR (status.st_mode))
    return refuse (error, _ ("It is a folder. Choose a .plumb file in it."));
  if (!S_ISREG (status.st_mode))
    return refuse (error, _ ("It is not an ordinary file. Save the capture as one first."));
  self->size = (guint64) status.st_size;
  return TRUE;
}

static gboolean
read_file_header (PlbScanner *source, PlbCapture *capture, GError **error)
{
  PlbCursor bytes;
  guint32 version = 0;
  PlbChunk chunk;

  if (source->size == 0)
    return refuse (error, _ ("It is empty, so it is not a Plumbline capture."));
  if (!plb_scanner_peek (source, PLB_FILE_HEADER_SIZE + PLB_CHUNK_HEADER_SIZE, &bytes, error))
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

/* Returns: whether the file is whole chunks from the offset to its end */
static gboolean
check_chunks (PlbScanner *source)
{
  PlbParseResult result = PLB_PARSE_OK;
  PlbChunk chunk;

  for (gsize step = 0; result == PLB_PARSE_OK && source->offset < source->size; source->offset += step)
    if (!plb_scanner_peek_chunk (source, TRUE, &chunk, &result, &step, NULL))
      return FALSE;
  return result == PLB_PARSE_OK;
}

static gboolean
is_unfinished (PlbCapture *capture)
{
  GHashTableIter iter;
  PlbStream *stream;
  gboolean unfinished = !capture->info.started;

  g_hash_table_iter_init (&iter, capture->streams);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &stream))
    unfinished |= !stream->ended || stream->cut_short;
  return unfinished;
}

/* Feeds the capture every chunk from the offset on. */
static gboolean
read_chunks (PlbScanner *source, PlbCapture *capture, gboolean whole, GError **error)
{
  PlbParseResult skipped = PLB_PARSE_OK; /* why the bytes just before were no chunk */
  PlbParseResult result;
  PlbChunk chunk;

  for (gsize step = 0; source->offset < source->size; source->offset += step)
    {
      if (!plb_scanner_peek_chunk (source, whole, &chunk, &result, &step, error))
        return FALSE;
      if (result != PLB_PARSE_OK)
        {
          skipped = skipped != PLB_PARSE_OK ? skipped : result;
          continue;
        }

      /* Half a chunk is no damage where a recording was cut off, even if edits were saved after it. */
      gboolean is_edit = chunk.stream == PLB_INDEX_STREAM && plb_chunk_type_is_edit (chunk.type);
      if (skipped != PLB_PARSE_OK && !(is_edit && is_unfinished (capture)))
        plb_capture_mark_damaged (capture);
      skipped = PLB_PARSE_OK;
      if (!plb_capture_feed_from (capture, &chunk, source->offset, error))
        return FALSE;
    }

  if (skipped == PLB_PARSE_BAD || (skipped == PLB_PARSE_SHORT && !is_unfinished (capture)))
    plb_capture_mark_damaged (capture);
  return TRUE;
}

static void
explain_ending (PlbScanner *source, PlbCapture *capture)
{
  if (!is_unfinished (capture))
    return;

  if (flock (source->fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    plb_capture_warn (capture, "capture-in-progress", _ ("The capture is still being recorded."),
                      _ ("Open it again once it has stopped."));
  else
    {
      g_autofree char *message = g_strdup_printf (_ ("The capture was cut short: its data ends at %.1f s."),
                                                  (double) plb_capture_get_info (capture).duration_ns / 1e9);

      flock (source->fd, LOCK_UN);
      plb_capture_warn (capture, "capture-incomplete", message,
                        _ ("Everything before that was kept. The rest is not in this file."));
    }
}

/* Returns: (transfer full) (nullable): an empty capture on the source's file, whose header has been read */
static PlbCapture *
begin_capture (PlbScanner *source, GError **error)
{
  g_autoptr (PlbCapture) capture = plb_capture_new ();
  int fd = fcntl (source->fd, F_DUPFD_CLOEXEC, 0);

  plb_store_set_file (capture->store, fd);
  source->offset = 0;
  source->next_progress = PLB_SCANNER_PROGRESS_STEP;
  if (fd < 0)
    plb_fail_to_read (errno, error);
  return fd >= 0 && read_file_header (source, capture, error) ? g_steal_pointer (&capture) : NULL;
}

/* Feeds the capture the index's own chunk and the edits after it. Anything else makes the index stale. */
static gboolean
read_edits (PlbScanner *source, PlbCapture *capture)
{
  guint64 index = source->offset;
  PlbParseResult result;
  PlbChunk chunk;

  for (gsize step = 0; source->offset < source->size; source->offset += step)
    {
      if (!plb_scanner_peek_chunk (source, FALSE, &chunk, &result, &step, NULL) || result != PLB_PARSE_OK
          || chunk.stream != PLB_INDEX_STREAM
          || (plb_chunk_type_is_data (chunk.type) && !plb_chunk_type_is_edit (chunk.type)
              && chunk.type != PLB_CHUNK_END))
        return FALSE;
      if (source->offset == index)
        plb_capture_ensure_stream (capture, PLB_INDEX_STREAM)->next_sequence = chunk.sequence;
      if (!plb_capture_feed (capture, &chunk, NULL))
        return FALSE;
    }
  return TRUE;
}

/* Returns: (transfer full) (nullable): NULL unless the file has a sound index */
static PlbCapture *
open_by_index (PlbScanner *source, PlbOpenMode mode)
{
  PlbTrailer trailer;

  if (!plb_trailer_read (source->fd, source->size, &trailer) || trailer.index == 0
      || trailer.index >= source->size)
    return NULL;

  g_autoptr (PlbCapture) capture = begin_capture (source, NULL);
  if (capture == NULL || (mode == PLB_OPEN_ALL && !check_chunks (source))
      || !plb_index_load (capture, trailer.index))
    return NULL;

  source->offset = trailer.index;
  source->next_progress = G_MAXUINT64;
  capture->trusted_size = mode != PLB_OPEN_ALL ? source->size : 0;
  return read_edits (source, capture) && !capture->damaged ? g_steal_pointer (&capture) : NULL;
}

PlbCapture *
plb_capture_open (const char *path, PlbOpenMode mode, PlbProgressFunc progress, gpointer user_data,
                  GCancellable *cancellable, GError **error)
{
  g_auto (PlbScanner) source
      = { .fd = -1, .progress = progress, .user_data = user_data, .cancellable = cancellable };

  if (!source_open (&source, path, error))
    return NULL;

  g_autoptr (PlbCapture) capture = open_by_index (&source, mode);
  if (capture == NULL
      && ((capture = begin_capture (&source, error)) == NULL
          || !read_chunks (&source, capture, mode != PLB_OPEN_OUTLINE, error)))
    return NULL;

  const PlbStream *edits = g_hash_table_lookup (capture->streams, GUINT_TO_POINTER (PLB_INDEX_STREAM));
  capture->file = (PlbFileState){ .size = source.size,
                                  .fingerprint = plb_fingerprint_file (source.fd, source.size),
                                  .next_sequence = edits != NULL ? edits->next_sequence : 0 };
  explain_ending (&source, capture);
  return g_steal_pointer (&capture);
}

gboolean
plb_capture_needs_rereading (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);

  return self->needs_rereading;
}

void
plb_capture_verify (PlbCapture *self, GCancellable *cancellable)
{
  /* These never change once the file is open. */
  if (self->trusted_size == 0)
    return;

  g_auto (PlbScanner) source = { fcntl (plb_store_get_file (self->store), F_DUPFD_CLOEXEC, 0),
                                 self->trusted_size, PLB_FILE_HEADER_SIZE, .cancellable = cancellable };

  if (source.fd >= 0 && (!check_chunks (&source) || source.size != self->trusted_size)
      && !g_cancellable_is_cancelled (cancellable))
    {
      PLB_CAPTURE_LOCK (self);
      plb_store_report_damage (self->store);
    }
}
