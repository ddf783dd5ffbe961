/* qprof's lines, and its clock. */
#include "sources/npu/qprof-clock.h"
#include "sources/npu/qprof-line.h"
#include "unit/agent/fixture.h"

#include <math.h>

#define LINE                                                                                                 \
  "\033[1;32mTimestamp:\033[0m1798686000123456789\tMetric ID:4098  QDSP6 Utilization:37.5 Percentage "

static bool
parse (const char *text, PlbQprofValue *out)
{
  g_autofree char *line = g_strdup (text);

  plb_qprof_clean_line (line);
  return plb_qprof_parse_line (line, out);
}

static void
test_a_coloured_line (void)
{
  PlbQprofValue value;

  g_assert_true (parse (LINE, &value));

  g_assert_cmpint (value.id, ==, 4098);
  g_assert_cmpint (value.stamp, ==, 1798686000123456789);
  g_assert_cmpfloat (value.value, ==, 37.5);
  g_assert_cmpstr (value.name, ==, "QDSP6 Utilization");
  g_assert_cmpstr (value.unit, ==, "Percentage");
}

static void
test_fields_after_the_value_are_not_it (void)
{
  PlbQprofValue value;

  g_assert_true (parse ("Timestamp:12:03:04.5  Metric ID:4633  GPU Busy:4.25 %   pid:5775  name:x", &value));
  g_assert_cmpfloat (value.value, ==, 4.25);
  g_assert_cmpstr (value.unit, ==, "%");
  g_assert_cmpint (value.stamp, ==, -1);

  g_assert_true (parse ("Metric ID:4099  pCPP:2  pid:5775", &value));
  g_assert_cmpstr (value.unit, ==, "");
}

static void
test_other_lines_are_no_values (void)
{
  static const char *const lines[] = {
    "",
    "\033[",
    "Metric ID:4098 is not supported",
    "Metric ID:4099  pCPP:-nan cycles",
    "Metric ID:4099  pCPP:inf",
    "Metric ID:4099  pCPP:none",
    "Metric ID:-1  x:1",
    "gbm_create_device(172): Info: backend name is: 3",
  };
  PlbQprofValue value;

  for (size_t i = 0; i < G_N_ELEMENTS (lines); i++)
    g_assert_false (parse (lines[i], &value));
}

static void
test_mangled_lines_give_sane_values (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  int n_parsed = 0;

  for (int i = 0; i < 5000; i++)
    {
      g_autofree char *line = fixture_mangle (rand, LINE);
      PlbQprofValue value;

      if (!parse (line, &value))
        continue;
      n_parsed++;
      g_assert_true (isfinite (value.value) && value.id >= 0 && value.id <= UINT16_MAX && value.stamp >= -1);
      g_assert_null (strpbrk (value.name, "\033\n\t"));
    }
  g_assert_cmpint (n_parsed, >, 1000);
}

static void
test_any_unit_and_origin_meet_the_soonest_arrival (void)
{
  static const int64_t steps[] = { 10, 10000, 192000, 10000000 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (5);

  for (int round = 0; round < 200; round++)
    {
      int64_t step = steps[round % 4];
      int64_t origin = (int64_t) g_rand_int (rand) << g_rand_int_range (rand, 0, 29);
      int64_t least_delay_ns = INT64_MAX;
      PlbQprofClock clock = { 0 };

      plb_qprof_clock_learn_step (&clock, 0);
      plb_qprof_clock_learn_step (&clock, -step);
      g_assert_cmpfloat (clock.unit_ns, ==, 0);
      plb_qprof_clock_learn_step (&clock, step * g_rand_int_range (rand, 5, 30) / 10);
      for (int i = 0; i < 50; i++)
        {
          int64_t delay_ns = g_rand_int_range (rand, 0, 200 * PLB_MS);

          least_delay_ns = MIN (least_delay_ns, delay_ns);
          plb_qprof_clock_learn_arrival (&clock, origin + i * step, T0 + i * (10 * PLB_MS) + delay_ns);
        }

      g_assert_cmpint (llabs (plb_qprof_clock_convert (&clock, origin) - (T0 + least_delay_ns)), <=, 2);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/qprof/line/coloured", test_a_coloured_line);
  g_test_add_func ("/qprof/line/fields-after-the-value-are-not-it", test_fields_after_the_value_are_not_it);
  g_test_add_func ("/qprof/line/others-are-no-values", test_other_lines_are_no_values);
  g_test_add_func ("/qprof/line/mangled-give-sane-values", test_mangled_lines_give_sane_values);
  g_test_add_func ("/qprof/clock/meets-the-soonest-arrival",
                   test_any_unit_and_origin_meet_the_soonest_arrival);
  return g_test_run ();
}
