#include "unit/render/shot.h"

void
picture_clear (Picture *self)
{
  cairo_surface_destroy (self->image);
}

Picture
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

PlbColor
color_at (const Picture *self, int plot_x, int y)
{
  const guchar *row
      = cairo_image_surface_get_data (self->image) + y * cairo_image_surface_get_stride (self->image);

  return ((const guint32 *) (const void *) row)[(PLB_LABEL_WIDTH + plot_x) * self->scale] & WHITE;
}

int
count_in_column (const Picture *self, int plot_x, PlbColor color)
{
  int count = 0;

  for (int y = self->top; y < self->bottom; y++)
    count += color_at (self, plot_x, y) == color;
  return count;
}

int
find_in_column (const Picture *self, int plot_x, PlbColor color)
{
  for (int y = self->top; y < self->bottom; y++)
    if (color_at (self, plot_x, y) == color)
      return y;
  g_assert_not_reached ();
}

int
count_in_columns (const Picture *self, int from_x, int to_x, PlbColor color)
{
  int count = 0;

  for (int x = from_x; x < to_x; x++)
    count += count_in_column (self, x, color);
  return count;
}
