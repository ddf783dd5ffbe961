/* What lies behind the profile's pages: the rows of a call tree, the work off the GTK thread, and the words.
 */
#include "analysis/tree-walk.h"
#include "analysis/views.h"
#include "app/details/outline.h"
#include "app/details/profile-captions.h"
#include "app/details/profile-feed.h"
#include "unit/analysis/stacks.h"

#define LINES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define SPLIT                                                                                                \
  LINES ("start;main;work;sixty 59", "start;main;work;sixty;rare 1", "start;main;work;thirty 30",            \
         "clone;run;ten 10 2")

static void
load (PlbOutline *outline, const char *const *lines)
{
  g_autoptr (PlbProfile) profile = stacks_profile (lines);
  g_autoptr (PlbCallTree) tree = plb_call_tree_new (profile, NULL);
  g_autoptr (PlbCallTree) inverted = plb_call_tree_invert (tree, NULL);

  plb_outline_set_tree (outline, outline->direction == PLB_TOP_DOWN ? tree : inverted);
}

/* A row is a dot for each level, the name, and the last column. */
static void
assert_rows (PlbOutline *outline, const char *expected)
{
  g_autoptr (PlbTable) table = plb_outline_dup_table (outline);
  g_auto (PlbTableIter) iter = plb_table_iterate (table, NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  const PlbCell *cells;

  for (guint i = 0; (cells = plb_table_iter_next (&iter)) != NULL; i++)
    g_string_append_printf (text, "%.*s%s %g ", (int) g_array_index (outline->rows, PlbOutlineRow, i).depth,
                            "......", cells[0].text, cells[plb_table_get_n_columns (table) - 1].real);
  g_assert_cmpstr (g_strchomp (text->str), ==, expected);
}

static guint
node_at (PlbOutline *outline, guint position)
{
  return g_array_index (outline->rows, PlbOutlineRow, position).node;
}

static void
test_rows_open_until_there_is_a_choice (void)
{
  g_autoptr (PlbOutline) outline = plb_outline_new (PLB_TOP_DOWN);

  load (outline, SPLIT);
  assert_rows (outline, "start 90 clone 10");
  plb_outline_open (outline, node_at (outline, 0));
  assert_rows (outline, "start 90 .main 90 ..work 90 ...sixty 60 ...thirty 30 clone 10");

  guint thirty = node_at (outline, 4);

  plb_outline_close (outline, node_at (outline, 1));
  assert_rows (outline, "start 90 .main 90 clone 10");
  g_assert_cmpuint (plb_outline_find (outline, thirty), ==, 1);
  plb_outline_close_all (outline);
  plb_outline_reveal (outline, thirty);
  g_assert_cmpuint (plb_outline_find (outline, thirty), ==, 4);
}

static void
test_hottest_path_ends_where_the_time_is (void)
{
  g_autoptr (PlbOutline) down = plb_outline_new (PLB_TOP_DOWN);
  g_autoptr (PlbOutline) up = plb_outline_new (PLB_BOTTOM_UP);

  load (down, SPLIT);
  g_assert_cmpstr (plb_call_tree_get_function (down->tree, plb_outline_open_hottest (down, 0))->name, ==,
                   "sixty");
  load (up, SPLIT);
  plb_outline_open_hottest (up, 0);
  assert_rows (up, "sixty 59 .work 59 ..main 59 ...start 59 thirty 30 ten 10 rare 1");
}

static void
test_open_paths_outlast_a_new_range (void)
{
  g_autoptr (PlbOutline) outline = plb_outline_new (PLB_TOP_DOWN);

  load (outline, LINES ("a;b;c 5", "a;gone;d 3", "z;b;c 2"));
  plb_outline_reveal (outline, 3);
  plb_outline_reveal (outline, 5);
  assert_rows (outline, "a 80 .b 50 ..c 50 .gone 30 ..d 30 z 20");
  load (outline, LINES ("z;b;c 6", "a;b;e 3", "gone;d 1"));
  assert_rows (outline, "z 60 a 30 .b 30 ..e 30 gone 10");

  PlbCallTree *watched = outline->tree;

  g_object_add_weak_pointer (G_OBJECT (watched), (gpointer *) &watched);
  plb_outline_release (outline);
  plb_outline_release (outline);
  g_assert_null (watched);
  load (outline, LINES ("a;b;f 3", "z;b;c 1"));
  assert_rows (outline, "a 75 .b 75 ..f 75 z 25");
}

static void
settle (PlbProfileFeed *feed)
{
  while (plb_profile_feed_is_busy (feed))
    g_main_context_iteration (NULL, TRUE);
}

static void
test_feed_makes_only_what_is_lacking (void)
{
  g_autoptr (PlbProfile) source = stacks_profile (SPLIT);
  g_autoptr (PlbProfileFeed) feed = plb_profile_feed_new ();
  PlbWish wish = { plb_profile_get_capture (source), .range = PLB_WHOLE_CAPTURE };

  plb_profile_feed_ask (feed, &wish);
  settle (feed);
  g_autoptr (PlbProfile) profile = g_object_ref (plb_profile_feed_get_profile (feed));
  g_assert_null (plb_profile_feed_get_tree (feed));

  wish.wants_tree = TRUE;
  wish.direction = PLB_BOTTOM_UP;
  wish.search = (char *) "six";
  plb_profile_feed_ask (feed, &wish);
  settle (feed);
  g_autoptr (PlbCallTree) tree = g_object_ref (plb_profile_feed_get_tree (feed));
  g_assert_cmpstr (plb_call_tree_get_function (tree, 1)->name, ==, "sixty");
  g_assert_cmpuint (plb_tree_search_get_cost (plb_profile_feed_get_search (feed)).samples, ==, 60);

  wish.search = (char *) "ten";
  plb_profile_feed_ask (feed, &wish);
  g_assert_null (plb_profile_feed_get_search (feed));
  settle (feed);
  g_assert_true (plb_profile_feed_get_profile (feed) == profile && plb_profile_feed_get_tree (feed) == tree);
  g_assert_cmpuint (plb_tree_search_get_cost (plb_profile_feed_get_search (feed)).samples, ==, 10);
}

static void
test_feed_drops_what_was_overtaken (void)
{
  g_autoptr (PlbProfile) source = stacks_profile (SPLIT);
  g_autoptr (PlbProfileFeed) feed = plb_profile_feed_new ();
  PlbWish wish = { plb_profile_get_capture (source), .range = PLB_WHOLE_CAPTURE, .wants_tree = TRUE };

  plb_profile_feed_ask (feed, &wish);
  wish.thread = (char *) "worker";
  plb_profile_feed_ask (feed, &wish);
  plb_profile_feed_pause (feed);
  settle (feed);
  g_assert_null (plb_profile_feed_get_profile (feed));

  plb_profile_feed_ask (feed, &wish);
  settle (feed);
  g_assert_cmpuint (plb_call_tree_get (plb_profile_feed_get_tree (feed), 0).total.samples, ==, 10);
}

static void
test_emptiness_names_its_cause (void)
{
  g_autoptr (PlbProfile) all = stacks_profile (SPLIT);
  PlbCapture *capture = plb_profile_get_capture (all);
  g_autoptr (PlbCapture) blank = plb_capture_new ();
  g_autoptr (PlbProfile) early
      = plb_profile_new (capture, (PlbRange){ 0, 10 * (gint64) STACKS_STEP_NS }, "102", NULL);
  g_autoptr (PlbProfile) late
      = plb_profile_new (capture, (PlbRange){ G_MAXINT64 - 1, G_MAXINT64 }, NULL, NULL);
  g_autoptr (PlbProfile) none = plb_profile_new (blank, PLB_WHOLE_CAPTURE, NULL, NULL);
  g_autoptr (GArray) threads = plb_caption_threads (all);

  g_assert_cmpstr (plb_caption_no_samples (early, TRUE, FALSE).action, ==, "details.all-threads");
  g_assert_cmpstr (plb_caption_no_samples (late, TRUE, FALSE).action, ==, "details.clear-selection");
  g_assert_nonnull (strstr (plb_caption_no_samples (none, TRUE, FALSE).reason, "did not record"));
  g_assert_cmpstr (g_array_index (threads, PlbThreadChoice, 1).label, ==, "worker (102)");
  g_assert_cmpfloat (g_array_index (threads, PlbThreadChoice, 1).percent, ==, 10);
}

static void
test_losses_are_told_where_they_were (void)
{
  g_autoptr (Tape) tape = tape_new ();

  tape_define (tape, 1, PLB_TRACK_SAMPLES, PLB_SAMPLES_ID);
  tape_add_record (tape, (PlbRecord){ PLB_RECORD_LOSS, .loss = { TAPE_ZERO_NS + 100, TAPE_ZERO_NS + 200,
                                                                 .track = 1, .samples = 12 } });
  tape_close (tape, 1000);

  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  g_autoptr (PlbProfile) profile = plb_profile_new (capture, PLB_WHOLE_CAPTURE, NULL, NULL);
  g_autofree char *whole = plb_caption_losses (capture, PLB_WHOLE_CAPTURE);
  g_autofree char *part = plb_caption_losses (capture, (PlbRange){ 150, 500 });

  g_assert_cmpstr (whole, ==, "12 samples lost");
  g_assert_cmpstr (part, ==, "Some samples lost");
  g_assert_null (plb_caption_losses (capture, (PlbRange){ 300, 500 }));
  g_assert_nonnull (strstr (plb_caption_no_samples (profile, FALSE, FALSE).reason, "lost"));
}

static void
test_files_of_one_name_are_told_apart (void)
{
  const char *const *paths
      = LINES ("/s/a/mod.rs", "/s/b/mod.rs", "/t/b/mod.rs", "/s/xmod.rs", "lib.rs", "/s/lib.rs");
  const char *const *labels = LINES ("a/mod.rs", "s/b/mod.rs", "t/b/mod.rs", "xmod.rs", "lib.rs", "s/lib.rs");

  for (guint i = 0; paths[i] != NULL; i++)
    g_assert_cmpstr (plb_caption_file (paths, i), ==, labels[i]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/profile/outline/rows-open-until-there-is-a-choice",
                   test_rows_open_until_there_is_a_choice);
  g_test_add_func ("/profile/outline/hottest-path-ends-where-the-time-is",
                   test_hottest_path_ends_where_the_time_is);
  g_test_add_func ("/profile/outline/open-paths-outlast-a-new-range", test_open_paths_outlast_a_new_range);
  g_test_add_func ("/profile/feed/makes-only-what-is-lacking", test_feed_makes_only_what_is_lacking);
  g_test_add_func ("/profile/feed/drops-what-was-overtaken", test_feed_drops_what_was_overtaken);
  g_test_add_func ("/profile/captions/emptiness-names-its-cause", test_emptiness_names_its_cause);
  g_test_add_func ("/profile/captions/losses-are-told-where-they-were", test_losses_are_told_where_they_were);
  g_test_add_func ("/profile/captions/files-of-one-name-are-told-apart",
                   test_files_of_one_name_are_told_apart);
  return g_test_run ();
}
