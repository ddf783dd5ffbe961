/* Stored summaries against a plain loop over the points, on seeded data with uneven spacing. */
#include <math.h>

#include "capture/computed.h"
#include "unit/capture/tape.h"

/* Two dense tracks, whose leaves point at their chunks, and two sparse ones, whose leaves hold copies. */
#define N_TRACKS 4
#define N_POINTS 45000
#define SPARSENESS 9

typedef struct
{
  GArray *points; /* PlbCounterPoint, in the capture's times */
  gboolean accumulates;
} Truth;

static Tape *tape;
static Truth truths[N_TRACKS];
static gint64 end_ns;
static const char *const names[N_TRACKS] = { "gauge", "count", "sparse.gauge", "sparse.count" };

#define POINT(truth, index) g_array_index ((truth)->points, PlbCounterPoint, index)

static void
add_point (PlbSeries *series, Truth *truth, gint64 time_ns, double value)
{
  if (isnan (value))
    plb_series_add_gap (series, TAPE_ZERO_NS + time_ns);
  else if (series->track == 3)
    plb_series_add_double (series, TAPE_ZERO_NS + time_ns, value /= 8);
  else
    plb_series_add_int (series, TAPE_ZERO_NS + time_ns, (gint64) value);
  g_array_append_vals (truth->points, &(PlbCounterPoint){ time_ns, value }, 1);
}

/* Values are small enough for every sum to be exact, so that the order of adding cannot matter. */
static void
record (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (11);
  PlbSeries series[N_TRACKS] = { 0 };
  PlbSeries *list[N_TRACKS];

  tape = tape_new ();
  for (guint k = 0; k < N_TRACKS; k++)
    {
      truths[k] = (Truth){ g_array_new (FALSE, FALSE, sizeof (PlbCounterPoint)), k % 2 != 0 };
      (list[k] = &series[k])->track = k + 1;
      tape_define (tape, k + 1, truths[k].accumulates ? PLB_TRACK_ACCUMULATING : PLB_TRACK_GAUGE, names[k]);
      if (truths[k].accumulates)
        add_point (&series[k], &truths[k], 0, NAN);
    }

  for (guint i = 0; i < N_POINTS; i++)
    {
      /* Bursts, with silences a thousand times as long between them. */
      end_ns += g_rand_int_range (rand, 1, g_rand_int_range (rand, 0, 900) == 0 ? 900000 : 900);
      for (guint k = 0; k < N_TRACKS; k++)
        if (k < 2 || g_rand_int_range (rand, 0, SPARSENESS) == 0)
          {
            int luck = g_rand_int_range (rand, 0, 3000);

            add_point (&series[k], &truths[k], end_ns,
                       luck < 2     ? NAN
                       : luck < 4   ? 50000 + (int) i
                       : luck < 400 ? 0
                                    : g_rand_int_range (rand, -50, 1000));
          }
      if (g_rand_int_range (rand, 0, 70) == 0 || i + 1 == N_POINTS)
        tape_add_series (tape, list, N_TRACKS);
      /* Now and then a track has two series in one chunk. */
      else if (i % 15000 == 7000)
        plb_counters_encode (&tape->payload, list, N_TRACKS);
    }
  tape_close (tape, end_ns += 77);
  for (guint k = 0; k < N_TRACKS; k++)
    plb_series_clear (&series[k]);
}

static guint
find_point (const Truth *truth, gint64 time_ns)
{
  guint low = 0;

  for (guint step = 1 << 16; step > 0; step /= 2)
    if (low + step < truth->points->len && POINT (truth, low + step).time_ns < time_ns)
      low += step;
  return low;
}

static PlbStats
loop (const Truth *truth, gint64 from_ns, gint64 to_ns)
{
  PlbStats stats = { .min = INFINITY, .max = -INFINITY };
  guint count = truth->points->len;
  double sum = 0;

  for (guint i = find_point (truth, from_ns); i < count && (i == 0 || POINT (truth, i - 1).time_ns < to_ns);
       i++)
    {
      PlbCounterPoint point = POINT (truth, i);
      gint64 start = truth->accumulates ? POINT (truth, i - (i > 0)).time_ns : point.time_ns;
      gint64 end = truth->accumulates ? point.time_ns : i + 1 < count ? POINT (truth, i + 1).time_ns : end_ns;
      gint64 overlap = MIN (end, to_ns) - MAX (start, from_ns);

      if (isnan (point.value))
        continue;
      stats.count += point.time_ns >= from_ns && point.time_ns < to_ns;
      if (overlap <= 0)
        continue;

      double value = truth->accumulates ? point.value * 1e9 / (double) (end - start) : point.value;
      stats.min = MIN (stats.min, value);
      stats.max = MAX (stats.max, value);
      stats.covered_ns += overlap;
      sum += point.value * (double) overlap / (truth->accumulates ? (double) (end - start) : 1);
    }
  if (stats.covered_ns == 0)
    return (PlbStats){ .count = stats.count };
  stats.total = truth->accumulates ? sum : 0;
  stats.mean = sum * (truth->accumulates ? 1e9 : 1) / (double) stats.covered_ns;
  return stats;
}

static void
assert_close (double got, double expected)
{
  g_assert_cmpfloat_with_epsilon (got, expected, 1e-11 * (1 + fabs (expected)));
}

static PlbRange
pick_range (GRand *rand)
{
  gint64 from_ns = g_rand_int_range (rand, -1000, (int) end_ns);

  return (PlbRange){ from_ns, from_ns + (gint64) pow ((double) end_ns, g_rand_double (rand)) };
}

static void
test_any_range_agrees_with_a_naive_loop (gconstpointer way)
{
  g_autoptr (PlbCapture) capture = tape_get (tape, GPOINTER_TO_UINT (way));
  g_autoptr (GRand) rand = g_rand_new_with_seed (12);

  for (guint round = 0; round < 600; round++)
    {
      const Truth *truth = &truths[round % N_TRACKS];
      PlbRange range = round < N_TRACKS ? (PlbRange){ G_MININT64, G_MAXINT64 } : pick_range (rand);
      gboolean is_on_points = round % 3 == 1 || round < N_TRACKS;

      /* Leaves begin at every 2,047th point. */
      if (round >= N_TRACKS && is_on_points)
        range = (PlbRange){ POINT (truth, find_point (truth, range.start_ns) / 89 * 89).time_ns,
                            POINT (truth, find_point (truth, range.end_ns) / 23 * 23).time_ns };

      PlbStats got = plb_capture_measure (capture, plb_capture_find_track (capture, names[round % N_TRACKS]),
                                          range.start_ns, range.end_ns);
      PlbStats expected = loop (truth, range.start_ns, range.end_ns);

      g_assert_cmpuint (got.count, ==, expected.count);
      g_assert_cmpint (got.covered_ns, ==, expected.covered_ns);
      g_assert_cmpfloat (got.min, ==, expected.min);
      g_assert_cmpfloat (got.max, ==, expected.max);
      /* Only a count's prorated ends can round. */
      if (is_on_points || !truth->accumulates)
        {
          g_assert_cmpfloat (got.total, ==, expected.total);
          g_assert_cmpfloat (got.mean, ==, expected.mean);
        }
      assert_close (got.total, expected.total);
      assert_close (got.mean, expected.mean);
    }
  g_assert_true (plb_capture_get_info (capture).complete);
}

static void
test_a_sketch_hides_nothing_and_invents_nothing (gconstpointer way)
{
  g_autoptr (PlbCapture) capture = tape_get (tape, GPOINTER_TO_UINT (way));
  g_autoptr (GRand) rand = g_rand_new_with_seed (13);

  for (guint round = 0; round < 120; round++)
    {
      const Truth *truth = &truths[round % N_TRACKS];
      PlbRange range = round < 24 ? (PlbRange){ 0, end_ns } : pick_range (rand);
      gint64 length_ns = range.end_ns - range.start_ns;
      int n = g_rand_int_range (rand, 1, round % 8 < 4 ? 20 : 900);
      g_autofree PlbSketch *columns = g_new (PlbSketch, (gsize) n);

      plb_capture_sketch (capture, plb_capture_find_track (capture, names[round % N_TRACKS]), range.start_ns,
                          range.end_ns, (guint) n, PLB_SHARP, columns);
      for (int i = 0; i < n; i++)
        {
          gint64 from_ns = range.start_ns + length_ns * i / n;
          gint64 to_ns = MAX (range.start_ns + length_ns * (i + 1) / n, from_ns + 1);
          PlbStats own = loop (truth, from_ns, to_ns);
          PlbStats around = loop (truth, from_ns - length_ns / n, to_ns + length_ns / n);
          gboolean is_amid
              = from_ns >= POINT (truth, 0).time_ns && to_ns <= POINT (truth, truth->points->len - 1).time_ns;

          if (own.covered_ns > 0)
            g_assert_true (columns[i].covered_ns > 0 && columns[i].min <= own.min
                           && columns[i].max >= own.max);
          if (columns[i].covered_ns > 0)
            g_assert_true (around.covered_ns > 0 && columns[i].min >= around.min
                           && columns[i].max <= around.max && columns[i].min <= columns[i].mean
                           && columns[i].mean <= columns[i].max);
          if (is_amid && own.covered_ns < to_ns - from_ns)
            g_assert_true (columns[i].has_gap);
          if (columns[i].has_gap)
            g_assert_cmpint (around.covered_ns, <, to_ns - from_ns + length_ns / n * 2);
        }
    }
}

static void
test_a_hurried_sketch_hides_nothing (void)
{
  enum
  {
    N = 900
  };
  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  g_autoptr (PlbCapture) other = tape_get (tape, TAPE_INDEXED);
  static PlbSketch sharp[N];
  static PlbSketch hurried[N];
  guint n_rough = 0;

  plb_capture_sketch (other, plb_capture_find_track (other, names[1]), 0, end_ns, N, PLB_SHARP, sharp);
  for (guint round = 0; round < 2; round++)
    {
      plb_capture_sketch (capture, plb_capture_find_track (capture, names[1]), 0, end_ns, N, PLB_HURRIED,
                          hurried);
      for (gint64 i = 0; i < N; i++)
        {
          PlbStats own = loop (&truths[1], end_ns * i / N, end_ns * (i + 1) / N);

          g_assert_true (own.covered_ns == 0 || (hurried[i].min <= own.min && hurried[i].max >= own.max));
        }
      n_rough += memcmp ((guint8 *) sharp, (guint8 *) hurried, sizeof sharp) != 0;
      if (round == 0)
        plb_capture_sketch (capture, plb_capture_find_track (capture, names[1]), 0, end_ns, N, PLB_SHARP,
                            hurried);
    }
  g_assert_cmpuint (n_rough, ==, 1);
}

static void
test_points_read_back (gconstpointer way)
{
  g_autoptr (PlbCapture) capture = tape_get (tape, GPOINTER_TO_UINT (way));
  PlbCounterPoint points[777];

  for (guint k = 0; k < N_TRACKS; k++)
    {
      const PlbTrack *track = plb_capture_find_track (capture, names[k]);
      guint n_read = 0;
      guint count = G_N_ELEMENTS (points);

      for (gint64 from_ns = G_MININT64; count == G_N_ELEMENTS (points); n_read += count)
        {
          count = plb_capture_read_points (capture, track, from_ns, count, points);
          g_assert_cmpuint (n_read + count, <=, truths[k].points->len);
          for (guint i = 0; i < count; i++)
            {
              PlbCounterPoint expected = POINT (&truths[k], n_read + i);

              g_assert_cmpint (points[i].time_ns, ==, expected.time_ns);
              g_assert_true (points[i].value == expected.value
                             || (isnan (points[i].value) && isnan (expected.value)));
              from_ns = expected.time_ns + 1;
            }
        }
      g_assert_cmpuint (n_read, ==, truths[k].points->len);
      g_assert_cmpuint (plb_capture_count (capture, track), ==, loop (&truths[k], 0, G_MAXINT64).count);
    }
}

static double
divide (const double *inputs, gpointer unused)
{
  return inputs[0] / inputs[1];
}

static void
test_a_ratio_comes_from_totals_and_keeps_its_spikes (gconstpointer way)
{
  g_autoptr (PlbCapture) capture = tape_get (tape, GPOINTER_TO_UINT (way));
  g_autoptr (GRand) rand = g_rand_new_with_seed (14);
  const PlbTrack *inputs[]
      = { plb_capture_find_track (capture, names[1]), plb_capture_find_track (capture, names[3]) };
  const PlbTrack *ratio = plb_capture_add_computed (capture, &(PlbTrack){ "ratio", .expression = "a / b" },
                                                    inputs, 2, divide, NULL, NULL);
  const Truth *dense = &truths[1];

  plb_capture_catch_up (capture, NULL);
  for (guint round = 0; round < 60; round++)
    {
      PlbRange range = round == 0 ? (PlbRange){ 0, end_ns } : pick_range (rand);
      PlbStats got = plb_capture_measure (capture, ratio, range.start_ns, range.end_ns);
      PlbStats above = loop (dense, range.start_ns, range.end_ns);
      PlbStats below = loop (&truths[3], range.start_ns, range.end_ns);
      double most = -INFINITY;
      PlbSketch column;

      /* The sparse track's times are among the dense one's. */
      for (guint i = find_point (dense, range.start_ns);
           i + 1 < dense->points->len && POINT (dense, i).time_ns < range.end_ns; i++)
        {
          gint64 from_ns = MAX (POINT (dense, i).time_ns, range.start_ns);
          gint64 to_ns = MIN (POINT (dense, i + 1).time_ns, range.end_ns);
          PlbStats a = loop (dense, from_ns, to_ns);
          PlbStats b = loop (&truths[3], from_ns, to_ns);

          if (a.covered_ns > 0 && b.max != 0)
            most = MAX (most, a.max / b.max);
        }
      plb_capture_sketch (capture, ratio, range.start_ns, range.end_ns, 1, PLB_SHARP, &column);
      if (!isfinite (most) || below.total == 0)
        {
          g_assert_cmpint (got.covered_ns, ==, 0);
          continue;
        }
      g_assert_cmpfloat_with_epsilon (got.mean, above.total / below.total, 1e-9 * (1 + fabs (got.mean)));
      g_assert_true (got.max == most && column.max >= most);
    }

  plb_capture_remove_computed (capture, ratio);
  g_assert_null (plb_capture_find_track (capture, "ratio"));
}

/* A recording that was killed ends at its last point. */
static void
test_a_ratio_has_its_last_instant (void)
{
  g_autoptr (Tape) own = tape_new ();
  PlbSeries series[] = { { .track = 1 }, { .track = 2 } };

  tape_define (own, 1, PLB_TRACK_GAUGE, "a");
  tape_define (own, 2, PLB_TRACK_GAUGE, "b");
  plb_series_add_int (&series[0], TAPE_ZERO_NS, 4);
  plb_series_add_int (&series[0], TAPE_ZERO_NS + 10, 900);
  plb_series_add_int (&series[1], TAPE_ZERO_NS, 2);
  tape_add_series (own, (PlbSeries *[]){ &series[0], &series[1] }, 2);
  tape_close (own, 10);
  plb_series_clear (&series[0]);
  plb_series_clear (&series[1]);

  g_autoptr (PlbCapture) capture = tape_get (own, TAPE_INDEXED);
  const PlbTrack *inputs[] = { plb_capture_find_track (capture, "a"), plb_capture_find_track (capture, "b") };
  const PlbTrack *ratio = plb_capture_add_computed (capture, &(PlbTrack){ "ratio", .expression = "a / b" },
                                                    inputs, 2, divide, NULL, NULL);

  plb_capture_catch_up (capture, NULL);

  PlbStats stats = plb_capture_measure (capture, ratio, G_MININT64, G_MAXINT64);
  g_assert_true (stats.count == 2 && stats.mean == 2 && stats.max == 450);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  tape_add_test ("/capture/summaries/any-range-agrees-with-a-naive-loop",
                 test_any_range_agrees_with_a_naive_loop);
  tape_add_test ("/capture/summaries/a-sketch-hides-nothing-and-invents-nothing",
                 test_a_sketch_hides_nothing_and_invents_nothing);
  tape_add_test ("/capture/summaries/points-read-back", test_points_read_back);
  tape_add_test ("/capture/summaries/a-ratio-comes-from-totals-and-keeps-its-spikes",
                 test_a_ratio_comes_from_totals_and_keeps_its_spikes);
  g_test_add_func ("/capture/summaries/a-ratio-has-its-last-instant", test_a_ratio_has_its_last_instant);
  g_test_add_func ("/capture/summaries/a-hurried-sketch-hides-nothing", test_a_hurried_sketch_hides_nothing);

  record ();
  int status = g_test_run ();
  tape_free (tape);
  return status;
}
