/* From the slices of format/schedule.h back to the switches and wake-ups that would make them. The slices'
 * edges are sorted by time, and all those of one instant are settled together. */
#include "config.h"

#include "capture/keys.h"
#include "exchange/builder/sorter.h"
#include "exchange/system/bundle-writer.h"
#include "exchange/system/text.h"

#define SORTER_SIZE (32u << 20)
#define UNKNOWN PLB_N_THREAD_STATES

typedef struct
{
  PlbBundleThread id;
  guint number;
  gint64 first_ns;
  gint64 end_ns;
  gboolean has_tracks;
  gboolean has_begun;
  PlbThreadState told; /* what a reader of the events so far believes */
  int core;            /* that it has, or -1 */
  guint last_core;
  /* At the instant at hand. */
  gboolean is_touched;
  gboolean has_left; /* its core */
  PlbThreadState next;
  int next_core;
  gint64 until_ns; /* the end of its latest slice */
} Thread;

typedef struct
{
  PlbCapture *capture;
  gint64 offset_ns;
  gboolean has_wakeups;
  PlbSorter *sorter;
  PlbBuffer edge;
  GError **error;
  GPtrArray *threads;
  GHashTable *by_owner;
  GHashTable *by_tid; /* to the thread that has it now */
  /* While walking. */
  Thread *thread; /* (nullable): NULL on a core's track */
  PlbThreadState state;
  int core;
  /* While writing. */
  PlbBundleWriter *writer;
  gint64 time_ns;
  GPtrArray *touched;
  GArray *instants; /* Instant */
  Thread *running[PLB_BUNDLE_MAX_CORES];
} Export;

/* A turn of no length, as in a trace that counts microseconds. */
typedef struct
{
  Thread *thread;
  int core;
} Instant;

/* Returns: UNKNOWN unless it is one of a thread's three tracks */
static PlbThreadState
get_state (const PlbTrack *track)
{
  static const char *const names[] = { PLB_SCHED_THREADS, PLB_SCHED_WAITING, PLB_SCHED_SLEEPING };
  PlbThreadState state = 0;

  while (state < UNKNOWN && !g_str_equal (track->counter, names[state]))
    state++;
  return state;
}

gboolean
plb_system_writes_track (const PlbTrack *track)
{
  return track->kind == PLB_TRACK_SLICES
         && (get_state (track) != UNKNOWN || g_str_equal (track->counter, PLB_SCHED_CORES));
}

static void
thread_free (gpointer data)
{
  g_free (((Thread *) data)->id.name);
  g_free (data);
}

static Thread *
add_thread (Export *self, int tid, int pid, PlbText name)
{
  Thread *thread = g_new (Thread, 1);

  *thread = (Thread){ { tid, pid, g_strndup (name.at, name.size) },
                      self->threads->len,
                      G_MAXINT64,
                      G_MAXINT64,
                      .told = UNKNOWN,
                      .core = -1,
                      .next = UNKNOWN };
  g_ptr_array_add (self->threads, thread);
  g_hash_table_insert (self->by_tid, GINT_TO_POINTER (tid), thread);
  return thread;
}

static Thread *
get_track_thread (Export *self, const PlbTrack *track)
{
  Thread *thread = track->owner != 0
                       ? g_hash_table_lookup (self->by_owner, &track->owner)
                       : g_hash_table_lookup (self->by_tid, GINT_TO_POINTER ((int) track->instance));
  PlbOwner owner = { .name = "", .end_ns = G_MAXINT64 };

  if (thread != NULL)
    return thread;
  plb_capture_get_owner (self->capture, track->owner, &owner);
  thread = add_thread (self, (int) track->instance, owner.pid, plb_text_of (owner.name));
  thread->end_ns = owner.end_ns;
  thread->has_tracks = TRUE;
  g_hash_table_insert (self->by_owner, (gpointer) &track->owner, thread);
  return thread;
}

/* A core's slice is named "NAME (TID)". Returns: (nullable): NULL if the thread's own tracks tell the same */
static Thread *
get_core_thread (Export *self, const char *label)
{
  const char *bracket = strrchr (label, '(');
  PlbText digits = plb_text_of (bracket != NULL ? bracket + 1 : NULL);
  gint64 tid;

  if (bracket == NULL || !plb_text_eat_integer (&digits, &tid) || tid <= 0 || tid > G_MAXINT)
    return NULL;

  Thread *thread = g_hash_table_lookup (self->by_tid, GINT_TO_POINTER ((int) tid));
  if (thread == NULL)
    thread = add_thread (self, (int) tid, 0, plb_text_trim ((PlbText){ label, (gsize) (bracket - label) }));
  return thread->has_tracks ? NULL : thread;
}

static gboolean
add_edge (Export *self, gint64 time_ns, Thread *thread, PlbThreadState state, gint64 core, gint64 duration_ns)
{
  thread->first_ns = MIN (thread->first_ns, time_ns);
  plb_buffer_reset (&self->edge);
  plb_buffer_put_varint (&self->edge, (guint64) thread->number << 2 | state);
  plb_buffer_put_signed (&self->edge, core >= 0 && core < PLB_BUNDLE_MAX_CORES ? core : -1);
  plb_buffer_put_signed (&self->edge, duration_ns);
  return plb_sorter_add (self->sorter, time_ns, &self->edge, self->error);
}

static gboolean
add_slice (const PlbSlice *slice, gpointer user_data)
{
  Export *self = user_data;
  Thread *thread = self->thread != NULL ? self->thread : get_core_thread (self, slice->name);
  gint64 core = self->core;

  for (gsize i = 0; i < slice->n_arguments; i++)
    if (slice->arguments[i].type == PLB_ARGUMENT_INT && g_str_equal (slice->arguments[i].name, "core"))
      core = slice->arguments[i].integer;
  return thread == NULL
         || (add_edge (self, slice->time_ns, thread, self->state, core, slice->duration_ns)
             && (slice->duration_ns == 0
                 || add_edge (self, slice->time_ns + slice->duration_ns, thread, UNKNOWN, -1, 0)));
}

static gboolean
walk_tracks (Export *self, PlbSliceWalk *walk, GPtrArray *tracks, gboolean of_threads)
{
  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];

      if (!plb_system_writes_track (track) || (get_state (track) != UNKNOWN) != of_threads
          || track->instance < of_threads || track->instance > G_MAXINT
          || plb_slice_walk_count (walk, track) == 0)
        continue;
      self->thread = of_threads ? get_track_thread (self, track) : NULL;
      self->state = of_threads ? get_state (track) : PLB_THREAD_RUNNING;
      self->core = of_threads ? -1 : (int) track->instance;
      if (!plb_walk_slices (walk, track, add_slice, self, self->error))
        return FALSE;
    }
  return TRUE;
}

static gint64
get_time (const Export *self)
{
  return plb_wrapping_add (self->time_ns, self->offset_ns);
}

static void
touch (Export *self, Thread *thread)
{
  if (thread->is_touched)
    return;
  g_ptr_array_add (self->touched, thread);
  thread->is_touched = TRUE;
  thread->has_left = FALSE;
  thread->next = UNKNOWN;
}

/* A switch cannot say that the state is unknown: it says "sleeping", and an event of ours takes that back. */
static PlbLeaving
leave_core (Export *self, Thread *thread)
{
  PlbLeaving leaving = thread->next == PLB_THREAD_WAITING ? PLB_LEFT_RUNNABLE : PLB_LEFT_SLEEPING;

  if (thread->next == UNKNOWN && thread->end_ns <= self->time_ns)
    leaving = PLB_LEFT_DEAD;
  self->running[thread->core] = NULL;
  thread->core = -1;
  thread->has_left = TRUE;
  thread->told = leaving == PLB_LEFT_DEAD       ? UNKNOWN
                 : leaving == PLB_LEFT_RUNNABLE ? PLB_THREAD_WAITING
                                                : PLB_THREAD_SLEEPING;
  return leaving;
}

static void
free_core (Export *self, Thread *thread)
{
  guint core = (guint) thread->core;

  plb_bundle_writer_switch (self->writer, get_time (self), core, leave_core (self, thread), NULL);
}

static void
take_core (Export *self, Thread *thread, int core)
{
  if (thread->core >= 0 && thread->core != core)
    free_core (self, thread);

  Thread *previous = self->running[core];
  plb_bundle_writer_switch (self->writer, get_time (self), (guint) core,
                            previous != NULL ? leave_core (self, previous) : PLB_LEFT_RUNNABLE, &thread->id);
  self->running[core] = thread;
  thread->core = core;
  thread->last_core = (guint) core;
  thread->told = PLB_THREAD_RUNNING;
}

/* For a change that no switch has told, which may be from one slice to another of the same state. */
static void
tell_state (Export *self, Thread *thread)
{
  if (thread->told == thread->next && (thread->has_left || thread->next == UNKNOWN))
    return;
  /* Its id is another's by now. */
  if (g_hash_table_lookup (self->by_tid, GINT_TO_POINTER (thread->id.tid)) != thread)
    return;
  if (thread->next == PLB_THREAD_WAITING && self->has_wakeups && thread->told >= PLB_THREAD_SLEEPING)
    plb_bundle_writer_wake (self->writer, get_time (self), thread->last_core, &thread->id);
  else
    plb_bundle_writer_set_state (self->writer, get_time (self), thread->last_core, &thread->id, thread->next);
  thread->told = thread->next;
}

static void
settle (Export *self)
{
  for (guint i = 0; i < self->instants->len; i++)
    {
      Instant instant = g_array_index (self->instants, Instant, i);

      if (instant.core >= 0)
        take_core (self, instant.thread, instant.core);
      else
        {
          plb_bundle_writer_set_state (self->writer, get_time (self), instant.thread->last_core,
                                       &instant.thread->id, PLB_THREAD_RUNNING);
          instant.thread->told = PLB_THREAD_RUNNING;
        }
    }
  for (guint i = 0; i < self->touched->len; i++)
    {
      Thread *thread = self->touched->pdata[i];

      if (thread->next == PLB_THREAD_RUNNING && thread->next_core >= 0)
        take_core (self, thread, thread->next_core);
    }
  for (guint i = 0; i < self->touched->len; i++)
    {
      Thread *thread = self->touched->pdata[i];

      thread->is_touched = FALSE;
      if (thread->next == PLB_THREAD_RUNNING && thread->next_core >= 0)
        continue;
      if (thread->core >= 0)
        free_core (self, thread);
      tell_state (self, thread);
    }
  g_array_set_size (self->instants, 0);
  g_ptr_array_set_size (self->touched, 0);
}

static void
begin_thread (Export *self, Thread *thread)
{
  Thread *earlier = g_hash_table_lookup (self->by_tid, GINT_TO_POINTER (thread->id.tid));

  if (earlier != thread)
    plb_bundle_writer_reuse (self->writer, get_time (self), &earlier->id, &thread->id);
  g_hash_table_insert (self->by_tid, GINT_TO_POINTER (thread->id.tid), thread);
  thread->has_begun = TRUE;
}

static gboolean
take_edge (gint64 time_ns, PlbCursor edge, gpointer user_data)
{
  Export *self = user_data;
  guint64 bits = plb_cursor_varint (&edge);
  int core = (int) plb_cursor_signed (&edge);
  gint64 duration_ns = plb_cursor_signed (&edge);
  Thread *thread = self->threads->pdata[bits >> 2];
  PlbThreadState state = (PlbThreadState) (bits & 3);

  if (time_ns != self->time_ns)
    settle (self);
  self->time_ns = time_ns;
  if (!thread->has_begun)
    begin_thread (self, thread);

  if (duration_ns > 0)
    {
      touch (self, thread);
      thread->next = state;
      thread->next_core = core;
      thread->until_ns = time_ns + duration_ns;
    }
  else if (state == PLB_THREAD_RUNNING)
    {
      touch (self, thread);
      g_array_append_vals (self->instants, &(Instant){ thread, core }, 1);
    }
  else if (state == UNKNOWN && time_ns == thread->until_ns)
    touch (self, thread);
  return plb_bundle_writer_check (self->writer);
}

/* A process tree has no times, so of the threads that had one id it names the first. */
static void
introduce_threads (Export *self)
{
  for (guint i = 0; i < self->threads->len; i++)
    {
      Thread *thread = self->threads->pdata[i];
      const Thread *other = g_hash_table_lookup (self->by_tid, GINT_TO_POINTER (thread->id.tid));

      if (thread->first_ns < other->first_ns)
        g_hash_table_insert (self->by_tid, GINT_TO_POINTER (thread->id.tid), thread);
    }
  for (guint i = 0; i < self->threads->len; i++)
    {
      Thread *thread = self->threads->pdata[i];

      if (g_hash_table_lookup (self->by_tid, GINT_TO_POINTER (thread->id.tid)) == thread)
        plb_bundle_writer_introduce (self->writer, &thread->id);
    }
  plb_bundle_writer_flush (self->writer);
}

gboolean
plb_system_write_scheduling (PlbCapture *capture, PlbSliceWalk *walk, gint64 offset_ns, PlbPayloadFunc func,
                             gpointer user_data, GError **error)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  g_autoptr (PlbSorter) sorter = plb_sorter_new (SORTER_SIZE);
  g_autoptr (GPtrArray) threads = g_ptr_array_new_with_free_func (thread_free);
  g_autoptr (GHashTable) by_owner = g_hash_table_new (plb_hash_key, g_int64_equal);
  g_autoptr (GHashTable) by_tid = g_hash_table_new (NULL, NULL);
  g_autoptr (PlbBundleWriter) writer = plb_bundle_writer_new (func, user_data);
  g_autoptr (GPtrArray) touched = g_ptr_array_new ();
  g_autoptr (GArray) instants = g_array_new (FALSE, FALSE, sizeof (Instant));
  Export self = {
    capture,
    offset_ns,
    plb_capture_get_note (capture, PLB_NOTE_WAKEUPS) != NULL,
    sorter,
    .error = error,
    threads,
    by_owner,
    by_tid,
    .writer = writer,
    .touched = touched,
    instants,
  };
  gboolean is_walked = walk_tracks (&self, walk, tracks, TRUE) && walk_tracks (&self, walk, tracks, FALSE);

  plb_buffer_clear (&self.edge);
  if (!is_walked)
    return FALSE;
  introduce_threads (&self);
  if (!plb_sorter_drain (sorter, G_MAXINT64, take_edge, &self, error))
    return FALSE;
  settle (&self);
  plb_bundle_writer_flush (writer);
  return plb_bundle_writer_check (writer);
}
