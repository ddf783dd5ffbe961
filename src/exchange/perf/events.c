/* The events of a perf.data, their names, and which of them a record belongs to. */
#include "exchange/perf/perf-private.h"

#define MIN_ATTR_SIZE 64
#define MAX_IDS (1u << 20)
#define MAX_NAME_LENGTH 200

#define TYPE_HARDWARE 0
#define TYPE_SOFTWARE 1

/* Bits of a perf_event_attr's flags. */
#define FLAG_INHERIT 1
#define FLAG_FREQUENCY 10
#define FLAG_SAMPLE_ID_ALL 18

static const char *const hardware_names[]
    = { "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
        "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles" };
static const char *const software_names[]
    = { "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
        "minor-faults", "major-faults", "alignment-faults", "emulation-faults" };

void
plb_perf_add_id (PlbPerf *self, guint64 id, guint64 event)
{
  if (event < self->events->len && g_hash_table_size (self->ids) < MAX_IDS)
    g_hash_table_insert (self->ids, g_memdup2 (&id, sizeof id), self->events->pdata[event]);
}

gboolean
plb_perf_add_event (PlbPerf *self, PlbCursor attr, PlbCursor ids)
{
  if (attr.left < MIN_ATTR_SIZE || self->events->len >= PLB_PERF_MAX_EVENTS)
    return FALSE;

  PlbPerfEvent *event = g_new0 (PlbPerfEvent, 1);

  event->type = (guint32) plb_take_u64 (&attr);
  event->config = plb_take_u64 (&attr);
  event->period = plb_take_u64 (&attr);
  event->sample_type = plb_take_u64 (&attr);
  event->read_format = plb_take_u64 (&attr);

  guint64 flags = plb_take_u64 (&attr);
  event->is_inherited = flags >> FLAG_INHERIT & 1;
  event->is_frequency = flags >> FLAG_FREQUENCY & 1;
  event->stamps_all = flags >> FLAG_SAMPLE_ID_ALL & 1;

  /* An older one ends sooner, and the rest reads as 0. */
  plb_cursor_take (&attr, 24);
  event->branch_type = plb_take_u64 (&attr);
  event->registers = plb_take_u64 (&attr);
  plb_cursor_take (&attr, 20);
  event->max_depth = (guint16) plb_take_u32 (&attr);

  self->has_times |= event->stamps_all && (event->sample_type & PLB_HAS_TIME) != 0;
  g_ptr_array_add (self->events, event);
  while (ids.left >= 8)
    plb_perf_add_id (self, plb_take_u64 (&ids), self->events->len - 1);
  return TRUE;
}

PlbPerfEvent *
plb_perf_find_event (PlbPerf *self, guint64 id)
{
  /* What the tool makes up has the id 0. */
  if (self->events->len == 1 || (id == 0 && self->events->len > 0))
    return self->events->pdata[0];
  return g_hash_table_lookup (self->ids, &id);
}

static gsize
measure (guint64 sample_type, guint64 fields)
{
  return 8 * (gsize) __builtin_popcountll (sample_type & fields);
}

/* All of a file's events have the id in one place. */
static PlbPerfEvent *
identify (PlbPerf *self, PlbCursor in, gboolean is_sample)
{
  PlbPerfEvent *first = self->events->len > 0 ? self->events->pdata[0] : NULL;

  if (self->events->len <= 1 || (first->sample_type & (PLB_HAS_IDENTIFIER | PLB_HAS_ID)) == 0
      || (!is_sample && !first->stamps_all))
    return first;

  guint64 type = (first->sample_type & PLB_HAS_IDENTIFIER) != 0 ? 0 : first->sample_type;

  plb_cursor_take (&in, is_sample ? measure (type, PLB_HAS_IP | PLB_HAS_TID | PLB_HAS_TIME | PLB_HAS_ADDRESS)
                                  : in.left - 8 - measure (type, PLB_HAS_STREAM_ID | PLB_HAS_CPU));

  PlbPerfEvent *event = plb_perf_find_event (self, plb_take_u64 (&in));
  return event != NULL || is_sample ? event : first;
}

static void
take_stamp (PlbPerfStamp *stamp, guint64 type, PlbCursor *in)
{
  if ((type & PLB_HAS_TID) != 0)
    {
      stamp->pid = (int) plb_take_u32 (in);
      stamp->tid = (int) plb_take_u32 (in);
    }
  if ((type & PLB_HAS_TIME) != 0)
    {
      guint64 time = plb_take_u64 (in);

      stamp->time_ns = time < PLB_PERF_MAX_TIME ? (gint64) time : 0;
    }
  stamp->has_address = (type & PLB_HAS_ADDRESS) != 0 && plb_take_u64 (in) != 0;
  plb_cursor_take (in, measure (type, PLB_HAS_ID | PLB_HAS_STREAM_ID));
  if ((type & PLB_HAS_CPU) != 0)
    {
      guint32 core = (guint32) plb_take_u64 (in);

      stamp->core = core <= G_MAXINT16 ? (int) core : -1;
    }
}

PlbPerfStamp
plb_perf_stamp_sample (PlbPerf *self, PlbCursor *in, guint64 *out_ip)
{
  PlbPerfStamp stamp = { identify (self, *in, TRUE), -1, -1, -1 };
  guint64 type = stamp.event != NULL ? stamp.event->sample_type : 0;

  if ((type & PLB_HAS_IDENTIFIER) != 0)
    plb_take_u64 (in);
  *out_ip = (type & PLB_HAS_IP) != 0 ? plb_take_u64 (in) : 0;
  take_stamp (&stamp, type, in);
  return stamp;
}

PlbPerfStamp
plb_perf_stamp_record (PlbPerf *self, PlbCursor *in)
{
  PlbPerfStamp stamp = { identify (self, *in, FALSE), -1, -1, -1 };
  guint64 type = stamp.event != NULL && stamp.event->stamps_all ? stamp.event->sample_type : 0;
  gsize size = measure (type, PLB_HAS_TID | PLB_HAS_TIME | PLB_HAS_ID | PLB_HAS_STREAM_ID | PLB_HAS_CPU
                                  | PLB_HAS_IDENTIFIER);

  if (size > 0 && size <= in->left)
    {
      in->left -= size;
      take_stamp (&stamp, type & ~(guint64) PLB_HAS_ADDRESS, &(PlbCursor){ in->at + in->left, size });
    }
  return stamp;
}

char *
plb_perf_dup_event_name (const char *given)
{
  g_autofree char *name = g_utf8_make_valid (given, (gssize) strnlen (given, MAX_NAME_LENGTH));
  char *colon = strrchr (name, ':');

  /* Modifiers, as in "cycles:ppu". A tracepoint has a colon too. */
  if (colon != NULL && colon[1 + strspn (colon + 1, "ukhpPGHSDIWeb")] == '\0')
    *colon = '\0';
  if (g_str_equal (name, "cpu-cycles"))
    return g_strdup ("cycles");
  return g_str_equal (name, "offcpu-time") ? g_strdup (PLB_PERF_OFF_CPU_EVENT) : g_steal_pointer (&name);
}

static char *
dup_name (const PlbPerfEvent *event)
{
  /* The high half says which kind of core counts it. */
  guint32 config = (guint32) event->config;

  if (event->type == TYPE_HARDWARE && config < G_N_ELEMENTS (hardware_names))
    return g_strdup (hardware_names[config]);
  if (event->type == TYPE_SOFTWARE && event->config < G_N_ELEMENTS (software_names))
    return g_strdup (software_names[config]);
  if (event->given_name != NULL && *event->given_name != '\0')
    return plb_perf_dup_event_name (event->given_name);
  return g_strdup_printf ("event-%u-0x%" G_GINT64_MODIFIER "x", event->type, event->config);
}

const char *
plb_perf_name_event (PlbPerf *self, PlbPerfEvent *event)
{
  if (event->name == NULL)
    {
      g_autofree char *name = dup_name (event);

      event->is_leaving = self->traces_off_cpu && g_str_equal (name, PLB_PERF_SWITCH_EVENT);
      event->name = event->is_leaving ? PLB_PERF_OFF_CPU_EVENT : plb_perf_keep (self, name);
    }
  return event->name;
}
