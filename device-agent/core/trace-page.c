#include "core/trace-page.h"

#include "core/files.h"

#include <stdio.h>
#include <string.h>

/* A record begins with a word: 5 bits of type or length, and 27 of time since the one before. */
#define TYPE_BITS 5
#define DELTA_BITS 27
#define WORD sizeof (uint32_t)
#define HAS_LOST (UINT64_C (1) << 31)
#define HAS_LOST_COUNT (UINT64_C (1) << 30)

enum
{
  TYPE_LONG_DATA = 0, /* from 1 to 28 it is the length of the data, in words */
  TYPE_PADDING = 29,
  TYPE_TIME_EXTEND,
  TYPE_TIME_STAMP,
};

/* A line is like "\tfield:char prev_comm[16];\toffset:8;\tsize:16;\tsigned:0;". */
bool
plb_trace_field_find (const char *format, const char *name, PlbTraceField *out_field)
{
  size_t length = strlen (name);

  for (const char *line = format; line != NULL; line = plb_next_line (line))
    {
      const char *rest = line + strcspn (line, ";\n");
      const char *bracket
          = rest > line && rest[-1] == ']' ? memrchr (line, '[', (size_t) (rest - line)) : NULL;
      const char *end = bracket != NULL ? bracket : rest;
      int64_t offset;
      int64_t size;

      if ((size_t) (end - line) <= length || end[-(ptrdiff_t) length - 1] != ' '
          || strncmp (end - length, name, length) != 0 || strncmp (rest, ";\toffset:", 9) != 0)
        continue;
      rest += 9;
      if (plb_parse_numbers (&rest, &offset, 1) != 1 || strncmp (rest, ";\tsize:", 7) != 0)
        continue;
      rest += 7;
      if (plb_parse_numbers (&rest, &size, 1) != 1 || offset < 0 || offset > UINT16_MAX || size <= 0
          || size > UINT16_MAX)
        continue;
      *out_field = (PlbTraceField){ (size_t) offset, (size_t) size };
      return true;
    }
  return false;
}

/* Every device that the agent runs on is little-endian. */
uint64_t
plb_trace_field_read (PlbTraceField field, const uint8_t *record, size_t size)
{
  uint64_t value = 0;

  if (field.offset + field.size <= size)
    memcpy (&value, record + field.offset, PLB_MIN (field.size, sizeof value));
  return value;
}

PlbTracePage
plb_trace_page_over (const uint8_t *data, size_t size, PlbTraceField commit)
{
  uint64_t flags = plb_trace_field_read (commit, data, size);
  size_t start = commit.offset + commit.size;
  size_t length = flags & (HAS_LOST_COUNT - 1);
  PlbTracePage self = { .time_ns = (int64_t) plb_trace_field_read ((PlbTraceField){ 0, 8 }, data, size) };

  if (start + length > size)
    return self;
  self.next = data + start;
  self.left = length;
  if (flags & HAS_LOST_COUNT)
    self.n_lost = plb_trace_field_read ((PlbTraceField){ start + length, commit.size }, data, size);
  if (flags & HAS_LOST)
    self.n_lost = PLB_MAX (self.n_lost, 1);
  return self;
}

bool
plb_trace_page_next (PlbTracePage *self)
{
  while (self->left >= 2 * WORD)
    {
      uint32_t words[2];

      memcpy (words, self->next, sizeof words);

      unsigned type = words[0] & ((1u << TYPE_BITS) - 1);
      uint64_t delta = words[0] >> TYPE_BITS;
      uint64_t size = type > TYPE_PADDING                              ? 2 * WORD
                      : type == TYPE_PADDING || type == TYPE_LONG_DATA ? WORD + (uint64_t) words[1]
                                                                       : WORD + type * WORD;
      size_t header_size = type == TYPE_LONG_DATA ? 2 * WORD : WORD;

      if ((type == TYPE_PADDING && delta == 0) || size > self->left || size < header_size)
        return false;
      if (type > TYPE_PADDING)
        delta |= (uint64_t) words[1] << DELTA_BITS;
      self->time_ns = plb_wrapping_add (type == TYPE_TIME_STAMP ? 0 : self->time_ns, (int64_t) delta);
      self->record = self->next + header_size;
      self->size = (size_t) size - header_size;
      self->next += size;
      self->left -= (size_t) size;
      if (type < TYPE_PADDING)
        return true;
    }
  return false;
}
