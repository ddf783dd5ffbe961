#include "app/start/counter-set.h"

#define PATTERNS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static PlbCounterOffer offers[] = {
  { "process.rss", "Resident Memory", .needs_target = TRUE, .available = TRUE },
  { "cpu.usage", "CPU Usage", .available = TRUE },
  { "cpu.frequency", "CPU Frequency", .reason = "Denied" },
  { "cpu.idle", "CPU Idle", .available = TRUE },
};

static PlbCounterSet *
set_new (void)
{
  g_autoptr (GPtrArray) array = g_ptr_array_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (offers); i++)
    g_ptr_array_add (array, &offers[i]);
  return plb_counter_set_new (array);
}

static void
test_adding_keeps_order_and_skips_unavailable (void)
{
  g_autoptr (PlbCounterSet) set = set_new ();

  g_assert_cmpuint (plb_counter_set_add (set, PATTERNS ("cpu.idle", "process.*")), ==, 2);
  g_assert_cmpuint (plb_counter_set_add (set, PATTERNS ("*", "cpu.usage")), ==, 1);

  g_auto (GStrv) ids = plb_counter_set_dup_ids (set);
  g_assert_cmpstrv (ids, PATTERNS ("cpu.idle", "process.rss", "cpu.usage"));
}

static void
test_knows_when_only_a_target_is_covered (void)
{
  g_autoptr (PlbCounterSet) set = set_new ();

  plb_counter_set_replace (set, PATTERNS ("*"));
  g_assert_true (plb_counter_set_covers_system (set));
  plb_counter_set_replace (set, PATTERNS ("process.rss", "cpu.frequency"));
  g_assert_false (plb_counter_set_covers_system (set));
}

static void
test_each_missing_counter_is_explained_once (void)
{
  g_autoptr (PlbCounterSet) set = set_new ();
  g_auto (GStrv) lines
      = plb_counter_set_explain_missing (set, PATTERNS ("cpu.*", "cpu.frequency", "gpu.*", "npu.usage"));

  g_assert_cmpstrv (lines, PATTERNS ("CPU Frequency: Denied", "npu.usage: this device has no such counter"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/app/counter-set/adding-keeps-order-and-skips-unavailable",
                   test_adding_keeps_order_and_skips_unavailable);
  g_test_add_func ("/app/counter-set/knows-when-only-a-target-is-covered",
                   test_knows_when_only_a_target_is_covered);
  g_test_add_func ("/app/counter-set/each-missing-counter-is-explained-once",
                   test_each_missing_counter_is_explained_once);
  return g_test_run ();
}
