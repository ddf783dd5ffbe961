#include <math.h>

#include "analysis/profile.h"
#include "capture/edits.h"
#include "capture/lanes.h"
#include "unit/exchange/imported.h"

/* Later than a capture's times can be, as the time since 1970 is. */
#define T G_GINT64_CONSTANT (1700000000000000000)

static guint32
add_track (PlbBuilder *builder, PlbTrackKind kind, const char *name)
{
  return plb_builder_add_track (builder, &(PlbTrackRecord){ .kind = kind, .name = name });
}

static void
test_points (void)
{
  g_auto (Imported) it = imported_begin ();
  guint32 gauge = add_track (it.builder, PLB_TRACK_GAUGE, "gauge");
  guint32 count = add_track (it.builder, PLB_TRACK_ACCUMULATING, "count");

  add_track (it.builder, PLB_TRACK_GAUGE, "unused");
  plb_builder_add_point (it.builder, gauge, T + 20, 2.5);
  plb_builder_add_point (it.builder, gauge, T, 1);
  plb_builder_add_point (it.builder, gauge, T + 20, 3);
  plb_builder_add_point (it.builder, count, T, NAN);
  plb_builder_add_point (it.builder, count, T + 50, 7);
  plb_builder_add_point (it.builder, add_track (it.builder, PLB_TRACK_GAUGE, "gauge"), T + 1, 9);
  plb_builder_add_point (it.builder, gauge, G_MAXINT64, 1);
  plb_builder_add_bookmark (it.builder, T + 30, "here");
  imported_finish (&it);

  assert_text (imported_describe_points (&it, "gauge"), "0=1 20=2.5 21=3");
  assert_text (imported_describe_points (&it, "count"), "0=nan 50=7");
  assert_text (imported_describe_points (&it, "gauge~2"), "1=9");
  g_assert_null (plb_capture_find_track (it.capture, "unused"));
  g_assert_cmpint (plb_capture_get_info (it.capture).duration_ns, ==, 50);
  g_assert_true (plb_capture_get_info (it.capture).complete);
  g_assert_cmpstr (plb_capture_get_note (it.capture, PLB_NOTE_TIME_ORIGIN), ==, "1700000000.000000000");
  g_assert_cmpstr (imported_find_warning (&it, "import-skipped"), ==,
                   "Some of the trace was left out: events with impossible times (1).");

  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (it.capture);
  g_assert_cmpint (g_array_index (bookmarks, PlbBookmark, 0).time_ns, ==, 30);
}

static void
test_pairs_ends_out_of_order (void)
{
  g_auto (Imported) it = imported_begin ();
  guint32 track = plb_builder_get_thread_track (it.builder, plb_builder_get_thread (it.builder, 0, 7));
  PlbArgument result = { "result", PLB_ARGUMENT_INT, .integer = 3 };
  const PlbSlice slices[] = {
    { track, PLB_SLICE_END, 0, 40, .arguments = &result, .n_arguments = 1 },
    { track, PLB_SLICE_END, 0, 20 },
    { track, PLB_SLICE_END, 5, 60, .name = "named last" },
    { track, PLB_SLICE_BEGIN, 0, 10, .name = "inner" },
    { track, PLB_SLICE_BEGIN, 0, 5, .name = "outer" },
    { track, PLB_SLICE_BEGIN, 5, 15 },
    { track, PLB_SLICE_BEGIN, 0, 50, .name = "open" },
    { track, PLB_SLICE_END, 0, 0 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (slices); i++)
    plb_builder_add_slice (it.builder, &slices[i]);
  plb_builder_name_owner (it.builder, plb_builder_get_thread (it.builder, 6, 7), "worker");
  plb_builder_name_owner (it.builder, plb_builder_get_process (it.builder, 6), "game");
  plb_builder_mark_cut (it.builder, "It ends early.");
  imported_finish (&it);

  assert_text (imported_describe_slices (&it, "thread.slices[7]"),
               "outer@5+35{result=3} inner@10+10 named last@15+45 open@50+10...");
  g_assert_cmpstr (plb_capture_find_track (it.capture, "thread.slices[7]")->group, ==, "game (6)");
  g_assert_cmpuint (imported_count_skipped (&it, "ends of slices"), ==, 1);
  g_assert_false (plb_capture_get_info (it.capture).complete);
}

static void
append_name (const PlbRun *run, gpointer text)
{
  g_string_append (text, run->name);
}

static char *
describe_lane (Imported *it, const char *track, guint lane, gint64 to_ns)
{
  GString *text = g_string_new (NULL);

  plb_capture_fold (it->capture, plb_capture_find_track (it->capture, track), lane, 0, to_ns, 0, PLB_SHARP,
                    append_name, text);
  return g_string_free (text, FALSE);
}

/* The first outlasts the queue, and the other two begin and end together. */
static void
test_outer_slices_stay_above (void)
{
  g_auto (Imported) it = imported_begin ();
  guint32 track = add_track (it.builder, PLB_TRACK_SLICES, "s");
  g_autofree char *long_name = g_strnfill (4000, 'x');

  plb_builder_add_slice (it.builder, &(PlbSlice){ track, PLB_SLICE_BEGIN, .name = "all" });
  plb_builder_add_slice (it.builder, &(PlbSlice){ track, .time_ns = 1, 5, "outer" });
  plb_builder_add_slice (it.builder, &(PlbSlice){ track, .time_ns = 1, 5, "inner" });
  for (int i = 1; i <= 5000; i++)
    plb_builder_add_slice (it.builder, &(PlbSlice){ track, .time_ns = 10 * i, 5, long_name });
  plb_builder_add_slice (it.builder, &(PlbSlice){ track, PLB_SLICE_END, .time_ns = 60000 });
  imported_finish (&it);

  assert_text (describe_lane (&it, "s", 0, 60000), "all");
  assert_text (describe_lane (&it, "s", 1, 9), "outer");
  assert_text (describe_lane (&it, "s", 2, 60000), "inner");
  g_assert_cmpuint (plb_capture_count (it.capture, plb_capture_find_track (it.capture, "s")), ==, 5003);
}

static void
test_scheduling (void)
{
  g_auto (Imported) it = imported_begin ();
  guint32 a = plb_builder_get_thread (it.builder, 1, 1);
  guint32 b = plb_builder_get_thread (it.builder, 1, 2);

  plb_builder_name_owner (it.builder, a, "a");
  plb_builder_guess_name (it.builder, a, "stale");
  plb_builder_guess_name (it.builder, b, "b");
  plb_builder_switch (it.builder, 40, 1, PLB_LEFT_SLEEPING, b);
  plb_builder_switch (it.builder, 50, 1, PLB_LEFT_DEAD, 0);
  plb_builder_switch (it.builder, 0, 0, PLB_LEFT_SLEEPING, a);
  plb_builder_switch (it.builder, 10, 0, PLB_LEFT_RUNNABLE, b);
  plb_builder_switch (it.builder, 20, 0, PLB_LEFT_SLEEPING, a);
  plb_builder_wake (it.builder, 35, b);
  plb_builder_lose_switches (it.builder, 55, 0);
  plb_builder_switch (it.builder, 60, 0, PLB_LEFT_SLEEPING, a);
  plb_builder_cover (it.builder, 0, 70);
  imported_finish (&it);

  assert_text (imported_describe_slices (&it, "sched.cores[0]"), "a (1)@0+10 b (2)@10+10 a (1)@60+10");
  assert_text (imported_describe_slices (&it, "sched.threads[2]"),
               "Running@10+10{core=0} Running@40+10{core=1}");
  assert_text (imported_describe_slices (&it, "sched.threads.waiting[1]"), "Waiting@10+10");
  assert_text (imported_describe_slices (&it, "sched.threads.waiting[2]"), "Waiting@35+5");
  assert_text (imported_describe_slices (&it, "sched.threads.sleeping[2]"), "Sleeping@20+15");

  g_autoptr (GArray) losses
      = plb_capture_dup_losses (it.capture, plb_capture_find_track (it.capture, "sched.cores[0]"));
  g_assert_cmpmem (losses->data, losses->len * sizeof (PlbRange), (&(PlbRange){ 20, 60 }), sizeof (PlbRange));
}

static void
test_a_cut_leaves_cores_unknown (void)
{
  g_auto (Imported) it = imported_begin ();

  plb_builder_switch (it.builder, 0, 0, PLB_LEFT_SLEEPING, plb_builder_get_thread (it.builder, 1, 1));
  plb_builder_switch (it.builder, 10, 0, PLB_LEFT_SLEEPING, plb_builder_get_thread (it.builder, 1, 2));
  plb_builder_switch (it.builder, 90, 1, PLB_LEFT_SLEEPING, 0);
  plb_builder_mark_cut (it.builder, "It ends early.");
  imported_finish (&it);

  g_autoptr (GArray) losses
      = plb_capture_dup_losses (it.capture, plb_capture_find_track (it.capture, "sched.cores[0]"));
  g_assert_cmpmem (losses->data, losses->len * sizeof (PlbRange), (&(PlbRange){ 10, 90 }), sizeof (PlbRange));
  assert_text (imported_describe_slices (&it, "sched.cores[0]"), " (1)@0+10");
  g_assert_null (plb_capture_find_track (it.capture, "sched.threads.sleeping[1]"));
}

static void
test_samples (void)
{
  g_auto (Imported) it = imported_begin ();
  guint32 kernel = plb_builder_get_image (it.builder, PLB_IMAGE_KERNEL, "ab");
  const guint64 frames[] = {
    plb_builder_get_frame (it.builder, kernel, 0xffffffff81000010),
    plb_builder_get_named_frame (it.builder, NULL, &(PlbSourceFrame){ "draw" }),
    plb_builder_get_named_frame (it.builder, NULL, &(PlbSourceFrame){ "main" }),
  };

  g_assert_cmpuint (plb_builder_get_named_frame (it.builder, "", &(PlbSourceFrame){ "draw", "" }), ==,
                    frames[1]);
  plb_builder_name_frame (it.builder, frames[0], &(PlbSymbol){ .frames = &(PlbSourceFrame){ "read" }, 1 });
  for (gsize i = 0; i < 2; i++)
    plb_builder_add_sample (it.builder, &(PlbSample){ 0,
                                                      plb_builder_get_thread (it.builder, 1, 1),
                                                      -1,
                                                      T - (gint64) i,
                                                      "cycles",
                                                      5,
                                                      { frames + i, 3 - i } });
  imported_finish (&it);

  g_autoptr (PlbProfile) profile = plb_profile_new (it.capture, (PlbRange){ 0, 2 }, NULL, NULL);
  const PlbFunction *draw
      = plb_profile_get_function (profile, plb_profile_find_function (profile, "draw", NULL));
  const PlbFunction *read
      = plb_profile_get_function (profile, plb_profile_find_function (profile, "read", NULL));

  g_assert_cmpuint (draw->self.samples, ==, 1);
  g_assert_cmpuint (draw->total.weight, ==, 10);
  g_assert_cmpstr (read->image->path, ==, PLB_IMAGE_KERNEL);
}

static void
test_joins_a_recording (void)
{
  g_auto (Imported) it = imported_begin ();
  g_autoptr (PlbBuilder) joined = plb_builder_new (it.sink, 2, PLB_BUILD_JOINED, NULL);
  guint32 gauge = add_track (joined, PLB_TRACK_GAUGE, "taken");
  guint32 slices = add_track (joined, PLB_TRACK_SLICES, "s");

  plb_builder_add_point (it.builder, add_track (it.builder, PLB_TRACK_GAUGE, "taken"), 1000, 1);
  g_assert_true (plb_builder_finish (it.builder, NULL, NULL, NULL));

  plb_builder_limit (joined, (PlbRange){ 1000, G_MAXINT64 });
  plb_builder_add_point (joined, gauge, 800, 1);
  plb_builder_add_point (joined, gauge, 900, 2);
  plb_builder_add_point (joined, gauge, 1020, 3);
  plb_builder_add_point (joined, gauge, 1060, 4);
  plb_builder_add_slice (joined, &(PlbSlice){ slices, .time_ns = 900, 100, "before" });
  plb_builder_add_slice (joined, &(PlbSlice){ slices, PLB_SLICE_BEGIN, .time_ns = 990, .name = "across" });
  g_assert_true (plb_builder_flush (joined, 1050, NULL));
  assert_text (imported_describe_points (&it, "taken~2"), "0=2 20=3");

  plb_builder_add_point (joined, gauge, 1010, 5);
  plb_builder_add_point (joined, gauge, 1100, 6);
  plb_builder_add_slice (joined, &(PlbSlice){ slices, PLB_SLICE_END, .time_ns = 1070 });
  plb_builder_add_slice (joined, &(PlbSlice){ slices, .time_ns = 1080, 500, "cut" });
  plb_builder_limit (joined, (PlbRange){ 1000, 1100 });
  g_assert_true (plb_builder_finish (joined, NULL, NULL, NULL));

  assert_text (imported_describe_points (&it, "taken~2"), "0=2 20=3 60=4");
  assert_text (imported_describe_slices (&it, "s"), "across@0+70 cut@80+20");
  g_assert_cmpint (plb_capture_get_info (it.capture).duration_ns, ==, 100);
  g_assert_nonnull (strstr (imported_find_warning (&it, "trace-late"), "in order (1)"));
}

static void
test_samples_are_tallied (void)
{
  static const gint64 times[] = { 0, 10, 100, 750, 1999, 2009 };
  g_auto (Imported) imported = imported_begin ();

  plb_builder_chart_samples (imported.builder);
  for (guint i = 0; i < G_N_ELEMENTS (times); i++)
    plb_builder_add_sample (imported.builder, &(PlbSample){ .time_ns = times[i], .weight = 1 });
  imported_finish (&imported);
  assert_text (imported_describe_points (&imported, "cpu.samples.taken"),
               "0=nan 100=2 200=1 700=0 800=1 1900=0 2010=2");
}

static void
test_an_event_from_1970_costs_only_itself (void)
{
  g_auto (Imported) it = imported_begin ();
  guint32 track = add_track (it.builder, PLB_TRACK_SLICES, "work");
  const gint64 times[] = { 0, T, T + 10, -2 * T, 2 * T };

  for (guint i = 0; i < G_N_ELEMENTS (times); i++)
    plb_builder_add_slice (it.builder,
                           &(PlbSlice){ track, .time_ns = times[i], .duration_ns = 5, .name = "a" });
  imported_finish (&it);
  assert_text (imported_describe_slices (&it, "work"), "a@0+5 a@10+5");
  g_assert_cmpint (plb_capture_get_info (it.capture).duration_ns, ==, 15);
  g_assert_cmpuint (imported_count_skipped (&it, "events that are dated years from the rest"), ==, 3);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/builder/points", test_points);
  g_test_add_func ("/builder/pairs-ends-out-of-order", test_pairs_ends_out_of_order);
  g_test_add_func ("/builder/outer-slices-stay-above", test_outer_slices_stay_above);
  g_test_add_func ("/builder/scheduling", test_scheduling);
  g_test_add_func ("/builder/a-cut-leaves-cores-unknown", test_a_cut_leaves_cores_unknown);
  g_test_add_func ("/builder/samples", test_samples);
  g_test_add_func ("/builder/joins-a-recording", test_joins_a_recording);
  g_test_add_func ("/builder/samples-are-tallied", test_samples_are_tallied);
  g_test_add_func ("/builder/an-event-from-1970-costs-only-itself",
                   test_an_event_from_1970_costs_only_itself);
  return g_test_run ();
}
