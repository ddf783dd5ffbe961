#include "unit/render/shot.h"

static gint64
add_slice_track (Scene *scene)
{
  return scene_add_track (scene,
                          (PlbTrackRecord){ .name = "trace", .title = "Main", .kind = PLB_TRACK_SLICES });
}

static int
middle_of (Scene *scene, guint lane)
{
  const PlbRow *row = scene_show (scene, FALSE, 1);
  const PlbLayout *layout = &scene->timeline->layout;

  return plb_layout_get_row_top (layout, row) + plb_layout_get_series_offset (layout, row, lane)
         + PLB_SLICE_LANE_HEIGHT / 2;
}

static void
assert_tooltip (Scene *scene, double plot_x, guint lane, const char *expected)
{
  g_autofree char *text
      = plb_timeline_dup_tooltip (scene->timeline, PLB_LABEL_WIDTH + plot_x, middle_of (scene, lane));

  g_assert_cmpstr (text, ==, expected);
}

/* Returns: how many pixels of a lane are as dark as only text is */
static int
count_ink (const Picture *picture, int from_x, int to_x, int middle)
{
  int count = 0;

  for (int x = from_x; x < to_x; x++)
    for (int y = middle - 8; y < middle + 8; y++)
      count += (color_at (picture, x, y) & 0xc0c0c0) == 0;
  return count;
}

static void
add_calls (Scene *scene)
{
  static const SceneSlice slices[] = {
    { 110, 380, "frame" }, { 120, 39, "draw" }, { 210, 80, "draw" }, { 550, 0, "vsync" }, { 710, -1, "load" },
  };

  scene_add_slices (scene, add_slice_track (scene), slices, G_N_ELEMENTS (slices));
  scene_end (scene, 1000);
}

static void
test_slices_nest_and_are_labelled_when_wide (Scene *scene, gconstpointer unused)
{
  add_calls (scene);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);
  int outer = middle_of (scene, 0);
  int inner = middle_of (scene, 1);

  g_assert_cmpint (inner - outer, ==, PLB_SLICE_LANE_HEIGHT);
  g_assert_cmphex (color_at (&picture, 109, outer), ==, WHITE);
  g_assert_cmphex (color_at (&picture, 489, outer), ==, color_at (&picture, 300, outer));
  g_assert_cmphex (color_at (&picture, 489, outer), !=, WHITE);
  g_assert_cmphex (color_at (&picture, 490, outer), ==, WHITE);
  g_assert_cmphex (color_at (&picture, 150, inner), ==, color_at (&picture, 288, inner));
  g_assert_cmpint (count_ink (&picture, 120, 159, inner), ==, 0);
  g_assert_cmpint (count_ink (&picture, 210, 290, inner), >, 0);

  /* An instant is wider than its time, and an open slice has a dashed edge. */
  g_assert_cmphex (color_at (&picture, 548, outer), !=, WHITE);
  g_assert_cmphex (color_at (&picture, 871, outer - 10), !=, color_at (&picture, 875, outer - 10));
  g_assert_cmphex (color_at (&picture, 999, outer), !=, WHITE);

  plb_timeline_toggle_fold (scene->timeline, "trace");
  g_assert_cmpint (scene_show (scene, FALSE, 1)->height, ==, PLB_CHART_MIN_HEIGHT);
  scene_assert_says (scene, "Main: 5 slices");
}

static void
test_a_slice_is_picked_and_described (Scene *scene, gconstpointer unused)
{
  PlbRange range;

  add_calls (scene);
  assert_tooltip (scene, 250, 1, "draw\n80.0 ms, from 0.210 s\nindex: 2");
  assert_tooltip (scene, 552, 0, "vsync\nAn instant at 0.550 s\nindex: 3");
  assert_tooltip (scene, 900, 0, "load\nAt least 290 ms, from 0.710 s: it has not ended\nindex: 4");
  assert_tooltip (scene, 180, 1, NULL);
  g_assert_true (plb_timeline_pick (scene->timeline, PLB_LABEL_WIDTH + 250, middle_of (scene, 0), &range));
  g_assert_cmpint (range.start_ns, ==, 110 * MS);
  g_assert_cmpint (range.end_ns, ==, 490 * MS);
}

static void
test_one_slow_slice_shows_among_thousands (Scene *scene, gconstpointer unused)
{
  enum
  {
    N_SLICES = 10000
  };
  g_autofree SceneSlice *slices = g_new (SceneSlice, N_SLICES);
  g_autofree char *text = NULL;
  int tallest = 0;

  for (int i = 0; i < N_SLICES; i++)
    slices[i] = (SceneSlice){ i / 10.0, i == 5550 ? 0.09 : 0.02, "frame" };
  scene_add_slices (scene, add_slice_track (scene), slices, N_SLICES);
  scene_end (scene, 1000);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);
  int height = picture.bottom - picture.top;

  for (int x = 552; x <= 558; x++)
    tallest = MAX (tallest, height - count_in_column (&picture, x, WHITE));
  g_assert_cmpint (tallest, ==, PLB_SLICE_LANE_HEIGHT - 1);
  g_assert_cmpint (height - count_in_column (&picture, 333, WHITE), ==, 5);
  g_assert_cmpint (count_ink (&picture, 0, 90, middle_of (scene, 0)), >, 0);
  text = plb_timeline_dup_tooltip (scene->timeline, PLB_LABEL_WIDTH + 555.05, middle_of (scene, 0));
  g_assert_true (g_str_has_suffix (text, "The longest:\nframe\n90.0 µs\nindex: 5550"));
}

static void
test_crowded_instants_show_as_well_as_one (Scene *scene, gconstpointer unused)
{
  SceneSlice slices[108] = { { 150, 0, "mark" } };
  int areas[4];

  for (int i = 0; i < 3; i++)
    {
      slices[1 + i] = (SceneSlice){ 250.1 + i / 100.0, 0, "mark" };
      slices[4 + i] = (SceneSlice){ 450.1 + i / 100.0, 0.001, "mark" };
    }
  for (int i = 0; i < 100; i++)
    slices[7 + i] = (SceneSlice){ 345 + i / 10.0, 0, "mark" };
  slices[107] = (SceneSlice){ 800, 0.9, "longer" };
  scene_add_slices (scene, add_slice_track (scene), slices, G_N_ELEMENTS (slices));
  scene_end (scene, 1000);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  for (int i = 0; i < 4; i++)
    areas[i] = 30 * (picture.bottom - picture.top)
               - count_in_columns (&picture, 135 + 100 * i, 165 + 100 * i, WHITE);
  g_assert_cmpint (areas[1], >=, areas[0]);
  g_assert_cmpint (areas[2], >=, areas[0]);
  g_assert_cmpint (areas[3], >=, PLB_SLICE_LANE_HEIGHT - 1);
}

static void
test_log_levels_differ_in_shape (Scene *scene, gconstpointer unused)
{
  gint64 track = scene_add_track (scene, (PlbTrackRecord){ .name = "log", .kind = PLB_TRACK_LOG });
  int areas[4] = { 0 };

  for (int i = 0; i < 4; i++)
    scene_add_line (scene, track, 150 + 100 * i, PLB_LOG_DEBUG + i, "<b>\xff");
  scene_add_line (scene, track, 450.5, PLB_LOG_INFO, "carrying on");
  scene_end (scene, 1000);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  for (int i = 0; i < 4; i++)
    areas[i] = 20 * (picture.bottom - picture.top)
               - count_in_columns (&picture, 140 + 100 * i, 160 + 100 * i, WHITE);
  g_assert_cmpint (areas[0], >, 0);
  for (int i = 1; i < 4; i++)
    g_assert_cmpint (areas[i], >, areas[i - 1]);
  g_assert_cmpint (count_in_columns (&picture, 340, 360, picture.palette.warning), >, 0);
  g_assert_cmpint (count_in_columns (&picture, 440, 460, picture.palette.error), >, 0);
  assert_tooltip (scene, 252, 0, "Info at 0.250 s\napp: <b>\xef\xbf\xbd");
  assert_tooltip (scene, 451, 0,
                  "2 lines from 0.450 s. The gravest:\nError at 0.450 s\napp: <b>\xef\xbf\xbd");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  scene_add_test ("/render/lanes/slices-nest-and-are-labelled-when-wide",
                  test_slices_nest_and_are_labelled_when_wide);
  scene_add_test ("/render/lanes/a-slice-is-picked-and-described", test_a_slice_is_picked_and_described);
  scene_add_test ("/render/lanes/one-slow-slice-shows-among-thousands",
                  test_one_slow_slice_shows_among_thousands);
  scene_add_test ("/render/lanes/crowded-instants-show-as-well-as-one",
                  test_crowded_instants_show_as_well_as_one);
  scene_add_test ("/render/lanes/log-levels-differ-in-shape", test_log_levels_differ_in_shape);
  return g_test_run ();
}
