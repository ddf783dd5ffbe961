#include "render/axes.h"

#include <float.h>
#include <math.h>

static void
test_ticks_are_round_and_apart (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int i = 0; i < 5000; i++)
    {
      gint64 span_ns = (gint64) pow (10, g_rand_double_range (random, 3, 16));
      gint64 from_ns = (gint64) pow (10, g_rand_double_range (random, 0, 14));
      int width = g_rand_int_range (random, 200, 4000);
      PlbTicks ticks = plb_ticks_for (from_ns, span_ns, width);
      double gap = (double) ticks.step_ns * width / (double) span_ns;
      g_autofree char *first = plb_ticks_format (&ticks, ticks.first_ns);
      g_autofree char *second = plb_ticks_format (&ticks, ticks.first_ns + ticks.step_ns);
      gint64 digit = ticks.step_ns;

      while (digit % 10 == 0)
        digit /= 10;
      g_assert_true (digit == 1 || digit == 2 || digit == 5);
      g_assert_cmpfloat (gap, >=, PLB_TICK_MIN_GAP - 0.001);
      g_assert_cmpfloat (gap, <=, PLB_TICK_MIN_GAP * 2.5);
      g_assert_cmpint (ticks.first_ns, <=, from_ns);
      g_assert_cmpint (ticks.first_ns + ticks.step_ns, >, from_ns);
      g_assert_cmpstr (first, !=, second);
    }
}

static void
test_deep_zoom_shows_offsets (void)
{
  static const struct
  {
    gint64 span_ns;
    gint64 base_ns;
    const char *first;
  } cases[] = {
    { 10000000000, 0, "12 s" },          { 5000000000, 0, "12.0 s" },      { 20000000, 0, "12.344 s" },
    { 2000000, 12345000000, "+600 µs" }, { 1000, 12345678000, "+900 ns" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      PlbTicks ticks = plb_ticks_for (12345678901, cases[i].span_ns, 1000);
      g_autofree char *first = plb_ticks_format (&ticks, ticks.first_ns);

      g_assert_cmpint (ticks.base_ns, ==, cases[i].base_ns);
      g_assert_cmpstr (first, ==, cases[i].first);
    }
}

static void
test_axes_end_on_round_numbers (void)
{
  static const struct
  {
    PlbTrack track;
    double min;
    double max;
    const char *bottom;
    const char *top;
  } cases[] = {
    { { .unit = "%" }, 3, 7, "0 %", "100 %" },
    { { .unit = "bytes" }, 250 << 20, 300 << 20, "0 MiB", "500 MiB" },
    { { .unit = "Hz" }, 1e9, 2e9, "0 GHz", "2.00 GHz" },
    { { .unit = "°C" }, 41, 47, "40.0 °C", "50.0 °C" },
    { { .unit = "A" }, -0.3, 0.15, "-500 mA", "200 mA" },
    { { .unit = "" }, 0, 0, "0", "1" },
    { { .unit = "", .kind = PLB_TRACK_ACCUMULATING }, 0, 12000, "0 k/s", "20.0 k/s" },
    { { .unit = "ns", .kind = PLB_TRACK_ACCUMULATING }, 0, 1.004e9, "0 % of a core", "100 % of a core" },
    { { .unit = "ns", .kind = PLB_TRACK_ACCUMULATING }, 0, 3.1e9, "0 % of a core", "500 % of a core" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      PlbAxis axis = plb_axis_for (&cases[i].track, cases[i].min, cases[i].max, FALSE);
      g_autofree char *bottom = plb_scale_format (&axis.scale, axis.bottom);
      g_autofree char *top = plb_scale_format (&axis.scale, axis.top);

      g_assert_cmpstr (bottom, ==, cases[i].bottom);
      g_assert_cmpstr (top, ==, cases[i].top);
    }
}

static void
test_the_corner_gives_the_scale (void)
{
  static const struct
  {
    PlbTrack track;
    double min;
    double max;
    gboolean snug;
    const char *figure;
  } cases[] = {
    { { .unit = "°C" }, 41, 47, FALSE, "40.0 °C to 50.0 °C" },
    { { .unit = "%" }, 3, 7, FALSE, "100 %" },
    { { .unit = "%" }, 3, 7, TRUE, "7.00 %" },
    { { .unit = "%" }, 3, 107, TRUE, "110 %" },
    { { .unit = "%" }, 0, 0, TRUE, "1.00 %" },
    { { .unit = "ns", .kind = PLB_TRACK_ACCUMULATING }, 0, 1.004e9, TRUE, "100 % of a core" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      PlbAxis axis = plb_axis_for (&cases[i].track, cases[i].min, cases[i].max, cases[i].snug);
      g_autofree char *figure = plb_axis_format (&axis);

      g_assert_cmpstr (figure, ==, cases[i].figure);
    }
}

static void
test_any_values_give_an_axis_with_height (void)
{
  static const double values[] = { -DBL_MAX, -1, -DBL_TRUE_MIN, 0, DBL_TRUE_MIN, DBL_MIN, 1, 1e18, DBL_MAX };
  static const char *const units[] = { "", "°C", "%", "A", "bytes" };

  for (gsize unit = 0; unit < G_N_ELEMENTS (units); unit++)
    for (gsize low = 0; low < G_N_ELEMENTS (values); low++)
      for (gsize high = low; high < G_N_ELEMENTS (values); high++)
        {
          PlbAxis axis
              = plb_axis_for (&(PlbTrack){ .unit = units[unit] }, values[low], values[high], high % 2);

          g_assert_true (isfinite (axis.top - axis.bottom));
          g_assert_cmpfloat (axis.top, >, axis.bottom);
        }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/render/ticks/round-and-apart", test_ticks_are_round_and_apart);
  g_test_add_func ("/render/ticks/deep-zoom-shows-offsets", test_deep_zoom_shows_offsets);
  g_test_add_func ("/render/axis/ends-on-round-numbers", test_axes_end_on_round_numbers);
  g_test_add_func ("/render/axis/corner-gives-the-scale", test_the_corner_gives_the_scale);
  g_test_add_func ("/render/axis/any-values-give-height", test_any_values_give_an_axis_with_height);
  return g_test_run ();
}
