/* Stack samples, from traced_perf and from Chrome's own profiler. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/perfetto/reader-private.h"

#define MAX_CORES 4096
#define UNWOUND_WELL 1

enum
{
  SKIPPED_FOR_LOAD = 3,
  SKIPPED_AS_NOT_WANTED,
};

static const Pf__Timebase *
get_timebase (const PfSequence *sequence)
{
  static const Pf__Timebase none = PF__TIMEBASE__INIT;
  const Pf__SampleDefaults *defaults = sequence->defaults != NULL ? sequence->defaults->samples : NULL;

  return defaults != NULL && defaults->timebase != NULL ? defaults->timebase : &none;
}

static const char *
name_event (const Pf__Timebase *timebase)
{
  if (plb_pf_name_counter (timebase->counter) != NULL)
    return plb_pf_name_counter (timebase->counter);
  if (timebase->name != NULL)
    return timebase->name;
  if (timebase->tracepoint != NULL)
    return timebase->tracepoint->name;
  return timebase->has_raw_event                             ? "raw"
         : timebase->frequency != 0 || timebase->period != 0 ? "cpu-clock"
                                                             : "samples";
}

/* Returns: (nullable) */
static PfCoreSamples *
get_core (PlbPerfettoReader *self, PfSequence *sequence, guint number)
{
  if (sequence->cores == NULL)
    sequence->cores = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  PfCoreSamples *core = g_hash_table_lookup (sequence->cores, GUINT_TO_POINTER (number));
  if (core == NULL && number < MAX_CORES && self->n_sampled_cores++ < 256 * MAX_CORES)
    g_hash_table_insert (sequence->cores, GUINT_TO_POINTER (number), core = g_new0 (PfCoreSamples, 1));
  return core;
}

/* A core's count also runs while processes that are not traced have it, so the planned step is the better
 * weight, where there is one. */
static guint64
weigh (const Pf__Timebase *timebase, const char *event, PfCoreSamples *core, const Pf__PerfSample *sample)
{
  if (timebase->period != 0)
    return timebase->period;
  if (timebase->frequency != 0 && g_str_has_suffix (event, "-clock"))
    return MAX (G_GUINT64_CONSTANT (1000000000) / timebase->frequency, 1);
  if (core == NULL || !sample->has_count
      || (timebase->counter == 0 && timebase->name == NULL && g_str_equal (event, "samples")))
    return 1;
  if ((gint64) (sample->count - core->count) >= 0)
    {
      core->weight = sample->count - core->count;
      core->count = sample->count;
    }
  return core->weight;
}

static guint32
get_track (PlbPerfettoReader *self, const PfSequence *sequence)
{
  const Pf__SampleDefaults *defaults = sequence->defaults != NULL ? sequence->defaults->samples : NULL;

  return defaults != NULL && defaults->has_own_track_uuid
             ? plb_pf_find_own_track (self, defaults->own_track_uuid)
             : 0;
}

static void
add_loss (PlbPerfettoReader *self, const PfCoreSamples *core, gint64 time_ns, guint64 count)
{
  gint64 start_ns = core != NULL && core->time_ns != 0 ? MIN (core->time_ns, time_ns) : time_ns;

  plb_builder_add_loss (self->builder, &(PlbLossRecord){ start_ns, plb_wrapping_add (time_ns, 1),
                                                         plb_builder_get_samples_track (self->builder),
                                                         .samples = (gint64) MIN (count, G_MAXUINT32) });
}

static guint32
find_thread (PlbPerfettoReader *self, const Pf__PerfSample *sample)
{
  const PfTrack *own = sample->has_own_thread_uuid ? plb_pf_find_track (self, sample->own_thread_uuid) : NULL;

  if (own != NULL)
    return own->owner;
  return sample->has_tid ? plb_builder_get_thread (self->builder, (int) sample->pid, (int) sample->tid) : 0;
}

static PlbStack
cut_off (PlbPerfettoReader *self, PlbStack stack)
{
  guint64 *frames = plb_pf_arena_alloc (&self->arena, (stack.depth + 1) * sizeof *frames);
  gsize depth = stack.depth;

  if (depth > 0)
    memcpy (frames, stack.frames, depth * sizeof *frames);
  /* The unwinder ends such a stack with a frame that only names its error. */
  depth -= depth > 0
           && (frames[depth - 1] >= PLB_FRAME_FIRST_MARK || plb_pf_is_error_frame (self, frames[depth - 1]));
  frames[depth] = PLB_FRAME_CUT_OFF;
  return (PlbStack){ frames, depth + 1 };
}

void
plb_pf_take_sample (PlbPerfettoReader *self, PfSequence *sequence, const PfPacket *packet,
                    const Pf__PerfSample *message)
{
  const Pf__Timebase *timebase = get_timebase (sequence);
  PfCoreSamples *core = get_core (self, sequence, message->cpu);
  PlbSample sample
      = { get_track (self, sequence), .core = message->has_cpu ? (gint32) MIN (message->cpu, G_MAXINT32) : -1,
          .time_ns = packet->time_ns, .event = plb_pf_text (name_event (timebase)) };

  if (message->has_producer_event)
    plb_builder_warn (self->builder, "import-sampling-stopped",
                      _ ("The device stopped sampling stacks early, to save memory."),
                      _ ("Sample at a lower rate, or fewer processes."));
  else if (!packet->has_time)
    plb_builder_skip (self->builder, _ ("stack samples without a time"), 1);
  else if (message->records_lost > 0)
    add_loss (self, core, packet->time_ns, message->records_lost);
  else
    {
      sample.weight = weigh (timebase, sample.event, core, message);
      if (core != NULL)
        core->time_ns = packet->time_ns;
      if (message->skip_reason == SKIPPED_AS_NOT_WANTED)
        plb_builder_skip (self->builder, _ ("samples of processes that were not traced"), 1);
      else if (message->skip_reason == SKIPPED_FOR_LOAD)
        add_loss (self, NULL, packet->time_ns, 1);
      else
        {
          sample.owner = find_thread (self, message);
          if (message->has_callstack_iid)
            sample.stack = plb_pf_find_stack (self, sequence, message->callstack_iid);
          if (message->unwind_error > UNWOUND_WELL || message->has_skip_reason)
            sample.stack = cut_off (self, sample.stack);
          plb_builder_add_sample (self->builder, &sample);
        }
    }
}

void
plb_pf_take_profile (PlbPerfettoReader *self, PfSequence *sequence, const Pf__StreamingProfile *profile)
{
  gsize count = MIN (profile->n_callstack_iids, profile->n_deltas_us);

  plb_pf_clocks_propose (self->clocks, PF_MONOTONIC);
  if (plb_pf_wait_for (self, (PfWait){ PF_MONOTONIC }))
    return;
  if (sequence->legacy_us == 0 || !plb_pf_accept_clock (self, PF_MONOTONIC))
    count = 0;
  plb_builder_skip (self->builder, _ ("stack samples without a time"), profile->n_callstack_iids - count);
  for (gsize i = 0; i < count; i++)
    {
      sequence->legacy_us = plb_wrapping_add (sequence->legacy_us, profile->deltas_us[i]);
      plb_builder_add_sample (
          self->builder,
          &(PlbSample){ 0, plb_builder_get_thread (self->builder, sequence->pid, sequence->tid), -1,
                        plb_pf_clocks_convert (self->clocks, PF_MONOTONIC,
                                               plb_pf_scale ((guint64) sequence->legacy_us, 1000)),
                        "samples", 1, plb_pf_find_stack (self, sequence, profile->callstack_iids[i]) });
    }
}
