#include "analysis/derived.h"
#include "analysis/frame-set.h"
#include "unit/frames/game.h"

#define HZ_60 16666667

static PlbFrameSet
read_all (Scene *scene)
{
  return plb_frame_set_read (scene->capture, PLB_WHOLE_CAPTURE, NULL);
}

static void
test_figures_are_exact (Scene *scene, gconstpointer unused)
{
  Game game = game_new (scene, "vulkan", 10 * MS);

  game_present (&game, 94, 10 * MS);
  game_present (&game, 4, 13 * MS);
  game_present (&game, 1, 58 * MS);
  game_present (&game, 1, 200 * MS);
  scene_end (scene, 1250);

  game_assert_csv (scene, "frame-stats", PLB_WHOLE_CAPTURE,
                   "metric,value\nfps,80\np50_ns,10000000\np95_ns,13000000\np99_ns,58000000\njanks,2\n"
                   "jank_percent,2\nframes,100\nover_budget,0\nmean_ns,12500000\nmax_ns,200000000\n"
                   "budget_ns,10000000\nbudget_inferred,0\nlost_ns,0\n");
  game_assert_summary (scene, "worst-frames",
                       "80.0 FPS · median 10.0 ms · p95 13.0 ms · p99 58.0 ms · 2 janks · 10.0 ms budget · "
                       "Vulkan presents: vulkan");
  game_assert_csv (
      scene, "frames", (PlbRange){ 979 * MS, 1050 * MS },
      "index,start_ns,duration_ns,verdict\n97,979000000,13000000,ok\n98,992000000,58000000,jank\n");
  game_assert_csv (scene, "worst-frames", (PlbRange){ 980 * MS, 1051 * MS },
                   "99,1050000000,200000000,jank\n98,992000000,58000000,jank\n");
  game_assert_csv (scene, "frame-stats", (PlbRange){ 1051 * MS, 2000 * MS }, "");
}

static void
test_steady_half_rate_is_no_jank (Scene *scene, gconstpointer unused)
{
  Game game = game_new (scene, "surfaceflinger", HZ_60);

  game_present (&game, 100, 2 * HZ_60);
  game_present (&game, 1, 3 * HZ_60 - MS);
  game_present (&game, 100, 2 * HZ_60);
  g_auto (PlbFrameSet) steady = read_all (scene);
  g_assert_cmpuint (steady.n_janks, ==, 1);
  g_assert_cmpuint (steady.n_over_budget, ==, 200);

  /* A fall in the rate is jank until it has become the pace. */
  game_present (&game, 1000, HZ_60);
  game_present (&game, 100, 2 * HZ_60);
  g_auto (PlbFrameSet) changing = read_all (scene);
  g_assert_cmpuint (changing.n_janks, ==, 1 + 8);
}

static void
test_unsaid_budget_is_inferred (Scene *scene, gconstpointer unused)
{
  static const gint64 cases[][2] = { { 8400000, 8333333 }, { 33000000, HZ_60 }, { 900000, HZ_60 } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      Game game = game_new (scene, "vulkan", 0);

      game_present (&game, 50 + (guint) i, cases[i][0]);
      g_auto (PlbFrameSet) set = read_all (scene);
      g_autofree char *summary = plb_frame_set_describe (&set, scene->capture);
      g_assert_cmpint (set.budget.refresh_ns, ==, cases[i][1]);
      g_assert_nonnull (strstr (summary, "budget (inferred)"));
    }
}

static void
test_a_median_alone_is_no_refresh_rate (Scene *scene, gconstpointer unused)
{
  Game game = game_new (scene, "vulkan", 0);

  for (int i = 0; i < 70; i++)
    game_present (&game, 1, 6060000 + (i % 7 - 3) * MS);
  g_auto (PlbFrameSet) set = read_all (scene);
  g_assert_cmpint (set.p50_ns, ==, 6060000);
  g_assert_cmpint (set.budget.refresh_ns, ==, HZ_60);
  g_assert_cmpuint (set.n_janks, ==, 0);
}

static void
add_timeline (Scene *scene, int pid, const char *process, const char *layer, guint count)
{
  PlbTrackRecord track = {
    .owner = pid, .kind = PLB_TRACK_SLICES, .name = "frame.actual", .has_instance = TRUE, .instance = pid
  };
  PlbArgument argument = { "layer", PLB_ARGUMENT_STRING, .string = layer };

  scene_add_record (scene,
                    (PlbRecord){ PLB_RECORD_OWNER, .owner = { .id = pid, .pid = pid, .name = process } });
  guint32 id = (guint32) scene_add_track (scene, track);
  for (guint i = 0; i < count; i++)
    scene_add_plain_slices (scene,
                            &(PlbSlice){ id, .time_ns = 100 * MS * i, 50 * MS,
                                         (const char *[]){ "Frame", "Janky Frame", "Dropped Frame" }[i % 3],
                                         &argument, layer != NULL },
                            1);
}

static void
assert_chosen (Scene *scene, const char *id)
{
  const PlbTrack *track = plb_frames_choose_track (scene->capture);

  g_assert_cmpstr (track != NULL ? track->id : NULL, ==, id);
}

static void
test_targets_own_stream_is_preferred (Scene *scene, gconstpointer unused)
{
  add_timeline (scene, 5, "surfaceflinger", NULL, 30);
  assert_chosen (scene, "frame.actual[5]");
  add_timeline (scene, 6, "com.android.systemui", "StatusBar", 6);
  assert_chosen (scene, "frame.actual[6]");
  scene_add_record (scene, (PlbRecord){ PLB_RECORD_NOTE, .note = { PLB_NOTE_TARGET_NAME, "com.a.b" } });
  assert_chosen (scene, NULL);
  add_timeline (scene, 7, "com.a.b:ui", "Main", 3);
  game_assert_csv (scene, "frames", PLB_WHOLE_CAPTURE,
                   "0,0,50000000,ok\n1,50000000,100000000,jank\n2,150000000,100000000,dropped\n");

  Game presents = game_new (scene, "vulkan", 0);
  Game splash = game_new (scene, "surfaceflinger", HZ_60);

  game_present (&presents, 100, HZ_60);
  game_present (&splash, 24, HZ_60);
  assert_chosen (scene, "frame.interval[3]");
  game_present (&splash, 1, HZ_60);
  assert_chosen (scene, "frame.interval[4]");
}

static void
test_timeline_frames_run_from_end_to_end (Scene *scene, gconstpointer unused)
{
  static const SceneSlice work[] = {
    { 0, 25, "Frame" },          { 10, 25, "Frame" }, { 20, 24, "Frame" }, { 20, 25, "Janky Frame" },
    { 30, 25, "Dropped Frame" }, { 40, 25, "Frame" }, { 90, 5, "Frame" },  { 490, 10, "Frame" },
  };
  gint64 track = game_add_track (scene, "frame.actual", "app");

  /* As while recording. */
  for (gsize i = 0; i < G_N_ELEMENTS (work); i++)
    {
      scene_add_slices (scene, track, &work[i], 1);
      g_auto (PlbFrameSet) so_far = read_all (scene);
      g_assert_cmpuint (so_far.n_janks, ==, (i >= 3) + (i >= 4));
    }
  game_assert_csv (scene, "frames", PLB_WHOLE_CAPTURE,
                   "0,0,25000000,ok\n1,25000000,10000000,ok\n2,35000000,10000000,jank\n"
                   "3,45000000,20000000,dropped\n4,65000000,30000000,ok\n5,490000000,10000000,ok\n");
  g_auto (PlbFrameSet) set = read_all (scene);
  g_assert_cmpfloat (set.fps, ==, 12);
  g_assert_cmpint (set.p50_ns, ==, 10 * MS);
}

static void
test_loss_is_no_frame_and_no_time (Scene *scene, gconstpointer unused)
{
  Game game = game_new (scene, "surfaceflinger", 10 * MS);

  game_present (&game, 10, 10 * MS);
  scene_add_record (scene, (PlbRecord){ PLB_RECORD_LOSS, .loss = { 100 * MS, 900 * MS, game.track } });
  game.at_ns = 900 * MS;
  game_present (&game, 10, 10 * MS);
  game_assert_summary (
      scene, "frames",
      "100.0 FPS · median 10.0 ms · p95 10.0 ms · p99 10.0 ms · 0 janks · frames lost for 800 ms · "
      "10.0 ms budget · SurfaceFlinger: surfaceflinger");
}

static void
test_counters_by_frame_and_per_frame (Scene *scene, gconstpointer unused)
{
  Game game = game_new (scene, "vulkan", 10 * MS);
  PlbDefinition ratio = { "misses.share", "misses / reads" };

  game_present (&game, 3, 10 * MS);
  game_present (&game, 1, 20 * MS);
  scene_add_points (
      scene, scene_add_track (scene, (PlbTrackRecord){ .kind = PLB_TRACK_ACCUMULATING, .name = "reads" }), 0,
      GAP, 20, 40, 30, 60, 50, 300);
  scene_add_points (
      scene, scene_add_track (scene, (PlbTrackRecord){ .kind = PLB_TRACK_ACCUMULATING, .name = "misses" }), 0,
      GAP, 20, 10, 30, 15, 50, 150);
  scene_add_points (scene, scene_add_track (scene, (PlbTrackRecord){ .name = "a \"level\"" }), 10, 4, 40, 8);
  scene_end (scene, 50);
  g_assert_true (plb_derived_set (scene->capture, &ratio, NULL, NULL));

  game_assert_csv (scene, "frame-counters", PLB_WHOLE_CAPTURE,
                   "index,start_ns,duration_ns,verdict,reads,misses,a__level_,misses.share\n"
                   "0,0,10000000,ok,20,5,,0.25\n1,10000000,10000000,ok,20,5,4,0.25\n"
                   "2,20000000,10000000,ok,60,15,4,0.25\n3,30000000,20000000,jank,300,150,6,0.5\n");
  game_assert_csv (scene, "per-frame", PLB_WHOLE_CAPTURE,
                   "id,unit,per_frame,per_jank,worst_frame\nreads,,100,300,300\nmisses,,43.75,150,150\n"
                   "\"a \"\"level\"\"\",,5,6,6\nmisses.share,,0.4375,0.5,0.5\n");
}

static int
compare_durations (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (((const PlbTimedFrame *) a)->duration_ns, ((const PlbTimedFrame *) b)->duration_ns);
}

static void
check_range (Scene *scene, PlbFrames *frames, PlbRange range)
{
  g_auto (PlbFrameSet) set = plb_frame_set_read (scene->capture, range, NULL);
  PlbFrameSum sum = plb_frames_sum (frames, range);
  gint64 total_ns = 0;

  g_array_sort (set.frames, compare_durations);
  for (guint i = 0; i < set.frames->len; i++)
    total_ns += g_array_index (set.frames, PlbTimedFrame, i).duration_ns;
  g_assert_cmpuint (sum.count, ==, set.frames->len);
  g_assert_cmpint (sum.total_ns, ==, total_ns);
  g_assert_cmpuint (sum.n_janks, ==, set.n_janks);
  g_assert_cmpint (sum.longest.duration_ns, ==, set.worst.duration_ns);
  if (sum.count > 0)
    g_assert_cmpint (set.p95_ns, ==,
                     g_array_index (set.frames, PlbTimedFrame, (sum.count * 95 + 99) / 100 - 1).duration_ns);
}

static void
test_sums_match_a_loop_while_frames_arrive (Scene *scene, gconstpointer unused)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  Game game = game_new (scene, "vulkan", 10 * MS);
  PlbFrames *frames
      = plb_frames_get (scene->capture, plb_capture_find_track (scene->capture, "frame.interval[0]"));
  guint count = 0;

  game.at_ns = 100 * MS;
  for (int i = 0; i < 60; i++)
    {
      guint more = i == 50 ? 20000 : (guint) g_rand_int_range (rand, 1, 40);
      gint64 from_ns = (gint64) (g_rand_double (rand) * (double) game.at_ns);

      game_present (&game, more, g_rand_int_range (rand, 1, 40 * MS));
      count += more;
      check_range (scene, frames,
                   (PlbRange){ from_ns, from_ns + (gint64) (g_rand_double (rand) * (double) game.at_ns) });
      g_assert_cmpuint (plb_frames_sum (frames, PLB_WHOLE_CAPTURE).count, ==, count);
    }

  game.at_ns = 0;
  game_present (&game, 1, 7);
  game_assert_csv (scene, "frames", (PlbRange){ 0, 1 }, "0,0,7,ok\n");
  g_assert_cmpuint (plb_frames_sum (frames, PLB_WHOLE_CAPTURE).count, ==, count + 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  scene_add_test ("/frames/views/figures", test_figures_are_exact);
  scene_add_test ("/frames/views/half-rate", test_steady_half_rate_is_no_jank);
  scene_add_test ("/frames/views/inferred-budget", test_unsaid_budget_is_inferred);
  scene_add_test ("/frames/views/free-running", test_a_median_alone_is_no_refresh_rate);
  scene_add_test ("/frames/views/preference", test_targets_own_stream_is_preferred);
  scene_add_test ("/frames/views/timeline", test_timeline_frames_run_from_end_to_end);
  scene_add_test ("/frames/views/loss", test_loss_is_no_frame_and_no_time);
  scene_add_test ("/frames/views/counters", test_counters_by_frame_and_per_frame);
  scene_add_test ("/frames/views/sums", test_sums_match_a_loop_while_frames_arrive);
  return g_test_run ();
}
