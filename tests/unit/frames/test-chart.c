#include "unit/frames/game.h"
#include "unit/render/shot.h"

static int
middle_of (Scene *scene, int index)
{
  const PlbRow *row = scene_show (scene, FALSE, index);

  return plb_layout_get_row_top (&scene->timeline->layout, row) + row->height / 2;
}

static void
assert_tooltip (Scene *scene, double plot_x, int row, const char *expected)
{
  g_autofree char *text
      = plb_timeline_dup_tooltip (scene->timeline, PLB_LABEL_WIDTH + plot_x, middle_of (scene, row));

  g_assert_cmpstr (text, ==, expected);
}

static void
test_frames_lead_and_tell_their_times (Scene *scene, gconstpointer unused)
{
  PlbRange range;

  scene_add_machine (scene);
  Game game = game_new (scene, "vulkan", 20 * MS);
  game_present (&game, 20, 20 * MS);
  game_present (&game, 1, 100 * MS);
  game_present (&game, 25, 20 * MS);
  scene_end (scene, 1000);

  g_assert_cmpstr (scene_show (scene, FALSE, 1)->title, ==, "Frame Time");
  plb_timeline_apply_template (scene->timeline, (const char *[]){ "cpu.usage", "frame.*", NULL });
  scene_assert_rows (scene, "[Frames]|Frame Time|[CPU]|Usage|");
  scene_assert_says (scene, "Frame Time: 21.7 ms; 1 jank in view; 20.0 ms budget");
  assert_tooltip (scene, 450, 1, "Frame 20: Jank\n100 ms, from 0.400 s");
  assert_tooltip (scene, 502, 1, "Frame 21: OK\n20.0 ms, from 0.500 s");
  g_assert_true (plb_timeline_pick (scene->timeline, PLB_LABEL_WIDTH + 450, middle_of (scene, 1), &range));
  g_assert_cmpint (range.end_ns, ==, 500 * MS);

  /* The scale is 100 ms in 45 pixels, and the budget's dashes lie along the tops of the frames that keep it.
   */
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);
  g_assert_cmpint (count_in_column (&picture, 420, picture.palette.error), ==, 45);
  g_assert_cmpint (count_in_columns (&picture, 0, 390, picture.palette.error), ==, 0);
  g_assert_cmpint (find_in_column (&picture, 609, picture.palette.text), ==,
                   find_in_column (&picture, 613, plb_color_mix (WHITE, BLUE, 65)));
}

static void
test_one_jank_shows_at_every_zoom (Scene *scene, gconstpointer unused)
{
  Game game = game_new (scene, "vulkan", 10 * MS);

  game_present (&game, 21234, 10 * MS);
  gint64 jank_ns = game.at_ns + 10 * MS;
  game_present (&game, 1, 20 * MS);
  game_present (&game, 20000, 10 * MS);
  scene_end (scene, (double) game.at_ns / MS);
  plb_frames_catch_up (scene_show (scene, FALSE, 1)->chart->frames, NULL);

  for (gint64 half_ns = game.at_ns / 2; half_ns > 100; half_ns /= 5)
    {
      plb_viewport_show (&scene->timeline->viewport, (PlbRange){ jank_ns - half_ns, jank_ns + half_ns });
      g_auto (Picture) picture = draw_on (scene, WHITE, 1);
      int x = (int) plb_timeline_get_x (scene->timeline, jank_ns) - PLB_LABEL_WIDTH;

      g_assert_cmpint (count_in_columns (&picture, x - 2, x + 3, picture.palette.error), >, 50);
    }
}

static void
test_recording_shows_each_new_frame (Scene *scene, gconstpointer unused)
{
  Game game = game_new (scene, "vulkan", 10 * MS);

  game_present (&game, 30, 10 * MS);
  scene_show (scene, TRUE, 1);
  scene_assert_says (scene, "Frame Time: 10.0 ms; 0 janks in view; 10.0 ms budget");
  game_present (&game, 1, 300 * MS);
  scene_show (scene, TRUE, 1);
  scene_assert_says (scene, "Frame Time: 300 ms; 1 jank in view; 10.0 ms budget");
}

static gboolean
is_outlined (Scene *scene, int plot_x, int row)
{
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  return color_at (&picture, plot_x, middle_of (scene, row)) == picture.palette.text;
}

static void
test_submit_and_its_work_show_each_other (Scene *scene, gconstpointer unused)
{
  gint64 calls = game_add_track (scene, "gpu.calls", "Main");
  gint64 queue = game_add_track (scene, "gpu.workload", "Queue");

  game_add_work (scene, calls, (SceneSlice){ 100, 20, "vkQueueSubmit" }, NULL, 7);
  game_add_work (scene, queue, (SceneSlice){ 200, 30, "shadows" }, "render_pass", 7);
  game_add_work (scene, queue, (SceneSlice){ 300, 30, "other" }, "render_pass", 8);
  scene_end (scene, 1000);

  assert_tooltip (scene, 110, 1, "vkQueueSubmit\n20.0 ms, from 0.100 s\nLeads to shadows, 100 ms later");
  assert_tooltip (scene, 210, 2,
                  "shadows\n30.0 ms, from 0.200 s\nkind: render_pass\nFrom vkQueueSubmit, 100 ms earlier");
  g_assert_false (is_outlined (scene, 200, 2));
  scene_point_at (scene, 110, middle_of (scene, 1));
  g_assert_true (is_outlined (scene, 200, 2));
  g_assert_false (is_outlined (scene, 300, 2));
  scene_point_at (scene, 210, middle_of (scene, 2));
  g_assert_true (is_outlined (scene, 100, 1));

  scene->timeline->has_pointer = FALSE;
  plb_timeline_reveal (scene->timeline, plb_capture_find_track (scene->capture, "gpu.workload[1]"),
                       (PlbRange){ 200 * MS, 230 * MS });
  plb_viewport_show (&scene->timeline->viewport, (PlbRange){ 0, 1000 * MS });
  g_assert_true (is_outlined (scene, 100, 1));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  scene_add_test ("/frames/chart/leads", test_frames_lead_and_tell_their_times);
  scene_add_test ("/frames/chart/every-zoom", test_one_jank_shows_at_every_zoom);
  scene_add_test ("/frames/chart/live", test_recording_shows_each_new_frame);
  scene_add_test ("/frames/chart/flows", test_submit_and_its_work_show_each_other);
  return g_test_run ();
}
