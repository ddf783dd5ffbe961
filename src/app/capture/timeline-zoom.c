#include "app/canvas.h"
#include "app/capture/timeline-input.h"

typedef struct
{
  PlbTimelineView *view;
  double scale;
} Pinch;

void
plb_timeline_input_zoom_at (PlbTimelineView *view, double factor, double x)
{
  PlbTimeline *timeline = plb_timeline_view_get_timeline (view);
  double anchor
      = (x - plb_layout_get_label_width (&timeline->layout)) / plb_layout_get_plot_width (&timeline->layout);

  if (anchor < 0)
    plb_viewport_zoom (&timeline->viewport, factor);
  else
    plb_viewport_zoom_at (&timeline->viewport, factor, MIN (anchor, 1));
  plb_timeline_view_refresh (view);
}

/* Without Ctrl the scrolled window takes over: both axes, with momentum, and sideways with Shift. */
static gboolean
on_scroll (PlbTimelineView *view, double dx, double dy, GtkEventControllerScroll *controller)
{
  if (!(gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller)) & GDK_CONTROL_MASK))
    return GDK_EVENT_PROPAGATE;

  plb_timeline_input_zoom_at (view, plb_canvas_get_zoom (controller, dy),
                              plb_timeline_view_get_timeline (view)->pointer_x);
  return GDK_EVENT_STOP;
}

static void
on_pinch_begin (Pinch *self, GdkEventSequence *sequence, GtkGesture *gesture)
{
  self->scale = 1;
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
}

static void
on_pinch (Pinch *self, double scale, GtkGesture *gesture)
{
  double x;
  double y;

  if (scale <= 0 || !gtk_gesture_get_bounding_box_center (gesture, &x, &y))
    return;
  plb_timeline_input_zoom_at (self->view, scale / self->scale, x);
  self->scale = scale;
}

/* Once a smooth scroll has begun, a scrolled window keeps every scroll from its child until the fingers lift.
 * A finely stepped wheel never tells of such an end, so Ctrl+scroll must be caught on its way there. */
void
plb_timeline_input_watch_scrolling (PlbTimelineView *view, GtkWidget *frame)
{
  GtkEventController *scroll = gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);

  gtk_event_controller_set_propagation_phase (scroll, GTK_PHASE_CAPTURE);
  g_signal_connect_object (scroll, "scroll", G_CALLBACK (on_scroll), view, G_CONNECT_SWAPPED);
  gtk_widget_add_controller (frame, scroll);
}

void
plb_timeline_input_watch_pinching (PlbTimelineView *view)
{
  Pinch *self = g_new0 (Pinch, 1);
  GtkGesture *pinch = gtk_gesture_zoom_new ();

  self->view = view;
  g_object_set_data_full (G_OBJECT (pinch), "plb-pinch", self, g_free);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (on_pinch_begin), self);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), self);
  gtk_widget_add_controller (GTK_WIDGET (view), GTK_EVENT_CONTROLLER (pinch));
}
