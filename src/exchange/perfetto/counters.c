/* The counter values of track events. */
#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "capture/keys.h"
#include "exchange/perfetto/reader-private.h"

/* A thread's clock and the trace's tick in microseconds, so over less than this their ratio is noise. */
#define MIN_THREAD_STEP_NS 100000

typedef struct
{
  guint64 uuid;
  double total;
} Total;

/* A thread's CPU time or instructions, which come as a running total with each event. */
typedef struct
{
  guint64 key;
  guint32 track;
  gint64 written_ns;
  double written;
  gint64 latest_ns;
  double latest;
} ThreadTotal;

static void
write_thread_total (PlbPerfettoReader *self, ThreadTotal *total)
{
  if (total->latest_ns > total->written_ns)
    plb_builder_add_point (self->builder, total->track, total->latest_ns, total->latest - total->written);
  total->written_ns = total->latest_ns;
  total->written = total->latest;
}

static guint32
make_thread_track (PlbPerfettoReader *self, guint32 thread, int tid, guint counts)
{
  PlbTrackRecord record = { .owner = thread,
                            .kind = PLB_TRACK_ACCUMULATING,
                            .name = "thread.instructions",
                            .has_instance = TRUE,
                            .instance = tid,
                            .title = N_ ("Instructions by Thread"),
                            .group = N_ ("Process") };

  if (counts == PF_COUNTS_THREAD_TIME)
    {
      record.name = "thread.cpu_time";
      record.title = N_ ("CPU Time by Thread");
      record.unit = "ns";
    }
  return plb_builder_get_track (self->builder, &record);
}

static void
add_thread_total (PlbPerfettoReader *self, int pid, int tid, guint counts, gint64 time_ns, double value)
{
  guint32 thread = plb_builder_get_thread (self->builder, pid, tid);
  guint64 key = (guint64) counts << 32 | thread;
  ThreadTotal *total = g_hash_table_lookup (self->thread_totals, &key);

  if (total == NULL)
    {
      total = g_new (ThreadTotal, 1);
      *total = (ThreadTotal){ key,  make_thread_track (self, thread, tid, counts), time_ns, value, time_ns,
                              value };
      g_hash_table_add (self->thread_totals, total);
      plb_builder_add_point (self->builder, total->track, time_ns, NAN);
    }
  else if (time_ns >= total->latest_ns && value >= total->latest)
    {
      if (time_ns > total->latest_ns
          && (guint64) total->latest_ns - (guint64) total->written_ns >= MIN_THREAD_STEP_NS)
        write_thread_total (self, total);
      total->latest_ns = time_ns;
      total->latest = value;
    }
}

void
plb_pf_finish_counters (PlbPerfettoReader *self)
{
  GHashTableIter iter;
  ThreadTotal *total;

  g_hash_table_iter_init (&iter, self->thread_totals);
  while (g_hash_table_iter_next (&iter, (gpointer *) &total, NULL))
    write_thread_total (self, total);
}

static double
accumulate (PlbPerfettoReader *self, PfSequence *sequence, guint64 uuid, double change)
{
  if (sequence->totals == NULL)
    sequence->totals = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL);

  Total *total = g_hash_table_lookup (sequence->totals, &uuid);
  if (total == NULL && !plb_pf_charge (self, sequence, sizeof *total))
    return NAN;
  if (total == NULL)
    g_hash_table_add (sequence->totals, total = g_memdup2 (&(Total){ uuid, 0 }, sizeof *total));
  return total->total += change;
}

static guint32
make_counter_track (PlbPerfettoReader *self, const PfTrack *track)
{
  const char *name = plb_pf_get_path (self, track);
  PlbTrackRecord record = plb_pf_define_track (self, PLB_TRACK_GAUGE, plb_pf_find_scope (self, track),
                                               name != NULL ? name : "Counter");

  record.unit = track->unit;
  record.description = track->description;
  return plb_builder_add_track (self->builder, &record);
}

void
plb_pf_add_value (PlbPerfettoReader *self, PfSequence *sequence, PfTrack *track, gint64 time_ns, double value)
{
  const PfTrack *scope = track->counts != 0 ? plb_pf_find_scope (self, track) : NULL;

  value *= track->multiplier;
  if (track->is_incremental)
    value = accumulate (self, sequence, track->uuid, value);
  if (scope != NULL && scope->tid != 0)
    add_thread_total (self, scope->pid, scope->tid, track->counts, time_ns, value);
  else
    {
      if (track->track == 0)
        track->track = make_counter_track (self, track);
      plb_builder_add_point (self->builder, track->track, time_ns, value);
    }
}

static void
add_extra_value (PlbPerfettoReader *self, const PfEvent *event, const guint64 *uuid, double value)
{
  PfTrack *track = uuid != NULL ? plb_pf_find_track (self, *uuid) : NULL;

  if (track != NULL && track->role == PF_TRACK_COUNTER)
    plb_pf_add_value (self, event->sequence, track, event->slice.time_ns, value);
  else
    plb_builder_skip (self->builder, _ ("counter values without a track"), 1);
}

static void
add_legacy_values (PlbPerfettoReader *self, const PfEvent *event)
{
  const Pf__TrackEvent *given = event->message;
  PfSequence *sequence = event->sequence;

  sequence->legacy_cpu_us = plb_wrapping_add (sequence->legacy_cpu_us, given->cpu_delta_us);
  sequence->legacy_instructions = plb_wrapping_add (sequence->legacy_instructions, given->instructions_delta);
  if (event->tid != 0 && (given->has_cpu_delta_us || given->has_cpu_absolute_us))
    add_thread_total (
        self, event->pid, event->tid, PF_COUNTS_THREAD_TIME, event->slice.time_ns,
        1000 * (double) (given->has_cpu_delta_us ? sequence->legacy_cpu_us : given->cpu_absolute_us));
  if (event->tid != 0 && (given->has_instructions_delta || given->has_instructions_absolute))
    add_thread_total (self, event->pid, event->tid, PF_COUNTS_THREAD_INSTRUCTIONS, event->slice.time_ns,
                      (double) (given->has_instructions_delta ? sequence->legacy_instructions
                                                              : given->instructions_absolute));
}

void
plb_pf_add_extra_values (PlbPerfettoReader *self, const PfEvent *event)
{
  static const Pf__EventDefaults none = PF__EVENT_DEFAULTS__INIT;
  const Pf__TrackEvent *given = event->message;
  const Pf__Defaults *all = event->sequence->defaults;
  const Pf__EventDefaults *defaults = all != NULL && all->events != NULL ? all->events : &none;
  gsize n_uuids = given->n_counter_uuids > 0 ? given->n_counter_uuids : defaults->n_counter_uuids;
  const guint64 *uuids = given->n_counter_uuids > 0 ? given->counter_uuids : defaults->counter_uuids;

  for (gsize i = 0; i < given->n_counter_values; i++)
    add_extra_value (self, event, i < n_uuids ? &uuids[i] : NULL, (double) given->counter_values[i]);

  n_uuids
      = given->n_double_counter_uuids > 0 ? given->n_double_counter_uuids : defaults->n_double_counter_uuids;
  uuids = given->n_double_counter_uuids > 0 ? given->double_counter_uuids : defaults->double_counter_uuids;
  for (gsize i = 0; i < given->n_double_counter_values; i++)
    add_extra_value (self, event, i < n_uuids ? &uuids[i] : NULL, given->double_counter_values[i]);
  add_legacy_values (self, event);
}
