/* How the cost of opening a capture grows with its size. Usage: bench-open SMALL LARGE [SMALL LARGE]...
 *
 * It takes turns between the two files, and gives medians of this thread's CPU time, with the files in the
 * page cache. "Open" is the call alone. "To first data" adds what the window then asks for: every track
 * across 1,680 columns, and the counters' and slices' totals. It exits 1 if either ratio is over 3. */
#include <stdlib.h>
#include <time.h>

#include "capture/lanes.h"
#include "capture/reader.h"

#define ROUNDS 21
#define COLUMNS 1680
#define TARGET 3

static double
get_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

static void
count_run (const PlbRun *run, gpointer count)
{
  *(guint64 *) count += run->count;
}

/* Returns: the points and slices that it saw */
static guint64
read_everything (PlbCapture *capture)
{
  static PlbSketch columns[COLUMNS];
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  gint64 end_ns = plb_capture_get_info (capture).duration_ns;
  guint64 count = 0;

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];

      plb_capture_sketch (capture, track, 0, end_ns, COLUMNS, PLB_SHARP, columns);
      count += plb_capture_measure (capture, track, G_MININT64, G_MAXINT64).count;
      for (guint lane = 0; lane < plb_capture_count_lanes (capture, track); lane++)
        plb_capture_fold (capture, track, lane, 0, end_ns, end_ns / COLUMNS, PLB_SHARP, count_run, &count);
      g_ptr_array_unref (plb_capture_total_slices (capture, track, G_MININT64, G_MAXINT64, NULL));
    }
  return count;
}

static int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static gboolean
report (const char *what, double times[2][ROUNDS])
{
  qsort (times[0], ROUNDS, sizeof (double), compare_doubles);
  qsort (times[1], ROUNDS, sizeof (double), compare_doubles);

  double ratio = times[1][ROUNDS / 2] / times[0][ROUNDS / 2];
  g_print ("  %-14s %8.3f ms %8.3f ms   ratio %.2f%s\n", what, times[0][ROUNDS / 2], times[1][ROUNDS / 2],
           ratio, ratio > TARGET ? "   MISS" : "");
  return ratio <= TARGET;
}

static gboolean
compare (char *const paths[2])
{
  double opening[2][ROUNDS];
  double reading[2][ROUNDS];
  guint64 counts[2] = { 0 };

  for (guint i = 0; i < 2 * ROUNDS; i++)
    {
      g_autoptr (GError) error = NULL;
      double start_ms = get_ms ();
      g_autoptr (PlbCapture) capture
          = plb_capture_open (paths[i % 2], PLB_OPEN_QUICK, NULL, NULL, NULL, &error);

      if (capture == NULL)
        {
          g_printerr ("%s: %s\n", paths[i % 2], error->message);
          return FALSE;
        }
      opening[i % 2][i / 2] = get_ms () - start_ms;
      counts[i % 2] = read_everything (capture);
      reading[i % 2][i / 2] = get_ms () - start_ms;
    }

  g_print ("%" G_GUINT64_FORMAT " against %" G_GUINT64_FORMAT " points and slices\n", counts[0], counts[1]);

  gboolean ok = report ("Open", opening);
  return report ("To first data", reading) && ok;
}

int
main (int argc, char **argv)
{
  gboolean ok = TRUE;

  if (argc < 3 || argc % 2 == 0)
    {
      g_printerr ("Usage: bench-open SMALL LARGE [SMALL LARGE]...\n");
      return 2;
    }
  for (int i = 1; i < argc; i += 2)
    ok &= compare (argv + i);
  return ok ? 0 : 1;
}
