#include "capture/computed.h"
#include "unit/render/scene.h"

#define AT_FIRST "[Memory]|Free|Swap|[CPU]|Usage|[Other]|Odd|"

static PlbTimeline *
show_machine (Scene *scene)
{
  scene_add_machine (scene);
  scene_assert_rows (scene, AT_FIRST);
  return scene->timeline;
}

static const PlbRow *
row_of (Scene *scene, const char *key)
{
  const PlbRow *row = plb_layout_lookup (&scene->timeline->layout, key);

  g_assert_nonnull (row);
  return row;
}

static void
assert_layout (Scene *scene, const char *expected)
{
  g_autofree char *json = plb_timeline_dup_layout (scene->timeline);

  g_assert_cmpstr (json, ==, expected);
}

static void
test_pinned_rows_stay_put (Scene *scene, gconstpointer unused)
{
  PlbTimeline *timeline = show_machine (scene);
  PlbLayout *layout = &timeline->layout;

  plb_timeline_toggle_fold (timeline, "cpu.usage");
  plb_timeline_set_pinned (timeline, "cpu.usage", TRUE);
  scene_assert_rows (scene, "^Usage|^Usage by Core|[Memory]|Free|Swap|[Other]|Odd|");
  layout->scroll = 40;
  g_assert_cmpint (plb_layout_get_row_top (layout, row_of (scene, "cpu.usage")), ==, PLB_HEADER_HEIGHT);
  g_assert_cmpstr (plb_timeline_hit (timeline, 500, PLB_HEADER_HEIGHT + 2 * PLB_CHART_HEIGHT - 1).row->title,
                   ==, "Usage by Core");
  g_assert_cmpstr (plb_timeline_hit (timeline, 500, PLB_HEADER_HEIGHT + 2 * PLB_CHART_HEIGHT).row->title, ==,
                   "Free");

  plb_timeline_set_filter (timeline, "swap");
  scene_assert_rows (scene, "^Usage|^Usage by Core|[Memory]|Swap|");

  /* Too many to stay put must not lock the rest away. */
  plb_timeline_resize (timeline, "cpu.usage[]", 300);
  g_assert_cmpint (layout->pinned_height, ==, PLB_CHART_HEIGHT);
  plb_timeline_move_focus (timeline, 100);
  g_assert_cmpint (plb_layout_get_row_top (layout, row_of (scene, "swap.used")), ==,
                   SCENE_HEIGHT - PLB_CHART_HEIGHT);

  plb_timeline_set_filter (timeline, "");
  plb_timeline_set_pinned (timeline, "cpu.usage[]", FALSE);
  scene_assert_rows (scene, "[Memory]|Free|Swap|[CPU]|Usage|Usage by Core|[Other]|Odd|");
}

static void
test_hidden_rows_come_back (Scene *scene, gconstpointer unused)
{
  PlbTimeline *timeline = show_machine (scene);

  plb_timeline_set_focus (timeline, row_of (scene, "cpu.usage"));
  plb_timeline_hide (timeline, row_of (scene, "cpu.usage")->key);
  g_assert_cmpstr (plb_timeline_get_focus (timeline)->title, ==, "Odd");
  plb_timeline_hide (timeline, "group:Memory");
  scene_assert_rows (scene, "[Other]|Odd|");
  scene_assert_says (scene, "3 tracks are hidden.");

  g_autoptr (GPtrArray) hidden = plb_timeline_list_hidden (timeline);

  plb_timeline_unhide (timeline, ((const PlbChart *) hidden->pdata[1])->key);
  scene_assert_rows (scene, "[Memory]|Swap|[Other]|Odd|");
  plb_timeline_unhide (timeline, NULL);
  scene_assert_rows (scene, AT_FIRST);
  assert_layout (scene, "{}");
}

static void
test_rows_move_among_their_siblings (Scene *scene, gconstpointer unused)
{
  PlbTimeline *timeline = show_machine (scene);

  g_assert_false (plb_timeline_can_move (timeline, "swap.used", 1));
  g_assert_false (plb_timeline_can_move (timeline, "no.such", 1));
  plb_timeline_move (timeline, "swap.used", G_MININT);
  plb_timeline_move (timeline, "group:Memory", 1);
  scene_assert_rows (scene, "[CPU]|Usage|[Memory]|Swap|Free|[Other]|Odd|");

  plb_timeline_drop (timeline, "group:", 0);
  plb_timeline_drop (timeline, "swap.used", 9999);
  scene_assert_rows (scene, "[Other]|Odd|[CPU]|Usage|[Memory]|Free|Swap|");
  plb_timeline_drop (timeline, "memory.free",
                     plb_layout_get_row_top (&timeline->layout, row_of (scene, "swap.used")) + 9);
  scene_assert_rows (scene, "[Other]|Odd|[CPU]|Usage|[Memory]|Free|Swap|");

  plb_timeline_set_pinned (timeline, "memory.free", TRUE);
  plb_timeline_set_pinned (timeline, "odd.one", TRUE);
  plb_timeline_move (timeline, "odd.one", -1);
  scene_assert_rows (scene, "^Odd|^Free|[CPU]|Usage|[Memory]|Swap|");
  plb_timeline_reset_layout (timeline);
  scene_assert_rows (scene, AT_FIRST);
}

static void
test_a_template_orders_and_hides (Scene *scene, gconstpointer unused)
{
  PlbTimeline *timeline = show_machine (scene);

  scene_add_line (scene, scene->n_tracks, 5, PLB_LOG_INFO, "hello");
  scene_show (scene, FALSE, 0);
  plb_timeline_move (timeline, "swap.used", -1);
  g_assert_cmpuint (plb_timeline_apply_template (timeline, (const char *[]){ "gpu.*", NULL }), ==, 0);
  scene_assert_rows (scene, "[Memory]|Swap|Free|[CPU]|Usage|[Other]|Odd|log.output|");
  g_assert_cmpuint (
      plb_timeline_apply_template (timeline, (const char *[]){ "cpu.usage", "gpu.*", "memory.*", NULL }), ==,
      3);
  scene_assert_rows (scene, "[CPU]|Usage|[Memory]|Free|[Other]|log.output|");
}

static void
test_every_thread_can_be_reached (Scene *scene, gconstpointer unused)
{
  PlbTimeline *timeline = scene->timeline;
  const PlbTrack *idlest;

  for (int tid = 1; tid <= 300; tid++)
    scene_add_thread (scene, tid == 300 ? "busiest" : "pool", tid, tid);
  idlest = plb_capture_find_track (scene->capture, "thread.cpu_time[1]");
  g_assert_cmpuint (scene_show (scene, FALSE, 1)->chart->n_left_out, ==, 290);

  plb_timeline_set_filter (timeline, "busiest");
  plb_timeline_fold_groups (timeline, TRUE);
  plb_timeline_hide (timeline, "thread.cpu_time[]");
  g_assert_false (plb_timeline_reveal (timeline, idlest, (PlbRange){ -1, -1 }));
  g_assert_cmpuint (plb_timeline_get_focus (timeline)->chart->series->len, ==, 300);
  g_assert_true (plb_timeline_hit (timeline, 500, SCENE_HEIGHT - 10).series->track == idlest);

  plb_timeline_toggle_fold (timeline, "thread.cpu_time[]");
  g_assert_cmpuint (scene_show (scene, FALSE, 1)->chart->n_left_out, ==, 290);
  assert_layout (scene, "{}");
}

static double
first_input (const double *inputs, gpointer unused)
{
  return inputs[0];
}

static void
test_a_replaced_derived_counter_is_noticed (Scene *scene, gconstpointer unused)
{
  PlbTrack like = { .id = "a", .title = "A", .description = "", .group = "", .unit = "", .expression = "x" };
  const PlbTrack *input;
  const PlbTrack *first;

  scene_add_points (scene, scene_add_track (scene, (PlbTrackRecord){ .name = "x" }), 0, 1, 10, 1);
  input = plb_capture_find_track (scene->capture, "x");
  first = plb_capture_add_computed (scene->capture, &like, &input, 1, first_input, NULL, NULL);
  g_assert_cmpstr (scene_show (scene, TRUE, 3)->title, ==, "A");
  plb_capture_remove_computed (scene->capture, first);
  like.id = like.title = "B";
  plb_capture_add_computed (scene->capture, &like, &input, 1, first_input, NULL, NULL);
  g_assert_cmpstr (scene_show (scene, TRUE, 3)->title, ==, "B");
}

static void
test_the_derived_group_stays_folded_in_any_language (Scene *scene, gconstpointer unused)
{
  PlbTrack like
      = { .id = "a", .title = "A", .description = "", .group = "Abgeleitet", .unit = "", .expression = "x" };
  const PlbTrack *input;

  scene_add_points (scene, scene_add_track (scene, (PlbTrackRecord){ .name = "x" }), 0, 1, 10, 1);
  input = plb_capture_find_track (scene->capture, "x");
  plb_capture_add_computed (scene->capture, &like, &input, 1, first_input, NULL, NULL);
  plb_timeline_set_layout (scene->timeline, "{\"rows\":{\"group:Derived\":{\"folded\":true}}}");
  g_assert_cmpstr (scene_show (scene, FALSE, 2)->title, ==, "Abgeleitet");
  g_assert_true (scene_show (scene, FALSE, 2)->folded);
}

/* Captures hold this text, so it must keep its meaning. */
static void
test_the_stored_form (Scene *scene, gconstpointer unused)
{
  static const char stored[]
      = "{\"order\":[\"swap.used\",\"memory.free\"],\"pinned\":[\"cpu.usage[]\"],\"rows\":{"
        "\"cpu.usage[]\":{\"height\":90,\"style\":\"stacked\"},\"group:\":{\"folded\":true},"
        "\"memory.free\":{\"hidden\":true}}}";
  PlbTimeline *timeline = show_machine (scene);

  plb_timeline_save_layout (timeline);
  g_assert_null (plb_capture_get_note (scene->capture, PLB_NOTE_LAYOUT));

  plb_timeline_move (timeline, "swap.used", -1);
  plb_timeline_hide (timeline, "memory.free");
  plb_timeline_toggle_fold (timeline, "cpu.usage");
  plb_timeline_set_style (timeline, "cpu.usage[]", PLB_STYLE_STACKED);
  plb_timeline_resize (timeline, "cpu.usage[]", 90);
  plb_timeline_toggle_fold (timeline, "cpu.usage[]");
  plb_timeline_set_filter (timeline, "by core");
  plb_timeline_set_pinned (timeline, "cpu.usage[]", TRUE);
  plb_timeline_set_filter (timeline, "");
  plb_timeline_toggle_fold (timeline, "odd.one");
  plb_timeline_save_layout (timeline);
  g_assert_cmpstr (plb_capture_get_note (scene->capture, PLB_NOTE_LAYOUT), ==, stored);

  plb_timeline_free (timeline);
  scene->timeline = plb_timeline_new (scene->capture);
  scene_assert_rows (scene, "^Usage by Core|[Memory]|Swap|[CPU]|Usage|[Other]|");
  g_assert_cmpint (row_of (scene, "cpu.usage[]")->height, ==, 90);
  g_assert_cmpint (row_of (scene, "cpu.usage[]")->chart->style, ==, PLB_STYLE_STACKED);
}

static void
test_a_bad_layout_gives_what_it_can (Scene *scene, gconstpointer unused)
{
  static const char odd[]
      = "{\"later\":[1],\"order\":7,\"pinned\":[null,\"odd.one\",{},\"odd.one\",\"gone\",\"group:CPU\"],"
        "\"rows\":{\"cpu.usage\":{\"height\":-4,\"style\":\"log\",\"hidden\":\"yes\",\"folded\":false},"
        "\"swap.used\":[],\"memory.free\":{\"height\":9999,\"style\":\"stacked\"}}}";
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  PlbTimeline *timeline = show_machine (scene);

  plb_capture_set_note (scene->capture, PLB_NOTE_LAYOUT, odd);
  plb_timeline_set_layout (timeline, odd);
  scene_assert_rows (scene, "^Odd|[Memory]|Free|Swap|[CPU]|Usage|Usage by Core|");
  g_assert_cmpint (row_of (scene, "memory.free")->height, ==, PLB_CHART_MAX_HEIGHT);
  g_assert_cmpint (row_of (scene, "memory.free")->chart->style, ==, PLB_STYLE_LINE);
  plb_timeline_save_layout (timeline);
  g_assert_cmpstr (plb_capture_get_note (scene->capture, PLB_NOTE_LAYOUT), ==, odd);

  for (int i = 0; i < 1500; i++)
    {
      g_autofree char *mangled = g_strdup (odd);
      g_autofree char *json = NULL;

      for (int n = 0; n <= i % 3; n++)
        mangled[g_rand_int_range (random, 0, sizeof odd - 1)]
            = "\"[]{},:\\0u-e.t\xff"[g_rand_int_range (random, 0, 16)];
      plb_timeline_set_layout (timeline, mangled);
      json = plb_timeline_dup_layout (timeline);
      plb_timeline_set_layout (timeline, json);
      assert_layout (scene, json);
    }
}

/* The sanitizers watch for keys that outlive their rows. */
static void
test_any_changes_keep_the_rows_sound (Scene *scene, gconstpointer unused)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  PlbTimeline *timeline = show_machine (scene);
  g_autoptr (GPtrArray) tracks = NULL;

  for (int tid = 1; tid <= 12; tid++)
    scene_add_thread (scene, "big", tid, tid);
  tracks = plb_capture_dup_tracks (scene->capture);
  scene_show (scene, FALSE, 0);

  for (int i = 0; i < 5000; i++)
    {
      const PlbRow *row = plb_layout_get_row (
          &timeline->layout, g_rand_int_range (random, 0, (int) timeline->layout.rows->len + 1));
      const PlbTrack *track = tracks->pdata[g_rand_int_range (random, 0, (int) tracks->len)];
      const char *key = row != NULL ? row->key : "no.such";
      int amount = g_rand_int_range (random, -3, 4);

      switch (g_rand_int_range (random, 0, 9))
        {
        case 0:
          plb_timeline_toggle_fold (timeline, key);
          break;
        case 1:
          plb_timeline_set_pinned (timeline, key, amount > 0);
          break;
        case 2:
          plb_timeline_hide (timeline, key);
          break;
        case 3:
          plb_timeline_drop (timeline, key, 200 + 70 * amount);
          break;
        case 4:
          plb_timeline_set_filter (timeline, amount > 0 ? "big" : amount < 0 ? "" : "usage");
          break;
        case 5:
          plb_timeline_move_focus (timeline, amount);
          break;
        case 6:
          plb_timeline_resize (timeline, key, 100 * amount);
          break;
        case 7:
          plb_timeline_unhide (timeline, amount > 2 ? NULL : key);
          break;
        default:
          plb_timeline_reveal (timeline, track, (PlbRange){ -1, -1 });
          if (plb_track_is_counter (track))
            g_assert_cmpint (plb_chart_find_series (plb_timeline_get_focus (timeline)->chart, track), >=, 0);
        }
      for (int at = 0; (row = plb_layout_get_row (&timeline->layout, at)) != NULL; at++)
        g_assert_true (plb_layout_lookup (&timeline->layout, row->key) == row);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  scene_add_test ("/render/arranging/pinned-rows-stay-put", test_pinned_rows_stay_put);
  scene_add_test ("/render/arranging/hidden-rows-come-back", test_hidden_rows_come_back);
  scene_add_test ("/render/arranging/rows-move-among-their-siblings", test_rows_move_among_their_siblings);
  scene_add_test ("/render/arranging/a-template-orders-and-hides", test_a_template_orders_and_hides);
  scene_add_test ("/render/arranging/every-thread-can-be-reached", test_every_thread_can_be_reached);
  scene_add_test ("/render/arranging/a-replaced-derived-counter-is-noticed",
                  test_a_replaced_derived_counter_is_noticed);
  scene_add_test ("/render/arranging/the-derived-group-stays-folded-in-any-language",
                  test_the_derived_group_stays_folded_in_any_language);
  scene_add_test ("/render/arranging/the-stored-form", test_the_stored_form);
  scene_add_test ("/render/arranging/a-bad-layout-gives-what-it-can", test_a_bad_layout_gives_what_it_can);
  scene_add_test ("/render/arranging/any-changes-keep-the-rows-sound", test_any_changes_keep_the_rows_sound);
  return g_test_run ();
}
