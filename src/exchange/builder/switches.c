/* From context switches and wake-ups, once they are in order, to the slices of format/schedule.h. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/builder/builder-private.h"

#define GROUP N_ ("CPU Activity")
#define CORES_TITLE N_ ("Core Activity")
#define THREADS_TITLE N_ ("Thread Activity")

static const struct
{
  const char *track;
  const char *name;
} states[PLB_N_THREAD_STATES] = {
  [PLB_THREAD_RUNNING] = { PLB_SCHED_THREADS, N_ ("Running") },
  [PLB_THREAD_WAITING] = { PLB_SCHED_WAITING, N_ ("Waiting") },
  [PLB_THREAD_SLEEPING] = { PLB_SCHED_SLEEPING, N_ ("Sleeping") },
};

void
plb_builder_expect_switches (PlbBuilder *self)
{
  if (self->cores_track != 0)
    return;
  self->cores_track
      = plb_builder_get_track (self, &(PlbTrackRecord){ .kind = PLB_TRACK_SLICES,
                                                        .name = PLB_SCHED_CORES,
                                                        .title = CORES_TITLE,
                                                        .description = N_ ("Which thread ran on each core."),
                                                        .group = GROUP });
  self->threads_track = plb_builder_get_track (
      self, &(PlbTrackRecord){ .kind = PLB_TRACK_SLICES,
                               .name = PLB_SCHED_THREADS,
                               .title = THREADS_TITLE,
                               .description = N_ ("When each thread ran, waited for a core, and slept."),
                               .group = GROUP });
  plb_builder_keep_track (self, self->threads_track);
}

static guint32
add_written_track (PlbBuilder *self, PlbTrackRecord definition)
{
  definition.kind = PLB_TRACK_SLICES;
  definition.has_instance = TRUE;
  definition.group = GROUP;

  guint32 track = plb_builder_get_track (self, &definition);
  plb_builder_write_track (self, track);
  return track;
}

static PlbBuilderCore *
get_core (PlbBuilder *self, int number)
{
  if (self->cores->len <= (guint) number)
    g_array_set_size (self->cores, (guint) number + 1);

  PlbBuilderCore *core = &g_array_index (self->cores, PlbBuilderCore, number);
  if (core->track == 0)
    {
      g_autofree char *label = g_strdup_printf ("Core %d", number);

      core->track = add_written_track (self, (PlbTrackRecord){ .parent = self->cores_track,
                                                               .name = PLB_SCHED_CORES,
                                                               .instance = number,
                                                               .label = label,
                                                               .title = CORES_TITLE });
    }
  return core;
}

static guint32
get_state_track (PlbBuilder *self, PlbBuilderOwner *thread, PlbThreadState state)
{
  if (thread->state_tracks[state] == 0)
    thread->state_tracks[state] = add_written_track (
        self, (PlbTrackRecord){
                  .parent = state == PLB_THREAD_RUNNING ? self->threads_track
                                                        : get_state_track (self, thread, PLB_THREAD_RUNNING),
                  .owner = thread->record.id,
                  .name = states[state].track,
                  .instance = thread->record.tid,
                  .title = THREADS_TITLE,
              });
  return thread->state_tracks[state];
}

static void
write_slice (PlbBuilder *self, guint32 track, PlbSlice slice)
{
  slice.track = track;
  if (track != 0)
    plb_builder_write_slice (self, slice);
  else
    plb_builder_skip (self, _ ("events on tracks past the limit of 100,000"), 1);
}

static const char *
get_label (PlbBuilder *self, PlbBuilderOwner *thread)
{
  if (thread->label == NULL)
    {
      g_autofree char *label
          = g_strdup_printf ("%.32s (%d)", plb_builder_get_owner_name (self, (guint32) thread->record.id),
                             (int) thread->record.tid);

      thread->label = plb_builder_keep (self, label);
    }
  return thread->label;
}

/* Makes the thread's state unknown, and frees its core. */
static void
forget_state (PlbBuilder *self, PlbBuilderOwner *thread)
{
  if (thread->has_state && thread->state == PLB_THREAD_RUNNING && thread->core >= 0)
    get_core (self, thread->core)->thread = 0;
  thread->has_state = FALSE;
}

static void
end_state (PlbBuilder *self, PlbBuilderOwner *thread, gint64 time_ns)
{
  gboolean is_running = thread->state == PLB_THREAD_RUNNING;
  PlbArgument core = { "core", PLB_ARGUMENT_INT, .integer = thread->core };
  PlbSlice slice = { .time_ns = thread->since_ns, .duration_ns = time_ns - thread->since_ns };

  if (thread->has_state && (slice.duration_ns > 0 || is_running) && time_ns > self->limit.start_ns)
    {
      if (is_running && thread->core >= 0)
        {
          slice.name = get_label (self, thread);
          write_slice (self, get_core (self, thread->core)->track, slice);
          slice.arguments = &core;
          slice.n_arguments = 1;
        }
      slice.name = states[thread->state].name;
      write_slice (self, get_state_track (self, thread, thread->state), slice);
    }
  forget_state (self, thread);
}

static void
begin_state (PlbBuilder *self, PlbBuilderOwner *thread, gint64 time_ns, PlbThreadState state)
{
  end_state (self, thread, time_ns);
  thread->has_state = TRUE;
  thread->state = state;
  thread->since_ns = time_ns;
}

static void
leave (PlbBuilder *self, PlbBuilderOwner *thread, gint64 time_ns, PlbLeaving leaving)
{
  if (leaving == PLB_LEFT_DEAD)
    end_state (self, thread, time_ns);
  else
    begin_state (self, thread, time_ns,
                 leaving == PLB_LEFT_RUNNABLE ? PLB_THREAD_WAITING : PLB_THREAD_SLEEPING);
}

static void
mark_loss (PlbBuilder *self, PlbBuilderCore *core, gint64 time_ns)
{
  const guint32 tracks[] = { core->track, self->threads_track };

  for (guint i = 0; i < G_N_ELEMENTS (tracks); i++)
    plb_builder_add_loss (self, &(PlbLossRecord){ core->switched_ns, MAX (time_ns, core->switched_ns + 1),
                                                  tracks[i], .slices = 1 });
  core->is_lost = FALSE;
}

/* Whoever had the core is left in an unknown state, unless the switch says which. */
static void
take_core (PlbBuilder *self, gint64 time_ns, PlbSwitch change)
{
  PlbBuilderCore *core = get_core (self, change.core);
  PlbBuilderOwner *previous = plb_builder_owner (self, core->thread);

  if (core->is_lost)
    mark_loss (self, core, time_ns);
  core->has_switched = TRUE;
  core->switched_ns = time_ns;
  if (previous != NULL)
    leave (self, previous, time_ns, change.kind == PLB_SWITCH_CORE ? change.leaving : PLB_LEFT_DEAD);
}

static void
lose_core (PlbBuilder *self, int number)
{
  PlbBuilderCore *core = get_core (self, number);
  PlbBuilderOwner *thread = plb_builder_owner (self, core->thread);

  core->is_lost = core->has_switched;
  if (thread != NULL)
    forget_state (self, thread);
}

static void
wake (PlbBuilder *self, PlbBuilderOwner *thread, gint64 time_ns)
{
  if (!self->has_wakeups)
    plb_builder_write_record (self, &(PlbRecord){ PLB_RECORD_NOTE, .note = { PLB_NOTE_WAKEUPS, "yes" } });
  self->has_wakeups = TRUE;
  if (!thread->has_state || thread->state == PLB_THREAD_SLEEPING)
    begin_state (self, thread, time_ns, PLB_THREAD_WAITING);
}

static gboolean
is_late_for_core (PlbBuilder *self, int number, gint64 time_ns)
{
  const PlbBuilderCore *core = number >= 0 ? get_core (self, number) : NULL;

  return core != NULL && core->has_switched && time_ns < core->switched_ns;
}

/* The thread has moved on. The one before it must still leave the core, or it would get this turn too. */
static void
lose_turn (PlbBuilder *self, gint64 time_ns, PlbSwitch change)
{
  plb_builder_count_late (self, time_ns);
  if (change.core < 0)
    return;
  take_core (self, time_ns, change);
  get_core (self, change.core)->is_lost = TRUE;
}

void
plb_builder_put_switch (PlbBuilder *self, gint64 time_ns, PlbSwitch change)
{
  PlbBuilderOwner *thread = plb_builder_owner (self, change.thread);

  if (thread != NULL && thread->record.tid == 0)
    thread = NULL;
  if (change.kind == PLB_SWITCH_LOST)
    lose_core (self, change.core);
  else if (is_late_for_core (self, change.core, time_ns))
    plb_builder_count_late (self, time_ns);
  else if (thread != NULL && thread->has_state && time_ns < thread->since_ns)
    lose_turn (self, time_ns, change);
  else if (change.kind == PLB_SWITCH_CORE || change.kind == PLB_SWITCH_IN)
    {
      if (change.core >= 0)
        take_core (self, time_ns, change);
      if (thread == NULL)
        return;
      begin_state (self, thread, time_ns, PLB_THREAD_RUNNING);
      thread->core = change.core;
      if (change.core >= 0)
        get_core (self, change.core)->thread = change.thread;
    }
  else if (thread != NULL && change.kind == PLB_SWITCH_WAKE)
    wake (self, thread, time_ns);
  else if (thread != NULL)
    leave (self, thread, time_ns, change.leaving);
}

/* In a cut file the cores' data stops at different times, so no state is known to last until the end.
 * Returns: the time up to which every core's switches are there */
static gint64
lose_all_cores (PlbBuilder *self, gint64 end_ns)
{
  for (guint i = 0; i < self->cores->len; i++)
    if (g_array_index (self->cores, PlbBuilderCore, i).has_switched)
      {
        end_ns = MIN (end_ns, get_core (self, (int) i)->switched_ns);
        lose_core (self, (int) i);
      }
  return end_ns;
}

void
plb_builder_end_switches (PlbBuilder *self, gint64 end_ns)
{
  gint64 known_ns = self->is_cut ? lose_all_cores (self, end_ns) : end_ns;

  for (guint id = 1; id <= self->owners->len; id++)
    {
      PlbBuilderOwner *thread = plb_builder_owner (self, id);

      if (thread->has_state)
        end_state (
            self, thread,
            MAX (thread->has_ended ? MIN (known_ns, thread->record.end_ns) : known_ns, thread->since_ns));
    }
  for (guint i = 0; i < self->cores->len; i++)
    if (g_array_index (self->cores, PlbBuilderCore, i).is_lost
        && get_core (self, (int) i)->switched_ns < end_ns)
      mark_loss (self, get_core (self, (int) i), end_ns);
}
