#include "render/shapes.h"

#include <glib.h>

#define add_lines(cr, ...)                                                                                   \
  add_line_array (cr, (const double[]){ __VA_ARGS__ }, sizeof ((double[]){ __VA_ARGS__ }) / sizeof (double))

static void
add_line_array (cairo_t *cr, const double *coordinates, gsize count)
{
  cairo_new_sub_path (cr);
  for (gsize i = 0; i < count; i += 2)
    cairo_line_to (cr, coordinates[i], coordinates[i + 1]);
}

static void
stroke (cairo_t *cr, double width)
{
  cairo_set_line_width (cr, width);
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  cairo_stroke (cr);
}

void
plb_shape_draw (PlbShape shape, cairo_t *cr, double x, double y)
{
  cairo_save (cr);
  cairo_translate (cr, x, y);
  cairo_set_fill_rule (cr, CAIRO_FILL_RULE_EVEN_ODD);
  /* Those that point at a time are centred on the pixel to the right of the origin. */
  if (shape >= PLB_SHAPE_INSTANT)
    cairo_translate (cr, 0.5, 0);

  switch (shape)
    {
    case PLB_SHAPE_SWATCH:
      cairo_arc (cr, 0, 0, 4, 0, 2 * G_PI);
      break;
    case PLB_SHAPE_FOLDED:
      add_lines (cr, -2, -4, 2, 0, -2, 4);
      stroke (cr, 1.75);
      break;
    case PLB_SHAPE_UNFOLDED:
      add_lines (cr, -4, -2, 0, 2, 4, -2);
      stroke (cr, 1.75);
      break;
    case PLB_SHAPE_PIN:
      cairo_rotate (cr, G_PI_4);
      add_lines (cr, -3, -6, 3, -6, 2, -4.5, 2, -1.5, 4, 1.5, 0.7, 1.5, 0, 7, -0.7, 1.5, -4, 1.5, -2, -1.5,
                 -2, -4.5);
      break;
    case PLB_SHAPE_INSTANT:
      add_lines (cr, 0, -6, 4.5, 0, 0, 6, -4.5, 0);
      break;
    case PLB_SHAPE_BOOKMARK:
      add_lines (cr, -4.5, -5, 4.5, -5, 4.5, 0, 0, 5, -4.5, 0);
      break;
    case PLB_SHAPE_WARNING:
      add_lines (cr, 0, -6.5, 6.5, 5, -6.5, 5);
      cairo_rectangle (cr, -0.6, -2.5, 1.2, 3.7);
      cairo_rectangle (cr, -0.6, 2.3, 1.2, 1.4);
      break;
    case PLB_SHAPE_ERROR:
      cairo_arc (cr, 0, 0, 6, 0, 2 * G_PI);
      cairo_rotate (cr, G_PI_4);
      add_lines (cr, -4, -.8, -.8, -.8, -.8, -4, .8, -4, .8, -.8, 4, -.8, 4, .8, .8, .8, .8, 4, -.8, 4, -.8,
                 .8, -4, .8);
      break;
    default:
      add_lines (cr, 0, -4.5, 0, 4.5);
      stroke (cr, 7);
    }
  cairo_fill (cr);
  cairo_restore (cr);
}
