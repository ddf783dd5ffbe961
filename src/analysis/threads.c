#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/views.h"

#define THREAD_COUNTER "thread.cpu_time"

static const PlbColumn columns[] = {
  { "tid", N_ ("Thread"), PLB_COLUMN_INTEGER },
  { "pid", N_ ("Process"), PLB_COLUMN_INTEGER },
  { "name", N_ ("Name"), PLB_COLUMN_TEXT },
  { "cpu_ns", N_ ("CPU Time"), PLB_COLUMN_INTEGER },
};

typedef struct
{
  PlbOwner owner;
  double cpu_ns;
} Thread;

static int
compare_busiest_first (gconstpointer a, gconstpointer b)
{
  const Thread *first = a;
  const Thread *second = b;

  if (first->cpu_ns != second->cpu_ns)
    return first->cpu_ns < second->cpu_ns ? 1 : -1;
  return (first->owner.tid > second->owner.tid) - (first->owner.tid < second->owner.tid);
}

static PlbTable *
build (PlbCapture *capture, gint64 from_ns, gint64 to_ns)
{
  PlbTable *table = plb_table_new (columns, G_N_ELEMENTS (columns));
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (Thread));

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];

      if (!g_str_equal (track->counter, THREAD_COUNTER) || !track->has_instance)
        continue;

      PlbStats stats = plb_capture_measure (capture, track, from_ns, to_ns);
      Thread thread = { { .tid = (int) track->instance, .name = track->label }, stats.total };

      plb_capture_get_owner (capture, track->owner, &thread.owner);
      if (stats.covered_ns > 0)
        g_array_append_val (threads, thread);
    }
  g_array_sort (threads, compare_busiest_first);

  for (guint i = 0; i < threads->len; i++)
    {
      const Thread *thread = &g_array_index (threads, Thread, i);
      const PlbCell cells[G_N_ELEMENTS (columns)] = {
        { TRUE, .integer = thread->owner.tid },
        { thread->owner.pid != 0, .integer = thread->owner.pid },
        { TRUE, .text = thread->owner.name },
        { TRUE, .integer = llround (thread->cpu_ns), "ns" },
      };

      plb_table_add_row (table, cells);
    }
  return table;
}

const PlbView plb_threads_view = {
  .name = "threads",
  .title = N_ ("Threads"),
  .why_empty = N_ ("No thread was recorded. That takes a program, process or application, and the counter "
                   "thread.cpu_time."),
  .build = build,
};
