#include "config.h"

#include "capture/edits.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/capture-private.h"
#include "capture/files.h"
#include "capture/index.h"
#include "format/crc32c.h"

/* The start of a file holds its date and its first times, so it tells one capture from another. */
#define FINGERPRINT_SIZE 4096
/* Others hold a file's lock only for a moment, unless they are recording it. */
#define LOCK_ATTEMPTS 50
#define LOCK_PAUSE_US 10000

static int
compare_bookmarks (gconstpointer a, gconstpointer b)
{
  const PlbBookmark *first = a;
  const PlbBookmark *second = b;

  return first->time_ns != second->time_ns ? PLB_COMPARE (first->time_ns, second->time_ns)
                                           : PLB_COMPARE (first->id, second->id);
}

static void
add_losses (PlbCapture *self, GArray *bookmarks)
{
  guint n_kept = 0;

  for (guint i = 0; i < self->losses->len; i++)
    {
      PlbRange range = g_array_index (self->losses, PlbLoss, i).range;
      PlbBookmark bookmark = { 0, range.start_ns - self->zero_ns,
                               MAX (range.end_ns, range.start_ns) - self->zero_ns, _ ("Data lost") };

      g_array_append_val (bookmarks, bookmark);
    }
  g_array_sort (bookmarks, compare_bookmarks);

  PlbBookmark *all = (PlbBookmark *) bookmarks->data;
  for (guint i = 0; i < bookmarks->len; i++)
    if (n_kept > 0 && all[i].time_ns <= all[n_kept - 1].end_ns)
      all[n_kept - 1].end_ns = MAX (all[n_kept - 1].end_ns, all[i].end_ns);
    else
      all[n_kept++] = all[i];
  g_array_set_size (bookmarks, n_kept);
}

GArray *
plb_capture_dup_bookmarks (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);
  GArray *bookmarks = g_array_new (FALSE, FALSE, sizeof (PlbBookmark));
  GHashTableIter iter;
  PlbBookmark *bookmark;

  add_losses (self, bookmarks);
  g_hash_table_iter_init (&iter, self->bookmarks);
  while (g_hash_table_iter_next (&iter, (gpointer *) &bookmark, NULL))
    g_array_append_val (bookmarks, *bookmark);
  g_array_sort (bookmarks, compare_bookmarks);
  return bookmarks;
}

void
plb_capture_take_bookmark (PlbCapture *self, const PlbBookmarkRecord *record)
{
  gint64 time_ns = plb_clamp_time (record->time_ns);
  PlbBookmark bookmark
      = { (guint64) record->id, time_ns, time_ns, plb_capture_keep_text (self, record->name) };

  if (record->removed)
    g_hash_table_remove (self->bookmarks, &bookmark);
  else if (bookmark.id != 0)
    g_hash_table_add (self->bookmarks, g_memdup2 (&bookmark, sizeof bookmark));
}

void
plb_edit_free (gpointer edit)
{
  g_bytes_unref (((PlbEdit *) edit)->payload);
  g_free (edit);
}

void
plb_capture_queue_edit (PlbCapture *self, PlbChunkType type, GBytes *payload)
{
  g_queue_push_tail (&self->edits, g_memdup2 (&(PlbEdit){ type, g_bytes_ref (payload) }, sizeof (PlbEdit)));
  self->revision++;
}

void
plb_capture_edit (PlbCapture *self, const PlbRecord *record)
{
  PlbBuffer bytes = { 0 };

  plb_record_encode (&bytes, record);
  plb_capture_take_records (self, &(PlbStream){ .id = PLB_INDEX_STREAM }, bytes.data, bytes.size);

  g_autoptr (GBytes) payload = g_bytes_new (bytes.data, bytes.size);
  plb_capture_queue_edit (self, PLB_CHUNK_RECORDS, payload);
  plb_buffer_clear (&bytes);
}

guint64
plb_capture_set_bookmark (PlbCapture *self, guint64 id, gint64 time_ns, const char *name)
{
  PLB_CAPTURE_LOCK (self);

  /* From the clock, so that two windows on one file do not take the same, and two bookmarks at one instant
   * stay in the order in which they were made. */
  if (id == 0)
    id = self->last_bookmark = MAX ((guint64) g_get_real_time (), self->last_bookmark + 1);
  plb_capture_edit (self, &(PlbRecord){ PLB_RECORD_BOOKMARK, .bookmark = { (gint64) id, time_ns, name } });
  return id;
}

void
plb_capture_remove_bookmark (PlbCapture *self, guint64 id)
{
  PLB_CAPTURE_LOCK (self);

  if (g_hash_table_contains (self->bookmarks, &id))
    plb_capture_edit (self,
                      &(PlbRecord){ PLB_RECORD_BOOKMARK, .bookmark = { (gint64) id, .removed = TRUE } });
}

void
plb_capture_set_note (PlbCapture *self, const char *key, const char *value)
{
  PLB_CAPTURE_LOCK (self);

  if (g_strcmp0 (g_hash_table_lookup (self->notes, key), value) != 0)
    plb_capture_edit (self, &(PlbRecord){ PLB_RECORD_NOTE, .note = { key, value } });
}

gboolean
plb_capture_has_unsaved_edits (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);

  return self->edits.length > 0;
}

guint
plb_capture_write_edits (PlbCapture *self, PlbBuffer *out, guint32 stream, guint32 *sequence)
{
  PLB_CAPTURE_LOCK (self);
  PlbPacker packer = { 0 };

  for (GList *link = self->edits.head; link != NULL; link = link->next)
    {
      const PlbEdit *edit = link->data;
      PlbChunk chunk = { edit->type, .stream = stream, .sequence = (*sequence)++,
                         .size = (guint32) g_bytes_get_size (edit->payload),
                         .payload = g_bytes_get_data (edit->payload, NULL) };

      if (edit->type == PLB_CHUNK_SYMBOLS)
        plb_packer_write (&packer, out, &chunk);
      else
        plb_chunk_write (out, &chunk);
    }
  plb_packer_clear (&packer);
  return self->edits.length;
}

void
plb_capture_forget_edits (PlbCapture *self, guint count)
{
  PLB_CAPTURE_LOCK (self);

  while (count-- > 0)
    plb_edit_free (g_queue_pop_head (&self->edits));
}

guint32
plb_fingerprint_file (int fd, guint64 size)
{
  guint8 start[FINGERPRINT_SIZE];
  gssize count = plb_read_at (fd, start, MIN (size, sizeof start), 0);

  return plb_crc32c (start, (gsize) MAX (count, 0));
}

/* Returns: 0 or an errno */
static int
lock_file (int fd)
{
  for (guint attempt = 0; attempt < LOCK_ATTEMPTS; attempt++)
    {
      /* A file system without locks still saves. */
      if (flock (fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return 0;
      g_usleep (LOCK_PAUSE_US);
    }
  return EWOULDBLOCK;
}

/* Returns: 0 or an errno */
static int
check_file (PlbCapture *self, int fd, guint64 *out_size)
{
  PlbFileState known = plb_capture_get_file_state (self);
  PlbTrailer trailer;
  struct stat status;

  if (fstat (fd, &status) != 0)
    return errno;

  /* Another window may have added edits of its own, or replaced the file while this one waited for it. */
  *out_size = (guint64) status.st_size;
  if (!S_ISREG (status.st_mode) || status.st_nlink == 0 || known.size == 0 || *out_size < known.size
      || plb_fingerprint_file (fd, known.size) != known.fingerprint
      || (*out_size != known.size && !plb_trailer_read (fd, *out_size, &trailer)))
    return ESTALE;
  return 0;
}

/* Returns: 0 or an errno */
static int
append_edits (PlbCapture *self, int fd, guint64 size)
{
  PlbTrailer trailer = { 0 };
  PlbBuffer bytes = { 0 };
  guint32 sequence = plb_trailer_read (fd, size, &trailer) ? trailer.sequence + 1
                                                           : plb_capture_get_file_state (self).next_sequence;

  guint n_edits = plb_capture_write_edits (self, &bytes, PLB_INDEX_STREAM, &sequence);
  plb_record_write_chunk (&bytes, PLB_INDEX_STREAM, sequence,
                          &(PlbRecord){ PLB_RECORD_END, .end.index = (gint64) trailer.index });

  int number = plb_write_at (fd, bytes.data, bytes.size, size) ? 0 : errno;
  plb_buffer_clear (&bytes);
  if (number == 0)
    plb_capture_forget_edits (self, n_edits);
  else if (ftruncate (fd, (off_t) size) != 0)
    return errno;
  return number;
}

static const char *
explain (int number)
{
  switch (number)
    {
    case ENOENT:
      return _ ("The file was moved or deleted. Put it back, or open it where it is now.");
    case ESTALE:
      return _ ("The file has changed since it was opened. Open it again.");
    case EWOULDBLOCK:
      return _ ("The file is still being recorded. Try again once that has stopped.");
    case EACCES:
    case EPERM:
    case EROFS:
      return _ ("The file is read-only. Make it writable, or work on a copy.");
    case ENOSPC:
    case EDQUOT:
      return _ ("The disk is full. Free some space.");
    default:
      return g_strerror (number);
    }
}

static gboolean
fail (int number, GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (number), explain (number));
  return FALSE;
}

int
plb_capture_lock_file (PlbCapture *self, const char *path, guint64 *out_size, GError **error)
{
  int fd = open (path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
  int number = fd < 0 ? errno : lock_file (fd);

  if (number == 0 && (number = check_file (self, fd, out_size)) == 0)
    return fd;
  if (fd >= 0)
    close (fd);
  fail (number, error);
  return -1;
}

gboolean
plb_capture_save_edits (PlbCapture *self, const char *path, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) saving = g_mutex_locker_new (&self->saving_mutex);
  guint64 size = 0;

  if (!plb_capture_has_unsaved_edits (self) || plb_capture_get_file_state (self).is_being_recorded)
    return TRUE;

  int fd = plb_capture_lock_file (self, path, &size, error);
  if (fd < 0)
    return FALSE;

  int number = append_edits (self, fd, size);
  if (close (fd) != 0 && number == 0)
    number = errno;
  return number == 0 || fail (number, error);
}
