#include "render/viewport.h"

#include <math.h>

#define SECOND G_GINT64_CONSTANT (1000000000)

#define assert_shows(viewport, from_s, to_s)                                                                 \
  G_STMT_START                                                                                               \
  {                                                                                                          \
    g_assert_cmpint ((viewport).from_ns, ==, (from_s) *SECOND);                                              \
    g_assert_cmpint ((viewport).from_ns + (viewport).span_ns, ==, (to_s) *SECOND);                           \
  }                                                                                                          \
  G_STMT_END

static void
test_zoom_keeps_the_anchor (void)
{
  PlbViewport viewport = { 0 };

  plb_viewport_set_capture (&viewport, 80 * SECOND, FALSE);
  assert_shows (viewport, 0, 80);
  plb_viewport_zoom_at (&viewport, 4, 0.25);
  assert_shows (viewport, 15, 35);
  plb_viewport_pan (&viewport, 0.5);
  assert_shows (viewport, 25, 45);
  plb_viewport_pan (&viewport, INFINITY);
  assert_shows (viewport, 60, 80);
  plb_viewport_zoom (&viewport, 0.1);
  assert_shows (viewport, 0, 80);
  g_assert_false (plb_viewport_can_zoom_out (&viewport));
}

static void
test_a_recording_is_followed_until_the_user_leaves (void)
{
  PlbViewport viewport = { 0 };

  plb_viewport_set_capture (&viewport, 2 * SECOND, TRUE);
  assert_shows (viewport, 0, 10);
  plb_viewport_set_capture (&viewport, 30 * SECOND, TRUE);
  assert_shows (viewport, 20, 30);
  plb_viewport_zoom (&viewport, 2);
  plb_viewport_set_capture (&viewport, 40 * SECOND, TRUE);
  assert_shows (viewport, 35, 40);

  plb_viewport_pan (&viewport, -1);
  plb_viewport_set_capture (&viewport, 50 * SECOND, TRUE);
  assert_shows (viewport, 30, 35);
  g_assert_false (plb_viewport_is_following (&viewport));

  plb_viewport_pan (&viewport, INFINITY);
  plb_viewport_set_capture (&viewport, 60 * SECOND, TRUE);
  assert_shows (viewport, 55, 60);

  plb_viewport_set_capture (&viewport, 61 * SECOND, FALSE);
  assert_shows (viewport, 0, 61);
}

static void
test_a_fitted_recording_stays_fitted (void)
{
  PlbViewport viewport = { 0 };

  plb_viewport_set_capture (&viewport, 30 * SECOND, TRUE);
  plb_viewport_fit (&viewport);
  plb_viewport_set_capture (&viewport, 45 * SECOND, TRUE);
  assert_shows (viewport, 0, 45);
  plb_viewport_set_following (&viewport, FALSE);
  plb_viewport_set_capture (&viewport, 50 * SECOND, TRUE);
  assert_shows (viewport, 0, 45);
}

static void
test_zoom_reaches_nanoseconds (void)
{
  PlbViewport viewport = { 0 };

  plb_viewport_set_capture (&viewport, 3600 * SECOND, FALSE);
  for (int i = 0; i < 4000; i++)
    plb_viewport_zoom_at (&viewport, 1.01, 0.3);
  g_assert_false (plb_viewport_can_zoom_in (&viewport));
  g_assert_cmpint (ABS (viewport.from_ns + 3 - 1080 * SECOND), <=, 1);

  gint64 from_ns = viewport.from_ns;

  for (int i = 0; i < 1000; i++)
    plb_viewport_pan (&viewport, 0.001);
  g_assert_cmpint (viewport.from_ns, ==, from_ns + viewport.span_ns);
  plb_viewport_zoom (&viewport, 0.99);
  g_assert_true (plb_viewport_can_zoom_in (&viewport));
}

static void
test_a_range_is_shown_and_stays (void)
{
  PlbViewport viewport = { 0 };

  plb_viewport_set_capture (&viewport, 80 * SECOND, TRUE);
  plb_viewport_frame (&viewport, (PlbRange){ 20 * SECOND, 40 * SECOND });
  assert_shows (viewport, 19, 41);
  plb_viewport_reveal (&viewport, 25 * SECOND);
  assert_shows (viewport, 19, 41);
  plb_viewport_reveal (&viewport, 50 * SECOND);
  assert_shows (viewport, 39, 61);
  plb_viewport_show (&viewport, (PlbRange){ 70 * SECOND, G_MAXINT64 });
  plb_viewport_set_capture (&viewport, 90 * SECOND, TRUE);
  assert_shows (viewport, 70, 80);
  plb_viewport_show (&viewport, (PlbRange){ G_MININT64, G_MAXINT64 });
  assert_shows (viewport, 0, 90);
}

static void
test_no_moves_leave_the_capture (void)
{
  static const gint64 ends[] = { -5, 0, 1, SECOND, 100 * SECOND, G_MAXINT64 };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  PlbViewport viewport = { 0 };

  plb_viewport_set_capture (&viewport, 0, FALSE);
  for (int i = 0; i < 20000; i++)
    {
      double amount = g_rand_double_range (random, -1, 1);
      int move = g_rand_int_range (random, 0, 10);

      if (move == 0)
        plb_viewport_set_capture (&viewport, ends[i % G_N_ELEMENTS (ends)], amount > 0);
      else if (move == 1)
        plb_viewport_set_following (&viewport, amount > 0);
      else if (move < 6)
        plb_viewport_zoom_at (&viewport, pow (1e6, amount), g_rand_double (random));
      else
        plb_viewport_pan (&viewport, amount * 3);

      g_assert_cmpint (viewport.span_ns, >=, PLB_VIEWPORT_MIN_SPAN_NS);
      g_assert_cmpint (viewport.from_ns, >=, 0);
      g_assert_true (viewport.from_ns == 0 || viewport.from_ns + viewport.span_ns <= viewport.end_ns);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/render/viewport/zoom-keeps-the-anchor", test_zoom_keeps_the_anchor);
  g_test_add_func ("/render/viewport/follows-a-recording",
                   test_a_recording_is_followed_until_the_user_leaves);
  g_test_add_func ("/render/viewport/fitted-recording-stays-fitted", test_a_fitted_recording_stays_fitted);
  g_test_add_func ("/render/viewport/zoom-reaches-nanoseconds", test_zoom_reaches_nanoseconds);
  g_test_add_func ("/render/viewport/range-is-shown-and-stays", test_a_range_is_shown_and_stays);
  g_test_add_func ("/render/viewport/no-moves-leave-the-capture", test_no_moves_leave_the_capture);
  return g_test_run ();
}
