#include "format/zip.h"

#include <stdlib.h>
#include <unistd.h>

#define END_SIZE 22
#define LOCATOR_SIZE 20
#define END64_SIZE 56
#define ENTRY_SIZE 46
#define LOCAL_SIZE 30
#define MAX_COMMENT_SIZE 65535
#define MAX_DIRECTORY_SIZE (64u << 20)
#define METHOD_STORED 0
#define METHOD_DEFLATED 8
#define FLAG_ENCRYPTED 1
#define EXTRA_ZIP64 1

bool
plb_read_fd (uint64_t offset, void *out, size_t size, void *user_data)
{
  return offset <= INT64_MAX && pread (*(int *) user_data, out, size, (off_t) offset) == (ssize_t) size;
}

static bool
read_range (const PlbZip *self, uint64_t offset, void *out, size_t size)
{
  return offset <= self->size && size <= self->size - offset
         && self->read (offset, out, size, self->user_data);
}

static bool
load (const PlbZip *self, uint64_t offset, uint64_t size, PlbBuffer *out)
{
  plb_buffer_reset (out);
  return size <= MAX_DIRECTORY_SIZE && size <= self->size && plb_buffer_grow (out, (size_t) size) != NULL
         && read_range (self, offset, out->data, out->size);
}

static bool
load_directory (const PlbZip *self, PlbBuffer *out)
{
  uint64_t tail_size = LOCATOR_SIZE + END_SIZE + MAX_COMMENT_SIZE;
  uint8_t end64[END64_SIZE];

  tail_size = tail_size < self->size ? tail_size : self->size;
  if (!load (self, self->size - tail_size, tail_size, out))
    return false;

  for (size_t back = END_SIZE; back <= out->size; back++)
    {
      const uint8_t *end = out->data + out->size - back;

      if (memcmp (end, "PK\5\6", 4) != 0 || plb_load_le (end + 20, 2) != back - END_SIZE)
        continue;
      if (out->size - back >= LOCATOR_SIZE && memcmp (end - LOCATOR_SIZE, "PK\6\7", 4) == 0
          && read_range (self, plb_load_le64 (end - LOCATOR_SIZE + 8), end64, sizeof end64)
          && memcmp (end64, "PK\6\6", 4) == 0)
        return load (self, plb_load_le64 (end64 + 48), plb_load_le64 (end64 + 40), out);
      return load (self, plb_load_le (end + 16, 4), plb_load_le (end + 12, 4), out);
    }
  return false;
}

/* Each of the three numbers that did not fit 32 bits is in an extra field. */
static void
widen (PlbCursor extra, uint64_t *const numbers[3])
{
  for (const uint8_t *header; (header = plb_cursor_take (&extra, 4)) != NULL;)
    {
      size_t size = (size_t) plb_load_le (header + 2, 2);
      const uint8_t *field = plb_cursor_take (&extra, size);

      for (size_t i = 0, at = 0; i < 3 && field != NULL && plb_load_le (header, 2) == EXTRA_ZIP64; i++)
        if (*numbers[i] == UINT32_MAX && at + 8 <= size)
          {
            *numbers[i] = plb_load_le64 (field + at);
            at += 8;
          }
    }
}

/* Leaves in @out's offset that of the entry's local header. Returns: false after the last entry */
static bool
next_entry (PlbCursor *directory, PlbZipEntry *out)
{
  const uint8_t *header;

  while ((header = plb_cursor_take (directory, ENTRY_SIZE)) != NULL && memcmp (header, "PK\1\2", 4) == 0)
    {
      uint64_t method = plb_load_le (header + 10, 2);
      size_t name_size = (size_t) plb_load_le (header + 28, 2);
      size_t extra_size = (size_t) plb_load_le (header + 30, 2);
      const uint8_t *name
          = plb_cursor_take (directory, name_size + extra_size + plb_load_le (header + 32, 2));

      if (name == NULL || name_size >= sizeof out->name || memchr (name, '\0', name_size) != NULL
          || (header[8] & FLAG_ENCRYPTED) != 0 || (method != METHOD_STORED && method != METHOD_DEFLATED))
        continue;
      memcpy (out->name, name, name_size);
      out->name[name_size] = '\0';
      out->is_stored = method == METHOD_STORED;
      out->size = plb_load_le (header + 20, 4);
      out->full_size = plb_load_le (header + 24, 4);
      out->offset = plb_load_le (header + 42, 4);
      widen (plb_cursor_over (name + name_size, extra_size),
             (uint64_t *const[]){ &out->full_size, &out->size, &out->offset });
      return true;
    }
  return false;
}

/* Aligning an archive pads the local header alone, so only that tells where the data begins. */
static bool
find_data (const PlbZip *self, PlbZipEntry *entry)
{
  uint8_t local[LOCAL_SIZE];

  if (!read_range (self, entry->offset, local, sizeof local) || memcmp (local, "PK\3\4", 4) != 0)
    return false;
  entry->offset += LOCAL_SIZE + plb_load_le (local + 26, 2) + plb_load_le (local + 28, 2);
  return entry->offset <= self->size && entry->size <= self->size - entry->offset;
}

bool
plb_zip_foreach (const PlbZip *self, const char *suffix, PlbZipFunc func, void *user_data)
{
  PlbBuffer bytes = { 0 };
  size_t suffix_length = strlen (suffix);
  bool has_stopped = false;
  PlbZipEntry entry;

  if (load_directory (self, &bytes))
    for (PlbCursor in = plb_cursor_over (bytes.data, bytes.size); !has_stopped && next_entry (&in, &entry);)
      {
        size_t length = strlen (entry.name);

        has_stopped = length >= suffix_length && strcmp (entry.name + length - suffix_length, suffix) == 0
                      && find_data (self, &entry) && func (&entry, user_data);
      }
  plb_buffer_clear (&bytes);
  return has_stopped;
}

bool
plb_zip_find_name (const PlbZip *self, const char *name, PlbZipEntry *out)
{
  plb_zip_find_names (self, &name, 1, out);
  return out->name[0] != '\0';
}

void
plb_zip_find_names (const PlbZip *self, const char *const *names, size_t count, PlbZipEntry *out)
{
  PlbBuffer bytes = { 0 };
  PlbZipEntry entry;

  memset (out, 0, count * sizeof *out);
  if (load_directory (self, &bytes))
    for (PlbCursor in = plb_cursor_over (bytes.data, bytes.size); next_entry (&in, &entry);)
      for (size_t i = 0; i < count; i++)
        if (out[i].name[0] == '\0' && strcmp (entry.name, names[i]) == 0 && find_data (self, &entry))
          out[i] = entry;
  plb_buffer_clear (&bytes);
}

bool
plb_zip_find_offset (const PlbZip *self, uint64_t offset, PlbZipEntry *out)
{
  PlbBuffer bytes = { 0 };
  bool has_entry = false;
  PlbZipEntry entry;

  /* Only the last entry that begins before @offset can hold it. */
  if (load_directory (self, &bytes))
    for (PlbCursor in = plb_cursor_over (bytes.data, bytes.size); next_entry (&in, &entry);)
      if (entry.offset < offset && (!has_entry || entry.offset > out->offset))
        {
          *out = entry;
          has_entry = true;
        }
  plb_buffer_clear (&bytes);
  return has_entry && out->is_stored && find_data (self, out) && offset - out->offset < out->size;
}
