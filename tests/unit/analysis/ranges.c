/* Each view, and the place of each row, against a plain loop over the data. */
#include <math.h>

#include "capture/computed.h"
#include "unit/analysis/sample.h"

#define N_RANGES 60

typedef void (*Check) (Sample *sample, PlbRange range, PlbTable *table, PlbTablePage *page);

static void
check_view (const PlbView *view, Check check)
{
  g_autoptr (Sample) sample = sample_new (7);
  guint n_rows = 0;

  for (int i = 0; i < N_RANGES; i++)
    {
      PlbRange range = sample_draw_range (sample);
      g_autoptr (PlbTable) table = plb_view_build (view, sample->capture, range, NULL);
      g_autoptr (PlbTablePage) page = sample_read_table (table);

      check (sample, range, table, page);
      n_rows += page->n_rows;
    }
  g_assert_cmpuint (n_rows, >, N_RANGES);
}

static PlbRange
intersect (PlbRange range, gint64 start_ns, gint64 end_ns)
{
  start_ns = MAX (start_ns, range.start_ns);
  return (PlbRange){ start_ns, MAX (start_ns, MIN (end_ns, range.end_ns)) };
}

typedef struct
{
  gint64 covered_ns;
  double total;
  double min;
  double max;
  PlbRange peak;
} Naive;

static Naive
measure_naively (const Sample *sample, guint index, PlbRange range)
{
  const GArray *points = sample->points[index];
  Naive naive = { .min = INFINITY, .max = -INFINITY };

  for (guint i = 0; i + 1 < points->len; i++)
    {
      const PlbCounterPoint *point = &g_array_index (points, PlbCounterPoint, i);
      PlbRange part = intersect (range, point[0].time_ns, point[1].time_ns);
      double value = index == SAMPLE_GAUGE
                         ? point[0].value
                         : point[1].value * 1e9 / (double) (point[1].time_ns - point[0].time_ns);

      if (isnan (value) || part.end_ns == part.start_ns)
        continue;
      naive.covered_ns += part.end_ns - part.start_ns;
      naive.total += value * (double) (part.end_ns - part.start_ns) / 1e9;
      naive.peak = value > naive.max ? part : naive.peak;
      naive.min = MIN (naive.min, value);
      naive.max = MAX (naive.max, value);
    }
  return naive;
}

#define assert_close(a, b) g_assert_cmpfloat_with_epsilon (a, b, fabs (b) * 1e-9 + 1e-9)

static void
assert_place (PlbPlace place, const char *track, PlbRange range)
{
  g_assert_cmpstr (place.track->id, ==, track);
  g_assert_true (place.has_range);
  g_assert_cmpint (place.range.start_ns, ==, range.start_ns);
  g_assert_cmpint (place.range.end_ns, ==, range.end_ns);
}

static void
check_counters (Sample *sample, PlbRange range, PlbTable *table, PlbTablePage *page)
{
  g_assert_cmpuint (page->n_rows, ==, G_N_ELEMENTS (sample->points));
  for (guint row = 0; row < page->n_rows; row++)
    {
      const PlbCell *cells = plb_table_page_get_row (page, row);
      Naive naive = measure_naively (sample, row, range);
      PlbPlace place = plb_table_locate (table, row);

      g_assert_cmpint (cells[5].is_set, ==, naive.covered_ns > 0);
      g_assert_cmpint (place.has_range, ==, naive.covered_ns > 0);
      if (naive.covered_ns == 0)
        continue;
      assert_close (cells[3].real, naive.min);
      assert_close (cells[4].real, naive.total * 1e9 / (double) naive.covered_ns);
      assert_close (cells[5].real, naive.max);
      assert_place (place, cells[0].text, naive.peak);
    }
}

static void
check_threads (Sample *sample, PlbRange range, PlbTable *table, PlbTablePage *page)
{
  guint n_measured = 0;

  for (guint i = 0; i < SAMPLE_N_THREADS; i++)
    n_measured += measure_naively (sample, i, range).covered_ns > 0;
  g_assert_cmpuint (page->n_rows, ==, n_measured);

  for (guint row = 0; row < page->n_rows; row++)
    {
      const PlbCell *cells = plb_table_page_get_row (page, row);
      guint index = (guint) cells[0].integer - 100;
      const GArray *points = sample->points[index];
      g_autofree char *id = g_strdup_printf ("thread.cpu_time[%u]", 100 + index);

      g_assert_cmpfloat_with_epsilon (cells[3].integer, measure_naively (sample, index, range).total, 0.501);
      g_assert_true (row == 0 || plb_table_page_get_row (page, row - 1)[3].integer >= cells[3].integer);
      assert_place (plb_table_locate (table, row), id,
                    (PlbRange){ g_array_index (points, PlbCounterPoint, 0).time_ns,
                                g_array_index (points, PlbCounterPoint, points->len - 1).time_ns });
    }
}

static gboolean
touches (const SampleEvent *event, PlbRange range)
{
  return event->time_ns < range.end_ns
         && (event->time_ns >= range.start_ns || event->time_ns + event->duration_ns > range.start_ns);
}

static void
check_slices (Sample *sample, PlbRange range, PlbTable *table, PlbTablePage *page)
{
  gint64 n_unlisted = 0;

  for (guint i = 0; i < sample->slices->len; i++)
    n_unlisted += touches (&g_array_index (sample->slices, SampleEvent, i), range);

  for (guint row = 0; row < page->n_rows; row++)
    {
      const PlbCell *cells = plb_table_page_get_row (page, row);
      PlbPlace place = plb_table_locate (table, row);
      gint64 count = 0, total_ns = 0, min_ns = G_MAXINT64, max_ns = 0;
      gboolean is_a_slice = FALSE;

      for (guint i = 0; i < sample->slices->len; i++)
        {
          const SampleEvent *slice = &g_array_index (sample->slices, SampleEvent, i);
          PlbRange part = intersect (range, slice->time_ns, slice->time_ns + slice->duration_ns);

          if (!touches (slice, range) || !g_str_equal (slice->text, cells[0].text)
              || !g_str_equal (slice->track, cells[1].text))
            continue;
          count++;
          total_ns += part.end_ns - part.start_ns;
          min_ns = MIN (min_ns, part.end_ns - part.start_ns);
          max_ns = MAX (max_ns, part.end_ns - part.start_ns);
          is_a_slice |= part.start_ns == place.range.start_ns && part.end_ns == place.range.end_ns;
        }
      g_assert_cmpint (cells[2].integer, ==, count);
      g_assert_cmpint (cells[3].integer, ==, total_ns);
      g_assert_cmpint (cells[4].integer, ==, min_ns);
      g_assert_cmpint (cells[5].integer, ==, max_ns);
      g_assert_true (row == 0 || plb_table_page_get_row (page, row - 1)[3].integer >= total_ns);
      g_assert_true (is_a_slice);
      assert_place (place, cells[1].text, (PlbRange){ place.range.start_ns, place.range.start_ns + max_ns });
      n_unlisted -= count;
    }
  g_assert_cmpint (n_unlisted, ==, 0);
}

/* By time, and lines of one time in order of arrival. */
static void
check_lines (Sample *sample, PlbRange range, guint first, PlbTable *table, PlbTablePage *page)
{
  guint n_inside = 0;

  for (guint i = first; i < sample->lines->len; i++)
    n_inside += touches (&g_array_index (sample->lines, SampleEvent, i), range);
  g_assert_cmpuint (page->n_rows, ==, n_inside);

  for (guint row = 0; row < page->n_rows; row++)
    {
      const PlbCell *cells = plb_table_page_get_row (page, row);
      guint64 number = plb_table_identify (table, row);
      const SampleEvent *line = &g_array_index (sample->lines, SampleEvent, number);
      gint64 before_ns = row > 0 ? plb_table_page_get_row (page, row - 1)[0].integer : -1;

      g_assert_true (number >= first && touches (line, range));
      g_assert_cmpint (cells[0].integer, ==, line->time_ns);
      g_assert_cmpstr (cells[5].text, ==, line->text);
      g_assert_true (before_ns < line->time_ns
                     || (before_ns == line->time_ns && plb_table_identify (table, row - 1) < number));
      if (row % 300 == 0)
        assert_place (plb_table_locate (table, row), line->track, (PlbRange){ line->time_ns, line->time_ns });
    }
}

static void
check_log (Sample *sample, PlbRange range, PlbTable *table, PlbTablePage *page)
{
  check_lines (sample, range, 0, table, page);
}

static void
test_counters (void)
{
  check_view (&plb_counters_view, check_counters);
}

static void
test_threads (void)
{
  check_view (&plb_threads_view, check_threads);
}

static void
test_slices (void)
{
  check_view (&plb_slices_view, check_slices);
}

static void
test_log (void)
{
  check_view (&plb_log_view, check_log);
}

static void
test_newest_lines (void)
{
  g_autoptr (Sample) sample = sample_new (8);

  for (guint max_rows = 1; max_rows <= 10000; max_rows *= 10)
    {
      g_autoptr (PlbTable) table = plb_log_view.build_newest (sample->capture, max_rows);
      g_autoptr (PlbTablePage) page = sample_read_table (table);

      check_lines (sample, PLB_WHOLE_CAPTURE, sample->lines->len - MIN (sample->lines->len, max_rows), table,
                   page);
    }
}

static double
negate (const double *inputs, gpointer unused)
{
  return -inputs[0];
}

static void
test_derived_counter_has_its_extremes (void)
{
  g_autoptr (Sample) sample = sample_new (9);
  const PlbTrack *level = plb_capture_find_track (sample->capture, "level");
  const PlbTrack like
      = { "depth", .title = "Depth", .description = "", .group = "", .unit = "", .expression = "-level" };
  PlbRange range = { SAMPLE_END_NS / 3, SAMPLE_END_NS / 2 };
  Naive naive = measure_naively (sample, SAMPLE_GAUGE, range);

  plb_capture_add_computed (sample->capture, &like, &level, 1, negate, NULL, NULL);

  g_autoptr (PlbTable) table = plb_view_build (&plb_counters_view, sample->capture, range, NULL);
  g_autoptr (PlbTablePage) page = sample_read_table (table);
  const PlbCell *cells = plb_table_page_get_row (page, page->n_rows - 1);
  PlbPlace place = plb_table_locate (table, page->n_rows - 1);

  g_assert_cmpstr (cells[0].text, ==, "depth");
  g_assert_cmpfloat (cells[3].real, ==, -naive.max);
  g_assert_cmpfloat (cells[5].real, ==, -naive.min);
  g_assert_cmpfloat (measure_naively (sample, SAMPLE_GAUGE, place.range).max, ==, naive.min);
}

static void
test_cancelled_view_gives_no_table (void)
{
  g_autoptr (Sample) sample = sample_new (10);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  g_cancellable_cancel (cancellable);
  for (const PlbView *const *view = plb_views; *view != NULL; view++)
    g_assert_null (plb_view_build (*view, sample->capture, PLB_WHOLE_CAPTURE, cancellable));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/ranges/counters", test_counters);
  g_test_add_func ("/analysis/ranges/threads", test_threads);
  g_test_add_func ("/analysis/ranges/slices", test_slices);
  g_test_add_func ("/analysis/ranges/log", test_log);
  g_test_add_func ("/analysis/log/newest-lines", test_newest_lines);
  g_test_add_func ("/analysis/counters/derived-has-its-extremes", test_derived_counter_has_its_extremes);
  g_test_add_func ("/analysis/views/cancelled-gives-no-table", test_cancelled_view_gives_no_table);
  return g_test_run ();
}
