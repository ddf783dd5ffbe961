/* Kernel events that make slices: atrace's markers, drivers' copies of those, interrupts and suspends. */
#include "config.h"

#include <glib/gi18n.h>

#include "catalog/decimal.h"
#include "exchange/system/kernel.h"

typedef struct
{
  char kind;
  int pid; /* 0 for none */
  PlbText track;
  PlbText name;
  double value;
  gint64 cookie;
} Marker;

static void
add_slice (PlbKernel *self, guint32 track, PlbSlicePhase phase, guint64 cookie, gint64 time_ns, PlbText name)
{
  g_string_append_len (g_string_truncate (self->scratch, 0), name.at, (gssize) name.size);
  plb_builder_add_slice (self->builder,
                         &(PlbSlice){ track, phase, cookie, time_ns, .name = self->scratch->str });
}

static guint32
get_core_track (PlbKernel *self, const PlbKernelEvent *event, PlbTopic topic)
{
  return plb_system_tracks_get_numbered (self->tracks, topic, event->core, plb_text_of (NULL));
}

/* Every core's idle thread has the id 0. */
static guint32
get_thread_track (PlbKernel *self, const PlbKernelEvent *event)
{
  if (event->tid <= 0)
    return get_core_track (self, event, PLB_TOPIC_IDLE_SLICES);
  return plb_builder_get_thread_track (
      self->builder, plb_tasks_get_thread (self->tasks, event->tid, event->time_ns, plb_text_of (NULL)));
}

static guint32
get_process_track (PlbKernel *self, const Marker *marker, gint64 time_ns)
{
  gboolean is_counter = marker->kind == 'C';
  char id[sizeof "process.counter." + PLB_NAME_SIZE];

  if (marker->pid <= 0)
    return plb_system_tracks_get_named (
        self->tracks, is_counter ? PLB_TOPIC_KERNEL_COUNTER : PLB_TOPIC_KERNEL_ASYNC, marker->track);

  char *name = g_stpcpy (id, is_counter ? "process.counter." : "process.async.");
  return plb_builder_get_track (
      self->builder, &(PlbTrackRecord){ .owner = plb_tasks_get_process (self->tasks, marker->pid, time_ns),
                                        .kind = is_counter ? PLB_TRACK_GAUGE : PLB_TRACK_SLICES,
                                        .name = id,
                                        .has_instance = TRUE,
                                        .instance = marker->pid,
                                        .title = plb_text_copy (marker->track, name, PLB_NAME_SIZE) });
}

static gboolean
add_marker (PlbKernel *self, const PlbKernelEvent *event, const Marker *marker)
{
  /* The builder's cookie 0 nests. */
  guint64 cookie = marker->cookie != 0 ? (guint64) marker->cookie : (guint64) G_MININT64;
  gint64 time_ns = event->time_ns;
  PlbText none = plb_text_of (NULL);

  switch (marker->kind)
    {
    case 'B':
    case 'I':
      add_slice (self, get_thread_track (self, event),
                 marker->kind == 'B' ? PLB_SLICE_BEGIN : PLB_SLICE_WHOLE, 0, time_ns, marker->name);
      return TRUE;
    case 'E':
      add_slice (self, get_thread_track (self, event), PLB_SLICE_END, 0, time_ns, none);
      return TRUE;
    case 'C':
      plb_builder_add_point (self->builder, get_process_track (self, marker, time_ns), time_ns,
                             marker->value);
      return TRUE;
    case 'S':
    case 'G':
    case 'N':
      add_slice (self, get_process_track (self, marker, time_ns),
                 marker->kind == 'N' ? PLB_SLICE_WHOLE : PLB_SLICE_BEGIN, cookie, time_ns, marker->name);
      return TRUE;
    case 'F':
    case 'H':
      add_slice (self, get_process_track (self, marker, time_ns), PLB_SLICE_END, cookie, time_ns, none);
      return TRUE;
    default:
      return FALSE;
    }
}

static gboolean
parse_number (PlbText text, Marker *marker)
{
  PlbText rest = text;
  char digits[64];

  if (plb_text_eat_integer (&rest, &marker->cookie) && rest.size == 0)
    {
      marker->value = (double) marker->cookie;
      return TRUE;
    }
  return marker->kind == 'C' && text.size < sizeof digits
         && plb_parse_real (plb_text_copy (text, digits, sizeof digits), &marker->value);
}

/* "NAME|NUMBER". Names hold bars now and then, and Chrome puts its category after the number. */
static gboolean
parse_name_and_number (PlbText text, Marker *marker)
{
  PlbText rest = text;

  marker->name = plb_text_cut (&rest, '|');
  while (rest.size > 0)
    {
      PlbText part = plb_text_cut (&rest, '|');

      if (parse_number (plb_text_trim (part), marker))
        return TRUE;
      marker->name.size += 1 + part.size;
    }
  return FALSE;
}

static gboolean
parse_marker (PlbText text, Marker *marker)
{
  gint64 pid = 0;

  marker->kind = *plb_text_cut (&text, '|').at;

  PlbText digits = plb_text_cut (&text, '|');
  if (!plb_text_eat_integer (&digits, &pid) && marker->kind != 'E')
    return FALSE;
  marker->pid = (int) pid;
  if (marker->kind == 'G' || marker->kind == 'H' || marker->kind == 'N')
    marker->track = plb_text_cut (&text, '|');
  marker->name = text;

  switch (marker->kind)
    {
    case 'C':
    case 'S':
    case 'F':
      if (!parse_name_and_number (text, marker))
        return FALSE;
      marker->track = marker->name;
      return TRUE;
    case 'G':
      return parse_name_and_number (text, marker);
    case 'H':
      return parse_number (text, marker) || parse_name_and_number (text, marker);
    default:
      return TRUE;
    }
}

static gboolean
take_print (PlbKernel *self, const PlbKernelEvent *event)
{
  PlbText text = plb_text_trim (event->values[0].text);
  Marker marker = { 0 };

  if (text.size == 0)
    return FALSE;
  if (plb_text_starts (text, "trace_event_clock_sync:"))
    {
      plb_builder_skip (self->builder, _ ("clock sync markers"), 1);
      return TRUE;
    }
  /* Anyone may write anything to trace_marker. */
  if (!g_ascii_isupper (*text.at) || (text.size > 1 ? text.at[1] != '|' : *text.at != 'E'))
    return add_marker (self, event, &(Marker){ 'I', .name = text });

  if (!parse_marker (text, &marker))
    return FALSE;
  if (marker.kind == 'B' || marker.kind == 'I')
    plb_tasks_place (self->tasks, event->tid, marker.pid, event->time_ns, PLB_CLAIMED);
  return add_marker (self, event, &marker);
}

enum
{
  PID,
  NAME,
  KIND,
  VALUE,
  BEGINS,
  OTHER_NAME,
};

/* A driver's pid is often not the thread's own. */
static gboolean
add_driver_marker (PlbKernel *self, const PlbKernelEvent *event, char kind)
{
  const PlbKernelValue *values = event->values;
  PlbText name = values[values[NAME].text.size > 0 ? NAME : OTHER_NAME].text;

  return add_marker (self, event,
                     &(Marker){ kind, (int) values[PID].number, name, name, (double) values[VALUE].number,
                                values[VALUE].number });
}

static gboolean
take_driver_marker (PlbKernel *self, const PlbKernelEvent *event)
{
  char kind = (char) event->values[KIND].number;

  return add_driver_marker (self, event, kind != 0 ? kind : event->values[BEGINS].number != 0 ? 'B' : 'E');
}

static gboolean
take_flagged_marker (PlbKernel *self, const PlbKernelEvent *event)
{
  gint64 flags = event->values[KIND].number;

  return add_driver_marker (self, event, flags & 1 ? 'B' : flags & 2 ? 'E' : flags & 4 ? 'C' : '?');
}

static gboolean
take_interrupt (PlbKernel *self, const PlbKernelEvent *event)
{
  add_slice (self, get_core_track (self, event, PLB_TOPIC_INTERRUPTS), PLB_SLICE_BEGIN, 0, event->time_ns,
             event->values[0].text);
  return TRUE;
}

static gboolean
take_soft_interrupt (PlbKernel *self, const PlbKernelEvent *event)
{
  static const char *const names[]
      = { "HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED", "HRTIMER", "RCU" };
  guint64 vector = (guint64) event->values[0].number;
  char name[32];

  g_snprintf (name, sizeof name, "softirq %s", vector < G_N_ELEMENTS (names) ? names[vector] : "?");
  add_slice (self, get_core_track (self, event, PLB_TOPIC_INTERRUPTS), PLB_SLICE_BEGIN, 0, event->time_ns,
             plb_text_of (name));
  return TRUE;
}

static gboolean
take_interrupt_end (PlbKernel *self, const PlbKernelEvent *event)
{
  add_slice (self, get_core_track (self, event, PLB_TOPIC_INTERRUPTS), PLB_SLICE_END, 0, event->time_ns,
             plb_text_of (NULL));
  return TRUE;
}

/* A step's number differs between its two events, so they pair by name. */
static gboolean
take_suspend (PlbKernel *self, const PlbKernelEvent *event)
{
  char buffer[PLB_NAME_SIZE];
  const char *name
      = event->values[1].is_set ? plb_text_copy (event->values[1].text, buffer, sizeof buffer) : "suspended";

  if (!event->values[0].is_number)
    return FALSE;
  add_slice (self, plb_system_tracks_get_named (self->tracks, PLB_TOPIC_SUSPEND, plb_text_of (NULL)),
             event->values[0].number != 0 ? PLB_SLICE_BEGIN : PLB_SLICE_END, g_str_hash (name) + (guint64) 1,
             event->time_ns, plb_text_of (name));
  return TRUE;
}

#define DRIVER(pid, name, kind, value, begins, other_name)                                                   \
  {                                                                                                          \
    { "", pid }, { "", name }, { "", kind }, { "", value }, { "", begins }, { "", other_name }               \
  }

const PlbKernelEventType plb_marker_events[] = {
  { "print", 3, take_print, { { "buf", 2 } } },
  { "mdss_tracing_mark_write", 80, take_driver_marker, DRIVER (1, 2, 0, 0, 3, 0) },
  { "sde_tracing_mark_write", 333, take_driver_marker, DRIVER (1, 2, 3, 4, 5, 0) },
  { "dpu_tracing_mark_write", 348, take_driver_marker, DRIVER (1, 4, 5, 6, 3, 2) },
  { "g2d_tracing_mark_write", 349, take_driver_marker, DRIVER (1, 4, 5, 6, 0, 0) },
  { "mali_tracing_mark_write", 350, take_driver_marker, DRIVER (2, 1, 3, 4, 0, 0) },
  { "lwis_tracing_mark_write", 467, take_driver_marker, DRIVER (3, 4, 2, 5, 0, 1) },
  { "samsung_tracing_mark_write", 484, take_driver_marker, DRIVER (1, 2, 4, 5, 3, 0) },
  { "panel_write_generic", 490, take_driver_marker, DRIVER (1, 4, 5, 6, 3, 2) },
  { "zero", 331, take_flagged_marker, DRIVER (3, 2, 1, 4, 0, 0) },
  { "irq_handler_entry", 36, take_interrupt, { { "name", 2 } } },
  { "irq_handler_exit", 37, take_interrupt_end },
  { "softirq_entry", 24, take_soft_interrupt, { { "vec", 1 } } },
  { "softirq_exit", 25, take_interrupt_end },
  { "suspend_resume", 113, take_suspend, { { "start", 3 }, { "action", 1 } } },
  { "suspend_resume_minimal", 481, take_suspend, { { "start", 1 } } },
  { NULL },
};
