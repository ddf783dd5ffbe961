#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/activity.h"
#include "analysis/sorting.h"
#include "analysis/views.h"
#include "capture/lanes.h"

#define THREAD_COUNTER "thread.cpu_time"

/* clang-format off */
#define COLUMNS(running_title, waiting_title, sleeping_title, sleeping_chars)                                \
  {                                                                                                          \
    { "tid", N_ ("Thread"), PLB_COLUMN_INTEGER, 8 },                                                         \
    { "pid", N_ ("Process"), PLB_COLUMN_INTEGER, 8 },                                                        \
    { "name", N_ ("Name"), PLB_COLUMN_TEXT },                                                                \
    { "cpu_ns", N_ ("CPU Time"), PLB_COLUMN_INTEGER, 10 },                                                   \
    { "running_ns", running_title, PLB_COLUMN_INTEGER, 10 },                                                 \
    { "waiting_ns", waiting_title, PLB_COLUMN_INTEGER, 10 },                                                 \
    { "sleeping_ns", sleeping_title, PLB_COLUMN_INTEGER, sleeping_chars },                                   \
  }
/* clang-format on */

/* People see the states only if scheduling was recorded. */
static const PlbColumn columns[] = COLUMNS (NULL, NULL, NULL, 0);
static const PlbColumn switch_columns[]
    = COLUMNS (N_ ("Running"), N_ ("Waiting"), N_ ("Sleeping or Woken"), 17);
static const PlbColumn wakeup_columns[] = COLUMNS (N_ ("Running"), N_ ("Waiting"), N_ ("Sleeping"), 10);

typedef struct
{
  const PlbTrack *track;
  PlbOwner owner;
  double cpu_ns;
  gboolean has_states;
  gint64 states_ns[PLB_N_THREAD_STATES];
} Thread;

#define THREAD(data, row) (&g_array_index ((const GArray *) (data), Thread, row))

static void
read_rows (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  for (guint i = 0; i < page->n_rows; i++)
    {
      const Thread *thread = THREAD (data, rows[i]);
      const PlbCell cells[G_N_ELEMENTS (columns)] = {
        { TRUE, .integer = thread->owner.tid },
        { thread->owner.pid != 0, .integer = thread->owner.pid },
        { TRUE, .text = thread->owner.name },
        { TRUE, .integer = llround (thread->cpu_ns), "ns" },
        { thread->has_states, .integer = thread->states_ns[PLB_THREAD_RUNNING], "ns" },
        { thread->has_states, .integer = thread->states_ns[PLB_THREAD_WAITING], "ns" },
        { thread->has_states, .integer = thread->states_ns[PLB_THREAD_SLEEPING], "ns" },
      };

      memcpy (plb_table_page_get_row (page, i), cells, sizeof cells);
    }
}

static PlbPlace
locate (gconstpointer data, PlbCapture *capture, guint row)
{
  const PlbTrack *track = THREAD (data, row)->track;
  gint64 duration_ns = plb_capture_get_info (capture).duration_ns;
  PlbOwner owner;

  if (!plb_capture_get_owner (capture, track->owner, &owner))
    return (PlbPlace){ track, plb_capture_get_span (capture, track), TRUE };

  gint64 start_ns = CLAMP (owner.start_ns, 0, duration_ns);
  return (PlbPlace){ track, { start_ns, CLAMP (owner.end_ns, start_ns, duration_ns) }, TRUE };
}

static guint64
identify (gconstpointer data, guint row)
{
  const PlbTrack *track = THREAD (data, row)->track;

  return track->owner != 0 ? track->owner : GPOINTER_TO_SIZE (track);
}

#define SOURCE(list)                                                                                         \
  {                                                                                                          \
    list, G_N_ELEMENTS (list), FALSE, read_rows, locate, identify, (GDestroyNotify) g_array_unref            \
  }

static const PlbTableSource source = SOURCE (columns);
static const PlbTableSource switch_source = SOURCE (switch_columns);
static const PlbTableSource wakeup_source = SOURCE (wakeup_columns);

static gboolean
is_instance_of (const PlbTrack *track, const char *counter)
{
  return track->has_instance && g_str_equal (track->counter, counter);
}

static gboolean
is_thread (gconstpointer track, gconstpointer unused)
{
  return is_instance_of (track, THREAD_COUNTER) || is_instance_of (track, PLB_SCHED_THREADS);
}

static int
compare_busiest_first (gconstpointer a, gconstpointer b)
{
  const Thread *first = a;
  const Thread *second = b;

  if (first->cpu_ns != second->cpu_ns)
    return PLB_COMPARE (second->cpu_ns, first->cpu_ns);
  return PLB_COMPARE (first->owner.tid, second->owner.tid);
}

static Thread
describe (PlbCapture *capture, const PlbTrack *track)
{
  Thread thread = { track, { .tid = (int) track->instance, .name = track->label } };

  plb_capture_get_owner (capture, track->owner, &thread.owner);
  return thread;
}

static void
measure_states (Thread *thread, PlbCapture *capture, const PlbThreadActivity *activity, PlbRange range,
                GCancellable *cancellable)
{
  for (PlbThreadState state = 0; state < PLB_N_THREAD_STATES; state++)
    if (activity->states[state] != NULL)
      {
        g_autoptr (GPtrArray) totals = plb_capture_total_slices (capture, activity->states[state],
                                                                 range.start_ns, range.end_ns, cancellable);

        for (guint i = 0; i < totals->len; i++)
          thread->states_ns[state] += ((const PlbSliceTotal *) totals->pdata[i])->total_ns;
        thread->has_states |= totals->len > 0;
      }
}

/* On Android its scheduling comes from the system's tracer, which has an owner of its own for it.
 * Returns: its row plus 1, or 0 */
static guint
find_by_number (const GArray *threads, guint n_counted, const PlbOwner *owner)
{
  for (guint i = 0; i < n_counted; i++)
    {
      const Thread *thread = THREAD (threads, i);

      if (thread->owner.tid == owner->tid && !thread->has_states && thread->owner.start_ns < owner->end_ns
          && owner->start_ns < thread->owner.end_ns)
        return i + 1;
    }
  return 0;
}

/* A thread's two kinds of track share an owner. Without the counter, as for the whole system and for the
 * briefest threads, its CPU time is the time that it ran. */
static void
add_states (GArray *threads, PlbCapture *capture, const GPtrArray *tracks, PlbRange range,
            GCancellable *cancellable)
{
  g_autoptr (GHashTable) activities = plb_activity_find_threads (tracks);
  g_autoptr (GHashTable) rows = g_hash_table_new (g_int64_hash, g_int64_equal);
  guint n_counted = threads->len;

  for (guint i = 0; i < n_counted; i++)
    g_hash_table_insert (rows, (gpointer) &THREAD (threads, i)->track->owner, GUINT_TO_POINTER (i + 1));

  for (guint i = 0; i < tracks->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      const PlbThreadActivity *activity = g_hash_table_lookup (activities, track);

      if (activity == NULL)
        continue;

      guint row = track->owner != 0 ? GPOINTER_TO_UINT (g_hash_table_lookup (rows, &track->owner)) : 0;
      Thread thread = describe (capture, track);

      measure_states (&thread, capture, activity, range, cancellable);
      if (row == 0 && thread.has_states)
        row = find_by_number (threads, n_counted, &thread.owner);
      thread.cpu_ns
          = row > 0 ? THREAD (threads, row - 1)->cpu_ns : (double) thread.states_ns[PLB_THREAD_RUNNING];
      if (row > 0)
        *THREAD (threads, row - 1) = thread;
      else if (thread.has_states)
        g_array_append_val (threads, thread);
    }
}

static PlbTable *
build (PlbCapture *capture, PlbRange range, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  GArray *threads = g_array_new (FALSE, FALSE, sizeof (Thread));
  const PlbTableSource *chosen = plb_capture_find_track (capture, PLB_SCHED_THREADS) == NULL ? &source
                                 : plb_activity_has_wakeups (capture)                        ? &wakeup_source
                                                                                             : &switch_source;

  for (guint i = 0; i < tracks->len && !g_cancellable_is_cancelled (cancellable); i++)
    if (is_instance_of (tracks->pdata[i], THREAD_COUNTER))
      {
        Thread thread = describe (capture, tracks->pdata[i]);
        PlbStats stats = plb_capture_measure (capture, thread.track, range.start_ns, range.end_ns);

        thread.cpu_ns = stats.total;
        if (stats.covered_ns > 0)
          g_array_append_val (threads, thread);
      }
  add_states (threads, capture, tracks, range, cancellable);
  g_array_sort (threads, compare_busiest_first);
  return plb_table_new (chosen, capture, threads, threads->len);
}

static gboolean
has_rows (PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);

  return g_ptr_array_find_with_equal_func (tracks, NULL, is_thread, NULL);
}

const PlbView plb_threads_view = {
  .name = "threads",
  .title = N_ ("Threads"),
  .why_empty
  = N_ ("No thread was recorded. That takes sched.threads, or else thread.cpu_time with a program, "
        "process or application."),
  .none_in_range = N_ ("No thread was measured in this range."),
  .build = build,
  .has_rows = has_rows,
};
