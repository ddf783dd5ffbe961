/* A sample's fields, and the counters that are read with it. */
#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "exchange/perf/perf-private.h"

/* A perf_event_attr's read_format. */
#define READ_TIME_ENABLED 1
#define READ_TIME_RUNNING 2
#define READ_ID 4
#define READ_GROUP 8
#define READ_LOST 16

#define BRANCHES_ARE_CALL_STACK (1 << 11)
#define BRANCHES_HAVE_INDEX (1 << 17)
#define BRANCHES_HAVE_COUNTERS (1 << 19)
#define BRANCH_SIZE 24

#define MISC_MODE 7
#define SECOND_NS 1000000000
#define UNTIMED_STEP_NS 1000000
#define MAX_READINGS (1u << 16)
/* So that sums of weights do not overflow. */
#define MAX_WEIGHT (G_GUINT64_CONSTANT (1) << 48)

/* One counter of the kernel's: an event on a core, or in a thread. */
typedef struct
{
  guint64 key;
  guint64 value;
  guint32 track;
} Reading;

static guint32
add_counter_track (PlbPerf *self, PlbPerfEvent *event, gint64 time_ns)
{
  const char *title = plb_perf_name_event (self, event);
  g_autofree char *lower = g_ascii_strdown (title, -1);
  g_autofree char *name
      = g_strconcat ("perf.", g_strcanon (lower, "abcdefghijklmnopqrstuvwxyz0123456789", '_'), NULL);
  guint32 track = plb_builder_add_track (
      self->builder, &(PlbTrackRecord){ .kind = PLB_TRACK_ACCUMULATING,
                                        .name = name,
                                        .has_instance = TRUE,
                                        .instance = event->n_counters++,
                                        .title = title,
                                        .group = N_ ("Counters Read with Samples"),
                                        .unit = g_str_has_suffix (title, "-clock") ? "ns" : "" });

  if (self->first_ns != 0 && self->first_ns < time_ns)
    plb_builder_add_point (self->builder, track, self->first_ns, NAN);
  return track;
}

/* The sampled event's count gives the sample its weight. The others become counters. */
static void
take_reading (PlbPerf *self, PlbPerfSample *sample, guint64 id, guint64 value)
{
  PlbPerfEvent *event = plb_perf_find_event (self, id);
  guint64 key = sample->stamp.event->is_inherited ? id ^ (guint64) sample->stamp.tid << 40 : id;
  Reading *reading = g_hash_table_lookup (self->readings, &key);

  if (event == NULL || (reading == NULL && g_hash_table_size (self->readings) >= MAX_READINGS))
    {
      plb_builder_skip (self->builder, _ ("readings of counters"), 1);
      return;
    }
  if (reading == NULL)
    {
      reading = g_memdup2 (&(Reading){ key }, sizeof (Reading));
      if (event != sample->stamp.event)
        reading->track = add_counter_track (self, event, sample->stamp.time_ns);
      g_hash_table_add (self->readings, reading);
    }

  guint64 count = value >= reading->value ? value - reading->value : value;

  reading->value = value;
  if (event == sample->stamp.event)
    sample->weight = count;
  else
    plb_builder_add_point (self->builder, reading->track, sample->stamp.time_ns, (double) count);
}

static void
take_readings (PlbPerf *self, PlbPerfSample *sample, PlbCursor *in)
{
  guint64 format = sample->stamp.event->read_format;
  gboolean is_group = (format & READ_GROUP) != 0;
  guint64 first = plb_take_u64 (in);

  plb_take_items (in, (guint64) __builtin_popcountll (format & (READ_TIME_ENABLED | READ_TIME_RUNNING)), 8);
  for (guint64 i = 0; i < (is_group ? first : 1) && !in->failed; i++)
    {
      guint64 value = is_group ? plb_take_u64 (in) : first;
      guint64 id = (format & READ_ID) != 0 ? plb_take_u64 (in) : 0;

      if ((format & READ_LOST) != 0)
        plb_take_u64 (in);
      if (id != 0 && !in->failed)
        take_reading (self, sample, id, value);
    }
}

static void
take_branches (PlbPerf *self, PlbPerfSample *sample, PlbCursor *in)
{
  guint64 type = sample->stamp.event->branch_type;
  guint64 count = plb_take_u64 (in);

  if ((type & BRANCHES_HAVE_INDEX) != 0)
    plb_take_u64 (in);

  PlbCursor branches = plb_take_items (in, count, BRANCH_SIZE);

  if ((type & BRANCHES_HAVE_COUNTERS) != 0)
    plb_take_items (in, count, 8);
  if ((type & BRANCHES_ARE_CALL_STACK) != 0)
    sample->branches = branches;
  else
    plb_builder_skip (self->builder, _ ("taken branches"), branches.left / BRANCH_SIZE);
}

static void
take_user_state (PlbPerfSample *sample, PlbCursor in)
{
  const PlbPerfEvent *event = sample->stamp.event;

  if ((event->sample_type & PLB_HAS_REGISTERS) != 0 && (sample->abi = plb_take_u64 (&in)) != 0)
    sample->registers = plb_take_items (&in, (guint64) __builtin_popcountll (event->registers), 8);
  if ((event->sample_type & PLB_HAS_STACK) != 0)
    {
      /* The room for the copy is followed by how much of it was filled. */
      sample->stack = plb_take_items (&in, plb_take_u64 (&in), 1);

      guint64 n_filled = plb_take_u64 (&in);
      sample->stack.left = MIN (sample->stack.left, n_filled);
    }
}

static guint64
find_fixed_weight (const PlbPerfEvent *event)
{
  if (!event->is_frequency || event->period == 0)
    return MAX (event->period, 1);
  return g_str_has_suffix (event->name, "-clock") ? SECOND_NS / event->period : 1;
}

/* What follows the user's stack is of no use here, so it needs no decoding. */
static gboolean
take_fields (PlbPerf *self, PlbPerfSample *sample, PlbCursor in)
{
  guint64 type = sample->stamp.event->sample_type;

  sample->weight
      = (type & PLB_HAS_PERIOD) != 0 ? plb_take_u64 (&in) : find_fixed_weight (sample->stamp.event);
  if ((type & PLB_HAS_READ) != 0)
    take_readings (self, sample, &in);
  if ((type & PLB_HAS_CHAIN) != 0)
    sample->chain = plb_take_items (&in, plb_take_u64 (&in), 8);
  if ((type & PLB_HAS_RAW) != 0 && plb_take_items (&in, plb_take_u32 (&in), 1).left > 4
      && !sample->stamp.event->is_leaving)
    plb_builder_skip (self->builder, _ ("samples’ tracepoint fields"), 1);
  if (sample->stamp.has_address)
    plb_builder_skip (self->builder, _ ("samples’ data addresses"), 1);
  if ((type & PLB_HAS_BRANCHES) != 0)
    take_branches (self, sample, &in);
  take_user_state (sample, in);
  return !in.failed;
}

static gint64
make_up_time (PlbPerf *self, const PlbPerfEvent *event)
{
  /* Such as the totals of "perf record --off-cpu". */
  if (self->queued_ns != 0 || (event->sample_type & PLB_HAS_TIME) != 0)
    return self->queued_ns;
  plb_builder_warn (self->builder, "samples-untimed",
                    _ ("The file’s samples have no times, so they are shown 1 ms apart."),
                    _ ("Record with “perf record -T”."));
  return self->last_sample_ns + UNTIMED_STEP_NS;
}

void
plb_perf_take_sample (PlbPerf *self, guint misc, PlbCursor in)
{
  PlbPerfSample sample = { .mode = misc & MISC_MODE };

  sample.stamp = plb_perf_stamp_sample (self, &in, &sample.ip);

  PlbPerfEvent *event = sample.stamp.event;
  if (event == NULL)
    {
      plb_builder_skip (self->builder, _ ("samples of events that the file does not describe"), 1);
      return;
    }
  if (event->track == 0)
    event->track = plb_perf_outlet_get_track (&self->outlet, plb_perf_name_event (self, event));
  if (sample.stamp.time_ns == 0)
    sample.stamp.time_ns = make_up_time (self, event);
  if (!take_fields (self, &sample, in))
    {
      plb_builder_skip (self->builder, _ ("damaged records"), 1);
      return;
    }

  PlbPerfThread *thread = plb_perf_get_thread (self, sample.stamp.pid, sample.stamp.tid);
  PlbStackCopy copy;

  copy.sample
      = (PlbSample){ event->track, plb_perf_get_owner (self, thread), sample.stamp.core, sample.stamp.time_ns,
                     event->name,  MIN (sample.weight, MAX_WEIGHT) };
  self->last_sample_ns = sample.stamp.time_ns;
  plb_perf_read_stack (self, &sample, thread, &copy);
  plb_perf_outlet_add (&self->outlet, &copy, event->is_leaving);
}
