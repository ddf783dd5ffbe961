#include "render/painter.h"

#define MIN_POINTS 9

static PangoLayout *
create_layout (PangoContext *context, PlbFont font)
{
  static const double sizes[PLB_N_FONTS] = { 0.82, 0.9, 0.9 };
  PangoFontDescription *description
      = pango_font_description_copy (pango_context_get_font_description (context));
  double size = pango_font_description_get_size (description) * sizes[font];
  PangoAttrList *attributes = pango_attr_list_new ();
  PangoLayout *layout = pango_layout_new (context);

  /* GTK gives its fonts in pixels, of which 4 make 3 points. */
  if (pango_font_description_get_size_is_absolute (description))
    pango_font_description_set_absolute_size (description, MAX (size, MIN_POINTS * PANGO_SCALE * 4 / 3.0));
  else
    pango_font_description_set_size (description, MAX ((int) size, MIN_POINTS * PANGO_SCALE));
  if (font == PLB_FONT_HEADING)
    pango_font_description_set_weight (description, PANGO_WEIGHT_BOLD);
  pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum"));

  pango_layout_set_font_description (layout, description);
  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_single_paragraph_mode (layout, TRUE);
  pango_layout_set_auto_dir (layout, FALSE);
  pango_attr_list_unref (attributes);
  pango_font_description_free (description);
  return layout;
}

void
plb_painter_init (PlbPainter *self, cairo_surface_t *image, PangoContext *context, const PlbPalette *palette)
{
  self->cr = cairo_create (image);
  self->palette = palette;
  for (int font = 0; font < PLB_N_FONTS; font++)
    self->layouts[font] = create_layout (context, font);
}

void
plb_painter_clear (PlbPainter *self)
{
  g_clear_pointer (&self->cr, cairo_destroy);
  for (int font = 0; font < PLB_N_FONTS; font++)
    g_clear_object (&self->layouts[font]);
}

int
plb_painter_measure_line (PangoContext *context)
{
  g_autoptr (PangoLayout) layout = create_layout (context, PLB_FONT_SMALL);
  int height;

  pango_layout_get_pixel_size (layout, NULL, &height);
  return height;
}

void
plb_painter_fill (PlbPainter *self, PlbColor color, int x, int y, int width, int height)
{
  plb_color_use (self->cr, color);
  cairo_rectangle (self->cr, x, y, width, height);
  cairo_fill (self->cr);
}

void
plb_painter_fill_rounded (PlbPainter *self, PlbColor color, int x, int y, int width, int height,
                          double radius)
{
  cairo_new_sub_path (self->cr);
  cairo_arc (self->cr, x + width - radius, y + height - radius, radius, 0, G_PI_2);
  cairo_arc (self->cr, x + radius, y + height - radius, radius, G_PI_2, G_PI);
  cairo_arc (self->cr, x + radius, y + radius, radius, G_PI, 3 * G_PI_2);
  cairo_arc (self->cr, x + width - radius, y + radius, radius, 3 * G_PI_2, 2 * G_PI);
  plb_color_use (self->cr, color);
  cairo_fill (self->cr);
}

static PangoRectangle
lay_out (PangoLayout *layout, const char *text, int max_width)
{
  PangoRectangle extents;

  pango_layout_set_width (layout, max_width < 0 ? -1 : max_width * PANGO_SCALE);
  pango_layout_set_text (layout, text, -1);
  pango_layout_get_pixel_extents (layout, NULL, &extents);
  return extents;
}

static void
show (PlbPainter *self, PlbFont font, PlbColor color, int x, int middle, PangoRectangle extents)
{
  int top = middle - extents.height / 2;

  plb_color_use (self->cr, color);
  cairo_move_to (self->cr, x - extents.x, top);
  pango_cairo_show_layout (self->cr, self->layouts[font]);
  cairo_new_path (self->cr);
}

int
plb_painter_measure (PlbPainter *self, PlbFont font, const char *text)
{
  return lay_out (self->layouts[font], text, -1).width;
}

int
plb_painter_write (PlbPainter *self, PlbFont font, PlbColor color, int x, int middle, int max_width,
                   const char *text)
{
  PangoRectangle extents = lay_out (self->layouts[font], text, MAX (max_width, 0));

  /* Not even the ellipsis fits. */
  if (extents.width > max_width + 1)
    return 0;
  show (self, font, color, x, middle, extents);
  return extents.width;
}

int
plb_painter_write_before (PlbPainter *self, PlbColor color, int right, int middle, const char *text)
{
  PangoRectangle extents = lay_out (self->layouts[PLB_FONT_SMALL], text, -1);

  show (self, PLB_FONT_SMALL, color, right - extents.width, middle, extents);
  return right - extents.width;
}
