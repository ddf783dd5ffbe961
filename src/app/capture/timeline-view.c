#include "config.h"

#include "app/capture/timeline-view.h"

#include <adwaita.h>
#include <glib/gi18n.h>
#include <math.h>

#include "app/canvas.h"
#include "app/capture/timeline-input.h"
#include "app/widgets.h"
#include "render/draw.h"

/* Screen readers get the values at a pace that they can keep up with. */
#define DESCRIBE_MS 300
/* Legends are estimates while the view moves, and exact once it has rested this long. */
#define REST_MS 150
#define SCROLL_STEP 32
/* Fingers that scroll down a touchpad stray sideways, which should not end the following of a recording. */
#define FOLLOW_SLACK 8

struct _PlbTimelineView
{
  GtkWidget parent_instance;

  PlbDocument *document;
  PlbTimeline *timeline;
  char *stored_layout;           /* the note as last seen */
  GtkAdjustment *adjustments[2]; /* by GtkOrientation, in pixels */
  PlbViewport scrolled;          /* as the adjustments last had it */
  gboolean configuring;
  gboolean has_menu;
  guint describe_source;
  guint rest_source;
  PlbCanvas canvas;
};

G_DEFINE_FINAL_TYPE_WITH_CODE (PlbTimelineView, plb_timeline_view, GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
  PROP_HAS_MENU,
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
             MAX (plb_layout_get_page_height (layout), 1));
  redraw (self);
}

/* A flick coasts on in the pixels that it began with, and would carry a zoom or a jump far from its place. */
static void
stop_coasting_if_moved (PlbTimelineView *self)
{
  const PlbViewport *now = &self->timeline->viewport;
  const PlbViewport *then = &self->scrolled;
  GtkWidget *scroller = gtk_widget_get_parent (GTK_WIDGET (self));
  gboolean moved = plb_viewport_is_following (now)
                       ? !plb_viewport_is_following (then)
                       : now->from_ns != then->from_ns || now->span_ns != then->span_ns;

  if (moved && GTK_IS_SCROLLED_WINDOW (scroller))
    {
      gtk_scrolled_window_set_kinetic_scrolling (GTK_SCROLLED_WINDOW (scroller), FALSE);
      gtk_scrolled_window_set_kinetic_scrolling (GTK_SCROLLED_WINDOW (scroller), TRUE);
    }
  self->scrolled = *now;
}

void
plb_timeline_view_refresh (PlbTimelineView *self)
{
  stop_coasting_if_moved (self);
  show_changes (self);
  g_signal_emit (self, changed_signal, 0);
}

/* Returns: whether the note has changed since the last call */
static gboolean
note_layout (PlbTimelineView *self)
{
  const char *note = plb_capture_get_note (self->timeline->capture, PLB_NOTE_LAYOUT);

  if (g_strcmp0 (note, self->stored_layout) == 0)
    return FALSE;
  g_free (self->stored_layout);
  self->stored_layout = g_strdup (note);
  return TRUE;
}

gboolean
plb_timeline_view_commit (PlbTimelineView *self)
{
  plb_timeline_save_layout (self->timeline);
  note_layout (self);
  plb_timeline_view_refresh (self);
  return plb_document_commit (self->document);
}

static void
change_capture (PlbTimelineView *self, PlbCapture *capture)
{
  g_autoptr (PlbTimeline) old = self->timeline;
  g_autofree char *layout = plb_timeline_dup_layout (old);
  const PlbRow *focus = plb_timeline_get_focus (old);
  PlbTimeline *timeline = self->timeline = plb_timeline_new (capture);

  plb_timeline_set_layout (timeline, layout);
  timeline->layout.width = old->layout.width;
  timeline->layout.height = old->layout.height;
  timeline->layout.line_height = old->layout.line_height;
  timeline->layout.scroll = old->layout.scroll;
  plb_layout_arrange (&timeline->layout);
  if (old->viewport.mode != PLB_VIEWPORT_FIT)
    plb_viewport_show (&timeline->viewport, plb_timeline_get_range (old));
  plb_timeline_select (timeline, old->selection.start_ns, old->selection.end_ns);
  if (focus != NULL && (focus = plb_layout_lookup (&timeline->layout, focus->key)) != NULL)
    plb_timeline_set_focus (timeline, focus);
  note_layout (self);
}

static void
follow_document (PlbTimelineView *self)
{
  PlbCapture *capture = plb_document_get_capture (self->document);
  gboolean changed = capture != self->timeline->capture;

  if (changed)
    change_capture (self, capture);
  changed |= plb_timeline_update (self->timeline, plb_document_is_live (self->document));
  changed |= self->timeline->awaits_peaks != plb_document_is_deriving (self->document);
  self->timeline->awaits_peaks = plb_document_is_deriving (self->document);
  if (note_layout (self))
    {
      plb_timeline_set_layout (self->timeline, self->stored_layout);
      changed = TRUE;
    }
  if (changed)
    plb_timeline_view_refresh (self);
}

static void
on_scrolled (PlbTimelineView *self, GtkAdjustment *adjustment)
{
  double value = gtk_adjustment_get_value (adjustment);
  double slack = plb_viewport_is_following (&self->timeline->viewport) ? FOLLOW_SLACK : 0.5;
  gboolean at_end
      = value + gtk_adjustment_get_page_size (adjustment) >= gtk_adjustment_get_upper (adjustment) - slack;

  if (self->configuring)
    return;

  if (adjustment == self->adjustments[GTK_ORIENTATION_VERTICAL])
    self->timeline->layout.scroll = (int) lround (value);
  else
    plb_viewport_move_to (&self->timeline->viewport, at_end ? INFINITY : value / pixels_per_ns (self));
  self->scrolled = self->timeline->viewport;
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

static gboolean
on_rested (gpointer user_data)
{
  PLB_TIMELINE_VIEW (user_data)->rest_source = 0;
  gtk_widget_queue_draw (user_data);
  return G_SOURCE_REMOVE;
}

static void
plb_timeline_view_unmap (GtkWidget *widget)
{
  plb_canvas_clear (&PLB_TIMELINE_VIEW (widget)->canvas);
  GTK_WIDGET_CLASS (plb_timeline_view_parent_class)->unmap (widget);
}

static void
plb_timeline_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PlbTimelineView *self = PLB_TIMELINE_VIEW (widget);
  PlbTimeline *timeline = self->timeline;
  PlbPalette palette = plb_canvas_look_up_palette (widget);
  cairo_surface_t *image = plb_canvas_begin (&self->canvas, widget);

  timeline->show_focus = gtk_widget_has_focus (widget) || self->has_menu;
  if (image == NULL)
    return;
  g_clear_handle_id (&self->rest_source, g_source_remove);
  if (!plb_timeline_draw (timeline, image, gtk_widget_get_pango_context (widget), &palette))
    self->rest_source = g_timeout_add (REST_MS, on_rested, self);
  plb_canvas_end (image, widget, snapshot);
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
  g_autofree char *text = NULL;

  if (!plb_timeline_input_is_dragging (PLB_TIMELINE_VIEW (widget)))
    text = plb_timeline_dup_tooltip (PLB_TIMELINE_VIEW (widget)->timeline, x, y);
  if (text == NULL)
    return FALSE;
  plb_canvas_set_tooltip (tooltip, text, x, y);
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
  else if (id == PROP_HAS_MENU)
    {
      PLB_TIMELINE_VIEW (object)->has_menu = g_value_get_boolean (value);
      plb_timeline_view_refresh (PLB_TIMELINE_VIEW (object));
    }
}

static void
plb_timeline_view_finalize (GObject *object)
{
  PlbTimelineView *self = PLB_TIMELINE_VIEW (object);

  set_adjustment (self, GTK_ORIENTATION_HORIZONTAL, NULL);
  set_adjustment (self, GTK_ORIENTATION_VERTICAL, NULL);
  g_clear_handle_id (&self->describe_source, g_source_remove);
  g_clear_handle_id (&self->rest_source, g_source_remove);
  g_clear_pointer (&self->timeline, plb_timeline_free);
  g_clear_object (&self->document);
  g_free (self->stored_layout);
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
  widget_class->unmap = plb_timeline_view_unmap;
  widget_class->size_allocate = plb_timeline_view_size_allocate;
  widget_class->query_tooltip = plb_timeline_view_query_tooltip;

  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  g_object_class_install_property (
      object_class, PROP_HAS_MENU,
      g_param_spec_boolean ("has-menu", NULL, NULL, FALSE, G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS));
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
  plb_timeline_input_watch_pinching (self);
}

PlbTimelineView *
plb_timeline_view_new (PlbDocument *document)
{
  PlbTimelineView *self = g_object_new (PLB_TYPE_TIMELINE_VIEW, NULL);

  self->document = g_object_ref (document);
  self->timeline = plb_timeline_new (plb_document_get_capture (document));
  note_layout (self);
  follow_document (self);
  g_signal_connect_object (document, "changed", G_CALLBACK (follow_document), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "grown", G_CALLBACK (follow_document), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "edited", G_CALLBACK (follow_document), self, G_CONNECT_SWAPPED);
  return self;
}

PlbTimeline *
plb_timeline_view_get_timeline (PlbTimelineView *self)
{
  return self->timeline;
}
