#include "app/capture/timeline-input.h"

#include <math.h>

#define PAN_STEP 0.2 /* of the plot's width */
#define WHEEL_ZOOM 1.4
#define TOUCHPAD_PIXELS_PER_CLICK 25
#define PAGE_ROWS 5

static PlbTimeline *
timeline_of (GtkWidget *widget)
{
  return plb_timeline_view_get_timeline (PLB_TIMELINE_VIEW (widget));
}

static gboolean
refresh (GtkWidget *widget)
{
  plb_timeline_view_refresh (PLB_TIMELINE_VIEW (widget));
  return GDK_EVENT_STOP;
}

static gboolean
on_zoom_key (GtkWidget *widget, GVariant *amount, gpointer unused)
{
  plb_viewport_zoom (&timeline_of (widget)->viewport, g_variant_get_double (amount));
  return refresh (widget);
}

static gboolean
on_pan_key (GtkWidget *widget, GVariant *amount, gpointer unused)
{
  plb_viewport_pan (&timeline_of (widget)->viewport, g_variant_get_double (amount));
  return refresh (widget);
}

static gboolean
on_row_key (GtkWidget *widget, GVariant *amount, gpointer unused)
{
  plb_timeline_move_focus (timeline_of (widget), (int) g_variant_get_double (amount));
  return refresh (widget);
}

static void
toggle_group (PlbTimeline *timeline, const PlbRow *row)
{
  int index = plb_layout_find_row (&timeline->layout, plb_chart_get_group (row->chart), TRUE);

  plb_layout_toggle_group (&timeline->layout, row);
  row = plb_layout_get_row (&timeline->layout, index);
  plb_layout_scroll_to_row (&timeline->layout, row);
  if (plb_timeline_get_focus (timeline) == NULL)
    plb_timeline_set_focus (timeline, row);
}

static gboolean
on_fold_key (GtkWidget *widget, GVariant *amount, gpointer unused)
{
  const PlbRow *row = plb_timeline_get_focus (timeline_of (widget));

  if (row != NULL)
    toggle_group (timeline_of (widget), row);
  return refresh (widget);
}

void
plb_timeline_input_bind_keys (GtkWidgetClass *klass)
{
  static const struct
  {
    GtkShortcutFunc func;
    double amount;
    guint keys[5];
  } bindings[] = {
    { on_zoom_key, PLB_ZOOM_STEP, { GDK_KEY_w, GDK_KEY_plus, GDK_KEY_equal, GDK_KEY_KP_Add } },
    { on_zoom_key, 1 / PLB_ZOOM_STEP, { GDK_KEY_s, GDK_KEY_minus, GDK_KEY_KP_Subtract } },
    { on_pan_key, -PAN_STEP, { GDK_KEY_a, GDK_KEY_Left, GDK_KEY_KP_Left } },
    { on_pan_key, PAN_STEP, { GDK_KEY_d, GDK_KEY_Right, GDK_KEY_KP_Right } },
    { on_pan_key, -INFINITY, { GDK_KEY_Home, GDK_KEY_KP_Home } },
    { on_pan_key, INFINITY, { GDK_KEY_End, GDK_KEY_KP_End } },
    { on_row_key, -1, { GDK_KEY_Up, GDK_KEY_KP_Up } },
    { on_row_key, 1, { GDK_KEY_Down, GDK_KEY_KP_Down } },
    { on_row_key, -PAGE_ROWS, { GDK_KEY_Page_Up, GDK_KEY_KP_Page_Up } },
    { on_row_key, PAGE_ROWS, { GDK_KEY_Page_Down, GDK_KEY_KP_Page_Down } },
    { on_fold_key, 0, { GDK_KEY_Return, GDK_KEY_KP_Enter, GDK_KEY_space } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (bindings); i++)
    for (const guint *key = bindings[i].keys; *key != 0; key++)
      gtk_widget_class_add_binding (klass, *key, 0, bindings[i].func, "d", bindings[i].amount);
}

typedef struct
{
  GtkWidget *widget;
  double pinch_scale;

  gboolean dragging;
  double dragged_x;
  char *resized_key; /* of the chart whose edge is held */
  int resized_from;
} Pointer;

static void
free_pointer (gpointer data)
{
  g_free (((Pointer *) data)->resized_key);
  g_free (data);
}

static void
zoom_at (Pointer *self, double factor, double x)
{
  PlbTimeline *timeline = timeline_of (self->widget);
  double anchor
      = (x - plb_layout_get_label_width (&timeline->layout)) / plb_layout_get_plot_width (&timeline->layout);

  if (anchor < 0)
    plb_viewport_zoom (&timeline->viewport, factor);
  else
    plb_viewport_zoom_at (&timeline->viewport, factor, MIN (anchor, 1));
  refresh (self->widget);
}

static void
update_cursor (Pointer *self)
{
  const PlbTimeline *timeline = timeline_of (self->widget);
  PlbZone zone = plb_layout_hit (&timeline->layout, timeline->pointer_x, timeline->pointer_y).zone;
  const char *name = zone == PLB_ZONE_EDGE ? "row-resize" : NULL;
  GdkCursor *current = gtk_widget_get_cursor (self->widget);

  if (self->dragging)
    name = self->resized_key != NULL ? "row-resize" : "grabbing";
  if (g_strcmp0 (name, current != NULL ? gdk_cursor_get_name (current) : NULL) != 0)
    gtk_widget_set_cursor_from_name (self->widget, name);
}

static void
on_motion (Pointer *self, double x, double y)
{
  PlbTimeline *timeline = timeline_of (self->widget);

  /* GTK repeats the last motion after each layout; drawing again for that would never end. */
  if (timeline->has_pointer && timeline->pointer_x == x && timeline->pointer_y == y)
    return;

  timeline->has_pointer = TRUE;
  timeline->pointer_x = x;
  timeline->pointer_y = y;
  update_cursor (self);
  refresh (self->widget);
}

static void
on_leave (Pointer *self)
{
  timeline_of (self->widget)->has_pointer = FALSE;
  refresh (self->widget);
}

/* Without Ctrl the scrolled window takes over: up and down, or sideways with Shift. */
static gboolean
on_scroll (Pointer *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  if (!(gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller)) & GDK_CONTROL_MASK))
    return GDK_EVENT_PROPAGATE;

  if (gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_SURFACE)
    dy /= TOUCHPAD_PIXELS_PER_CLICK;
  zoom_at (self, pow (WHEEL_ZOOM, -dy), timeline_of (self->widget)->pointer_x);
  return GDK_EVENT_STOP;
}

static void
on_pinch_begin (Pointer *self, GdkEventSequence *sequence, GtkGesture *gesture)
{
  self->pinch_scale = 1;
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
}

static void
on_pinch (Pointer *self, double scale, GtkGesture *gesture)
{
  double x;
  double y;

  if (scale <= 0 || !gtk_gesture_get_bounding_box_center (gesture, &x, &y))
    return;
  zoom_at (self, scale / self->pinch_scale, x);
  self->pinch_scale = scale;
}

static void
on_drag_begin (Pointer *self, double x, double y, GtkGestureSingle *gesture)
{
  PlbHit hit = plb_layout_hit (&timeline_of (self->widget)->layout, x, y);

  gtk_widget_grab_focus (self->widget);
  /* A finger's drag is the scrolled window's, which gives it momentum. */
  if (gtk_gesture_single_get_current_sequence (gesture) != NULL
      || gtk_gesture_single_get_current_button (gesture) == GDK_BUTTON_SECONDARY || hit.zone == PLB_ZONE_NONE
      || hit.zone == PLB_ZONE_LABEL)
    return;

  self->dragging = TRUE;
  self->dragged_x = 0;
  if (hit.zone == PLB_ZONE_EDGE)
    {
      self->resized_key = g_strdup (plb_row_get_key (hit.row));
      self->resized_from = hit.row->height;
    }
  update_cursor (self);
}

static void
on_drag (Pointer *self, double dx, double dy)
{
  PlbTimeline *timeline = timeline_of (self->widget);

  if (!self->dragging)
    return;

  if (self->resized_key != NULL)
    plb_layout_resize_chart (&timeline->layout, self->resized_key, self->resized_from + (int) dy);
  else if (dx != self->dragged_x)
    plb_viewport_pan (&timeline->viewport,
                      (self->dragged_x - dx) / plb_layout_get_plot_width (&timeline->layout));
  self->dragged_x = dx;
  refresh (self->widget);
}

static void
on_drag_end (Pointer *self)
{
  self->dragging = FALSE;
  g_clear_pointer (&self->resized_key, g_free);
  update_cursor (self);
}

static void
on_click (Pointer *self, int n_presses, double x, double y)
{
  PlbTimeline *timeline = timeline_of (self->widget);
  PlbHit hit = plb_layout_hit (&timeline->layout, x, y);

  if (hit.zone != PLB_ZONE_LABEL)
    return;

  plb_timeline_set_focus (timeline, hit.row);
  if (hit.row->is_group)
    toggle_group (timeline, hit.row);
  refresh (self->widget);
}

void
plb_timeline_input_watch_pointer (PlbTimelineView *view)
{
  Pointer *self = g_new0 (Pointer, 1);
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *scroll = gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL);
  GtkGesture *pinch = gtk_gesture_zoom_new ();
  GtkGesture *drag = gtk_gesture_drag_new ();
  GtkGesture *click = gtk_gesture_click_new ();
  gpointer controllers[] = { motion, scroll, pinch, drag, click };

  self->widget = GTK_WIDGET (view);
  g_object_set_data_full (G_OBJECT (view), "plb-pointer", self, free_pointer);
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (drag), 0);

  g_signal_connect_swapped (motion, "enter", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (scroll, "scroll", G_CALLBACK (on_scroll), self);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (on_pinch_begin), self);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), self);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect_swapped (click, "released", G_CALLBACK (on_click), self);
  for (gsize i = 0; i < G_N_ELEMENTS (controllers); i++)
    gtk_widget_add_controller (self->widget, controllers[i]);
}
