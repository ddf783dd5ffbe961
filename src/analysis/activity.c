#include "analysis/activity.h"

#include "capture/lanes.h"

/* A run on each end of a range is prorated. */
#define RUNS_PER_RANGE 200

static gboolean
is_named (const PlbTrack *track, const char *counter)
{
  return track->kind == PLB_TRACK_SLICES && g_str_equal (track->counter, counter);
}

gboolean
plb_track_is_activity (const PlbTrack *track)
{
  return is_named (track, PLB_SCHED_CORES) || is_named (track, PLB_SCHED_THREADS)
         || is_named (track, PLB_SCHED_WAITING) || is_named (track, PLB_SCHED_SLEEPING);
}

gboolean
plb_track_is_activity_lane (const PlbTrack *track)
{
  return track->has_instance && (is_named (track, PLB_SCHED_CORES) || is_named (track, PLB_SCHED_THREADS));
}

GHashTable *
plb_activity_find_threads (const GPtrArray *tracks)
{
  GHashTable *threads = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];

      if (track->has_instance && is_named (track, PLB_SCHED_THREADS))
        g_hash_table_insert (threads, (gpointer) track,
                             g_memdup2 (&(PlbThreadActivity){ { track } }, sizeof (PlbThreadActivity)));
    }
  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      PlbThreadActivity *thread = g_hash_table_lookup (threads, track->parent);

      if (thread != NULL && is_named (track, PLB_SCHED_WAITING))
        thread->states[PLB_THREAD_WAITING] = track;
      else if (thread != NULL && is_named (track, PLB_SCHED_SLEEPING))
        thread->states[PLB_THREAD_SLEEPING] = track;
    }
  return threads;
}

gboolean
plb_activity_has_wakeups (PlbCapture *capture)
{
  return plb_capture_get_note (capture, PLB_NOTE_WAKEUPS) != NULL;
}

typedef struct
{
  PlbRange range;
  double total_ns;
} Sum;

static void
add_run (const PlbRun *run, gpointer user_data)
{
  Sum *sum = user_data;
  gint64 inside_ns = MIN (run->end_ns, sum->range.end_ns) - MAX (run->start_ns, sum->range.start_ns);

  if (inside_ns > 0)
    sum->total_ns += (double) run->busy_ns * ((double) inside_ns / (double) (run->end_ns - run->start_ns));
}

gint64
plb_activity_estimate (PlbCapture *capture, const PlbTrack *track, PlbRange range)
{
  gint64 length_ns = range.end_ns - range.start_ns;
  Sum sum = { range };

  plb_capture_fold (capture, track, 0, range.start_ns, range.end_ns, length_ns / RUNS_PER_RANGE, PLB_SHARP,
                    add_run, &sum);
  return (gint64) MIN (sum.total_ns + 0.5, (double) length_ns);
}
