#include "unit/render/scene.h"

static void
test_charts_follow_the_template_in_groups (Scene *scene, gconstpointer unused)
{
  scene_add_machine (scene);
  scene_assert_rows (scene, "[Memory]|Free|Swap|[CPU]|Usage|[Other]|Odd|");
  plb_timeline_toggle_fold (scene->timeline, "cpu.usage");
  scene_assert_rows (scene, "[Memory]|Free|Swap|[CPU]|Usage|Usage by Core|[Other]|Odd|");
  scene_assert_says (scene, "Usage by Core: Little 10.0 %; Big 80.0 %");

  plb_timeline_toggle_fold (scene->timeline, scene_show (scene, FALSE, 2)->key);
  scene_add_track (scene, (PlbTrackRecord){ .name = "memory.late", .title = "Late", .group = "Memory" });
  scene_assert_rows (scene, "[Memory]|[CPU]|Usage|Usage by Core|[Other]|Odd|");
}

static void
test_filter_finds_titles_ids_and_series (Scene *scene, gconstpointer unused)
{
  scene_add_machine (scene);
  scene_show (scene, FALSE, 0);
  plb_timeline_set_filter (scene->timeline, " sWAP ");
  scene_assert_rows (scene, "[Memory]|Swap|");
  plb_timeline_set_filter (scene->timeline, "odd.one");
  scene_assert_rows (scene, "[Other]|Odd|");
  plb_timeline_set_filter (scene->timeline, "big");
  scene_assert_says (scene, "Usage by Core: Big 80.0 %");
  g_assert_cmpuint (plb_chart_get_series (scene_show (scene, FALSE, 1)->chart, 0)->color, ==, 1);
  plb_timeline_set_filter (scene->timeline, "nothing");
  scene_assert_rows (scene, "");
  plb_timeline_move_focus (scene->timeline, 1);
  g_assert_null (plb_timeline_get_focus (scene->timeline));
}

static void
test_only_the_busiest_threads_show (Scene *scene, gconstpointer unused)
{
  const PlbChart *chart;

  for (int tid = 1; tid <= 2000; tid++)
    scene_add_thread (scene,
                      tid == 700 ? "render"
                      : tid == 9 ? "idler"
                                 : "pool",
                      tid, tid == 700 ? 900 : tid / 10.0);

  chart = scene_show (scene, FALSE, 1)->chart;
  g_assert_true (plb_chart_is_heat_map (chart));
  g_assert_cmpuint (chart->series->len, ==, PLB_CHART_MAX_OWNERS);
  g_assert_cmpuint (chart->n_left_out, ==, 2000 - PLB_CHART_MAX_OWNERS);
  g_assert_cmpstr (plb_chart_get_series (chart, 0)->name, ==, "render (700)");
  g_assert_cmpstr (plb_chart_get_series (chart, 1)->name, ==, "pool (2000)");

  plb_timeline_set_filter (scene->timeline, "idler");
  scene_assert_says (scene, "Threads: idler (9) 0.090 % of a core");
}

static void
test_points_hit_what_is_drawn_there (Scene *scene, gconstpointer unused)
{
  PlbLayout *layout = &scene->timeline->layout;
  const PlbRow *cores;
  int top;

  scene_add_machine (scene);
  scene_show (scene, FALSE, 0);
  plb_timeline_toggle_fold (scene->timeline, "cpu.usage");
  cores = scene_show (scene, FALSE, 5);
  layout->scroll = 30;
  top = plb_layout_get_row_top (layout, cores);

  g_assert_cmpint (plb_layout_hit (layout, 500, PLB_OVERVIEW_HEIGHT).zone, ==, PLB_ZONE_RULER);
  g_assert_cmpint (plb_layout_hit (layout, -1, top).zone, ==, PLB_ZONE_NONE);
  g_assert_cmpint (plb_layout_hit (layout, PLB_LABEL_WIDTH, top).zone, ==, PLB_ZONE_PLOT);
  g_assert_cmpint (plb_layout_hit (layout, PLB_LABEL_WIDTH - 1, top).zone, ==, PLB_ZONE_LABEL);
  g_assert_cmpint (plb_layout_hit (layout, 20, top - 1).zone, ==, PLB_ZONE_EDGE);
  g_assert_true (plb_layout_hit (layout, 20, top).row == cores);
  g_assert_cmpstr (
      plb_layout_hit (layout, 20, top + plb_layout_get_series_offset (layout, cores, 1)).series->name, ==,
      "Big");

  plb_timeline_resize (scene->timeline, "cpu.usage[]", 5000);
  g_assert_cmpint (scene_show (scene, FALSE, 5)->height, ==, PLB_CHART_MAX_HEIGHT);
  plb_timeline_move_focus (scene->timeline, 100);
  g_assert_cmpint (layout->scroll + SCENE_HEIGHT - PLB_HEADER_HEIGHT, ==, layout->content_height);
  scene_assert_says (scene, "Chosen: Odd: No values were recorded (line chart)");
}

static void
test_legend_reads_the_cursor_or_the_mean (Scene *scene, gconstpointer unused)
{
  gint64 track
      = scene_add_track (scene, (PlbTrackRecord){ .name = "cpu.frequency", .title = "Clock", .unit = "Hz" });

  scene_add_points (scene, track, 0, 1e9, 300, GAP, 700, 2e9, 1000, 2e9);
  scene_show (scene, FALSE, 1);
  scene_assert_says (scene, "Clock: 1.50 GHz");
  scene_point_at (scene, 299, 100);
  scene_assert_says (scene, "Showing 0.000 s to 1.000 s. Values at 0.299 s.");
  scene_assert_says (scene, "Clock: 1.00 GHz");
  scene_point_at (scene, 300, 100);
  scene_assert_says (scene, "Clock: no data");
}

static void
test_each_reading_has_its_own_prefix (Scene *scene, gconstpointer unused)
{
  static const struct
  {
    const char *unit;
    gboolean has_instance;
    double value;
    const char *text;
  } cases[] = {
    { "", FALSE, 2, "2 /s" },          { "", FALSE, 51700, "51.7 k/s" },
    { "bytes", TRUE, 107, "107 B/s" }, { "ns", FALSE, 2.2e8, "22.0 % of a core" },
    { "ns", TRUE, 2.2e8, "22.0 %" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      PlbTrack track
          = { .kind = PLB_TRACK_ACCUMULATING, .unit = cases[i].unit, .has_instance = cases[i].has_instance };
      g_autofree char *text = plb_reading_format (&(PlbChart){ .track = &track },
                                                  &(PlbStats){ .covered_ns = 1 }, cases[i].value);

      g_assert_cmpstr (text, ==, cases[i].text);
    }
}

static void
test_live_legend_reads_the_latest (Scene *scene, gconstpointer unused)
{
  gint64 track = scene_add_track (scene, (PlbTrackRecord){ .name = "threads", .title = "Count" });

  scene_add_thread (scene, "gone", 5, 500);
  scene_add_points (scene, track, 0, 1, 2000, 7, 3000, 7);
  scene_show (scene, TRUE, 1);
  /* The pointer rests where there is no data yet. */
  scene_point_at (scene, 900, 100);
  scene_assert_says (scene, "Count: 7");
  scene_assert_says (scene, "Threads: gone (5) no data");
}

static void
test_live_axis_only_grows (Scene *scene, gconstpointer unused)
{
  gint64 track = scene_add_track (scene, (PlbTrackRecord){ .name = "queue" });

  scene_add_points (scene, track, 0, 400, 1000, 3);
  g_assert_cmpfloat (plb_timeline_fit_axis (scene->timeline, scene_show (scene, TRUE, 1)->chart, 3, 400).top,
                     ==, 500);
  scene_add_points (scene, track, 30000, 3, 60000, 3);
  g_assert_cmpfloat (plb_timeline_fit_axis (scene->timeline, scene_show (scene, TRUE, 1)->chart, 3, 3).top,
                     ==, 500);

  scene_show (scene, FALSE, 1);
  plb_viewport_zoom (&scene->timeline->viewport, 2);
  g_assert_cmpfloat (plb_timeline_fit_axis (scene->timeline, scene_show (scene, FALSE, 1)->chart, 3, 3).top,
                     ==, 5);
}

static void
test_zero_throughout_is_said (Scene *scene, gconstpointer unused)
{
  PlbTrackRecord track = { .name = "process.cpu_time", .title = "CPU", .kind = PLB_TRACK_ACCUMULATING };

  scene_add_points (scene, scene_add_track (scene, track), 0, GAP, 1000, 0);
  track.name = track.title = "disk";
  scene_add_points (scene, scene_add_track (scene, track), 0, GAP, 1000, 0);

  g_assert_null (plb_timeline_get_hint (scene->timeline, scene_show (scene, TRUE, 1)->chart));
  scene_show (scene, FALSE, 1);
  scene_assert_says (scene, "CPU: Zero throughout. Did the workload run?");
  scene_assert_says (scene, "disk: Zero throughout");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  scene_add_test ("/render/charts/follow-the-template-in-groups", test_charts_follow_the_template_in_groups);
  scene_add_test ("/render/charts/filter", test_filter_finds_titles_ids_and_series);
  scene_add_test ("/render/charts/only-the-busiest-threads", test_only_the_busiest_threads_show);
  scene_add_test ("/render/layout/hits", test_points_hit_what_is_drawn_there);
  scene_add_test ("/render/timeline/cursor-or-mean", test_legend_reads_the_cursor_or_the_mean);
  scene_add_test ("/render/timeline/own-prefix", test_each_reading_has_its_own_prefix);
  scene_add_test ("/render/timeline/latest", test_live_legend_reads_the_latest);
  scene_add_test ("/render/timeline/live-axis-only-grows", test_live_axis_only_grows);
  scene_add_test ("/render/timeline/zero-throughout", test_zero_throughout_is_said);
  return g_test_run ();
}
