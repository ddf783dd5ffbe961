#include "config.h"

#include "capture/scanner.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "capture/capture-private.h"
#include "capture/files.h"

/* Reads grow from one to the other, so that opening by the index reads little. */
#define FIRST_READ_SIZE 4096
#define READ_SIZE (256u << 10)

void
plb_scanner_clear (PlbScanner *self)
{
  if (self->fd >= 0)
    close (self->fd);
  plb_buffer_clear (&self->window);
}

gboolean
plb_fail_to_read (int number, GError **error)
{
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (number), "%s.",
               number == ENOENT ? _ ("There is no such file") : g_strerror (number));
  return FALSE;
}

gboolean
plb_scanner_peek (PlbScanner *self, gsize wanted, PlbCursor *out_bytes, GError **error)
{
  guint64 left = self->size - self->offset;

  if (self->offset < self->window_offset
      || self->offset + MIN (wanted, left) > self->window_offset + self->window.size)
    {
      gsize size = MIN (MAX (wanted, MIN (2 * self->window.size + FIRST_READ_SIZE, READ_SIZE)), left);

      plb_buffer_reset (&self->window);
      self->window_offset = self->offset;
      if (plb_buffer_grow (&self->window, size) == NULL)
        return plb_fail_to_read (ENOMEM, error);

      gssize count = plb_read_at (self->fd, self->window.data, size, self->offset);
      self->window.size = (gsize) MAX (count, 0);
      if (count < 0)
        return plb_fail_to_read (errno, error);
      if (self->window.size < size)
        self->size = self->offset + self->window.size;
    }

  gsize skipped = self->offset - self->window_offset;
  *out_bytes = self->window.size > 0
                   ? plb_cursor_over (self->window.data + skipped, self->window.size - skipped)
                   : plb_cursor_over ("", 0);
  return TRUE;
}

gboolean
plb_scanner_peek_chunk (PlbScanner *self, gboolean whole, PlbChunk *chunk, PlbParseResult *out_result,
                        gsize *out_step, GError **error)
{
  PlbCursor bytes;

  if (g_cancellable_set_error_if_cancelled (self->cancellable, error)
      || !plb_scanner_peek (self, PLB_CHUNK_HEADER_SIZE, &bytes, error))
    return FALSE;
  if (self->progress != NULL && self->offset >= self->next_progress)
    {
      self->progress ((double) self->offset / (double) self->size, self->user_data);
      self->next_progress = self->offset + PLB_SCANNER_PROGRESS_STEP;
    }

  PlbParseResult result = plb_chunk_parse_header (bytes.at, bytes.left, chunk);
  if (result == PLB_PARSE_OK && self->size - self->offset < PLB_CHUNK_HEADER_SIZE + chunk->size)
    result = PLB_PARSE_SHORT;
  if (result == PLB_PARSE_OK
      && (whole || plb_chunk_type_is_edit (chunk->type) || chunk->type == PLB_CHUNK_END))
    {
      if (!plb_scanner_peek (self, PLB_CHUNK_HEADER_SIZE + chunk->size, &bytes, error))
        return FALSE;
      result = plb_chunk_parse (bytes.at, bytes.left, chunk);
    }

  *out_result = result;
  *out_step = result == PLB_PARSE_OK ? PLB_CHUNK_HEADER_SIZE + chunk->size
                                     : plb_chunk_resync (bytes.at, bytes.left);
  return TRUE;
}
