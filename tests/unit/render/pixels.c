#include <float.h>

#include "capture/computed.h"
#include "render/picture.h"
#include "unit/render/shot.h"

#define PALE_BLUE 0xbfdcec
#define HATCH 0x8c8c8c
#define HOTTEST 0xfde725

static gint64
add_usage (Scene *scene)
{
  return scene_add_track (scene, (PlbTrackRecord){ .name = "cpu.usage", .unit = "%" });
}

static void
test_a_gauge_is_steps (Scene *scene, gconstpointer unused)
{
  scene_add_points (scene, add_usage (scene), 0, 0, 450, 100, 650, 50, 1000, 50);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);
  int zero = find_in_column (&picture, 449, BLUE);
  int full = find_in_column (&picture, 451, BLUE);

  g_assert_cmpint (zero - full, >, PLB_CHART_HEIGHT * 3 / 5);
  g_assert_cmpint (count_in_column (&picture, 449, BLUE), ==, 1);
  g_assert_cmpint (count_in_column (&picture, 450, BLUE), ==, zero - full + 1);
  g_assert_cmpint (count_in_column (&picture, 451, BLUE), ==, 1);
  g_assert_cmpint (find_in_column (&picture, 649, BLUE), ==, full);
  g_assert_cmpint (ABS (2 * find_in_column (&picture, 750, BLUE) - zero - full), <=, 1);
}

static void
test_the_scale_hides_no_data (Scene *scene, gconstpointer unused)
{
  scene_add_points (scene, add_usage (scene), 0, 100, 20, 90, 40, 80, 1000, 80);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  for (int x = 0; x < 60; x++)
    g_assert_cmpint (count_in_column (&picture, x, BLUE), >=, 1);
}

static void
test_a_light_load_uses_every_heat (Scene *scene, gconstpointer unused)
{
  for (int tid = 1; tid <= 7; tid++)
    scene_add_thread (scene, "worker", tid, tid == 1 ? 20 : 0);
  g_auto (Picture) map = draw_on (scene, WHITE, 1);

  g_assert_cmpint (find_in_column (&map, 750, HOTTEST), <, find_in_column (&map, 750, 0x440154));
}

static void
test_noise_is_a_pale_envelope (Scene *scene, gconstpointer unused)
{
  double pairs[2 * 4001];

  for (gsize i = 0; i <= 4000; i++)
    {
      pairs[2 * i] = (double) i / 4;
      pairs[2 * i + 1] = i % 2 == 0 ? 0 : 100;
    }
  scene_add_point_array (scene, add_usage (scene), pairs, 4001);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  g_assert_cmpint (count_in_column (&picture, 550, PALE_BLUE), >, PLB_CHART_HEIGHT * 3 / 5);
  g_assert_cmpint (count_in_column (&picture, 550, BLUE), ==, 1);
}

/* Returns: how many of the rows differ plainly from those far from the spike, at best, near @plot_x */
static int
measure_contrast (const Picture *picture, int plot_x)
{
  int best = 0;

  for (int x = plot_x - 2; x <= plot_x + 2; x++)
    {
      int count = 0;

      for (int y = picture->top; y < picture->bottom; y++)
        {
          PlbColor here = color_at (picture, x, y);
          PlbColor there = color_at (picture, 977, y);

          count += ABS ((int) (here >> 16) - (int) (there >> 16)) > 0x60;
        }
      best = MAX (best, count);
    }
  return best;
}

/* Two cores tick every 50 ms for ten minutes, and one point of one of them is 40 times the rest. */
static void
test_a_spike_shows_in_every_style_at_every_zoom (Scene *scene, gconstpointer unused)
{
  enum
  {
    N_POINTS = 12001,
    SPIKE = 5433
  };
  g_autofree double *pairs = g_new (double, 2 * N_POINTS);
  PlbTimeline *timeline = scene->timeline;

  for (int kind = PLB_TRACK_GAUGE; kind <= PLB_TRACK_ACCUMULATING; kind++)
    for (int core = 0; core < 2; core++)
      {
        for (gsize i = 0; i < N_POINTS; i++)
          {
            pairs[2 * i] = 50.0 * (double) i;
            pairs[2 * i + 1] = core == 0 && i == SPIKE + (gsize) kind ? 80 : 2;
          }
        scene_add_point_array (scene,
                               scene_add_track (scene, (PlbTrackRecord){ .name = kind ? "rate" : "gauge",
                                                                         .kind = kind,
                                                                         .has_instance = TRUE,
                                                                         .instance = core }),
                               pairs, N_POINTS);
      }
  scene_show (scene, FALSE, 2);
  timeline->layout.height = 160;

  for (int kind = PLB_TRACK_GAUGE; kind <= PLB_TRACK_ACCUMULATING; kind++)
    {
      for (PlbStyle style = 0; style < PLB_N_COUNTER_STYLES; style++)
        for (gint64 span_ns = 600000 * MS; span_ns >= 10; span_ns /= span_ns > 1000 * MS ? 5 : 400)
          {
            gint64 spike_ns = 50 * MS * SPIKE;
            gint64 from_ns = MAX (spike_ns - span_ns * 3 / 7, 0);
            /* Deep down the spike is wider than the view, so that shows its end, and what follows. */
            gint64 end_ns = spike_ns + 50 * MS;

            from_ns = span_ns < 1000 * MS ? end_ns - span_ns / 2 : from_ns;
            plb_timeline_set_style (timeline, kind ? "rate[]" : "gauge[]", style);
            plb_viewport_show (&timeline->viewport, (PlbRange){ from_ns, from_ns + span_ns });
            g_auto (Picture) picture = draw_on (scene, WHITE, 1);
            int x
                = (int) plb_timeline_get_x (timeline, end_ns - MIN (25 * MS, span_ns / 4)) - PLB_LABEL_WIDTH;
            int contrast = measure_contrast (&picture, x);

            /* A wide spike's line is its one tread, at the top. */
            if (style == PLB_STYLE_LINE && span_ns < 30000 * MS)
              g_assert_cmpint (find_in_column (&picture, x, BLUE), <, picture.top + PLB_CHART_HEIGHT / 2);
            else if (contrast < (style == PLB_STYLE_HEAT ? PLB_HEAT_LANE_HEIGHT : PLB_CHART_HEIGHT / 3))
              g_error ("%s of kind %d over %" G_GINT64_FORMAT " ns: %d rows", plb_style_get_name (style),
                       kind, span_ns, contrast);
          }
      plb_timeline_hide (timeline, "gauge[]");
    }
}

static void
test_spikes_at_both_ends_show (Scene *scene, gconstpointer unused)
{
  gint64 track
      = scene_add_track (scene, (PlbTrackRecord){ .name = "cpu.usage", .unit = "%", .period_ns = 100 * MS });

  scene_add_points (scene, track, 0, 100, 0.001, 0, 1000, 100);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  g_assert_cmpint (find_in_column (&picture, 0, BLUE), <, picture.top + 20);
  g_assert_cmpint (find_in_column (&picture, 999, BLUE), <, picture.top + 20);
}

static void
test_a_stack_adds_up_and_invents_no_peak (Scene *scene, gconstpointer unused)
{
  PlbTrackRecord core = { .name = "cpu.usage", .unit = "%", .has_instance = TRUE };

  /* The work moves from one core to the other within a pixel. */
  scene_add_points (scene, scene_add_track (scene, core), 0, 40, 550.5, 10, 1000, 10);
  core.instance = 1;
  scene_add_points (scene, scene_add_track (scene, core), 0, 10, 550.5, 40, 1000, 40);
  scene_show (scene, FALSE, 1);
  plb_timeline_set_style (scene->timeline, "cpu.usage[]", PLB_STYLE_STACKED);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);
  int total = find_in_column (&picture, 330, picture.palette.series[1]);

  g_assert_cmpint (ABS (total - (picture.top + 16 + 43 / 2)), <=, 1);
  g_assert_cmpint (find_in_column (&picture, 330, BLUE), >, total);
  for (int x = 545; x < 555; x++)
    for (int y = picture.top; y < total; y++)
      g_assert_cmphex (color_at (&picture, x, y), ==, WHITE);
}

static void
test_gaps_and_losses_are_hatched (Scene *scene, gconstpointer unused)
{
  gint64 track = add_usage (scene);

  scene_add_points (scene, track, 50, 50, 410, GAP, 490, 90, 610, GAP, 690, 50, 750.2, GAP, 750.201, 50, 1000,
                    50);
  scene_add_record (scene, (PlbRecord){ PLB_RECORD_LOSS, .loss = { 610 * MS, 690 * MS, track, 8 } });
  scene_add_record (scene, (PlbRecord){ PLB_RECORD_LOSS, .loss = { 850 * MS, 850 * MS + 1, track, 1 } });
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  for (int x = 0; x < 80; x++)
    {
      g_assert_cmpint (count_in_column (&picture, 410 + x, BLUE) + count_in_column (&picture, 610 + x, BLUE),
                       ==, 0);
      g_assert_cmpint (count_in_column (&picture, 410 + x, HATCH), >=, 7);
      g_assert_cmpint (count_in_column (&picture, 610 + x, HATCH), >=, 7);
    }
  /* No riser joins the values on either side, and before the first point there is nothing at all. */
  g_assert_cmpint (count_in_column (&picture, 490, BLUE), ==, 1);
  g_assert_cmpint (count_in_column (&picture, 692, HATCH), ==, 0);
  g_assert_cmpint (count_in_column (&picture, 45, WHITE), ==, picture.bottom - picture.top);

  for (PlbStyle style = 0; style < PLB_N_COUNTER_STYLES; style++)
    {
      PlbColor hatch = style == PLB_STYLE_HEAT ? 0x9e9e9e : HATCH;

      plb_timeline_set_style (scene->timeline, "cpu.usage", style);
      g_auto (Picture) styled = draw_on (scene, WHITE, 1);

      g_assert_cmpint (count_in_columns (&styled, 748, 753, hatch), >=, 9);
      g_assert_cmpint (count_in_columns (&styled, 848, 853, hatch), >=, 9);
      g_assert_cmpint (count_in_columns (&styled, 760, 840, hatch), ==, 0);
    }
}

static void
test_dark_and_dense_screens (Scene *scene, gconstpointer unused)
{
  scene_add_points (scene, add_usage (scene), 0, 50, 1000, 50);
  g_auto (Picture) picture = draw_on (scene, 0x1e1e1e, 2);

  g_assert_cmpint (count_in_column (&picture, 550, 0x56b4e9), ==, 2);
}

static void
test_seven_series_are_a_heat_map (Scene *scene, gconstpointer unused)
{
  for (int tid = 1; tid <= 6; tid++)
    scene_add_thread (scene, "worker", tid, tid * 100);
  scene_show (scene, FALSE, 1);
  plb_timeline_set_style (scene->timeline, "thread.cpu_time[]", PLB_STYLE_LINE);
  g_auto (Picture) lines = draw_on (scene, WHITE, 1);

  for (int i = 0; i < PLB_N_SERIES_COLORS; i++)
    g_assert_cmpint (count_in_column (&lines, 750, lines.palette.series[i]), ==, 1);

  scene_add_thread (scene, "idle", 7, 0);
  scene_add_thread (scene, "busy", 8, 1000);
  g_auto (Picture) map = draw_on (scene, WHITE, 1);

  g_assert_cmpint (count_in_column (&map, 750, BLUE), ==, 0);
  g_assert_cmpint (find_in_column (&map, 750, HOTTEST), <, find_in_column (&map, 750, 0x440154));
}

static void
test_the_cursor_crosses_every_track (Scene *scene, gconstpointer unused)
{
  scene_add_points (scene, add_usage (scene), 0, 50, 1000, 50);
  scene_point_at (scene, 333, 70);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  for (int y = PLB_HEADER_HEIGHT; y < SCENE_HEIGHT; y++)
    g_assert_cmphex (color_at (&picture, 333, y), ==, picture.palette.secondary_text);
}

static void
test_a_selection_is_tinted_between_solid_edges (Scene *scene, gconstpointer unused)
{
  scene_add_points (scene, add_usage (scene), 0, 50, 1000, 50);
  scene_show (scene, FALSE, 1);
  plb_timeline_select (scene->timeline, 450 * MS, 250 * MS);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);
  int height = picture.bottom - picture.top;

  g_assert_cmpint (count_in_column (&picture, 250, picture.palette.accent), ==, height);
  g_assert_cmpint (count_in_column (&picture, 450, picture.palette.accent), ==, height);
  g_assert_cmpint (count_in_column (&picture, 333, plb_color_mix (WHITE, picture.palette.accent, 15)), ==,
                   height - 1);
  g_assert_cmpint (count_in_column (&picture, 451, WHITE), ==, height - 1);
  g_assert_cmphex (color_at (&picture, 248, PLB_HEADER_HEIGHT - PLB_RULER_HEIGHT / 2), ==,
                   picture.palette.accent);
}

static void
test_a_selection_passes_behind_the_scale (Scene *scene, gconstpointer unused)
{
  scene_add_points (scene, add_usage (scene), 0, 50, 1000, 50);
  scene_show (scene, FALSE, 1);
  plb_timeline_select (scene->timeline, 15 * MS, 250 * MS);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  g_assert_cmpint (count_in_column (&picture, 15, picture.palette.accent), ==,
                   picture.bottom - picture.top - (scene->timeline->layout.line_height - 2));
  g_assert_cmphex (color_at (&picture, 15, picture.top - 2), ==, picture.palette.accent);
}

static double
first_input (const double *inputs, gpointer unused)
{
  return inputs[0];
}

static void
test_a_derived_chart_tells_that_its_peaks_are_to_come (Scene *scene, gconstpointer unused)
{
  PlbTrack like = { .id = "a", .title = "A", .description = "", .group = "", .unit = "", .expression = "x" };
  const PlbTrack *input;

  scene_add_points (scene, scene_add_track (scene, (PlbTrackRecord){ .name = "x" }), 0, 1, 1000, 1);
  input = plb_capture_find_track (scene->capture, "x");
  plb_capture_add_computed (scene->capture, &like, &input, 1, first_input, NULL, NULL);
  g_auto (Picture) plain = draw_on (scene, WHITE, 1);
  scene->timeline->awaits_peaks = TRUE;
  g_auto (Picture) waiting = draw_on (scene, WHITE, 1);

  /* The recorded chart stays as it is; the derived one has more words than a scale's figure. */
  g_assert_cmpint (count_in_columns (&waiting, 0, 200, WHITE), ==, count_in_columns (&plain, 0, 200, WHITE));
  plain.top = waiting.top = plb_layout_get_row_top (&scene->timeline->layout, scene_show (scene, FALSE, 3));
  plain.bottom = waiting.bottom = plain.top + scene->timeline->layout.line_height;
  g_assert_cmpint (count_in_columns (&waiting, 60, 160, WHITE), <,
                   count_in_columns (&plain, 60, 160, WHITE) - 100);
}

static void
test_a_moved_view_asks_for_another_frame (Scene *scene, gconstpointer unused)
{
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());

  scene_add_points (scene, add_usage (scene), 0, 50, 1000, 50);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  plb_viewport_zoom (&scene->timeline->viewport, 2);
  g_assert_false (plb_timeline_draw (scene->timeline, picture.image, context, &picture.palette));
  g_assert_true (plb_timeline_draw (scene->timeline, picture.image, context, &picture.palette));
  g_object_unref (context);
}

static cairo_status_t
read_bytes (void *stream, unsigned char *data, unsigned int length)
{
  return g_input_stream_read (stream, data, length, NULL, NULL) == length ? CAIRO_STATUS_SUCCESS
                                                                          : CAIRO_STATUS_READ_ERROR;
}

static void
test_pictures_follow_the_saved_layout (Scene *scene, gconstpointer unused)
{
  PlbPictureOptions options = { .width = PLB_LABEL_WIDTH + SCENE_PLOT_WIDTH, .scale = 2 };
  g_autoptr (GError) error = NULL;

  scene_add_points (scene, add_usage (scene), 0, 0, 600, 100, 1000, 100);
  scene_show (scene, FALSE, 1);
  plb_timeline_resize (scene->timeline, "cpu.usage", 100);
  plb_timeline_save_layout (scene->timeline);

  g_autoptr (GBytes) png
      = plb_picture_render_capture (scene->capture, (PlbRange){ 500 * MS, 1000 * MS }, &options, NULL);
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_bytes (png);
  int top = PLB_HEADER_HEIGHT + PLB_GROUP_HEIGHT;
  g_auto (Picture) picture = { cairo_image_surface_create_from_png_stream (read_bytes, stream), .scale = 2,
                               .top = 2 * top, .bottom = 2 * (top + 100) };

  g_assert_cmpint (cairo_image_surface_get_width (picture.image), ==, 2 * options.width);
  g_assert_cmpint (cairo_image_surface_get_height (picture.image), ==, picture.bottom);
  g_assert_cmpint (count_in_column (&picture, 200, BLUE), >, 2 * 70);
  g_assert_cmpint (count_in_column (&picture, 201, BLUE), ==, 2);

  options.format = PLB_PICTURE_SVG;
  g_autoptr (GBytes) svg = plb_picture_render (scene->timeline, &options, NULL);
  g_autofree char *text = g_strndup (g_bytes_get_data (svg, NULL), g_bytes_get_size (svg));

  g_assert_nonnull (strstr (text, "viewBox=\"0 0 1240 192\""));
  g_assert_null (strstr (text, "<image"));
  g_assert_cmpint (scene->timeline->layout.height, ==, SCENE_HEIGHT);

  options.width = 20000;
  g_assert_null (plb_picture_render (scene->timeline, &options, &error));
  g_assert_cmpstr (error->message, ==, "The width must be from 400 to 16383.");
}

/* The sanitizers watch the bounds; this checks that the image is covered and that charts stay off the ruler.
 */
static void
test_any_size_scroll_and_value (Scene *scene, gconstpointer unused)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  PlbLayout *layout = &scene->timeline->layout;
  g_autofree char *long_name = g_strnfill (3000, 'W');

  scene_add_points (scene, add_usage (scene), 0, DBL_MAX, 100, -DBL_MAX, 200, INFINITY, 300, 7, 1000, 90);
  scene_add_points (scene, scene_add_track (scene, (PlbTrackRecord){ .name = "x", .title = "a\nb\xff" }), 0,
                    1, 1, 0);
  for (int tid = 1; tid <= 12; tid++)
    scene_add_thread (scene, "worker", tid, tid);
  scene_add_record (scene, (PlbRecord){ PLB_RECORD_LOSS, .loss = { 500 * MS, 600 * MS } });
  scene_add_slices (
      scene, scene_add_track (scene, (PlbTrackRecord){ .name = "s", .kind = PLB_TRACK_SLICES }),
      (SceneSlice[]){ { -5, 900, "\xff שלום 12" }, { 1, 0, "" }, { 2, 500, long_name }, { 999, -1, "open" } },
      4);
  scene_add_line (scene, scene_add_track (scene, (PlbTrackRecord){ .name = "l", .kind = PLB_TRACK_LOG }),
                  1000, 99, "\xff");
  plb_capture_set_bookmark (scene->capture, 0, G_MAXINT64 / 16, long_name);
  plb_capture_set_bookmark (scene->capture, 0, 500 * MS, long_name);
  scene_show (scene, FALSE, 1);

  for (int i = 0; i < 120; i++)
    {
      const PlbRow *row = plb_layout_get_row (layout, g_rand_int_range (random, 1, (int) layout->rows->len));
      g_autofree char *key = g_strdup (row->key);

      plb_timeline_set_style (scene->timeline, key, i % PLB_N_COUNTER_STYLES);
      plb_timeline_resize (scene->timeline, key, g_rand_int_range (random, 0, 100));
      plb_timeline_select (scene->timeline, g_rand_int_range (random, 0, 1000 * MS), 500 * MS);
      scene_point_at (scene, g_rand_int_range (random, -240, 500), g_rand_int_range (random, 0, 200));
      g_free (
          plb_timeline_dup_tooltip (scene->timeline, scene->timeline->pointer_x, scene->timeline->pointer_y));
      layout->width = i < 4 ? 159 + i : g_rand_int_range (random, 1, 700);
      layout->height = g_rand_int_range (random, 1, 200);
      layout->scroll = g_rand_int_range (random, 0, 500);
      plb_layout_arrange (layout);
      plb_viewport_zoom_at (&scene->timeline->viewport, pow (1000, g_rand_double_range (random, -1, 1)),
                            g_rand_double (random));
      g_auto (Picture) picture = draw_on (scene, WHITE, 1 + i % 2);
      const guint32 *pixels = (const void *) cairo_image_surface_get_data (picture.image);
      int width = layout->width * picture.scale;

      for (int at = 0; at < width * layout->height * picture.scale; at++)
        if (pixels[at] >> 24 != 0xff
            || (at / width / picture.scale >= PLB_OVERVIEW_HEIGHT
                && at / width / picture.scale < PLB_HEADER_HEIGHT && (pixels[at] & WHITE) == BLUE))
          g_error ("Picture %d has %08x at %d, %d", i, pixels[at], at % width, at / width);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  scene_add_test ("/render/pixels/gauge-is-steps", test_a_gauge_is_steps);
  scene_add_test ("/render/pixels/scale-hides-no-data", test_the_scale_hides_no_data);
  scene_add_test ("/render/pixels/light-load-uses-every-heat", test_a_light_load_uses_every_heat);
  scene_add_test ("/render/pixels/noise-is-a-pale-envelope", test_noise_is_a_pale_envelope);
  scene_add_test ("/render/pixels/a-spike-shows-in-every-style-at-every-zoom",
                  test_a_spike_shows_in_every_style_at_every_zoom);
  scene_add_test ("/render/pixels/a-stack-adds-up-and-invents-no-peak",
                  test_a_stack_adds_up_and_invents_no_peak);
  scene_add_test ("/render/pixels/gaps-and-losses-are-hatched", test_gaps_and_losses_are_hatched);
  scene_add_test ("/render/pixels/a-selection-is-tinted-between-solid-edges",
                  test_a_selection_is_tinted_between_solid_edges);
  scene_add_test ("/render/pixels/a-selection-passes-behind-the-scale",
                  test_a_selection_passes_behind_the_scale);
  scene_add_test ("/render/pixels/a-derived-chart-tells-that-its-peaks-are-to-come",
                  test_a_derived_chart_tells_that_its_peaks_are_to_come);
  scene_add_test ("/render/pixels/a-moved-view-asks-for-another-frame",
                  test_a_moved_view_asks_for_another_frame);
  scene_add_test ("/render/pixels/pictures-follow-the-saved-layout", test_pictures_follow_the_saved_layout);
  scene_add_test ("/render/pixels/spikes-at-both-ends-show", test_spikes_at_both_ends_show);
  scene_add_test ("/render/pixels/dark-and-dense-screens", test_dark_and_dense_screens);
  scene_add_test ("/render/pixels/seven-series-are-a-heat-map", test_seven_series_are_a_heat_map);
  scene_add_test ("/render/pixels/cursor-crosses-every-track", test_the_cursor_crosses_every_track);
  scene_add_test ("/render/pixels/any-size-scroll-and-value", test_any_size_scroll_and_value);
  return g_test_run ();
}
