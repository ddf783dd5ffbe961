#include "core/blend.h"

#include <glib.h>

typedef struct
{
  int64_t total_ns;
  int64_t least_step_ns;
  int64_t greatest_step_ns;
} Outcome;

/* Two seconds at 1 kHz on 8 cores, with the accounting read at 10 Hz. Each argument is what one of the three
 * clocks gains in a millisecond; @missed_ns ran before the count began. */
static Outcome
simulate (int64_t counted_ns, int64_t accounted_ns, int64_t stolen_ns, int64_t missed_ns)
{
  PlbBlend blend = { .n_cores = 8 };
  Outcome outcome = { .least_step_ns = INT64_MAX };

  for (int64_t ms = 1; ms <= 2000; ms++)
    {
      if (ms % 100 == 0)
        plb_blend_correct (&blend,
                           plb_blend_get_excess (&blend, ms * counted_ns, missed_ns + ms * accounted_ns),
                           ms * stolen_ns);
      plb_blend_step (&blend, ms * counted_ns, ms * PLB_MS);
      outcome.least_step_ns = MIN (outcome.least_step_ns, blend.total_ns - outcome.total_ns);
      outcome.greatest_step_ns = MAX (outcome.greatest_step_ns, blend.total_ns - outcome.total_ns);
      outcome.total_ns = blend.total_ns;
    }
  return outcome;
}

static void
test_missed_time_is_added_without_a_peak (void)
{
  Outcome outcome = simulate (PLB_MS / 2, PLB_MS / 2, 0, 80 * PLB_MS);

  g_assert_cmpint (outcome.total_ns, ==, 1080 * PLB_MS);
  g_assert_cmpint (outcome.greatest_step_ns, ==, PLB_MS * 3 / 4);

  outcome = simulate (PLB_MS, PLB_MS, 0, 20 * PLB_MS);
  g_assert_cmpint (outcome.total_ns, ==, 2020 * PLB_MS);
  g_assert_cmpint (outcome.greatest_step_ns, ==, PLB_MS * 102 / 100);
}

static void
test_last_step_waits_until_the_rest_fits_one_core (void)
{
  PlbBlend blend = { .n_cores = 8 };

  plb_blend_correct (&blend, -30 * PLB_MS, 0);

  g_assert_cmpint (plb_blend_settle (&blend, PLB_MS, PLB_MS), ==, 30 * PLB_MS);
  plb_blend_step (&blend, PLB_MS, 31 * PLB_MS);
  g_assert_cmpint (blend.total_ns, ==, 31 * PLB_MS);
}

static void
test_stolen_time_is_taken_off_without_a_zero (void)
{
  Outcome outcome = simulate (PLB_MS, PLB_MS * 9 / 10, PLB_MS / 5, 0);

  g_assert_cmpfloat_with_epsilon (outcome.total_ns, 1800 * PLB_MS, 10 * PLB_MS);
  g_assert_cmpint (outcome.least_step_ns, ==, PLB_MS / 2);
}

static void
test_excess_that_was_not_stolen_stays (void)
{
  g_assert_cmpint (simulate (PLB_MS, PLB_MS / 2, 0, 0).total_ns, ==, 2000 * PLB_MS);
}

static void
test_no_step_outruns_the_cores (void)
{
  PlbBlend blend = { .n_cores = 2 };

  plb_blend_step (&blend, 10 * PLB_MS, PLB_MS);
  g_assert_cmpint (blend.total_ns, ==, 2 * PLB_MS);
  plb_blend_step (&blend, 10 * PLB_MS, 5 * PLB_MS);
  g_assert_cmpint (blend.total_ns, ==, 10 * PLB_MS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/agent/blend/missed-time-is-added-without-a-peak",
                   test_missed_time_is_added_without_a_peak);
  g_test_add_func ("/agent/blend/stolen-time-is-taken-off-without-a-zero",
                   test_stolen_time_is_taken_off_without_a_zero);
  g_test_add_func ("/agent/blend/excess-that-was-not-stolen-stays", test_excess_that_was_not_stolen_stays);
  g_test_add_func ("/agent/blend/no-step-outruns-the-cores", test_no_step_outruns_the_cores);
  g_test_add_func ("/agent/blend/last-step-waits-until-the-rest-fits-one-core",
                   test_last_step_waits_until_the_rest_fits_one_core);
  return g_test_run ();
}
