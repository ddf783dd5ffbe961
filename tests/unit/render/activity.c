#include "analysis/derived.h"
#include "analysis/views.h"
#include "unit/render/shot.h"

#define GREEN 0x009e73
#define LANE_HEIGHT (PLB_SLICE_LANE_HEIGHT - 2)

static gint64
add_lanes (Scene *scene, const char *name, const char *title)
{
  return scene_add_track (scene, (PlbTrackRecord){ .name = name, .title = title, .kind = PLB_TRACK_SLICES });
}

static gint64
add_lane (Scene *scene, const char *name, gint64 parent, int instance, gboolean is_thread)
{
  return scene_add_track (scene, (PlbTrackRecord){ .name = name,
                                                   .title = "Activity",
                                                   .kind = PLB_TRACK_SLICES,
                                                   .parent = parent,
                                                   .has_instance = TRUE,
                                                   .instance = instance,
                                                   .owner = is_thread ? instance : 0 });
}

/* Returns: the track of its running */
static gint64
add_thread (Scene *scene, gint64 parent, const char *name, int tid)
{
  scene_add_record (
      scene, (PlbRecord){ PLB_RECORD_OWNER, .owner = { .id = tid, .pid = 1, .tid = tid, .name = name } });
  return add_lane (scene, PLB_SCHED_THREADS, parent, tid, TRUE);
}

/* It lives from 100 to 900 ms. Returns: the parent of all threads' tracks */
static gint64
add_worker (Scene *scene)
{
  gint64 all = add_lanes (scene, PLB_SCHED_THREADS, "Activity");
  gint64 running = add_thread (scene, all, "worker", 7);

  scene_add_slices (scene, running, (SceneSlice[]){ { 100, 200, "Running" }, { 700, 0.001, "Running" } }, 2);
  scene_add_slices (scene, add_lane (scene, PLB_SCHED_WAITING, running, 7, TRUE),
                    &(SceneSlice){ 300, 100, "Waiting" }, 1);
  scene_add_slices (scene, add_lane (scene, PLB_SCHED_SLEEPING, running, 7, TRUE),
                    (SceneSlice[]){ { 400, 300, "Sleeping" }, { 700.001, 199.999, "Sleeping" } }, 2);
  return all;
}

static int
middle_of (Scene *scene, guint lane)
{
  const PlbRow *row = scene_show (scene, FALSE, 1);
  const PlbLayout *layout = &scene->timeline->layout;

  return plb_layout_get_row_top (layout, row) + plb_layout_get_series_offset (layout, row, lane)
         + LANE_HEIGHT / 2;
}

static void
assert_tooltip (Scene *scene, double plot_x, const char *expected)
{
  g_autofree char *text
      = plb_timeline_dup_tooltip (scene->timeline, PLB_LABEL_WIDTH + plot_x, middle_of (scene, 0));

  g_assert_cmpstr (text, ==, expected);
}

static void
test_states_differ_and_are_described (Scene *scene, gconstpointer unused)
{
  add_worker (scene);
  scene_end (scene, 1000);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);
  int middle = middle_of (scene, 0);
  PlbRange range;

  scene_assert_rows (scene, "[Other]|Activity|");
  g_assert_cmphex (color_at (&picture, 99, middle), ==, WHITE);
  g_assert_cmphex (color_at (&picture, 250, middle), ==, GREEN);
  g_assert_cmphex (color_at (&picture, 350, middle), ==,
                   plb_color_mix (WHITE, picture.palette.series[1], 55));
  g_assert_cmphex (color_at (&picture, 550, middle), ==, plb_color_mix (WHITE, 0, 10));
  g_assert_cmphex (color_at (&picture, 950, middle), ==, WHITE);
  /* A thousandth of a pixel still shows. */
  g_assert_cmpint (count_in_column (&picture, 700, GREEN), ==, 2);

  assert_tooltip (scene, 350, "worker (7)\nWaiting for a core: 100 ms, from 0.300 s");
  assert_tooltip (scene, 550, "worker (7)\nSleeping, or woken and waiting: 300 ms, from 0.400 s");
  assert_tooltip (scene, 950, "worker (7)\nNo data");
  scene_add_record (scene, (PlbRecord){ PLB_RECORD_NOTE, .note = { PLB_NOTE_WAKEUPS, "yes" } });
  assert_tooltip (scene, 550, "worker (7)\nSleeping: 300 ms, from 0.400 s");
  scene_assert_says (scene, "Activity: worker (7) 20.0 %");
  g_assert_true (plb_timeline_pick (scene->timeline, PLB_LABEL_WIDTH + 350, middle, &range));
  g_assert_cmpint (range.start_ns, ==, 300 * MS);
  g_assert_cmpint (range.end_ns, ==, 400 * MS);
}

static void
test_a_cores_height_is_its_load (Scene *scene, gconstpointer unused)
{
  enum
  {
    N_TURNS = 5000
  };
  g_autofree SceneSlice *turns = g_new (SceneSlice, N_TURNS);

  for (int i = 0; i < N_TURNS; i++)
    turns[i] = (SceneSlice){ i / 10.0, i == 2500 ? 0.06 : 0.05, i == 2500 ? "b (2)" : "a (1)" };
  scene_add_slices (scene,
                    add_lane (scene, PLB_SCHED_CORES, add_lanes (scene, PLB_SCHED_CORES, ""), 3, FALSE),
                    turns, N_TURNS);
  scene_end (scene, 1000);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);
  int bottom = middle_of (scene, 0) + LANE_HEIGHT / 2 - 1;

  for (int x = 410; x < 490; x++)
    g_assert_cmpint (count_in_column (&picture, x, color_at (&picture, x, bottom)), ==, LANE_HEIGHT / 2);
  assert_tooltip (scene, 250, "3\nBusy for 51.0 % of the time here\nThe longest turn: b (2), 60.0 µs");
  assert_tooltip (scene, 750, "3\nNo recorded thread ran");
}

static void
test_the_overview_shows_the_load_of_all_cores (Scene *scene, gconstpointer unused)
{
  gint64 all = add_lanes (scene, PLB_SCHED_CORES, "");
  int heights[3] = { 0 };

  scene_add_slices (scene, add_lane (scene, PLB_SCHED_CORES, all, 0, FALSE), &(SceneSlice){ 0, 300, "a (1)" },
                    1);
  scene_add_slices (scene, add_lane (scene, PLB_SCHED_CORES, all, 1, FALSE), &(SceneSlice){ 0, 600, "b (2)" },
                    1);
  scene_add_slices (scene, add_lanes (scene, "work", "Work"), &(SceneSlice){ 700, 200, "late" }, 1);
  scene_end (scene, 1000);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  for (int i = 0; i < 3; i++)
    for (int y = 0; y < PLB_OVERVIEW_HEIGHT; y++)
      heights[i] += color_at (&picture, 150 + 300 * i, y) == GREEN;
  g_assert_cmpint (heights[0], >, PLB_OVERVIEW_HEIGHT / 2);
  g_assert_cmpint (heights[1], ==, (heights[0] + 1) / 2);
  g_assert_cmpint (heights[2], ==, 0);
}

static void
test_a_filter_finds_threads_by_their_process (Scene *scene, gconstpointer unused)
{
  gint64 all = add_worker (scene);

  scene_add_record (
      scene, (PlbRecord){ PLB_RECORD_OWNER, .owner = { .id = 20, .pid = 20, .name = "com.acme.Racer" } });
  scene_add_record (
      scene, (PlbRecord){ PLB_RECORD_OWNER,
                          .owner = { .id = 21, .pid = 20, .tid = 21, .name = "Render", .parent = 20 } });
  scene_add_slices (scene, add_lane (scene, PLB_SCHED_THREADS, all, 21, TRUE),
                    &(SceneSlice){ 0, 10, "Running" }, 1);
  scene_end (scene, 1000);
  scene_show (scene, FALSE, 1);
  plb_timeline_set_filter (scene->timeline, "racer");

  const PlbChart *chart = scene_show (scene, FALSE, 1)->chart;
  g_assert_cmpuint (chart->series->len, ==, 1);
  g_assert_cmpstr (plb_chart_get_series (chart, 0)->name, ==, "Render (21)");
}

static void
test_the_busiest_threads_come_first (Scene *scene, gconstpointer unused)
{
  gint64 all = add_lanes (scene, PLB_SCHED_THREADS, "Activity");

  for (int tid = 1; tid <= 12; tid++)
    scene_add_slices (scene, add_thread (scene, all, "t", tid), &(SceneSlice){ 0, tid * 10, "Running" }, 1);
  scene_end (scene, 1000);

  const PlbChart *chart = scene_show (scene, FALSE, 1)->chart;
  g_assert_cmpuint (chart->n_left_out, ==, 2);
  g_assert_cmpstr (plb_chart_get_series (chart, 0)->name, ==, "t (12)");
  plb_timeline_toggle_fold (scene->timeline, chart->key);
  g_assert_cmpuint (scene_show (scene, FALSE, 1)->chart->series->len, ==, 12);
}

static void
test_lost_switches_are_hatched (Scene *scene, gconstpointer unused)
{
  scene_add_record (
      scene, (PlbRecord){ PLB_RECORD_LOSS, .loss = { 910 * MS, 990 * MS, add_worker (scene), .slices = 5 } });
  scene_end (scene, 1000);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  g_assert_cmphex (color_at (&picture, 950, middle_of (scene, 0)), !=, WHITE);
  assert_tooltip (scene, 950, "worker (7)\nRecords were lost here");
}

static void
test_lost_samples_are_counted_and_hatched (Scene *scene, gconstpointer unused)
{
  gint64 samples
      = scene_add_track (scene, (PlbTrackRecord){ .name = PLB_SAMPLES_ID, .kind = PLB_TRACK_SAMPLES });
  PlbTrackRecord taken
      = { .name = "taken", .title = "Samples", .kind = PLB_TRACK_ACCUMULATING, .parent = samples };

  scene_add_points (scene, scene_add_track (scene, taken), 0, GAP, 500, 500, 1000, 0);
  scene_add_record (scene,
                    (PlbRecord){ PLB_RECORD_LOSS, .loss = { 710 * MS, 750 * MS, samples, .samples = 40 } });
  scene_end (scene, 1000);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);
  int middle = (picture.top + picture.bottom) / 2;

  g_assert_cmphex (color_at (&picture, 730, middle), !=, WHITE);
  g_assert_cmphex (color_at (&picture, 770, middle), ==, WHITE);
  scene_assert_says (scene, "Samples: 500 /s. 40 samples were lost, where hatched");
}

static void
test_the_threads_view_splits_a_range_by_state (Scene *scene, gconstpointer unused)
{
  add_worker (scene);
  scene_add_thread (scene, "worker", 7, 100);
  scene_end (scene, 1000);
  g_autoptr (PlbTable) table
      = plb_view_build (&plb_threads_view, scene->capture, (PlbRange){ 250 * MS, 650 * MS }, NULL);
  g_auto (PlbTableIter) iter = plb_table_iterate (table, NULL, NULL);
  const PlbCell *cells = plb_table_iter_next (&iter);

  g_assert_cmpuint (plb_table_get_n_rows (table), ==, 1);
  g_assert_cmpint (cells[3].integer, ==, 40 * MS);
  g_assert_cmpint (cells[4].integer, ==, 50 * MS);
  g_assert_cmpint (cells[5].integer, ==, 100 * MS);
  g_assert_cmpint (cells[6].integer, ==, 250 * MS);
}

/* Returns: the second cluster's track */
static gint64
add_event (Scene *scene, const char *name, double little, double big)
{
  PlbTrackRecord track = { .name = name, .kind = PLB_TRACK_ACCUMULATING };

  scene_add_points (scene, track.parent = scene_add_track (scene, track), 0, GAP, 1000, little + big);
  track.has_instance = TRUE;
  track.label = "Little";
  scene_add_points (scene, scene_add_track (scene, track), 0, GAP, 1000, little);
  track.instance = 1;
  track.label = "Big";
  scene_add_points (scene, scene_add_track (scene, track), 0, GAP, 1000, big);
  return scene->n_tracks;
}

static void
test_rates_are_derived_for_each_cluster_and_flagged (Scene *scene, gconstpointer unused)
{
  PlbDefinition ipc = { "ipc", "pmu.instructions / pmu.cycles", "IPC" };

  add_event (scene, "pmu.cycles", 300, 100);
  scene_add_record (
      scene,
      (PlbRecord){ PLB_RECORD_SCALING, .scaling = { add_event (scene, "pmu.instructions", 150, 250), 625 } });
  scene_end (scene, 1000);
  g_assert_true (plb_derived_set (scene->capture, &ipc, NULL, NULL));
  scene_show (scene, FALSE, 0);
  plb_timeline_toggle_fold (scene->timeline, "ipc");

  scene_assert_says (scene, "IPC: 1");
  scene_assert_says (scene,
                     "IPC by Cluster: Little 0.500; Big 2.50. Estimate: scaled from 62.5 % of the time");
  g_assert_cmpfloat (
      plb_capture_get_counted_percent (scene->capture, plb_capture_find_track (scene->capture, "ipc[0]")), ==,
      100);

  g_assert_true (plb_derived_remove (scene->capture, "ipc", NULL));
  g_assert_null (plb_capture_find_track (scene->capture, "ipc[1]"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  scene_add_test ("/render/activity/states-differ-and-are-described", test_states_differ_and_are_described);
  scene_add_test ("/render/activity/a-cores-height-is-its-load", test_a_cores_height_is_its_load);
  scene_add_test ("/render/activity/the-overview-shows-the-load-of-all-cores",
                  test_the_overview_shows_the_load_of_all_cores);
  scene_add_test ("/render/activity/a-filter-finds-threads-by-their-process",
                  test_a_filter_finds_threads_by_their_process);
  scene_add_test ("/render/activity/the-busiest-threads-come-first", test_the_busiest_threads_come_first);
  scene_add_test ("/render/activity/lost-switches-are-hatched", test_lost_switches_are_hatched);
  scene_add_test ("/render/activity/lost-samples-are-counted-and-hatched",
                  test_lost_samples_are_counted_and_hatched);
  scene_add_test ("/render/activity/the-threads-view-splits-a-range-by-state",
                  test_the_threads_view_splits_a_range_by_state);
  scene_add_test ("/render/activity/rates-are-derived-for-each-cluster-and-flagged",
                  test_rates_are_derived_for_each_cluster_and_flagged);
  return g_test_run ();
}
