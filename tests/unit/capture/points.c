#include <math.h>

#include "capture/points.h"

#define PERIOD_NS 10
#define CHUNK_SIZE 37

static PlbStore *store;

static void
on_damage (gpointer unused)
{
  g_assert_not_reached ();
}

static void
add_chunk (PlbPoints *points, const PlbPoint *all, guint n_all, guint chunk)
{
  guint first = chunk * CHUNK_SIZE;

  plb_points_add (points,
                  &(PlbSeriesView){ 1, first > 0, first > 0 ? all[first - 1].time_ns : 0, all + first,
                                    MIN (CHUNK_SIZE, n_all - first) },
                  0);
}

static PlbPoint *
make_points (GRand *rand, guint count)
{
  PlbPoint *all = g_new0 (PlbPoint, count);
  gint64 time_ns = 1000;

  for (guint i = 0; i < count; i++)
    all[i] = (PlbPoint){ time_ns += g_rand_int_range (rand, 1, 30),
                         g_rand_int_range (rand, 0, 40) == 0 ? PLB_POINT_GAP : PLB_POINT_INT,
                         .integer = g_rand_int_range (rand, -50, 1000) };
  return all;
}

static PlbStats
measure_naively (const PlbPoint *all, guint count, gboolean accumulates, gint64 from_ns, gint64 to_ns,
                 gint64 end_ns)
{
  PlbStats stats = { .min = INFINITY, .max = -INFINITY };

  for (guint i = 0; i < count; i++)
    {
      if (all[i].type == PLB_POINT_GAP)
        continue;

      gint64 start = accumulates ? all[i > 0 ? i - 1 : 0].time_ns : all[i].time_ns;
      gint64 end = accumulates ? all[i].time_ns : i + 1 < count ? all[i + 1].time_ns : end_ns;
      gint64 overlap = MIN (end, to_ns) - MAX (start, from_ns);

      stats.count += all[i].time_ns >= from_ns && all[i].time_ns < to_ns;
      if (overlap <= 0)
        continue;

      double value = (double) all[i].integer * (accumulates ? 1e9 / (double) (end - start) : 1);
      stats.min = MIN (stats.min, value);
      stats.max = MAX (stats.max, value);
      stats.mean += value * (double) overlap;
      stats.covered_ns += overlap;
    }
  if (stats.covered_ns == 0)
    return (PlbStats){ .count = stats.count };
  stats.total = accumulates ? stats.mean / 1e9 : 0;
  stats.mean /= (double) stats.covered_ns;
  return stats;
}

static void
assert_same (PlbStats got, PlbStats expected)
{
  double slack = 1e-9 * (1 + fabs (expected.max) + fabs (expected.min));

  g_assert_cmpuint (got.count, ==, expected.count);
  g_assert_cmpint (got.covered_ns, ==, expected.covered_ns);
  g_assert_cmpfloat_with_epsilon (got.min, expected.min, slack);
  g_assert_cmpfloat_with_epsilon (got.mean, expected.mean, slack);
  g_assert_cmpfloat_with_epsilon (got.max, expected.max, slack);
  g_assert_cmpfloat_with_epsilon (got.total, expected.total, 1e-6);
}

static void
test_any_range_agrees_with_a_naive_loop (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (4);

  for (guint round = 0; round < 40; round++)
    {
      gboolean accumulates = round % 2 != 0;
      guint count = round < 6 ? round / 2 + 1 : (guint) g_rand_int_range (rand, 1, round < 36 ? 700 : 9000);
      guint n_chunks = (count + CHUNK_SIZE - 1) / CHUNK_SIZE;
      g_autofree PlbPoint *all = make_points (rand, count);
      g_autofree guint *order = g_new (guint, n_chunks);
      g_autoptr (PlbPoints) points = plb_points_new (store, accumulates, PERIOD_NS);
      gint64 end_ns = all[count - 1].time_ns + 7;

      /* In half of the rounds the chunks come shuffled. */
      for (guint i = 0; i < n_chunks; i++)
        {
          guint other = round % 4 < 2 ? i : (guint) g_rand_int_range (rand, 0, (int) i + 1);

          order[i] = i;
          order[i] = order[other];
          order[other] = i;
        }
      for (guint i = 0; i < n_chunks; i++)
        add_chunk (points, all, count, order[i]);

      for (guint i = 0; i < 150; i++)
        {
          gint64 from_ns = i == 0 ? 0 : g_rand_int_range (rand, 980, (int) end_ns + 20);
          gint64 to_ns
              = from_ns + (i == 0 ? 2 * end_ns : g_rand_int_range (rand, 1, i % 2 ? 40 : (int) end_ns));

          assert_same (plb_points_measure (points, from_ns, to_ns, end_ns),
                       measure_naively (all, count, accumulates, from_ns, to_ns, end_ns));
        }
    }
}

static void
test_missing_chunks_are_a_gap_not_a_value (void)
{
  PlbPoint all[5 * CHUNK_SIZE];

  for (guint i = 0; i < G_N_ELEMENTS (all); i++)
    all[i] = (PlbPoint){ (gint64) i * PERIOD_NS, PLB_POINT_INT, .integer = 5 };

  for (gboolean accumulates = FALSE; accumulates <= TRUE; accumulates++)
    {
      g_autoptr (PlbPoints) points = plb_points_new (store, accumulates, PERIOD_NS);
      gint64 span_ns = CHUNK_SIZE * PERIOD_NS;

      /* The middle one comes late; its neighbours never do. */
      add_chunk (points, all, G_N_ELEMENTS (all), 0);
      add_chunk (points, all, G_N_ELEMENTS (all), 4);
      add_chunk (points, all, G_N_ELEMENTS (all), 2);
      for (gint64 chunk = 0; chunk < 5; chunk++)
        g_assert_cmpint (
            plb_points_measure (points, chunk * span_ns, (chunk + 1) * span_ns - PERIOD_NS, 5 * span_ns)
                .covered_ns,
            ==, chunk % 2 == 0 ? span_ns - PERIOD_NS : 0);
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (PlbStore) own_store = store = plb_store_new (on_damage, NULL);

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/capture/points/any-range-agrees-with-a-naive-loop",
                   test_any_range_agrees_with_a_naive_loop);
  g_test_add_func ("/capture/points/missing-chunks-are-a-gap", test_missing_chunks_are_a_gap_not_a_value);
  return g_test_run ();
}
