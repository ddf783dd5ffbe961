#include "unit/render/scene.h"

#define RULER_Y (PLB_OVERVIEW_HEIGHT + 10)

static PlbTimeline *
show_second (Scene *scene)
{
  scene_add_points (scene, scene_add_track (scene, (PlbTrackRecord){ .name = "x" }), 0, 1, 1000, 1);
  scene_show (scene, FALSE, 1);
  return scene->timeline;
}

static PlbZone
zone_at (Scene *scene, double plot_x, double y)
{
  return plb_timeline_hit (scene->timeline, PLB_LABEL_WIDTH + plot_x, y).zone;
}

static void
test_a_selection_has_handles (Scene *scene, gconstpointer unused)
{
  PlbTimeline *timeline = show_second (scene);

  g_assert_cmpint (zone_at (scene, 1, 120), ==, PLB_ZONE_PLOT);
  plb_timeline_select (timeline, plb_timeline_get_time_at (timeline, PLB_LABEL_WIDTH + 680), 200 * MS);
  scene_assert_says (scene, "Selected 0.200 s to 0.680 s: 480 ms.");
  g_assert_cmpint (zone_at (scene, 198, RULER_Y), ==, PLB_ZONE_SELECTION_START);
  g_assert_cmpint (zone_at (scene, 683, 120), ==, PLB_ZONE_SELECTION_END);
  g_assert_cmpint (zone_at (scene, 400, 120), ==, PLB_ZONE_PLOT);

  plb_timeline_fit_selection (timeline);
  g_assert_cmpint (timeline->viewport.from_ns, ==, 176 * MS);
  g_assert_cmpint (timeline->viewport.span_ns, ==, 528 * MS);
  plb_timeline_select (timeline, 2000 * MS, 3000 * MS);
  g_assert_false (plb_timeline_has_selection (timeline));
}

static void
test_keys_extend_a_selection (Scene *scene, gconstpointer unused)
{
  PlbTimeline *timeline = show_second (scene);

  plb_viewport_show (&timeline->viewport, (PlbRange){ 400 * MS, 600 * MS });
  plb_timeline_extend_selection (timeline, 0.25);
  scene_assert_says (scene, "Selected 0.5000 s to 0.5500 s: 50.0 ms.");
  for (int i = 0; i < 5; i++)
    plb_timeline_extend_selection (timeline, -0.25);
  scene_assert_says (scene, "Selected 0.3000 s to 0.5000 s: 200 ms.");
  g_assert_cmpint (timeline->viewport.from_ns, ==, 300 * MS);
  plb_timeline_extend_selection (timeline, 1 / 7.0);
  g_assert_cmpint (timeline->selection.start_ns, ==, 328600000);
}

static void
test_one_point_is_revealed_among_its_neighbours (Scene *scene, gconstpointer unused)
{
  PlbTimeline *timeline = scene->timeline;
  const PlbTrack *track;

  scene_add_points (scene, scene_add_track (scene, (PlbTrackRecord){ .name = "x" }), 0, 1, 490, 1, 500, 9,
                    501, 1, 510, 1, 1000, 1);
  scene_show (scene, FALSE, 1);
  track = plb_capture_find_track (scene->capture, "x");
  plb_timeline_reveal (timeline, track, (PlbRange){ 500 * MS, 501 * MS });
  g_assert_cmpint (timeline->viewport.span_ns / MS, ==, 34);
  plb_timeline_reveal (timeline, track, (PlbRange){ 450 * MS, 550 * MS });
  g_assert_cmpint (timeline->viewport.span_ns / MS, ==, 110);
}

static void
test_the_overview_has_a_window (Scene *scene, gconstpointer unused)
{
  PlbTimeline *timeline = show_second (scene);

  plb_viewport_show (&timeline->viewport, (PlbRange){ 400 * MS, 600 * MS });
  g_assert_cmpint (zone_at (scene, 100, 5), ==, PLB_ZONE_OVERVIEW);
  g_assert_cmpint (zone_at (scene, 401, 5), ==, PLB_ZONE_OVERVIEW_START);
  g_assert_cmpint (zone_at (scene, 500, 5), ==, PLB_ZONE_OVERVIEW_WINDOW);
  g_assert_cmpint (zone_at (scene, 602, 5), ==, PLB_ZONE_OVERVIEW_END);
  g_assert_cmpint (plb_timeline_get_overview_time_at (timeline, PLB_LABEL_WIDTH + 100), ==, 100 * MS);
  plb_viewport_show (&timeline->viewport, (PlbRange){ 400 * MS, 400 * MS + 1 });
  g_assert_cmpint (zone_at (scene, 401, 5), ==, PLB_ZONE_OVERVIEW_WINDOW);
}

static void
test_bookmarks_are_visited_in_turn (Scene *scene, gconstpointer unused)
{
  static const char *const names[] = { "first", "twin", "Data lost", "last" };
  PlbTimeline *timeline = show_second (scene);
  guint64 last = plb_capture_set_bookmark (scene->capture, 0, 900 * MS, "last");

  plb_capture_set_bookmark (scene->capture, 0, 100 * MS, "first");
  plb_capture_set_bookmark (scene->capture, 0, 100 * MS, "twin");
  scene_add_record (scene, (PlbRecord){ PLB_RECORD_LOSS, .loss = { 500 * MS, 580 * MS, 0, 8 } });
  scene_show (scene, FALSE, 1);
  scene_assert_says (scene, "Bookmark: Data lost at 0.500 s, for 80.0 ms");
  g_assert_cmpuint (plb_timeline_hit (timeline, PLB_LABEL_WIDTH + 903, RULER_Y).bookmark.id, ==, last);
  g_assert_cmpint (zone_at (scene, 498, RULER_Y), ==, PLB_ZONE_BOOKMARK);
  g_assert_cmpint (zone_at (scene, 700, RULER_Y), ==, PLB_ZONE_RULER);

  plb_viewport_show (&timeline->viewport, (PlbRange){ 0, 10 * MS });
  g_assert_false (plb_timeline_go_to_bookmark (timeline, -1));
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_assert_true (plb_timeline_go_to_bookmark (timeline, 1));
      g_assert_cmpstr (plb_timeline_get_bookmark (timeline)->name, ==, names[i]);
    }
  g_assert_false (plb_timeline_go_to_bookmark (timeline, 1));
  g_assert_cmpint (timeline->viewport.from_ns, ==, 895 * MS);

  plb_capture_remove_bookmark (scene->capture, last);
  scene_show (scene, FALSE, 1);
  g_assert_null (plb_timeline_get_bookmark (timeline));
  g_assert_true (plb_timeline_go_to_bookmark (timeline, -1));
  g_assert_cmpuint (plb_timeline_get_bookmark (timeline)->id, ==, 0);
}

static void
test_a_key_drops_a_bookmark_where_the_user_looks (Scene *scene, gconstpointer unused)
{
  PlbTimeline *timeline = show_second (scene);

  g_assert_cmpint (plb_timeline_get_bookmark_time (timeline), ==, 500 * MS);
  plb_timeline_select (timeline, 200 * MS, 300 * MS);
  g_assert_cmpint (plb_timeline_get_bookmark_time (timeline), ==, 200 * MS);
  scene_point_at (scene, 30, 100);
  g_assert_cmpint (plb_timeline_get_bookmark_time (timeline), ==, 30 * MS);
  scene_show (scene, TRUE, 1);
  g_assert_cmpint (plb_timeline_get_bookmark_time (timeline), ==, 1000 * MS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  scene_add_test ("/render/navigating/a-selection-has-handles", test_a_selection_has_handles);
  scene_add_test ("/render/navigating/keys-extend-a-selection", test_keys_extend_a_selection);
  scene_add_test ("/render/navigating/the-overview-has-a-window", test_the_overview_has_a_window);
  scene_add_test ("/render/navigating/bookmarks-are-visited-in-turn", test_bookmarks_are_visited_in_turn);
  scene_add_test ("/render/navigating/a-key-drops-a-bookmark-where-the-user-looks",
                  test_a_key_drops_a_bookmark_where_the_user_looks);
  scene_add_test ("/render/navigating/one-point-is-revealed-among-its-neighbours",
                  test_one_point_is_revealed_among_its_neighbours);
  return g_test_run ();
}
