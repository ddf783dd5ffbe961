#include "config.h"

#include "exchange/walk/spool.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "capture/files.h"

#define RECORDS_PER_CHECK 4096

typedef struct
{
  guint64 offset;
  gsize size;
} Extent;

/* One track's records: each a time (delta) and a block. */
typedef struct
{
  GArray *extents;
  PlbBuffer rest;
  guint64 count;
  gint64 last_ns;
  gboolean is_unsorted;
} Bin;

struct PlbSpool
{
  gsize memory_size;
  GCancellable *cancellable;
  GError *error;
  GHashTable *bins;
  gsize size; /* of their rests */
  int fd;
  guint64 file_size;
};

static void
bin_free (gpointer data)
{
  Bin *bin = data;

  g_array_unref (bin->extents);
  plb_buffer_clear (&bin->rest);
  g_free (bin);
}

PlbSpool *
plb_spool_new (gsize memory_size, GCancellable *cancellable)
{
  PlbSpool *self = g_new (PlbSpool, 1);

  *self = (PlbSpool){ memory_size, cancellable != NULL ? g_object_ref (cancellable) : NULL,
                      .bins = g_hash_table_new_full (NULL, NULL, NULL, bin_free), .fd = -1 };
  return self;
}

void
plb_spool_free (PlbSpool *self)
{
  g_clear_object (&self->cancellable);
  g_clear_error (&self->error);
  g_hash_table_unref (self->bins);
  if (self->fd >= 0)
    close (self->fd);
  g_free (self);
}

static void
fail (PlbSpool *self, int code)
{
  if (self->error == NULL)
    g_set_error (&self->error, G_IO_ERROR, g_io_error_from_errno (code),
                 _ ("Sorting its events takes a temporary file, which failed: %s. Free some space, or set "
                    "TMPDIR to a folder that has more."),
                 g_strerror (code));
}

static void
write_bin (gpointer track, gpointer data, gpointer user_data)
{
  PlbSpool *self = user_data;
  Bin *bin = data;

  if (bin->rest.size == 0 || self->error != NULL)
    return;
  if ((self->fd < 0 && (self->fd = plb_open_scratch_file ()) < 0)
      || !plb_write_at (self->fd, bin->rest.data, bin->rest.size, self->file_size))
    fail (self, errno);
  g_array_append_vals (bin->extents, &(Extent){ self->file_size, bin->rest.size }, 1);
  self->file_size += bin->rest.size;
  self->size -= bin->rest.size;
  plb_buffer_clear (&bin->rest);
}

void
plb_spool_add (PlbSpool *self, const PlbTrack *track, gint64 time_ns, const PlbBuffer *record)
{
  Bin *bin = g_hash_table_lookup (self->bins, track);

  if (self->error != NULL)
    return;
  if (bin == NULL)
    {
      bin = g_new0 (Bin, 1);
      bin->extents = g_array_new (FALSE, FALSE, sizeof (Extent));
      g_hash_table_insert (self->bins, (gpointer) track, bin);
    }

  self->size -= bin->rest.size;
  plb_buffer_put_signed (&bin->rest, plb_wrapping_sub (time_ns, bin->last_ns));
  plb_buffer_put_block (&bin->rest, record);
  self->size += bin->rest.size;
  bin->is_unsorted |= bin->count++ > 0 && time_ns < bin->last_ns;
  bin->last_ns = time_ns;
  if (bin->rest.failed)
    g_error ("out of memory");
  if (self->size > self->memory_size)
    g_hash_table_foreach (self->bins, write_bin, self);
}

gboolean
plb_spool_check (PlbSpool *self, GError **error)
{
  if (self->error == NULL && !g_cancellable_set_error_if_cancelled (self->cancellable, &self->error))
    return TRUE;
  g_propagate_error (error, g_error_copy (self->error));
  return FALSE;
}

guint64
plb_spool_count (PlbSpool *self, const PlbTrack *track)
{
  const Bin *bin = g_hash_table_lookup (self->bins, track);

  return bin != NULL ? bin->count : 0;
}

typedef struct
{
  PlbSpool *spool;
  PlbSortedFunc func;
  gpointer user_data;
  PlbSorter *sorter; /* nullable */
  gint64 time_ns;
  guint n_given;
  gboolean is_stopped;
} Reading;

static gboolean
go_on (Reading *self, gboolean ok)
{
  self->is_stopped
      = !ok || (++self->n_given % RECORDS_PER_CHECK == 0 && !plb_spool_check (self->spool, NULL));
  return !self->is_stopped;
}

static gboolean
give (gint64 time_ns, PlbCursor record, gpointer user_data)
{
  Reading *self = user_data;

  return go_on (self, self->func (time_ns, record, self->user_data));
}

static void
read_records (Reading *self, const guint8 *data, gsize size)
{
  for (PlbCursor in = plb_cursor_over (data, size); in.left > 0 && !self->is_stopped;)
    {
      self->time_ns = plb_wrapping_add (self->time_ns, plb_cursor_signed (&in));

      PlbCursor record = plb_cursor_block (&in);
      if (self->sorter == NULL)
        give (self->time_ns, record, self);
      else
        go_on (self, plb_sorter_add (self->sorter, self->time_ns,
                                     &(PlbBuffer){ (guint8 *) record.at, record.left }, &self->spool->error));
    }
}

gboolean
plb_spool_read (PlbSpool *self, const PlbTrack *track, PlbSortedFunc func, gpointer user_data, GError **error)
{
  const Bin *bin = g_hash_table_lookup (self->bins, track);

  if (!plb_spool_check (self, error))
    return FALSE;
  if (bin == NULL)
    return TRUE;

  g_autoptr (PlbSorter) sorter = bin->is_unsorted ? plb_sorter_new (self->memory_size) : NULL;
  Reading reading = { self, func, user_data, sorter };

  for (guint i = 0; i < bin->extents->len && !reading.is_stopped && self->error == NULL; i++)
    {
      Extent extent = g_array_index (bin->extents, Extent, i);
      g_autofree guint8 *data = g_malloc (extent.size);
      gssize count = plb_read_at (self->fd, data, extent.size, extent.offset);

      if (count == (gssize) extent.size)
        read_records (&reading, data, extent.size);
      else
        fail (self, count < 0 ? errno : EIO);
    }
  if (self->error == NULL)
    read_records (&reading, bin->rest.data, bin->rest.size);
  if (sorter != NULL && self->error == NULL)
    plb_sorter_drain (sorter, G_MAXINT64, give, &reading, &self->error);

  /* A callback that stopped has its own error, which may be in the same place. */
  if (self->error != NULL && (error == NULL || *error == NULL))
    plb_spool_check (self, error);
  return self->error == NULL && !reading.is_stopped;
}

void
plb_spool_put_text (PlbBuffer *record, const char *text)
{
  const char *end = text;

  while ((signed char) *end > 0)
    end++;

  g_autofree char *repaired
      = *end == '\0' || g_utf8_validate (end, -1, NULL) ? NULL : g_utf8_make_valid (text, -1);
  plb_buffer_put_string (record, repaired != NULL ? repaired : text);
}
