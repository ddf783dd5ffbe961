#include "analysis/derived.h"

#include "capture/computed.h"
#include "capture/edits.h"
#include "sample.h"

static void
set (PlbCapture *capture, const char *id, const char *expression, const char *replaced_id)
{
  g_autoptr (GError) error = NULL;

  plb_derived_set (capture, &(PlbDefinition){ (char *) id, (char *) expression }, replaced_id, &error);
  g_assert_no_error (error);
  plb_capture_catch_up (capture, NULL);
}

static PlbStats
measure (PlbCapture *capture, const char *id, double from, double to)
{
  return plb_capture_measure (capture, plb_capture_find_track (capture, id), (gint64) (from * 1e9),
                              (gint64) (to * 1e9));
}

static void
test_a_range_comes_from_the_totals (void)
{
  g_auto (Sample) sample = sample_new ();

  set (sample.capture, "all", "hits + misses", NULL);
  set (sample.capture, "miss_rate", "100 * misses / all", NULL);
  set (sample.capture, "traffic", "misses * 64", NULL);

  /* 40 of 240, whereas the seconds' own 10%, 75% and 0% average 28%. */
  PlbStats rate = measure (sample.capture, "miss_rate", 0, 4);
  g_assert_cmpfloat_with_epsilon (rate.mean, 100.0 * 40 / 240, 1e-12);
  g_assert_cmpfloat (rate.min, ==, 0);
  g_assert_cmpfloat (rate.max, ==, 75);
  /* Half of the first second and half of the third: (5 + 15) of (50 + 20). */
  g_assert_cmpfloat_with_epsilon (measure (sample.capture, "miss_rate", 0.5, 2.5).mean, 100.0 * 20 / 70,
                                  1e-12);
  g_assert_cmpint (measure (sample.capture, "miss_rate", 1, 2).covered_ns, ==, 0);
  g_assert_cmpint (plb_capture_find_track (sample.capture, "miss_rate")->kind, ==, PLB_TRACK_GAUGE);
  g_assert_cmpstr (plb_capture_find_track (sample.capture, "miss_rate")->unit, ==, "%");

  PlbStats traffic = measure (sample.capture, "traffic", 0, 4);
  g_assert_cmpfloat (traffic.total, ==, 40 * 64);
  g_assert_cmpfloat (traffic.mean, ==, 10 * 64);
  g_assert_cmpfloat (traffic.max, ==, 30 * 64);
  g_assert_cmpfloat (measure (sample.capture, "all", 2, 4).total, ==, 140);

  set (sample.capture, "floor", "max(depth, 3)", NULL);
  g_assert_cmpint (measure (sample.capture, "floor", 2, 3).covered_ns, ==, 0);
  g_assert_cmpfloat (measure (sample.capture, "floor", 0, 2).mean, ==, 3);
}

static void
assert_refused (PlbCapture *capture, const char *id, const char *expression, const char *replaced_id,
                int start, const char *says)
{
  PlbDefinition definition = { (char *) id, (char *) expression };
  g_autoptr (GError) error = NULL;
  PlbSpot spot = { 99 };

  g_assert_false (plb_derived_check (capture, &definition, replaced_id, &spot, &error));
  g_test_message ("%s", error->message);
  g_assert_nonnull (strstr (error->message, says));
  g_assert_cmpint (spot.start, ==, start);
  g_assert_false (plb_derived_set (capture, &definition, replaced_id, NULL));
}

static void
test_editing (void)
{
  g_auto (Sample) sample = sample_new ();
  PlbCapture *capture = sample.capture;

  set (capture, "a", "hits", NULL);
  set (capture, "b", "a * 2", NULL);
  set (capture, "c", "depth", NULL);
  assert_refused (capture, "x", "hits + mises", NULL, 7, "Did you mean misses?");
  assert_refused (capture, "x", "1 + core", NULL, 4, "such as core[0]");
  assert_refused (capture, "", "hits", NULL, -1, "needs an id");
  assert_refused (capture, "x[1]", "hits", NULL, -1, "none of");
  assert_refused (capture, "core", "hits", NULL, -1, "has recorded");
  assert_refused (capture, "b", "hits", NULL, -1, "already");
  assert_refused (capture, "a", "1 + b", "a", 4, "a → b → a");
  assert_refused (capture, "renamed", "hits", "a", -1, "“b” uses “a”");
  g_assert_false (plb_derived_remove (capture, "a", NULL));

  /* A change reaches the counters that use it, and no others. */
  const PlbTrack *unaffected = plb_capture_find_track (capture, "c");
  set (capture, "a", "misses", "a");
  g_assert_cmpfloat (measure (capture, "b", 0, 4).total, ==, 80);
  g_assert_true (plb_capture_find_track (capture, "c") == unaffected);

  set (capture, "renamed", "a * 3", "b");
  g_assert_null (plb_capture_find_track (capture, "b"));
  g_assert_true (plb_derived_remove (capture, "c", NULL));
  g_assert_null (plb_capture_find_track (capture, "c"));

  g_autoptr (GPtrArray) list = plb_derived_list (capture);
  g_assert_cmpuint (list->len, ==, 2);
  g_assert_cmpstr (((PlbDefinition *) list->pdata[1])->id, ==, "renamed");
}

static gpointer
sync_often (gpointer capture)
{
  guint n_changes = 0;

  for (guint i = 0; i < 200; i++)
    n_changes += plb_derived_sync (capture);
  return GUINT_TO_POINTER (n_changes);
}

static void
test_a_definition_waits_for_its_inputs (void)
{
  g_auto (Sample) sample = sample_new ();

  plb_capture_set_note (sample.capture, PLB_NOTE_DERIVED,
                        "{\"derived\": [{\"id\": \"x\", \"expression\": \"depth + late\", \"newer\": 1}]}");
  g_assert_false (plb_derived_sync (sample.capture));

  g_autoptr (GPtrArray) problems = plb_derived_list_problems (sample.capture);
  g_assert_cmpuint (problems->len, ==, 1);
  g_assert_nonnull (strstr (problems->pdata[0], "Position 9: This capture has no counter “late”"));

  sample_add_track (&sample, (PlbTrackRecord){ 5, .name = "late" });
  GThread *other = g_thread_new ("sync", sync_often, sample.capture);
  guint n_changes = GPOINTER_TO_UINT (sync_often (sample.capture));

  g_assert_cmpuint (n_changes + GPOINTER_TO_UINT (g_thread_join (other)), ==, 1);
  g_assert_cmpstr (plb_capture_find_track (sample.capture, "x")->expression, ==, "depth + late");

  plb_capture_set_note (sample.capture, PLB_NOTE_DERIVED, "[[[");
  g_assert_true (plb_derived_sync (sample.capture));
  g_assert_null (plb_capture_find_track (sample.capture, "x"));
}

static void
test_a_template_names_what_is_lacking (void)
{
  g_auto (Sample) sample = sample_new ();
  g_autoptr (GPtrArray) derived = plb_definitions_new ();
  PlbTemplate template = {
    .counters = (char *[]){ "hits", "core", "core[0]", "core[7]", "gpu.*", "m*", "twice", NULL },
    .derived = derived,
  };
  guint n_derived = 0;

  plb_definitions_put (derived, &(PlbDefinition){ "twice", "all * 2" });
  plb_definitions_put (derived, &(PlbDefinition){ "all", "hits + misses" });
  plb_definitions_put (derived, &(PlbDefinition){ "ipc", "instructions / cycles" });
  plb_definitions_put (derived, &(PlbDefinition){ "depth", "hits" });

  g_auto (GStrv) lacking = plb_derived_apply_template (sample.capture, &template, &n_derived);
  g_autofree char *list = g_strjoinv (" ", lacking);

  g_assert_cmpstr (list, ==, "core[7] gpu.* instructions cycles ipc");
  g_assert_cmpuint (n_derived, ==, 2);
  g_assert_cmpfloat (measure (sample.capture, "twice", 0, 4).total, ==, 480);
  g_assert_null (plb_capture_find_track (sample.capture, "depth")->expression);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/derived/a-range-comes-from-the-totals", test_a_range_comes_from_the_totals);
  g_test_add_func ("/derived/editing", test_editing);
  g_test_add_func ("/derived/waits-for-its-inputs", test_a_definition_waits_for_its_inputs);
  g_test_add_func ("/derived/template-names-what-is-lacking", test_a_template_names_what_is_lacking);
  return g_test_run ();
}
