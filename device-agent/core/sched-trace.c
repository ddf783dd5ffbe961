#include "core/sched-trace.h"

#include "core/pmus.h"
#include "core/trace-page.h"
#include "core/tracefs.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_PAGE_SIZE 65536
/* Of one core at one poll, so that a storm of switches cannot keep the agent from all else. */
#define MAX_READ_SIZE (2u << 20)
#define NAME_SIZE 16
/* Bits of prev_state. With none of the first, the thread could have gone on. */
#define STATE_BLOCKED 0xff
#define STATE_DEAD 0x30

typedef enum
{
  SWITCH,
  WAKEUP,
  NEW_TASK,
  N_KINDS,
  LOSS = N_KINDS,
} Kind;

enum
{
  FIELD_TID,
  FIELD_NAME,
  FIELD_DETAIL,
  FIELD_OTHER_TID,
  FIELD_OTHER_NAME,
  N_FIELDS,
};

static const char *const event_names[N_KINDS + 1]
    = { "sched/sched_switch", "sched/sched_wakeup", "task/task_newtask" };
static const char *const field_names[N_KINDS][N_FIELDS] = {
  [SWITCH] = { "prev_pid", "prev_comm", "prev_state", "next_pid", "next_comm" },
  [WAKEUP] = { "pid", "comm" },
  [NEW_TASK] = { "pid", "comm", "clone_flags", "common_pid" },
};

typedef struct
{
  int64_t time_ns;
  uint64_t serial;
  Kind kind;
  int core;
  int tid;
  int other_tid;
  uint64_t detail; /* of a loss, its count */
  int64_t end_ns;  /* of a loss */
  char name[NAME_SIZE];
  char other_name[NAME_SIZE];
} Event;

typedef struct
{
  int number;
  int fd;
  int64_t last_ns;
} Core;

struct PlbSchedTrace
{
  PlbTracefs *tracefs;
  PlbTraceField commit;
  int64_t ids[N_KINDS];
  PlbTraceField fields[N_KINDS][N_FIELDS];
  Core *cores;
  size_t n_cores;
  Event *events; /* read, but not yet given */
  size_t n_events;
  size_t room;
  uint64_t last_serial;
  uint8_t page[MAX_PAGE_SIZE];
};

static bool
read_formats (PlbSchedTrace *self)
{
  bool ok = plb_trace_field_find (
      plb_file_take (plb_tracefs_open (self->tracefs, "events/header_page"), NULL), "commit", &self->commit);

  for (Kind kind = 0; kind < N_KINDS && ok; kind++)
    {
      int fd = plb_tracefs_open (self->tracefs, "events/%s/format", event_names[kind]);
      const char *format = plb_file_read_lines (fd);

      ok = plb_parse_field_number (format, "ID:", &self->ids[kind]);
      for (size_t i = 0; ok && i < N_FIELDS && field_names[kind][i] != NULL; i++)
        ok = plb_trace_field_find (format, field_names[kind][i], &self->fields[kind][i]);
      plb_close (&fd);
    }
  errno = ENODATA;
  return ok;
}

static bool
open_cores (PlbSchedTrace *self)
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

PlbSchedTrace *
plb_sched_trace_new (const char *root)
{
  PlbTracefs *tracefs = plb_tracefs_start (root, event_names);

  if (tracefs == NULL)
    return NULL;

  PlbSchedTrace *self = plb_alloc (sizeof *self);
  self->tracefs = tracefs;
  if (read_formats (self) && open_cores (self))
    return self;

  int error = errno;
  plb_sched_trace_free (self);
  errno = error;
  return NULL;
}

void
plb_sched_trace_free (PlbSchedTrace *self)
{
  for (size_t i = 0; i < self->n_cores; i++)
    plb_close (&self->cores[i].fd);
  plb_tracefs_stop (self->tracefs);
  free (self->cores);
  free (self->events);
  free (self);
}

static Event *
add_event (PlbSchedTrace *self, Kind kind, const Core *core, int64_t time_ns)
{
  if (self->n_events == self->room)
    self->events = plb_resize (self->events, self->room = 2 * self->room + 256, sizeof *self->events);
  self->events[self->n_events] = (Event){ time_ns, ++self->last_serial, kind, core->number };
  return &self->events[self->n_events++];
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
    memcpy (out_name, page->record + field.offset, PLB_MIN (field.size, NAME_SIZE - 1));
}

static void
take_record (PlbSchedTrace *self, const Core *core, const PlbTracePage *page)
{
  int64_t id = (int64_t) plb_trace_field_read ((PlbTraceField){ 0, 2 }, page->record, page->size);
  Kind kind = 0;

  while (kind < N_KINDS && self->ids[kind] != id)
    kind++;
  if (kind == N_KINDS)
    return;

  const PlbTraceField *fields = self->fields[kind];
  Event *event = add_event (self, kind, core, page->time_ns);

  event->tid = (int) plb_trace_field_read (fields[FIELD_TID], page->record, page->size);
  event->other_tid = (int) plb_trace_field_read (fields[FIELD_OTHER_TID], page->record, page->size);
  event->detail = plb_trace_field_read (fields[FIELD_DETAIL], page->record, page->size);
  read_name (fields[FIELD_NAME], page, event->name);
  read_name (fields[FIELD_OTHER_NAME], page, event->other_name);
}

/* Returns: the time up to which the core has been read */
static int64_t
read_core (PlbSchedTrace *self, Core *core, int64_t now_ns)
{
  ssize_t size;

  for (size_t total = 0;
       core->last_ns <= now_ns && (size = read (core->fd, self->page, sizeof self->page)) > 0;)
    {
      PlbTracePage page = plb_trace_page_over (self->page, (size_t) size, self->commit);

      if (page.n_lost > 0)
        {
          Event *loss = add_event (self, LOSS, core, core->last_ns);

          loss->end_ns = page.time_ns;
          loss->detail = page.n_lost;
        }
      while (plb_trace_page_next (&page))
        take_record (self, core, &page);
      core->last_ns = page.time_ns;
      if ((total += (size_t) size) >= MAX_READ_SIZE)
        return PLB_MIN (core->last_ns, now_ns);
    }
  return now_ns;
}

static int
compare_events (const void *a, const void *b)
{
  const Event *first = a;
  const Event *second = b;

  if (first->time_ns != second->time_ns)
    return first->time_ns < second->time_ns ? -1 : 1;
  return first->serial < second->serial ? -1 : 1;
}

static void
give (PlbSchedule *schedule, const Event *event)
{
  PlbSighting who = { 0, event->tid, event->time_ns, event->name };

  if (event->kind == LOSS)
    plb_schedule_lose (schedule, event->core, event->time_ns, event->end_ns, event->detail);
  else if (event->kind == WAKEUP)
    plb_schedule_wake (schedule, who);
  else if (event->kind == NEW_TASK)
    {
      who.pid = event->detail & CLONE_THREAD ? 0 : who.tid;
      plb_schedule_begin (schedule, who, event->other_tid);
    }
  else
    {
      if (event->detail & STATE_DEAD)
        plb_schedule_end (schedule, who, event->core);
      else
        plb_schedule_switch_out (schedule, who, event->core,
                                 event->detail & STATE_BLOCKED ? PLB_THREAD_SLEEPING : PLB_THREAD_WAITING);
      plb_schedule_switch_in (
          schedule, (PlbSighting){ 0, event->other_tid, event->time_ns, event->other_name }, event->core);
    }
}

void
plb_sched_trace_read (PlbSchedTrace *self, PlbSchedule *schedule, int64_t now_ns)
{
  int64_t until_ns = now_ns;
  size_t n_given = 0;

  for (size_t i = 0; i < self->n_cores; i++)
    until_ns = read_core (self, &self->cores[i], until_ns);
  if (self->n_events == 0)
    return;

  qsort (self->events, self->n_events, sizeof *self->events, compare_events);
  for (; n_given < self->n_events && self->events[n_given].time_ns <= until_ns; n_given++)
    give (schedule, &self->events[n_given]);
  self->n_events -= n_given;
  memmove (self->events, self->events + n_given, self->n_events * sizeof *self->events);
}
