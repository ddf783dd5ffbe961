#include "config.h"

#include "render/picture.h"

#include <cairo-svg.h>
#include <glib/gi18n.h>

#include "render/draw.h"
#include "render/flame-draw.h"

#define FONT "Cantarell,Sans 11"
/* 1 GiB of image. */
#define MAX_PIXELS (1 << 28)
#define HEADING_HEIGHT 28

typedef struct
{
  int width;
  int height;
  int scale;
} Size;

typedef void (*DrawFunc) (gpointer subject, cairo_surface_t *surface, PangoContext *context,
                          const PlbPalette *palette);

static PangoContext *
create_context (void)
{
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  PangoFontDescription *font = pango_font_description_from_string (FONT);
  cairo_font_options_t *options = cairo_font_options_create ();

  /* A picture is seen on other screens than this one. */
  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  pango_cairo_context_set_font_options (context, options);
  pango_cairo_context_set_resolution (context, 96);
  pango_context_set_font_description (context, font);
  cairo_font_options_destroy (options);
  pango_font_description_free (font);
  return context;
}

static PlbTimeline *
copy_timeline (const PlbTimeline *timeline)
{
  PlbTimeline *copy = plb_timeline_new (timeline->capture);
  g_autofree char *layout = plb_timeline_dup_layout (timeline);

  plb_timeline_set_layout (copy, layout);
  plb_timeline_set_filter (copy, timeline->layout.filter);
  copy->viewport = timeline->viewport;
  copy->selection = timeline->selection;
  return copy;
}

static gboolean
check_size (const Size *size, const PlbPictureOptions *options, gboolean is_flame, GError **error)
{
  int scale = size->scale;
  int most = PLB_PICTURE_MAX_SIZE / CLAMP (scale, 1, PLB_PICTURE_MAX_SCALE);
  g_autofree char *message = NULL;

  if (scale < 1 || scale > PLB_PICTURE_MAX_SCALE)
    message = g_strdup_printf (_ ("The scale must be from 1 to %d."), PLB_PICTURE_MAX_SCALE);
  else if (size->width < PLB_PICTURE_MIN_WIDTH || size->width > most)
    message = g_strdup_printf (_ ("The width must be from %d to %d."), PLB_PICTURE_MIN_WIDTH, most);
  else if (options->height == 0 && size->height > most && is_flame)
    message = g_strdup_printf (
        _ ("The stacks are %d pixels tall, and a picture can be at most %d. Give a height."), size->height,
        most);
  else if (options->height == 0 && size->height > most)
    message = g_strdup_printf (
        _ ("The tracks are %d pixels tall, and a picture can be at most %d. Hide some, or give a height."),
        size->height, most);
  else if (size->height < PLB_PICTURE_MIN_HEIGHT || size->height > most)
    message = g_strdup_printf (_ ("The height must be from %d to %d."), PLB_PICTURE_MIN_HEIGHT, most);
  else if ((gint64) size->width * size->height * scale * scale > MAX_PIXELS)
    message = g_strdup_printf (_ ("A picture of %d by %d pixels is too large. Lower its size or its scale."),
                               size->width * scale, size->height * scale);

  if (message != NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, message);
  return message == NULL;
}

static cairo_status_t
append (void *contents, const unsigned char *data, unsigned int length)
{
  g_string_append_len (contents, (const char *) data, length);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *
create_surface (PlbPictureFormat format, const Size *size, GString *contents)
{
  int scale = size->scale;
  cairo_surface_t *surface;

  if (format == PLB_PICTURE_SVG)
    {
      surface = cairo_svg_surface_create_for_stream (append, contents, size->width, size->height);
      cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PX);
      return surface;
    }

  surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, size->width * scale, size->height * scale);
  cairo_surface_set_device_scale (surface, scale, scale);
  return surface;
}

static GBytes *
paint (DrawFunc draw, gpointer subject, const Size *size, const PlbPictureOptions *options,
       PangoContext *context, GError **error)
{
  g_autoptr (GString) contents = g_string_new (NULL);
  PlbPalette palette = plb_palette_get_stock (options->dark);
  cairo_surface_t *surface = create_surface (options->format, size, contents);
  cairo_status_t status = cairo_surface_status (surface);

  if (status == CAIRO_STATUS_SUCCESS)
    {
      draw (subject, surface, context, &palette);
      if (options->format == PLB_PICTURE_PNG)
        status = cairo_surface_write_to_png_stream (surface, append, contents);
      cairo_surface_finish (surface);
      status = status != CAIRO_STATUS_SUCCESS ? status : cairo_surface_status (surface);
    }
  cairo_surface_destroy (surface);

  if (status == CAIRO_STATUS_SUCCESS)
    return g_string_free_to_bytes (g_steal_pointer (&contents));
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("Could not draw the picture: %s. Try a smaller one."),
               cairo_status_to_string (status));
  return NULL;
}

static void
draw_timeline (gpointer timeline, cairo_surface_t *surface, PangoContext *context, const PlbPalette *palette)
{
  plb_timeline_draw (timeline, surface, context, palette);
}

/* Changes @timeline's size. */
static GBytes *
render (PlbTimeline *timeline, const PlbPictureOptions *options, GError **error)
{
  PangoContext *context = create_context ();
  g_autoptr (GObject) owned_context = G_OBJECT (context);
  PlbLayout *layout = &timeline->layout;

  layout->width = options->width != 0 ? options->width
                  : layout->width > 0 ? MAX (layout->width, PLB_PICTURE_MIN_WIDTH)
                                      : PLB_PICTURE_WIDTH;
  layout->line_height = MAX (plb_painter_measure_line (context), 1);
  plb_layout_arrange (layout);
  layout->height
      = options->height != 0
            ? options->height
            : PLB_HEADER_HEIGHT + MAX (layout->pinned_height + layout->content_height, PLB_CHART_HEIGHT);

  Size size = { layout->width, layout->height, options->scale != 0 ? options->scale : 1 };

  if (!check_size (&size, options, FALSE, error))
    return NULL;
  plb_layout_arrange (layout);

  const PlbTrack *frames = plb_frames_choose_track (timeline->capture);

  if (frames != NULL)
    plb_frames_catch_up (plb_frames_get (timeline->capture, frames), NULL);
  return paint (draw_timeline, timeline, &size, options, context, error);
}

GBytes *
plb_picture_render (const PlbTimeline *timeline, const PlbPictureOptions *options, GError **error)
{
  g_autoptr (PlbTimeline) copy = copy_timeline (timeline);

  copy->layout.width = timeline->layout.width;
  return render (copy, options, error);
}

GBytes *
plb_picture_render_capture (PlbCapture *capture, PlbRange range, const PlbPictureOptions *options,
                            GError **error)
{
  g_autoptr (PlbTimeline) timeline = plb_timeline_new (capture);

  if (range.end_ns > range.start_ns)
    plb_viewport_show (&timeline->viewport, range);
  return render (timeline, options, error);
}

typedef struct
{
  PlbFlame *flame;
  const char *heading;
  int height;
} FlamePicture;

static void
draw_flame (gpointer subject, cairo_surface_t *surface, PangoContext *context, const PlbPalette *palette)
{
  const FlamePicture *picture = subject;

  plb_flame_draw (picture->flame, surface, -HEADING_HEIGHT, picture->height, picture->heading, context,
                  palette);
}

GBytes *
plb_picture_render_flame (PlbFlame *flame, const char *title, const PlbPictureOptions *options,
                          GError **error)
{
  PangoContext *context = create_context ();
  g_autoptr (GObject) owned_context = G_OBJECT (context);
  g_autofree char *heading = plb_flame_dup_heading (flame, title);
  PlbPalette palette = plb_palette_get_stock (options->dark);
  Size size = { options->width != 0 ? options->width : PLB_PICTURE_WIDTH, options->height,
                options->scale != 0 ? options->scale : 1 };

  plb_flame_set_width (flame, CLAMP (size.width, 0, PLB_PICTURE_MAX_SIZE));
  if (size.height == 0)
    size.height = MAX (HEADING_HEIGHT + flame->n_rows * flame->row_height, PLB_PICTURE_MIN_HEIGHT);
  if (!check_size (&size, options, TRUE, error))
    return NULL;
  if (options->format == PLB_PICTURE_SVG)
    return plb_flame_write_svg (flame, -HEADING_HEIGHT, size.height, heading, &palette);
  return paint (draw_flame, &(FlamePicture){ flame, heading, size.height }, &size, options, context, error);
}
