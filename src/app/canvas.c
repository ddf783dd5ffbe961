#include "app/canvas.h"

#include <math.h>

#define TIP_AREA 16
#define WHEEL_ZOOM 1.4
#define TOUCHPAD_PIXELS_PER_CLICK 25

void
plb_canvas_clear (PlbCanvas *self)
{
  for (int i = 0; i < PLB_CANVAS_N_IMAGES; i++)
    g_clear_pointer (&self->images[i], cairo_surface_destroy);
}

/* The page faults of a fresh image cost more than drawing in it. Returns: (transfer full) */
static cairo_surface_t *
reuse_image (PlbCanvas *self, int width, int height)
{
  for (int i = 0; i < PLB_CANVAS_N_IMAGES; i++)
    {
      cairo_surface_t **image = &self->images[i];

      if (*image != NULL
          && (cairo_image_surface_get_width (*image) != width
              || cairo_image_surface_get_height (*image) != height))
        g_clear_pointer (image, cairo_surface_destroy);
      if (*image == NULL)
        *image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width, height);
      if (cairo_surface_get_reference_count (*image) == 1)
        return cairo_surface_reference (*image);
    }
  return cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width, height);
}

/* Without a GPU, GTK 4.8 takes longer to convert a texture than we take to draw it. */
static gboolean
has_gpu (GtkWidget *widget)
{
  return !GSK_IS_CAIRO_RENDERER (gtk_native_get_renderer (gtk_widget_get_native (widget)));
}

cairo_surface_t *
plb_canvas_begin (PlbCanvas *self, GtkWidget *widget)
{
  int scale = gtk_widget_get_scale_factor (widget);
  int width = gtk_widget_get_width (widget) * scale;
  int height = gtk_widget_get_height (widget) * scale;
  cairo_surface_t *image = has_gpu (widget) ? reuse_image (self, width, height)
                                            : cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, height);

  cairo_surface_set_device_scale (image, scale, scale);
  if (width <= 0 || height <= 0 || cairo_image_surface_get_data (image) == NULL)
    g_clear_pointer (&image, cairo_surface_destroy);
  return image;
}

/* The texture borrows the pixels, so the upload is their only copy. */
static void
append_as_texture (GtkSnapshot *snapshot, cairo_surface_t *image, const graphene_rect_t *bounds)
{
  int height = cairo_image_surface_get_height (image);
  gsize stride = cairo_image_surface_get_stride (image);
  g_autoptr (GBytes) pixels
      = g_bytes_new_with_free_func (cairo_image_surface_get_data (image), stride * height,
                                    (GDestroyNotify) cairo_surface_destroy, cairo_surface_reference (image));
  g_autoptr (GdkTexture) texture = gdk_memory_texture_new (cairo_image_surface_get_width (image), height,
                                                           GDK_MEMORY_DEFAULT, pixels, stride);

  gtk_snapshot_append_texture (snapshot, texture, bounds);
}

/* The node takes over the pixels when the image is destroyed. */
static void
append_as_cairo (GtkSnapshot *snapshot, cairo_surface_t *image, const graphene_rect_t *bounds)
{
  cairo_t *cr = gtk_snapshot_append_cairo (snapshot, bounds);

  cairo_set_source_surface (cr, image, 0, 0);
  cairo_paint (cr);
  cairo_destroy (cr);
}

void
plb_canvas_end (cairo_surface_t *image, GtkWidget *widget, GtkSnapshot *snapshot)
{
  cairo_surface_flush (image);
  (has_gpu (widget) ? append_as_texture : append_as_cairo) (
      snapshot, image,
      &GRAPHENE_RECT_INIT (0, 0, gtk_widget_get_width (widget), gtk_widget_get_height (widget)));
  cairo_surface_destroy (image);
}

static PlbColor
look_up_color (GtkWidget *widget, const char *name, PlbColor under)
{
  GdkRGBA rgba = { 0.5f, 0.5f, 0.5f, 1 };

  gtk_style_context_lookup_color (gtk_widget_get_style_context (widget), name, &rgba);
  return plb_color_mix (
      under, lroundf (rgba.red * 255) << 16 | lroundf (rgba.green * 255) << 8 | lroundf (rgba.blue * 255),
      lroundf (rgba.alpha * 100));
}

PlbPalette
plb_canvas_look_up_palette (GtkWidget *widget)
{
  PlbColor ground = look_up_color (widget, "view_bg_color", 0);

  return plb_palette_for (ground, look_up_color (widget, "view_fg_color", ground),
                          look_up_color (widget, "accent_color", ground),
                          adw_style_manager_get_high_contrast (adw_style_manager_get_default ()));
}

void
plb_canvas_set_tooltip (GtkTooltip *tooltip, const char *text, int x, int y)
{
  gtk_tooltip_set_text (tooltip, text);
  /* It is placed by this area, which would otherwise be the whole widget. */
  gtk_tooltip_set_tip_area (tooltip,
                            &(GdkRectangle){ x - TIP_AREA / 2, y - TIP_AREA / 2, TIP_AREA, TIP_AREA });
}

double
plb_canvas_get_zoom (GtkEventControllerScroll *controller, double dy)
{
  if (gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_SURFACE)
    dy /= TOUCHPAD_PIXELS_PER_CLICK;
  return pow (WHEEL_ZOOM, -dy);
}
