#include "config.h"

#include "exchange/builder/sorter.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>
#include <zstd.h>

#include "capture/files.h"

/* A merge holds one block of each run. */
#define BLOCK_SIZE (64u << 10)
/* Sorted records lie all over the arena, so they are asked for this far ahead. */
#define PREFETCH 16

typedef struct
{
  gint64 time_ns;
  guint32 offset; /* in the arena, so also the order of arrival */
  guint32 size;
} Entry;

typedef struct
{
  guint32 stored_size;
  guint32 size;
} BlockHeader;

/* In the file it is blocks, each a zstd frame of records: a time (delta) and the bytes. */
typedef struct
{
  guint64 offset;
  guint64 end;
  PlbBuffer block;
  PlbCursor rest;
  gint64 time_ns;
  PlbCursor record;
} Run;

struct PlbSorter
{
  gsize memory_size;
  PlbBuffer arena;
  GArray *entries;

  int fd;
  guint64 file_size;
  GPtrArray *runs; /* a heap, by each one's next record */
  PlbBuffer stored;
  ZSTD_CCtx *compressor;
  ZSTD_DCtx *decompressor;
};

static void
run_free (Run *run)
{
  plb_buffer_clear (&run->block);
  g_free (run);
}

PlbSorter *
plb_sorter_new (gsize memory_size)
{
  PlbSorter *self = g_new0 (PlbSorter, 1);

  self->memory_size = memory_size;
  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  self->fd = -1;
  self->runs = g_ptr_array_new ();
  return self;
}

void
plb_sorter_free (PlbSorter *self)
{
  for (guint i = 0; i < self->runs->len; i++)
    run_free (self->runs->pdata[i]);
  g_ptr_array_unref (self->runs);
  g_array_unref (self->entries);
  plb_buffer_clear (&self->arena);
  plb_buffer_clear (&self->stored);
  ZSTD_freeCCtx (self->compressor);
  ZSTD_freeDCtx (self->decompressor);
  if (self->fd >= 0)
    close (self->fd);
  g_free (self);
}

static gboolean
fail (int code, GError **error)
{
  g_set_error (
      error, G_IO_ERROR, g_io_error_from_errno (code),
      _ ("Sorting its events takes a temporary file, which failed: %s. Free some space, or set TMPDIR "
         "to a folder that has more."),
      g_strerror (code));
  return FALSE;
}

static guint
skip_rising (const Entry *entries, guint at, guint count)
{
  while (at + 1 < count && entries[at].time_ns <= entries[at + 1].time_ns)
    at++;
  return MIN (at + 1, count);
}

/* Returns: FALSE unless the keys are few, as tracks are */
static gboolean
sort_by_counting (Entry *entries, guint count)
{
  gint64 most = 0;

  for (guint i = 0; i < count; i++)
    if (entries[i].time_ns < 0 || (most = MAX (most, entries[i].time_ns)) >= count)
      return FALSE;

  g_autofree guint *places = g_new0 (guint, (gsize) most + 2);
  g_autofree Entry *copy = g_memdup2 (entries, count * sizeof (Entry));

  for (guint i = 0; i < count; i++)
    places[copy[i].time_ns + 1]++;
  for (gint64 key = 0; key < most; key++)
    places[key + 1] += places[key];
  for (guint i = 0; i < count; i++)
    entries[places[copy[i].time_ns]++] = copy[i];
  return TRUE;
}

/* Traces are mostly long stretches in order, so merging those takes few passes. */
static void
sort_entries (GArray *array)
{
  guint count = array->len;
  Entry *from = (Entry *) array->data;

  if (skip_rising (from, 0, count) == count || sort_by_counting (from, count))
    return;

  g_autofree Entry *spare = g_new (Entry, count);
  Entry *to = spare;

  for (guint n_merges = 2; n_merges > 1;)
    {
      Entry *merged = to;

      n_merges = 0;
      for (guint at = 0; at < count; n_merges++)
        {
          guint middle = skip_rising (from, at, count);
          guint end = skip_rising (from, middle, count);

          for (guint left = at, right = middle; at < end; at++)
            to[at] = right == end || (left < middle && from[left].time_ns <= from[right].time_ns)
                         ? from[left++]
                         : from[right++];
        }
      to = from;
      from = merged;
    }
  if (from == spare)
    memcpy (array->data, spare, count * sizeof (Entry));
}

/* Earlier runs lie earlier in the file. */
static gboolean
is_before (const Run *run, const Run *other)
{
  return run->time_ns != other->time_ns ? run->time_ns < other->time_ns : run->end < other->end;
}

static void
sift_down (GPtrArray *heap, guint at)
{
  for (guint child; (child = 2 * at + 1) < heap->len; at = child)
    {
      Run *run = heap->pdata[at];

      child += child + 1 < heap->len && is_before (heap->pdata[child + 1], heap->pdata[child]);
      if (!is_before (heap->pdata[child], run))
        return;
      heap->pdata[at] = heap->pdata[child];
      heap->pdata[child] = run;
    }
}

static gboolean
read_block (PlbSorter *self, Run *run, GError **error)
{
  BlockHeader header;

  errno = EIO;
  plb_buffer_reset (&self->stored);
  plb_buffer_reset (&run->block);
  if (plb_read_at (self->fd, &header, sizeof header, run->offset) != sizeof header
      || plb_buffer_grow (&self->stored, header.stored_size) == NULL
      || plb_buffer_grow (&run->block, header.size) == NULL
      || plb_read_at (self->fd, self->stored.data, header.stored_size, run->offset + sizeof header)
             != header.stored_size
      || ZSTD_decompressDCtx (self->decompressor, run->block.data, header.size, self->stored.data,
                              header.stored_size)
             != header.size)
    return fail (errno, error);
  run->offset += sizeof header + header.stored_size;
  run->rest = plb_cursor_over (run->block.data, header.size);
  return TRUE;
}

static gboolean
read_record (PlbSorter *self, Run *run, GError **error)
{
  if (run->rest.left == 0 && !read_block (self, run, error))
    return FALSE;
  run->time_ns = plb_wrapping_add (run->time_ns, plb_cursor_signed (&run->rest));
  run->record = plb_cursor_block (&run->rest);
  return TRUE;
}

static gboolean
write_block (PlbSorter *self, PlbBuffer *block, GError **error)
{
  gsize bound = ZSTD_compressBound (block->size);

  plb_buffer_reset (&self->stored);
  if (block->failed || plb_buffer_grow (&self->stored, sizeof (BlockHeader) + bound) == NULL)
    return fail (ENOMEM, error);

  gsize size = ZSTD_compressCCtx (self->compressor, self->stored.data + sizeof (BlockHeader), bound,
                                  block->data, block->size, -1);
  if (ZSTD_isError (size))
    return fail (ENOMEM, error);

  memcpy (self->stored.data, &(BlockHeader){ (guint32) size, (guint32) block->size }, sizeof (BlockHeader));
  if (!plb_write_at (self->fd, self->stored.data, sizeof (BlockHeader) + size, self->file_size))
    return fail (errno, error);
  self->file_size += sizeof (BlockHeader) + size;
  plb_buffer_reset (block);
  return TRUE;
}

static gboolean
write_run (PlbSorter *self, Run *run, GError **error)
{
  gint64 previous_ns = 0;

  sort_entries (self->entries);
  run->offset = self->file_size;
  for (guint i = 0; i < self->entries->len; i++)
    {
      const Entry *entry = &g_array_index (self->entries, Entry, i);

      if (i + PREFETCH < self->entries->len)
        __builtin_prefetch (self->arena.data + entry[PREFETCH].offset);
      plb_buffer_put_signed (&run->block, plb_wrapping_sub (entry->time_ns, previous_ns));
      plb_buffer_put_varint (&run->block, entry->size);
      plb_buffer_put (&run->block, self->arena.data + entry->offset, entry->size);
      previous_ns = entry->time_ns;
      if ((run->block.size >= BLOCK_SIZE || i + 1 == self->entries->len)
          && !write_block (self, &run->block, error))
        return FALSE;
    }
  run->end = self->file_size;
  return read_record (self, run, error);
}

static gboolean
spill (PlbSorter *self, GError **error)
{
  if (self->fd < 0)
    {
      if ((self->fd = plb_open_scratch_file ()) < 0)
        return fail (errno, error);
      self->compressor = ZSTD_createCCtx ();
      self->decompressor = ZSTD_createDCtx ();
    }

  Run *run = g_new0 (Run, 1);
  if (!write_run (self, run, error))
    {
      run_free (run);
      return FALSE;
    }
  g_ptr_array_add (self->runs, run);
  g_array_set_size (self->entries, 0);
  plb_buffer_reset (&self->arena);
  return TRUE;
}

gboolean
plb_sorter_add (PlbSorter *self, gint64 time_ns, const PlbBuffer *record, GError **error)
{
  Entry entry = { time_ns, (guint32) self->arena.size, (guint32) record->size };

  plb_buffer_put (&self->arena, record->data, record->size);
  if (record->failed || self->arena.failed)
    return fail (ENOMEM, error);
  g_array_append_val (self->entries, entry);
  /* Sorting takes a second copy of the entries. */
  return self->arena.size + 2 * sizeof entry * self->entries->len < self->memory_size || spill (self, error);
}

static gboolean
advance_first_run (PlbSorter *self, GError **error)
{
  Run *run = self->runs->pdata[0];

  if (run->rest.left == 0 && run->offset == run->end)
    run_free (g_ptr_array_remove_index_fast (self->runs, 0));
  else if (!read_record (self, run, error))
    return FALSE;
  sift_down (self->runs, 0);
  return TRUE;
}

static void
drop_entries (PlbSorter *self, guint count)
{
  GArray *kept = g_array_new (FALSE, FALSE, sizeof (Entry));
  PlbBuffer arena = { 0 };

  for (guint i = count; i < self->entries->len; i++)
    {
      Entry entry = g_array_index (self->entries, Entry, i);

      plb_buffer_put (&arena, self->arena.data + entry.offset, entry.size);
      entry.offset = (guint32) (arena.size - entry.size);
      g_array_append_val (kept, entry);
    }
  if (arena.failed)
    g_error ("out of memory");
  plb_buffer_clear (&self->arena);
  g_array_unref (self->entries);
  self->arena = arena;
  self->entries = kept;
}

gboolean
plb_sorter_drain (PlbSorter *self, gint64 time_ns, PlbSortedFunc func, gpointer user_data, GError **error)
{
  guint taken = 0;

  /* Whoever takes the records needs the memory more. */
  if (self->runs->len > 0 && self->entries->len > 0)
    {
      if (!spill (self, error))
        return FALSE;
      drop_entries (self, 0);
    }
  sort_entries (self->entries);
  for (guint i = self->runs->len / 2; i > 0; i--)
    sift_down (self->runs, i - 1);

  for (gboolean goes_on = TRUE; goes_on && self->runs->len > 0;)
    {
      const Run *run = self->runs->pdata[0];

      if (run->time_ns >= time_ns)
        break;
      goes_on = func (run->time_ns, run->record, user_data);
      if (!advance_first_run (self, error))
        return FALSE;
    }
  for (gboolean goes_on = TRUE; goes_on && taken < self->entries->len; taken++)
    {
      const Entry *entry = &g_array_index (self->entries, Entry, taken);

      if (entry->time_ns >= time_ns)
        break;
      goes_on
          = func (entry->time_ns, plb_cursor_over (self->arena.data + entry->offset, entry->size), user_data);
    }
  if (taken > 0)
    drop_entries (self, taken);
  return TRUE;
}
