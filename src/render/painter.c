#include "render/painter.h"

static void
clear_shapes (PlbPainter *self)
{
  for (int shape = 0; shape < PLB_N_SHAPES; shape++)
    g_clear_pointer (&self->shapes[shape].data, g_free);
}

void
plb_painter_clear (PlbPainter *self)
{
  g_clear_pointer (&self->text, plb_text_cache_free);
  clear_shapes (self);
}

void
plb_painter_begin (PlbPainter *self, cairo_surface_t *surface, int width, int height, PangoContext *context)
{
  double scale;

  cairo_surface_get_device_scale (surface, &scale, NULL);
  self->scale = (int) scale;
  if (self->text == NULL || !plb_text_cache_is_good (self->text, context, self->scale))
    {
      plb_painter_clear (self);
      self->text = plb_text_cache_new (context, self->scale);
    }

  self->cr = cairo_create (surface);
  self->height = height;
  self->pixels = (PlbPixels){ .width = width * self->scale };
  if (cairo_surface_get_type (surface) == CAIRO_SURFACE_TYPE_IMAGE)
    {
      cairo_surface_flush (surface);
      self->pixels.data = (guint32 *) (void *) cairo_image_surface_get_data (surface);
      self->pixels.stride = cairo_image_surface_get_stride (surface) / 4;
      self->pixels.width = MIN (self->pixels.width, cairo_image_surface_get_width (surface));
      self->height = MIN (height, cairo_image_surface_get_height (surface) / self->scale);
    }
  plb_painter_clip (self, 0, height);
}

static gboolean
has_pixels (const PlbPainter *self)
{
  return self->pixels.data != NULL;
}

void
plb_painter_end (PlbPainter *self)
{
  if (has_pixels (self))
    cairo_surface_mark_dirty (cairo_get_target (self->cr));
  g_clear_pointer (&self->cr, cairo_destroy);
}

void
plb_painter_clip (PlbPainter *self, int top, int bottom)
{
  top = MAX (top, 0);
  bottom = MAX (MIN (bottom, self->height), top);
  self->pixels.top = top * self->scale;
  self->pixels.bottom = bottom * self->scale;
  cairo_reset_clip (self->cr);
  cairo_rectangle (self->cr, 0, top, (double) self->pixels.width / self->scale, bottom - top);
  cairo_clip (self->cr);
}

gboolean
plb_painter_sees (const PlbPainter *self, int top, int height)
{
  return top < self->pixels.bottom / self->scale && top + height > self->pixels.top / self->scale;
}

int
plb_painter_measure_line (PangoContext *context)
{
  g_autoptr (PangoLayout) layout = plb_text_create_layout (context, PLB_FONT_SMALL);
  int height;

  pango_layout_get_pixel_size (layout, NULL, &height);
  return height;
}

static void
fill_path (PlbPainter *self, PlbColor color, int percent)
{
  plb_color_use (self->cr, color, percent);
  cairo_fill (self->cr);
}

void
plb_painter_fill_pixels (PlbPainter *self, PlbColor color, int percent, int x, int y, int width, int height)
{
  if (has_pixels (self))
    plb_pixels_fill (&self->pixels, color, percent, x, y, width, height);
  else if (width > 0 && height > 0)
    {
      cairo_rectangle (self->cr, x, y, width, height);
      fill_path (self, color, percent);
    }
}

void
plb_painter_tint (PlbPainter *self, PlbColor color, int percent, int x, int y, int width, int height)
{
  int scale = self->scale;

  plb_painter_fill_pixels (self, color, percent, x * scale, y * scale, width * scale, height * scale);
}

void
plb_painter_fill (PlbPainter *self, PlbColor color, int x, int y, int width, int height)
{
  plb_painter_tint (self, color, 100, x, y, width, height);
}

void
plb_painter_outline (PlbPainter *self, PlbColor color, int thickness, int x, int y, int width, int height)
{
  plb_painter_fill (self, color, x, y, width, thickness);
  plb_painter_fill (self, color, x, y + height - thickness, width, thickness);
  plb_painter_fill (self, color, x, y, MIN (thickness, width), height);
  plb_painter_fill (self, color, x + MAX (width - thickness, 0), y, MIN (thickness, width), height);
}

void
plb_painter_fill_rounded (PlbPainter *self, PlbColor color, int x, int y, int width, int height,
                          double radius)
{
  cairo_surface_t *surface = cairo_get_target (self->cr);

  if (has_pixels (self))
    cairo_surface_mark_dirty (surface);
  cairo_new_sub_path (self->cr);
  cairo_arc (self->cr, x + width - radius, y + height - radius, radius, 0, G_PI_2);
  cairo_arc (self->cr, x + radius, y + height - radius, radius, G_PI_2, G_PI);
  cairo_arc (self->cr, x + radius, y + radius, radius, G_PI, 3 * G_PI_2);
  cairo_arc (self->cr, x + width - radius, y + radius, radius, 3 * G_PI_2, 2 * G_PI);
  fill_path (self, color, 100);
  if (has_pixels (self))
    cairo_surface_flush (surface);
}

static PlbMask
make_shape (PlbShape shape, int scale)
{
  int size = PLB_SHAPE_SIZE * scale;
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_A8, size, size);
  cairo_t *cr = cairo_create (image);

  cairo_scale (cr, scale, scale);
  plb_shape_draw (shape, cr, PLB_SHAPE_SIZE / 2.0, PLB_SHAPE_SIZE / 2.0);
  cairo_destroy (cr);
  return plb_mask_take (image, size / 2, size / 2);
}

void
plb_painter_stamp (PlbPainter *self, PlbShape shape, PlbColor color, int x, int y)
{
  if (!has_pixels (self))
    {
      plb_color_use (self->cr, color, 100);
      plb_shape_draw (shape, self->cr, x, y);
      return;
    }

  if (self->shapes[shape].data == NULL)
    self->shapes[shape] = make_shape (shape, self->scale);
  plb_pixels_stamp (&self->pixels, color, &self->shapes[shape], x * self->scale, y * self->scale,
                    PLB_SHAPE_SIZE * self->scale);
}

/* One outline for each stretch of columns that are not empty. Cairo drops the corners that are none. */
static void
add_band_path (cairo_t *cr, const PlbBand *band)
{
  for (int start = 0, end; start < band->n_columns; start = end + 1)
    {
      for (end = start; end < band->n_columns && band->bottoms[end] > band->tops[end]; end++)
        {
          cairo_line_to (cr, band->x + end, band->tops[end]);
          cairo_line_to (cr, band->x + end + 1, band->tops[end]);
        }
      if (end == start)
        continue;
      for (int i = end - 1; i >= start; i--)
        {
          cairo_line_to (cr, band->x + i + 1, band->bottoms[i]);
          cairo_line_to (cr, band->x + i, band->bottoms[i]);
        }
      cairo_close_path (cr);
      cairo_new_sub_path (cr);
    }
}

void
plb_painter_fill_band (PlbPainter *self, PlbColor color, int percent, const PlbBand *band)
{
  if (has_pixels (self))
    plb_pixels_fill_band (&self->pixels, color, percent, band);
  else
    {
      add_band_path (self->cr, band);
      fill_path (self, color, percent);
    }
}

void
plb_painter_fill_bars (PlbPainter *self, const PlbBars *bars)
{
  g_autofree guint8 *drawn = NULL;

  if (has_pixels (self))
    {
      plb_pixels_fill_bars (&self->pixels, bars);
      return;
    }

  /* One path for each colour keeps a file small. */
  drawn = g_new0 (guint8, bars->n_columns);
  for (int first = 0; first < bars->n_columns; first++)
    {
      if (drawn[first] || bars->tops[first] >= bars->bottom)
        continue;
      for (int start = first, end; start < bars->n_columns; start = end)
        {
          for (end = start; end < bars->n_columns && bars->colors[end] == bars->colors[first]
                            && bars->tops[end] == bars->tops[start];
               end++)
            drawn[end] = TRUE;
          if (end > start && bars->tops[start] < bars->bottom)
            cairo_rectangle (self->cr, bars->x + start, bars->tops[start], end - start,
                             bars->bottom - bars->tops[start]);
          end = MAX (end, start + 1);
        }
      fill_path (self, bars->colors[first], 100);
    }
}

void
plb_painter_hatch (PlbPainter *self, PlbColor color, int x, int y, int width, int height)
{
  if (has_pixels (self))
    {
      plb_pixels_hatch (&self->pixels, color, self->scale, x, y, width, height);
      return;
    }

  /* Along each line, x + y is the same. */
  for (int sum = (x + y) / PLB_HATCH_PITCH * PLB_HATCH_PITCH; sum < x + width + y + height;
       sum += PLB_HATCH_PITCH)
    {
      int from = MAX (x, sum - y - height);
      int to = MIN (x + width, sum - y);

      if (to <= from)
        continue;
      cairo_move_to (self->cr, from, sum - from);
      cairo_line_to (self->cr, to, sum - to);
    }
  plb_color_use (self->cr, color, 100);
  cairo_set_line_width (self->cr, 0.7);
  cairo_stroke (self->cr);
}

/* Stops counting once past @enough. */
static int
measure_up_to (PlbPainter *self, PlbFont font, const char *text, int enough)
{
  int width = 0;

  while (*text != '\0' && width <= enough)
    width += plb_text_cache_next (self->text, font, &text)->width;
  return width;
}

int
plb_painter_measure (PlbPainter *self, PlbFont font, const char *text)
{
  return measure_up_to (self, font, text, G_MAXINT16);
}

/* Returns: the width of the whole characters that fit in @room */
static int
stamp_text (PlbPainter *self, PlbFont font, PlbColor color, int x, int top, int room, const char *text)
{
  int scale = self->scale;
  int width = 0;

  while (*text != '\0')
    {
      const PlbTextPiece *piece = plb_text_cache_next (self->text, font, &text);
      int cut = 0;

      if (width + piece->width <= room)
        {
          plb_pixels_stamp (&self->pixels, color, &piece->mask, (x + width) * scale, top * scale, G_MAXINT16);
          width += piece->width;
          continue;
        }

      for (int i = 0; i < piece->n_cuts && width + piece->cuts[i] <= room; i++)
        cut = piece->cuts[i];
      plb_pixels_stamp (&self->pixels, color, &piece->mask, (x + width) * scale, top * scale, cut * scale);
      return width + cut;
    }
  return width;
}

static void
show_text (PlbPainter *self, PlbFont font, PlbColor color, int x, int top, int max_width, const char *text)
{
  PangoLayout *layout = plb_text_cache_get_layout (self->text, font);
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  pango_layout_set_width (layout, max_width < 0 ? -1 : max_width * PANGO_SCALE);
  pango_layout_set_text (layout, valid, -1);
  plb_color_use (self->cr, color, 100);
  cairo_move_to (self->cr, x, top);
  pango_cairo_show_layout (self->cr, layout);
  cairo_new_path (self->cr);
}

int
plb_painter_write (PlbPainter *self, PlbFont font, PlbColor color, int x, int middle, int max_width,
                   const char *text)
{
  int top = middle - plb_text_cache_get_height (self->text, font) / 2;
  int width = measure_up_to (self, font, text, max_width);
  int room = width <= max_width ? max_width : max_width - plb_painter_measure (self, font, "…");

  if (room <= 0)
    return 0;
  if (!has_pixels (self))
    {
      show_text (self, font, color, x, top, width <= max_width ? -1 : max_width, text);
      return MIN (width, max_width);
    }

  if (width <= max_width)
    return stamp_text (self, font, color, x, top, room, text);
  width = stamp_text (self, font, color, x, top, room, text);
  return width + stamp_text (self, font, color, x + width, top, max_width - width, "…");
}

int
plb_painter_write_before (PlbPainter *self, PlbColor color, int right, int middle, const char *text)
{
  int width = plb_painter_measure (self, PLB_FONT_SMALL, text);

  plb_painter_write (self, PLB_FONT_SMALL, color, right - width, middle, width, text);
  return right - width;
}
