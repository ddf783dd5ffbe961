#include "analysis/derived.h"
#include "analysis/tallies.h"
#include "analysis/views.h"
#include "unit/frames/game.h"

static gint64
add_count (Scene *scene, const char *name)
{
  return scene_add_track (
      scene, (PlbTrackRecord){ .kind = PLB_TRACK_ACCUMULATING, .name = name, .period_ns = 10 * MS });
}

static void
test_workloads_come_by_cost_with_their_counters (Scene *scene, gconstpointer unused)
{
  gint64 queue = game_add_track (scene, "gpu.workload", "Queue");
  PlbDefinition ratio = { "cost", "mali.busy_cycles / mali.pixels" };

  game_add_work (scene, queue, (SceneSlice){ 0, 10, "shadows" }, "render_pass", 0);
  game_add_work (scene, queue, (SceneSlice){ 10, 5, "blur" }, "dispatch", 0);
  game_add_work (scene, queue, (SceneSlice){ 20, 20, "shadows" }, "render_pass", 0);
  game_add_work (scene, queue, (SceneSlice){ 60, 10, "unseen" }, "novel", 0);
  game_assert_summary (
      scene, "gpu-timeline",
      "No GPU counters were recorded. To see them over each workload, add the GPU's template.");

  scene_add_points (scene, add_count (scene, "mali.pixels"), 0, GAP, 10, 10, 20, 8, 30, 40, 40, 50);
  scene_add_points (scene, add_count (scene, "mali.busy_cycles"), 0, GAP, 10, 100, 20, 64, 30, 150, 40, 150);
  scene_add_points (scene, add_count (scene, "cpu.other"), 0, GAP, 40, 1);
  scene_end (scene, 100);
  g_assert_true (plb_derived_set (scene->capture, &ratio, NULL, NULL));

  /* The mean of the shadows' ratios would be 5.6. */
  game_assert_csv (
      scene, "gpu-timeline", PLB_WHOLE_CAPTURE,
      "name,kind,track,count,total_ns,mean_ns,max_ns,overlap_ns,estimated,mali.busy_cycles,mali.pixels,cost\n"
      "shadows,render_pass,gpu.workload[0],2,30000000,15000000,20000000,0,0,400,100,4\n"
      "unseen,novel,gpu.workload[0],1,10000000,10000000,10000000,0,0,,,\n"
      "blur,dispatch,gpu.workload[0],1,5000000,5000000,5000000,0,1,32,4,8\n");
  game_assert_csv (scene, "gpu-timeline", (PlbRange){ 30 * MS, 60 * MS },
                   "shadows,render_pass,gpu.workload[0],1,10000000,10000000,10000000,0,0,150,50,3\n");

  g_autoptr (PlbTable) table
      = plb_view_build (&plb_gpu_timeline_view, scene->capture, PLB_WHOLE_CAPTURE, NULL);
  g_autoptr (PlbTablePage) page = plb_table_read (table, (guint[]){ 2 }, 1);
  g_assert_cmpstr (plb_table_page_get_row (page, 0)[9].title, ==, "≈ 32");
  g_assert_cmpint (plb_table_locate (table, 0).range.start_ns, ==, 20 * MS);
}

static void
test_overlap_is_with_other_work_and_not_with_its_stages (Scene *scene, gconstpointer unused)
{
  gint64 first = game_add_track (scene, "gpu.workload", "First");
  gint64 second = game_add_track (scene, "gpu.workload", "Second");

  game_add_work (scene, first, (SceneSlice){ 0, 30, "a" }, "kernel", 0);
  game_add_work (scene, first, (SceneSlice){ 10, 30, "a" }, "kernel", 0);
  game_add_work (scene, second, (SceneSlice){ 35, 25, "b" }, "kernel", 0);
  game_add_work (scene, game_add_track (scene, "gpu.stage.hw", "Driver"), (SceneSlice){ 0, 20, "Binning" },
                 NULL, 0);
  scene_add_points (scene, add_count (scene, "gpu.counter.reads"), 0, GAP, 100, 200);
  scene_end (scene, 100);

  game_assert_csv (scene, "gpu-timeline", PLB_WHOLE_CAPTURE,
                   "a,kernel,gpu.workload[0],2,60000000,30000000,30000000,5000000,1,80\n"
                   "b,kernel,gpu.workload[1],1,25000000,25000000,25000000,5000000,1,50\n"
                   "Binning,stage,gpu.stage.hw[2],1,20000000,20000000,20000000,0,0,40\n");
}

static void
test_title_follows_the_gpu (Scene *scene, gconstpointer unused)
{
  scene_add_record (scene, (PlbRecord){ PLB_RECORD_NOTE, .note = { PLB_NOTE_GPU, "adreno-7xx" } });
  g_assert_cmpstr (plb_view_get_title (&plb_gpu_timeline_view, scene->capture), ==, "GPU Timeline");
  scene_add_record (scene, (PlbRecord){ PLB_RECORD_NOTE, .note = { PLB_NOTE_GPU, "mali-g710" } });
  g_assert_cmpstr (plb_view_get_title (&plb_gpu_timeline_view, scene->capture), ==, "Mali Timeline");
}

#define N_POINTS 5000
#define N_SETS 3

static void
check_tallies (Scene *scene, const PlbTrack *track, GRand *rand, guint n_ranges)
{
  g_autoptr (PlbTallies) tallies = plb_tallies_new (scene->capture, NULL);
  gboolean accumulates = track->kind == PLB_TRACK_ACCUMULATING;
  gint32 stride = (gint32) ((N_POINTS + 200) * MS / 1000 / n_ranges);
  PlbTally expected[N_SETS] = { 0 };

  for (guint i = 0; i < n_ranges; i++)
    {
      gint64 from_ns = 1000 * ((gint64) i * stride + g_rand_int_range (rand, 0, stride / 2));
      PlbRange range = { from_ns, from_ns + (gint64) 1000 * g_rand_int_range (rand, 1, stride / 2) };
      PlbStats stats = plb_capture_measure (scene->capture, track, range.start_ns, range.end_ns);

      plb_tallies_add (tallies, i % N_SETS, range);
      expected[i % N_SETS].covered_ns += (double) stats.covered_ns;
      expected[i % N_SETS].value += accumulates ? stats.total : stats.mean * (double) stats.covered_ns;
    }
  for (guint set = 0; set < N_SETS; set++)
    {
      PlbTally tally = plb_tallies_measure (tallies, track)[set];

      g_assert_cmpfloat_with_epsilon (tally.covered_ns, expected[set].covered_ns, 0.01);
      g_assert_cmpfloat_with_epsilon (tally.value, expected[set].value / (accumulates ? 1 : tally.covered_ns),
                                      1e-4);
    }
}

static void
test_tallies_match_measuring_each_range (Scene *scene, gconstpointer unused)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (5);
  g_autofree double *pairs = g_new (double, 2 * N_POINTS);

  for (gsize i = 0; i < N_POINTS; i++)
    {
      pairs[2 * i] = 50.0 + (double) i;
      pairs[2 * i + 1] = i % 97 == 0 ? GAP : (double) g_rand_int_range (rand, 0, 1000);
    }
  scene_add_point_array (scene, add_count (scene, "count"), pairs, N_POINTS);
  scene_add_point_array (scene, scene_add_track (scene, (PlbTrackRecord){ .name = "gauge" }), pairs,
                         N_POINTS);
  scene_end (scene, N_POINTS + 100);

  for (guint n_ranges = N_SETS; n_ranges < 4000; n_ranges *= 10)
    {
      check_tallies (scene, plb_capture_find_track (scene->capture, "count"), rand, n_ranges);
      check_tallies (scene, plb_capture_find_track (scene->capture, "gauge"), rand, n_ranges);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  scene_add_test ("/gpu-timeline/by-cost", test_workloads_come_by_cost_with_their_counters);
  scene_add_test ("/gpu-timeline/overlap", test_overlap_is_with_other_work_and_not_with_its_stages);
  scene_add_test ("/gpu-timeline/title", test_title_follows_the_gpu);
  scene_add_test ("/gpu-timeline/tallies", test_tallies_match_measuring_each_range);
  return g_test_run ();
}
