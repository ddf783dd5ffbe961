#include <float.h>

#include "render/draw.h"
#include "unit/render/scene.h"

#define WHITE 0xffffff
#define BLUE 0x0072b2
#define PALE_BLUE 0xbfdcec

typedef struct
{
  cairo_surface_t *image;
  PlbPalette palette;
  int scale;
  /* The first chart's rows. */
  int top;
  int bottom;
} Picture;

static void
picture_clear (Picture *self)
{
  cairo_surface_destroy (self->image);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Picture, picture_clear)

static Picture
draw_on (Scene *scene, PlbColor ground, int scale)
{
  const PlbRow *row = scene_show (scene, FALSE, 1);
  const PlbLayout *layout = &scene->timeline->layout;
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  Picture self = {
    .image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, layout->width * scale, layout->height * scale),
    .palette = plb_palette_for (ground, WHITE - ground, 0x3584e4, FALSE),
    .scale = scale,
    .top = plb_layout_get_row_top (layout, row) * scale,
    .bottom = (plb_layout_get_row_top (layout, row) + row->height - 1) * scale,
  };

  cairo_surface_set_device_scale (self.image, scale, scale);
  plb_timeline_draw (scene->timeline, self.image, context, &self.palette);
  cairo_surface_flush (self.image);
  g_object_unref (context);
  return self;
}

static PlbColor
color_at (const Picture *self, int plot_x, int y)
{
  const guchar *row
      = cairo_image_surface_get_data (self->image) + y * cairo_image_surface_get_stride (self->image);

  return ((const guint32 *) (const void *) row)[(PLB_LABEL_WIDTH + plot_x) * self->scale] & WHITE;
}

static int
count_in_column (const Picture *self, int plot_x, PlbColor color)
{
  int count = 0;

  for (int y = self->top; y < self->bottom; y++)
    count += color_at (self, plot_x, y) == color;
  return count;
}

static int
find_in_column (const Picture *self, int plot_x, PlbColor color)
{
  for (int y = self->top; y < self->bottom; y++)
    if (color_at (self, plot_x, y) == color)
      return y;
  g_assert_not_reached ();
}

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

  g_assert_cmpint (find_in_column (&map, 750, 0xfde725), <, find_in_column (&map, 750, 0x440154));
}

static void
test_a_spike_within_a_pixel_shows (Scene *scene, gconstpointer unused)
{
  scene_add_points (scene, add_usage (scene), 0, 0, 550.5, 100, 550.501, 0, 1000, 0);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  g_assert_cmpint (count_in_column (&picture, 550, PALE_BLUE), >, PLB_CHART_HEIGHT * 3 / 5);
  g_assert_cmpint (count_in_column (&picture, 550, BLUE), ==, 1);
  g_assert_cmpint (count_in_column (&picture, 551, PALE_BLUE), ==, 0);
}

static void
test_a_gap_is_blank_and_a_loss_is_hatched (Scene *scene, gconstpointer unused)
{
  gint64 track = add_usage (scene);

  scene_add_points (scene, track, 0, 50, 410, GAP, 490, 90, 610, GAP, 690, 50, 1000, 50);
  scene_add_record (scene, (PlbRecord){ PLB_RECORD_LOSS, .loss = { 610 * MS, 690 * MS, track, 8 } });
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  for (int x = 0; x < 80; x++)
    {
      g_assert_cmpint (count_in_column (&picture, 410 + x, WHITE), ==, picture.bottom - picture.top);
      g_assert_cmpint (count_in_column (&picture, 610 + x, BLUE), ==, 0);
      g_assert_cmpint (count_in_column (&picture, 610 + x, picture.palette.secondary_text), >=, 7);
    }
  /* No riser joins the values on either side. */
  g_assert_cmpint (count_in_column (&picture, 490, BLUE), ==, 1);
  g_assert_cmpint (count_in_column (&picture, 691, picture.palette.secondary_text), ==, 0);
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
  g_auto (Picture) lines = draw_on (scene, WHITE, 1);

  for (int i = 0; i < PLB_N_SERIES_COLORS; i++)
    g_assert_cmpint (count_in_column (&lines, 750, lines.palette.series[i]), ==, 1);

  scene_add_thread (scene, "idle", 7, 0);
  scene_add_thread (scene, "busy", 8, 1000);
  g_auto (Picture) map = draw_on (scene, WHITE, 1);

  g_assert_cmpint (count_in_column (&map, 750, BLUE), ==, 0);
  g_assert_cmpint (find_in_column (&map, 750, 0xfde725), <, find_in_column (&map, 750, 0x440154));
}

static void
test_the_cursor_crosses_every_track (Scene *scene, gconstpointer unused)
{
  scene_add_points (scene, add_usage (scene), 0, 50, 1000, 50);
  scene_point_at (scene, 333, 70);
  g_auto (Picture) picture = draw_on (scene, WHITE, 1);

  for (int y = PLB_RULER_HEIGHT; y < SCENE_HEIGHT; y++)
    g_assert_cmphex (color_at (&picture, 333, y), ==, picture.palette.secondary_text);
}

/* The sanitizers watch the bounds; this checks that the image is covered and that charts stay off the ruler.
 */
static void
test_any_size_scroll_and_value (Scene *scene, gconstpointer unused)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  PlbLayout *layout = &scene->timeline->layout;

  scene_add_points (scene, add_usage (scene), 0, DBL_MAX, 100, -DBL_MAX, 200, INFINITY, 300, 7, 1000, 90);
  scene_add_points (scene, scene_add_track (scene, (PlbTrackRecord){ .name = "x", .title = "a\nb\xff" }), 0,
                    1, 1, 0);
  for (int tid = 1; tid <= 12; tid++)
    scene_add_thread (scene, "worker", tid, tid);
  scene_add_record (scene, (PlbRecord){ PLB_RECORD_LOSS, .loss = { 500 * MS, 600 * MS } });

  for (int i = 0; i < 40; i++)
    {
      layout->width = i < 4 ? 159 + i : g_rand_int_range (random, 1, 700);
      layout->height = g_rand_int_range (random, 1, 200);
      layout->scroll = g_rand_int_range (random, 0, 300);
      plb_layout_arrange (layout);
      plb_viewport_zoom_at (&scene->timeline->viewport, pow (1000, g_rand_double_range (random, -1, 1)),
                            g_rand_double (random));
      g_auto (Picture) picture = draw_on (scene, WHITE, 1 + i % 2);
      const guint32 *pixels = (const void *) cairo_image_surface_get_data (picture.image);
      int width = layout->width * picture.scale;

      for (int at = 0; at < width * layout->height * picture.scale; at++)
        if (pixels[at] >> 24 != 0xff || (at < width * PLB_RULER_HEIGHT && (pixels[at] & WHITE) == BLUE))
          g_error ("Picture %d has %08x at %d, %d", i, pixels[at], at % width, at / width);
    }
}

/* For LeakSanitizer: fontconfig keeps offsets in place of pointers, so its live memory looks lost. */
const char *__lsan_default_suppressions (void);

const char *
__lsan_default_suppressions (void)
{
  return "leak:libfontconfig.so";
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  scene_add_test ("/render/pixels/gauge-is-steps", test_a_gauge_is_steps);
  scene_add_test ("/render/pixels/scale-hides-no-data", test_the_scale_hides_no_data);
  scene_add_test ("/render/pixels/light-load-uses-every-heat", test_a_light_load_uses_every_heat);
  scene_add_test ("/render/pixels/spike-within-a-pixel-shows", test_a_spike_within_a_pixel_shows);
  scene_add_test ("/render/pixels/gap-is-blank-and-loss-is-hatched",
                  test_a_gap_is_blank_and_a_loss_is_hatched);
  scene_add_test ("/render/pixels/dark-and-dense-screens", test_dark_and_dense_screens);
  scene_add_test ("/render/pixels/seven-series-are-a-heat-map", test_seven_series_are_a_heat_map);
  scene_add_test ("/render/pixels/cursor-crosses-every-track", test_the_cursor_crosses_every_track);
  scene_add_test ("/render/pixels/any-size-scroll-and-value", test_any_size_scroll_and_value);
  return g_test_run ();
}
