/* A layout that was saved with a capture must go on meaning the same. */
#include "capture/reader.h"
#include "render/timeline.h"

static void
test_a_stored_layout_is_obeyed (void)
{
  const char *path = g_test_get_filename (G_TEST_DIST, "captures", "format-1-indexed.plumb", NULL);
  g_autoptr (PlbCapture) capture = plb_capture_open (path, PLB_OPEN_QUICK, NULL, NULL, NULL, NULL);
  g_autoptr (PlbTimeline) timeline = plb_timeline_new (capture);
  g_autoptr (GString) keys = g_string_new ("");
  const PlbRow *row;

  plb_timeline_update (timeline, FALSE);
  for (int i = 0; (row = plb_layout_get_row (&timeline->layout, i)) != NULL; i++)
    {
      if (!row->is_group)
        g_string_append_printf (keys, "%s ", row->key);
      if (g_str_equal (row->key, "bench.counter_0"))
        g_assert_cmpint (row->height, ==, 120);
    }
  g_assert_cmpstr (keys->str, ==, "bench.slices_0 bench.counter_2 bench.counter_0 bench.log ");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/render/stored/a-stored-layout-is-obeyed", test_a_stored_layout_is_obeyed);
  return g_test_run ();
}
