#include "core/trace-reader.h"

#include "core/files.h"
#include "core/pmus.h"
#include "core/trace-page.h"
#include "core/tracefs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_PAGE_SIZE 65536
/* Of one core at one poll, so that a storm of events cannot keep the agent from all else. */
#define MAX_READ_SIZE (2u << 20)

typedef struct
{
  int64_t id; /* -1 if the kernel lacks the event */
  PlbTraceField numbers[PLB_TRACE_MAX_NUMBERS];
  PlbTraceField names[PLB_TRACE_MAX_NAMES];
} Format;

typedef struct
{
  int number;
  int fd;
  int64_t last_ns;    /* of its last record */
  int64_t drained_ns; /* when it last had no more */
} Core;

struct PlbTraceReader
{
  PlbTracefs *tracefs;
  PlbTraceField commit;
  Format formats[PLB_TRACE_MAX_KINDS];
  int n_kinds;
  Core *cores;
  size_t n_cores;
  PlbTraceRecord *records; /* read, but not yet given */
  size_t n_records;
  size_t room;
  uint64_t last_serial;
  uint8_t page[MAX_PAGE_SIZE];
};

static bool
find_fields (const char *text, const char *const *names, size_t count, PlbTraceField *out_fields)
{
  for (size_t i = 0; i < count; i++)
    if (names[i] != NULL && !plb_trace_field_find (text, names[i], &out_fields[i]))
      return false;
  return true;
}

static bool
read_formats (PlbTraceReader *self, const PlbTraceKind *kinds)
{
  bool ok = plb_trace_field_find (
      plb_file_take (plb_tracefs_open (self->tracefs, "events/header_page"), NULL), "commit", &self->commit);

  for (int i = 0; i < self->n_kinds && ok; i++)
    {
      Format *format = &self->formats[i];
      int fd = plb_tracefs_open (self->tracefs, "events/%s/format", kinds[i].event);
      const char *text = plb_file_read_lines (fd);

      format->id = -1;
      ok = (text == NULL && kinds[i].is_optional)
           || (plb_parse_field_number (text, "ID:", &format->id)
               && find_fields (text, kinds[i].numbers, PLB_TRACE_MAX_NUMBERS, format->numbers)
               && find_fields (text, kinds[i].names, PLB_TRACE_MAX_NAMES, format->names));
      plb_close (&fd);
    }
  errno = ENODATA;
  return ok;
}

static bool
open_cores (PlbTraceReader *self)
{
  int fd = plb_tracefs_open (self->tracefs, "per_cpu");
  size_t count;
  int *numbers = plb_folder_take_numbers (fd >= 0 ? fdopendir (fd) : NULL, "cpu", &count);
  bool ok = count > 0;

  self->cores = plb_alloc ((count + 1) * sizeof *self->cores);
  for (size_t i = 0; i < count && ok && numbers[i] < PLB_MAX_CORES; i++)
    {
      fd = plb_tracefs_open (self->tracefs, "per_cpu/cpu%d/trace_pipe_raw", numbers[i]);
      self->cores[self->n_cores++] = (Core){ numbers[i], fd };
      ok = fd >= 0;
    }
  free (numbers);
  return ok;
}

PlbTraceReader *
plb_trace_reader_new (const char *root, const PlbTraceKind *kinds, size_t n_kinds)
{
  const char *events[PLB_TRACE_MAX_KINDS + 1] = { NULL };

  for (size_t i = 0, count = 0; i < n_kinds; i++)
    if (!kinds[i].is_optional || plb_tracefs_try (root, kinds[i].event) == 0)
      events[count++] = kinds[i].event;

  PlbTracefs *tracefs = plb_tracefs_start (root, events);
  if (tracefs == NULL)
    return NULL;

  PlbTraceReader *self = plb_alloc (sizeof *self);
  self->tracefs = tracefs;
  self->n_kinds = (int) n_kinds;
  if (read_formats (self, kinds) && open_cores (self))
    return self;

  int error = errno;
  plb_trace_reader_free (self);
  errno = error;
  return NULL;
}

void
plb_trace_reader_free (PlbTraceReader *self)
{
  for (size_t i = 0; i < self->n_cores; i++)
    plb_close (&self->cores[i].fd);
  plb_tracefs_stop (self->tracefs);
  free (self->cores);
  free (self->records);
  free (self);
}

static PlbTraceRecord *
add_record (PlbTraceReader *self, int kind, const Core *core, int64_t time_ns)
{
  if (self->n_records == self->room)
    self->records = plb_resize (self->records, self->room = 2 * self->room + 256, sizeof *self->records);
  self->records[self->n_records]
      = (PlbTraceRecord){ time_ns, kind, core->number, .serial = ++self->last_serial };
  return &self->records[self->n_records++];
}

/* A name that is not an array, but the place of a string in the record, is 4 bytes: its offset and length. */
static void
read_name (PlbTraceField field, const PlbTracePage *page, char *out_name)
{
  if (field.size == 4)
    {
      uint64_t place = plb_trace_field_read (field, page->record, page->size);

      field = (PlbTraceField){ place & 0xffff, place >> 16 & 0xffff };
    }
  if (field.offset + field.size <= page->size)
    memcpy (out_name, page->record + field.offset, PLB_MIN (field.size, PLB_TRACE_NAME_SIZE - 1));
}

static void
take_record (PlbTraceReader *self, const Core *core, const PlbTracePage *page)
{
  int64_t id = (int64_t) plb_trace_field_read ((PlbTraceField){ 0, 2 }, page->record, page->size);
  int kind = 0;

  while (kind < self->n_kinds && self->formats[kind].id != id)
    kind++;
  if (kind == self->n_kinds)
    return;

  const Format *format = &self->formats[kind];
  PlbTraceRecord *record = add_record (self, kind, core, page->time_ns);

  for (size_t i = 0; i < PLB_TRACE_MAX_NUMBERS; i++)
    record->numbers[i] = plb_trace_field_read (format->numbers[i], page->record, page->size);
  for (size_t i = 0; i < PLB_TRACE_MAX_NAMES; i++)
    read_name (format->names[i], page, record->names[i]);
}

/* Returns: the time up to which the core has been read */
static int64_t
read_core (PlbTraceReader *self, Core *core, int64_t now_ns)
{
  ssize_t size;

  for (size_t total = 0;
       core->last_ns <= now_ns && (size = read (core->fd, self->page, sizeof self->page)) > 0;)
    {
      PlbTracePage page = plb_trace_page_over (self->page, (size_t) size, self->commit);

      if (page.n_lost > 0)
        {
          int64_t start_ns = PLB_MIN (PLB_MAX (core->last_ns, core->drained_ns), page.time_ns);
          PlbTraceRecord *record = add_record (self, PLB_TRACE_LOSS, core, start_ns);

          record->loss.end_ns = page.time_ns;
          record->loss.count = page.n_lost;
        }
      while (plb_trace_page_next (&page))
        take_record (self, core, &page);
      core->last_ns = page.time_ns;
      if ((total += (size_t) size) >= MAX_READ_SIZE)
        return PLB_MIN (core->last_ns, now_ns);
    }
  core->drained_ns = now_ns;
  return now_ns;
}

static int
compare_records (const void *a, const void *b)
{
  const PlbTraceRecord *first = a;
  const PlbTraceRecord *second = b;

  if (first->time_ns != second->time_ns)
    return first->time_ns < second->time_ns ? -1 : 1;
  return first->serial < second->serial ? -1 : 1;
}

void
plb_trace_reader_read (PlbTraceReader *self, int64_t now_ns, PlbTraceFunc give, void *user_data)
{
  int64_t until_ns = now_ns;
  size_t n_given = 0;

  for (size_t i = 0; i < self->n_cores; i++)
    until_ns = read_core (self, &self->cores[i], until_ns);
  if (self->n_records == 0)
    return;

  qsort (self->records, self->n_records, sizeof *self->records, compare_records);
  for (; n_given < self->n_records && self->records[n_given].time_ns <= until_ns; n_given++)
    give (&self->records[n_given], user_data);
  self->n_records -= n_given;
  memmove (self->records, self->records + n_given, self->n_records * sizeof *self->records);
}
