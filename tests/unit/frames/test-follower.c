/* Times are milliseconds, and the display refreshes every 10. */
#include "sources/frames/follower.h"

#include <glib.h>

#define WINDOW "a.b/M#1"
#define GAME "SurfaceView[a.b/M](BLAST)#2"
#define GAME_AGAIN "SurfaceView[a.b/M](BLAST)#3"

typedef struct
{
  PlbFollower *follower;
  GHashTable *dumps; /* by their last argument */
  GString *news;
  int64_t now_ms;
  int n_gfxinfo_dumps;
} Phone;

static const char *
dump (void *user_data, const char *service, const char *option, const char *argument, int64_t *out_now_ns,
      const char **out_failure)
{
  Phone *self = user_data;

  self->n_gfxinfo_dumps += g_str_equal (service, "gfxinfo");
  *out_now_ns = self->now_ms * PLB_MS;
  *out_failure = "No.";
  return g_hash_table_lookup (self->dumps, argument != NULL ? argument : option);
}

static void
tell (void *user_data, const PlbFrameNews *news)
{
  static const char *const marks[] = { "", "", "late ", "lost " };
  Phone *self = user_data;

  if (news->kind == PLB_FRAME_STREAM || news->kind == PLB_FRAME_OBSTACLE)
    g_string_append_printf (self->news, "[%s] ", news->text);
  else
    g_string_append_printf (self->news, "%s%d-%d ", marks[news->kind], (int) (news->start_ns / PLB_MS),
                            (int) (news->end_ns / PLB_MS));
}

static void
set_up (Phone *self, gconstpointer unused)
{
  static const PlbFollowerOps ops = { dump, tell };

  self->now_ms = 1000;
  self->follower = plb_follower_new (&ops, self, "a.b", self->now_ms * PLB_MS);
  self->dumps = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  self->news = g_string_new (NULL);
  g_hash_table_insert (self->dumps, "--list", g_strdup (WINDOW "\n" GAME "\n" GAME_AGAIN "\n"));
}

static void
tear_down (Phone *self, gconstpointer unused)
{
  plb_follower_free (self->follower);
  g_hash_table_unref (self->dumps);
  g_string_free (self->news, TRUE);
}

/* @times ends with 0. After them come @n_pending rows. */
static void
show (Phone *self, const char *layer, const int *times, int n_pending)
{
  GString *text = g_string_new ("10000000\n");

  for (; *times != 0; times++)
    g_string_append_printf (text, "1\t%d000000\t1\n", *times);
  while (n_pending-- > 0)
    g_string_append (text, "1\t9223372036854775807\t1\n");
  g_hash_table_insert (self->dumps, (char *) layer, g_string_free (text, FALSE));
}

static void
assert_news (Phone *self, const char *expected)
{
  self->now_ms += 1000;
  plb_follower_poll (self->follower, self->now_ms * PLB_MS, false);
  g_assert_cmpstr (g_strchomp (self->news->str), ==, expected);
  g_string_truncate (self->news, 0);
}

static void
test_overlapping_dumps_count_each_frame_once (Phone *self, gconstpointer unused)
{
  show (self, WINDOW, (int[]){ 900, 1005, 0 }, 0);
  show (self, GAME, (int[]){ 990, 1010, 1020, 1030, 0 }, 1);
  assert_news (self, "[" GAME "] 1010-1020 1020-1030");
  show (self, GAME, (int[]){ 1020, 1030, 1040, 2070, 0 }, 0);
  assert_news (self, "1030-1040 1040-2070");
  g_assert_cmpint (self->n_gfxinfo_dumps, ==, 0);
  assert_news (self, "");
}

static void
test_outrun_history_is_a_loss (Phone *self, gconstpointer unused)
{
  show (self, GAME, (int[]){ 1500, 1510, 0 }, PLB_LATENCY_HISTORY - 2);
  assert_news (self, "[" GAME "] lost 1000-1500 1500-1510");
  show (self, GAME, (int[]){ 2900, 2910, 0 }, 0);
  assert_news (self, "lost 1510-2900 2900-2910");
}

static void
test_layer_that_is_made_again_goes_on_in_its_stream (Phone *self, gconstpointer unused)
{
  show (self, GAME, (int[]){ 1010, 1020, 0 }, 0);
  assert_news (self, "[" GAME "] 1010-1020");
  show (self, GAME, (int[]){ 0 }, 0);
  show (self, GAME_AGAIN, (int[]){ 2500, 2510, 0 }, 0);
  assert_news (self, "2500-2510");
}

static void
test_views_come_from_gfxinfo_without_their_pauses (Phone *self, gconstpointer unused)
{
  show (self, WINDOW, (int[]){ 1110, 1120, 1150, 1910, 0 }, 0);
  g_hash_table_insert (
      self->dumps, "framestats",
      g_strdup ("Flags,IntendedVsync,FrameCompleted,\n0,1100000000,1104000000,\n"
                "0,1110000000,1114000000,\n0,1120000000,1145000000,\n0,1900000000,1903000000,\n"
                "0,1930000000,1933000000,\n"));
  assert_news (self, "[a.b] 1100-1104 1104-1114 late 1114-1145 1900-1903 1903-1933");
  assert_news (self, "");
}

static void
test_native_window_is_followed_and_the_app_left_alone (Phone *self, gconstpointer unused)
{
  show (self, WINDOW, (int[]){ 1110, 1120, 0 }, 0);
  assert_news (self, "[" WINDOW "] 1110-1120");
  show (self, WINDOW, (int[]){ 1120, 2130, 0 }, 0);
  assert_news (self, "1120-2130");
  g_assert_cmpint (self->n_gfxinfo_dumps, ==, 1);
}

static void
test_obstacles_are_told_apart (Phone *self, gconstpointer unused)
{
  g_hash_table_insert (self->dumps, "--list", g_strdup ("StatusBar#1\n"));
  assert_news (self, "[SurfaceFlinger listed no layer of a.b, and gfxinfo had no frames.]");
  g_hash_table_insert (self->dumps, "--list", g_strdup (GAME));
  assert_news (self, "[No layer of a.b advanced, and gfxinfo had no frames.]");
  g_hash_table_remove (self->dumps, "--list");
  assert_news (self, "[“dumpsys SurfaceFlinger --list” failed: No.]");
}

static void
add (const char *path, void (*test) (Phone *self, gconstpointer unused))
{
  g_test_add (path, Phone, NULL, set_up, test, tear_down);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add ("/frames/follower/overlap", test_overlapping_dumps_count_each_frame_once);
  add ("/frames/follower/outrun", test_outrun_history_is_a_loss);
  add ("/frames/follower/made-again", test_layer_that_is_made_again_goes_on_in_its_stream);
  add ("/frames/follower/views", test_views_come_from_gfxinfo_without_their_pauses);
  add ("/frames/follower/native-window", test_native_window_is_followed_and_the_app_left_alone);
  add ("/frames/follower/obstacles", test_obstacles_are_told_apart);
  return g_test_run ();
}
