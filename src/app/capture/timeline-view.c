#include "config.h"

#include "app/capture/timeline-view.h"

#include <adwaita.h>
#include <glib/gi18n.h>
#include <math.h>

#include "app/capture/timeline-input.h"
#include "app/widgets.h"
#include "render/draw.h"
#include "render/labels.h"

/* Screen readers get the values at a pace that they can keep up with. */
#define DESCRIBE_MS 300
#define SCROLL_STEP 32

struct _PlbTimelineView
{
  GtkWidget parent_instance;

  PlbTimeline *timeline;
  GtkAdjustment *adjustments[2]; /* by GtkOrientation, in pixels */
  gboolean configuring;
  guint describe_source;
};

G_DEFINE_FINAL_TYPE_WITH_CODE (PlbTimelineView, plb_timeline_view, GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

static guint changed_signal;

static gboolean
describe (gpointer user_data)
{
  PlbTimelineView *self = user_data;
  g_autofree char *description = plb_timeline_describe (self->timeline);

  self->describe_source = 0;
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description,
                                  -1);
  return G_SOURCE_REMOVE;
}

static void
redraw (PlbTimelineView *self)
{
  if (self->describe_source == 0)
    self->describe_source = g_timeout_add (DESCRIBE_MS, describe, self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
configure (PlbTimelineView *self, GtkOrientation orientation, double value, double length, double page)
{
  self->configuring = TRUE;
  if (self->adjustments[orientation] != NULL)
    gtk_adjustment_configure (self->adjustments[orientation], value, 0, MAX (length, page), SCROLL_STEP,
                              page * 0.9, page);
  self->configuring = FALSE;
}

static double
pixels_per_ns (PlbTimelineView *self)
{
  return plb_layout_get_plot_width (&self->timeline->layout) / (double) self->timeline->viewport.span_ns;
}

static void
show_changes (PlbTimelineView *self)
{
  const PlbViewport *viewport = &self->timeline->viewport;
  const PlbLayout *layout = &self->timeline->layout;

  configure (self, GTK_ORIENTATION_HORIZONTAL, (double) viewport->from_ns * pixels_per_ns (self),
             (double) viewport->end_ns * pixels_per_ns (self),
             (double) viewport->span_ns * pixels_per_ns (self));
  configure (self, GTK_ORIENTATION_VERTICAL, layout->scroll, layout->content_height,
             MAX (layout->height - PLB_RULER_HEIGHT, 1));
  redraw (self);
}

void
plb_timeline_view_refresh (PlbTimelineView *self)
{
  show_changes (self);
  g_signal_emit (self, changed_signal, 0);
}

static void
on_scrolled (PlbTimelineView *self, GtkAdjustment *adjustment)
{
  double value = gtk_adjustment_get_value (adjustment);
  gboolean at_end
      = value + gtk_adjustment_get_page_size (adjustment) >= gtk_adjustment_get_upper (adjustment) - 0.5;

  if (self->configuring)
    return;

  if (adjustment == self->adjustments[GTK_ORIENTATION_VERTICAL])
    self->timeline->layout.scroll = (int) lround (value);
  else
    plb_viewport_move_to (&self->timeline->viewport, at_end ? INFINITY : value / pixels_per_ns (self));
  /* The adjustments are left alone, since setting one would end a scrollbar's animation. */
  redraw (self);
  g_signal_emit (self, changed_signal, 0);
}

static void
set_adjustment (PlbTimelineView *self, GtkOrientation orientation, GtkAdjustment *adjustment)
{
  if (self->adjustments[orientation] != NULL)
    g_signal_handlers_disconnect_by_data (self->adjustments[orientation], self);
  g_set_object (&self->adjustments[orientation], adjustment);
  if (adjustment != NULL)
    g_signal_connect_swapped (adjustment, "value-changed", G_CALLBACK (on_scrolled), self);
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

static PlbPalette
look_up_palette (GtkWidget *widget)
{
  PlbColor ground = look_up_color (widget, "view_bg_color", 0);

  return plb_palette_for (ground, look_up_color (widget, "view_fg_color", ground),
                          look_up_color (widget, "accent_color", ground),
                          adw_style_manager_get_high_contrast (adw_style_manager_get_default ()));
}

static void
plb_timeline_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PlbTimeline *timeline = PLB_TIMELINE_VIEW (widget)->timeline;
  PlbPalette palette = look_up_palette (widget);
  int scale = gtk_widget_get_scale_factor (widget);
  int width = timeline->layout.width;
  int height = timeline->layout.height;
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_RGB24, width * scale, height * scale);
  /* Not a texture: without a GPU, GTK 4.8 takes longer to convert one than we take to draw it. */
  cairo_t *cr = gtk_snapshot_append_cairo (snapshot, &GRAPHENE_RECT_INIT (0, 0, width, height));

  cairo_surface_set_device_scale (image, scale, scale);
  timeline->show_focus = gtk_widget_has_focus (widget);
  if (cairo_image_surface_get_data (image) != NULL)
    plb_timeline_draw (timeline, image, gtk_widget_get_pango_context (widget), &palette);
  cairo_set_source_surface (cr, image, 0, 0);
  cairo_paint (cr);
  cairo_destroy (cr);
  cairo_surface_destroy (image);
}

static void
plb_timeline_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  PlbTimelineView *self = PLB_TIMELINE_VIEW (widget);
  PlbLayout *layout = &self->timeline->layout;

  layout->width = width;
  layout->height = height;
  layout->line_height = MAX (plb_painter_measure_line (gtk_widget_get_pango_context (widget)), 1);
  plb_layout_arrange (layout);
  show_changes (self);
}

static gboolean
plb_timeline_view_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  const PlbLayout *layout = &PLB_TIMELINE_VIEW (widget)->timeline->layout;
  PlbHit hit = plb_layout_hit (layout, x, y);
  g_autofree char *text = plb_label_dup_tooltip (&hit);

  if (text == NULL)
    return FALSE;
  gtk_tooltip_set_text (tooltip, text);
  gtk_tooltip_set_tip_area (tooltip,
                            &(GdkRectangle){ 0, y - layout->line_height / 2,
                                             plb_layout_get_label_width (layout), layout->line_height });
  return TRUE;
}

static void
plb_timeline_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    g_value_set_object (value, PLB_TIMELINE_VIEW (object)->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
plb_timeline_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    set_adjustment (PLB_TIMELINE_VIEW (object), id - PROP_HADJUSTMENT, g_value_get_object (value));
}

static void
plb_timeline_view_finalize (GObject *object)
{
  PlbTimelineView *self = PLB_TIMELINE_VIEW (object);

  set_adjustment (self, GTK_ORIENTATION_HORIZONTAL, NULL);
  set_adjustment (self, GTK_ORIENTATION_VERTICAL, NULL);
  g_clear_handle_id (&self->describe_source, g_source_remove);
  g_clear_pointer (&self->timeline, plb_timeline_free);
  G_OBJECT_CLASS (plb_timeline_view_parent_class)->finalize (object);
}

static void
plb_timeline_view_class_init (PlbTimelineViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = plb_timeline_view_get_property;
  object_class->set_property = plb_timeline_view_set_property;
  object_class->finalize = plb_timeline_view_finalize;
  widget_class->snapshot = plb_timeline_view_snapshot;
  widget_class->size_allocate = plb_timeline_view_size_allocate;
  widget_class->query_tooltip = plb_timeline_view_query_tooltip;

  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  changed_signal = g_signal_new ("changed", PLB_TYPE_TIMELINE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  gtk_widget_class_set_css_name (widget_class, "timeline");
  plb_timeline_input_bind_keys (widget_class);
}

static void
plb_timeline_view_init (PlbTimelineView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_has_tooltip (widget, TRUE);
  plb_set_accessible_name (self, _ ("Timeline"));
  g_signal_connect (self, "notify::has-focus", G_CALLBACK (gtk_widget_queue_draw), NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify", G_CALLBACK (gtk_widget_queue_draw),
                           self, G_CONNECT_SWAPPED);
  plb_timeline_input_watch_pointer (self);
}

PlbTimelineView *
plb_timeline_view_new (PlbCapture *capture)
{
  PlbTimelineView *self = g_object_new (PLB_TYPE_TIMELINE_VIEW, NULL);

  self->timeline = plb_timeline_new (capture);
  return self;
}

PlbTimeline *
plb_timeline_view_get_timeline (PlbTimelineView *self)
{
  return self->timeline;
}
