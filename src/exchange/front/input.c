#include "config.h"

#include "exchange/front/input-private.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/files.h"
#include "exchange/front/codecs.h"

#define READ_SIZE (256u << 10)
/* Traces shrink by 5 to 50 times. */
#define MAX_EXPANSION 500
#define HARMLESS_SIZE (256u << 20)

/* The bytes from `start` to `end` are unread. One more fits after `capacity`, for a NUL. */
typedef struct
{
  guint8 *data;
  gsize start;
  gsize end;
  gsize capacity;
} Window;

struct PlbInput
{
  GInputStream *stream;
  GCancellable *cancellable;
  GError *error;
  int plain_fd; /* the stream's, if it is a regular file; else -1 */
  int scratch_fd;
  guint64 file_size;   /* 0 if unknown */
  guint64 packed_size; /* the same, unless it is in an archive */
  guint64 n_read;
  gboolean is_stream_over;
  PlbProgressFunc progress;
  gpointer user_data;

  gboolean is_sniffed;
  const PlbInputCodec *codec; /* nullable */
  gpointer unpacker;          /* NULL between two of the codec's streams */
  Window packed;
  gboolean is_cut;

  Window window;
  guint64 position;
  gboolean is_over;
};

PlbInput *
plb_input_new (GInputStream *stream, GCancellable *cancellable)
{
  PlbInput *self = g_new0 (PlbInput, 1);

  self->stream = g_object_ref (stream);
  self->cancellable = cancellable != NULL ? g_object_ref (cancellable) : NULL;
  self->plain_fd = self->scratch_fd = -1;
  return self;
}

PlbInput *
plb_input_open (const char *path, GCancellable *cancellable, GError **error)
{
  /* Opening a named pipe would otherwise wait for its writer, beyond the reach of Cancel. */
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;

  if (fd < 0)
    {
      int code = errno;

      g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), "%s.", g_strerror (code));
      return NULL;
    }

  g_autoptr (GInputStream) stream = g_unix_input_stream_new (fd, TRUE);
  PlbInput *self = plb_input_new (stream, cancellable);

  if (fstat (fd, &status) == 0 && S_ISREG (status.st_mode))
    {
      self->plain_fd = fd;
      self->file_size = self->packed_size = (guint64) status.st_size;
    }
  return self;
}

PlbInput *
plb_input_new_member (GInputStream *stream, guint64 size, guint64 packed_size, GCancellable *cancellable)
{
  PlbInput *self = plb_input_new (stream, cancellable);

  self->file_size = size;
  self->packed_size = packed_size;
  return self;
}

void
plb_input_free (PlbInput *self)
{
  g_object_unref (self->stream);
  g_clear_object (&self->cancellable);
  if (self->unpacker != NULL)
    self->codec->end (self->unpacker);
  g_clear_error (&self->error);
  if (self->scratch_fd >= 0)
    close (self->scratch_fd);
  g_free (self->packed.data);
  g_free (self->window.data);
  g_free (self);
}

void
plb_input_watch (PlbInput *self, PlbProgressFunc progress, gpointer user_data)
{
  self->progress = progress;
  self->user_data = user_data;
}

void
plb_input_report (PlbInput *self, double fraction)
{
  if (self->progress != NULL)
    self->progress (CLAMP (fraction, 0, 1), self->user_data);
}

static gsize
count_unread (const Window *window)
{
  return window->end - window->start;
}

static void
make_room (Window *window)
{
  if (window->capacity - window->end >= READ_SIZE / 4)
    return;
  if (window->start > 0)
    memmove (window->data, window->data + window->start, count_unread (window));
  window->end -= window->start;
  window->start = 0;
  if (window->capacity - window->end < READ_SIZE)
    {
      window->capacity = window->end + MAX (READ_SIZE, window->end / 2);
      window->data = g_realloc (window->data, window->capacity + 1);
    }
}

/* Returns: FALSE at the stream's end */
static gboolean
read_stream (PlbInput *self, Window *window)
{
  if (self->is_stream_over)
    return FALSE;
  make_room (window);

  gssize count = g_cancellable_set_error_if_cancelled (self->cancellable, &self->error)
                     ? -1
                     : g_input_stream_read (self->stream, window->data + window->end,
                                            window->capacity - window->end, self->cancellable, &self->error);
  if (g_error_matches (self->error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT))
    {
      g_clear_error (&self->error);
      self->is_cut = TRUE;
    }
  self->is_stream_over = count <= 0;
  window->end += (gsize) MAX (count, 0);
  self->n_read += (guint64) MAX (count, 0);
  if (self->file_size > 0 && self->scratch_fd < 0)
    plb_input_report (self, (double) self->n_read / (double) self->file_size);
  return count > 0;
}

/* Waits for no byte that cannot belong to a magic. Returns: (nullable) */
static const PlbInputCodec *
find_codec (PlbInput *self, Window *window)
{
  for (;;)
    {
      const PlbInputCodec *codec = plb_input_codec_find (window->data + window->start, count_unread (window));

      if (codec == NULL || count_unread (window) >= codec->magic_size)
        return codec;
      if (!read_stream (self, window))
        return NULL;
    }
}

gboolean
plb_check_expansion (guint64 packed_size, guint64 size, GError **error)
{
  if (size <= HARMLESS_SIZE || size / MAX_EXPANSION <= packed_size)
    return TRUE;
  g_set_error (
      error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
      _ ("It unpacks to over %d times its size, as a decompression bomb does. If you trust it, unpack "
         "it first."),
      MAX_EXPANSION);
  return FALSE;
}

/* Returns: FALSE at the end */
static gboolean
unpack_more (PlbInput *self, const PlbInputCodec *codec)
{
  Window *in = &self->packed;
  Window *out = &self->window;

  /* Files may be joined, and padded after the last. */
  if (self->unpacker == NULL && find_codec (self, in) != codec)
    return FALSE;
  if (self->unpacker == NULL)
    self->unpacker = codec->begin ();
  if (self->error != NULL || g_cancellable_set_error_if_cancelled (self->cancellable, &self->error)
      || !plb_check_expansion (self->packed_size > 0 ? self->packed_size : self->n_read, self->position,
                               &self->error))
    return FALSE;
  make_room (out);

  PlbUnpackStep step
      = { in->data + in->start, count_unread (in), out->data + out->end, out->capacity - out->end };
  PlbUnpackResult result = codec->step (self->unpacker, &step);

  in->start += step.in_size;
  out->end += step.out_size;
  if (result == PLB_UNPACK_FINISHED)
    g_clear_pointer (&self->unpacker, codec->end);
  else if (result == PLB_UNPACK_TOO_WIDE)
    g_set_error_literal (&self->error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                         _ ("It was compressed with a window of over 128 MiB. Unpack it first."));
  else if (result == PLB_UNPACK_DAMAGED || (step.in_size + step.out_size == 0 && !read_stream (self, in)))
    {
      self->is_cut = TRUE;
      return FALSE;
    }
  return self->error == NULL;
}

static void
fill (PlbInput *self, gsize size)
{
  if (!self->is_sniffed)
    {
      make_room (&self->window);
      self->codec = find_codec (self, &self->window);
    }
  if (!self->is_sniffed && self->codec != NULL)
    {
      self->packed = self->window;
      self->window = (Window){ 0 };
      make_room (&self->window);
    }
  self->is_sniffed = TRUE;
  while (count_unread (&self->window) < size && !self->is_over)
    self->is_over
        = self->codec != NULL ? !unpack_more (self, self->codec) : !read_stream (self, &self->window);
}

gboolean
plb_input_is_packed (PlbInput *self)
{
  return self->codec != NULL;
}

const guint8 *
plb_input_peek (PlbInput *self, gsize size, gsize *out_size)
{
  if (count_unread (&self->window) < size || !self->is_sniffed)
    fill (self, MIN (size, PLB_INPUT_MAX_RECORD));
  *out_size = count_unread (&self->window);
  return self->window.data + self->window.start;
}

gboolean
plb_input_skip (PlbInput *self, guint64 size)
{
  for (gsize count; size > 0; size -= count)
    {
      plb_input_peek (self, 1, &count);
      if (count == 0)
        return FALSE;
      count = (gsize) MIN (count, size);
      self->window.start += count;
      self->position += count;
    }
  return TRUE;
}

/* Drops what follows the first @keep bytes of a line, up to its end. Returns: (nullable): that end */
static guint8 *
find_line_end (PlbInput *self, gsize keep, gboolean *out_has_dropped)
{
  Window *window = &self->window;

  for (gsize searched = 0;;)
    {
      fill (self, searched + 1);
      if (count_unread (window) == searched)
        return NULL;

      guint8 *end = memchr (window->data + window->start + searched, '\n', count_unread (window) - searched);
      if (end != NULL)
        return end;
      searched = MIN (count_unread (window), keep);
      *out_has_dropped |= count_unread (window) > keep;
      self->position += count_unread (window) - searched;
      window->end = window->start + searched;
    }
}

char *
plb_input_read_line (PlbInput *self, gsize max_size, gsize *out_size, gboolean *out_is_cut)
{
  gboolean has_dropped = FALSE;
  guint8 *end = find_line_end (self, max_size + 1, &has_dropped);
  guint8 *line = self->window.data + self->window.start;
  gsize size = end != NULL ? (gsize) (end - line) : count_unread (&self->window);

  if (end == NULL && size == 0)
    return NULL;
  plb_input_skip (self, size + (end != NULL));
  size -= size > 0 && line[size - 1] == '\r';
  *out_is_cut = end == NULL || has_dropped || size > max_size;
  *out_size = MIN (size, max_size);
  line[*out_size] = '\0';
  return (char *) line;
}

guint64
plb_input_tell (PlbInput *self)
{
  return self->position;
}

static gboolean
fail_to_unpack (GError **error)
{
  int code = errno;

  g_set_error (
      error, G_IO_ERROR, g_io_error_from_errno (code),
      _ ("Unpacking it takes a temporary file, which failed: %s. Free some space, or set TMPDIR to a "
         "folder that has more."),
      g_strerror (code));
  return FALSE;
}

static gboolean
unpack (PlbInput *self, GError **error)
{
  if ((self->scratch_fd = plb_open_scratch_file ()) < 0)
    return fail_to_unpack (error);
  for (gsize size;; plb_input_skip (self, size))
    {
      const guint8 *data = plb_input_peek (self, 1, &size);

      if (size == 0)
        return plb_input_check (self, error);
      if (!plb_write_at (self->scratch_fd, data, size, self->position))
        return fail_to_unpack (error);
    }
}

int
plb_input_get_fd (PlbInput *self, guint64 *out_size, GError **error)
{
  fill (self, 0);
  if (self->plain_fd >= 0 && self->codec == NULL)
    {
      *out_size = self->file_size;
      return self->plain_fd;
    }
  if (self->scratch_fd < 0 && !unpack (self, error))
    {
      if (self->scratch_fd >= 0)
        close (g_steal_fd (&self->scratch_fd));
      return -1;
    }
  *out_size = self->position;
  return self->scratch_fd;
}

gboolean
plb_input_check (PlbInput *self, GError **error)
{
  if (self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  return self->error == NULL;
}

gboolean
plb_input_is_cut (PlbInput *self)
{
  return self->is_cut && self->error == NULL;
}
