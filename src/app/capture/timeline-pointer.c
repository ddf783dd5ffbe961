#include "app/capture/timeline-drag.h"
#include "app/capture/timeline-input.h"

#define POINTER_KEY "plb-pointer"
#define EDGE_SCROLL_MS 30

typedef struct
{
  PlbTimelineView *view;
  PlbDrag drag;
  gboolean was_dragged; /* since the last press, which is then no click */
  guint scroll_source;
} Pointer;

static void
free_pointer (gpointer data)
{
  Pointer *self = data;

  g_clear_handle_id (&self->scroll_source, g_source_remove);
  plb_drag_clear (&self->drag);
  g_free (self);
}

static PlbTimeline *
timeline_of (Pointer *self)
{
  return plb_timeline_view_get_timeline (self->view);
}

/* Returns: (nullable) */
static const char *
choose_cursor (Pointer *self)
{
  static const char *const by_drag[] = {
    [PLB_DRAG_SELECT] = "col-resize",     [PLB_DRAG_PAN] = "grabbing",      [PLB_DRAG_WINDOW] = "grabbing",
    [PLB_DRAG_WINDOW_EDGE] = "ew-resize", [PLB_DRAG_RESIZE] = "row-resize", [PLB_DRAG_REORDER] = "grabbing",
  };
  const PlbTimeline *timeline = timeline_of (self);

  if (self->drag.has_moved || self->drag.kind == PLB_DRAG_PAN)
    return by_drag[self->drag.kind];

  switch (plb_timeline_hit (timeline, timeline->pointer_x, timeline->pointer_y).zone)
    {
    case PLB_ZONE_OVERVIEW_WINDOW:
      return plb_viewport_can_zoom_out (&timeline->viewport) ? "grab" : NULL;
    case PLB_ZONE_OVERVIEW_START:
    case PLB_ZONE_OVERVIEW_END:
      return "ew-resize";
    case PLB_ZONE_SELECTION_START:
    case PLB_ZONE_SELECTION_END:
      return "col-resize";
    case PLB_ZONE_EDGE:
      return "row-resize";
    case PLB_ZONE_BOOKMARK:
      return "pointer";
    default:
      return NULL;
    }
}

static void
refresh (Pointer *self)
{
  const char *name = choose_cursor (self);
  GdkCursor *current = gtk_widget_get_cursor (GTK_WIDGET (self->view));

  if (g_strcmp0 (name, current != NULL ? gdk_cursor_get_name (current) : NULL) != 0)
    gtk_widget_set_cursor_from_name (GTK_WIDGET (self->view), name);
  plb_timeline_view_refresh (self->view);
}

static void
on_motion (Pointer *self, double x, double y)
{
  PlbTimeline *timeline = timeline_of (self);

  /* GTK repeats the last motion after each layout; drawing again for that would never end. */
  if (timeline->has_pointer && timeline->pointer_x == x && timeline->pointer_y == y)
    return;

  timeline->has_pointer = TRUE;
  timeline->pointer_x = x;
  timeline->pointer_y = y;
  refresh (self);
}

static void
on_leave (Pointer *self)
{
  timeline_of (self)->has_pointer = FALSE;
  plb_timeline_view_refresh (self->view);
}

static void
on_drag_begin (Pointer *self, double x, double y, GtkGestureSingle *gesture)
{
  PlbTimeline *timeline = timeline_of (self);
  PlbHit hit = plb_timeline_hit (timeline, x, y);
  guint button = gtk_gesture_single_get_current_button (gesture);
  GdkModifierType keys = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));
  gboolean is_finger = gtk_gesture_single_get_current_sequence (gesture) != NULL;

  gtk_widget_grab_focus (GTK_WIDGET (self->view));
  self->was_dragged = FALSE;
  /* On the rows a finger's drag is the scrolled window's, which gives it momentum. */
  if (button > GDK_BUTTON_MIDDLE
      || (is_finger
          && (hit.zone == PLB_ZONE_NONE || hit.zone == PLB_ZONE_PLOT || hit.zone == PLB_ZONE_LABEL
              || hit.zone == PLB_ZONE_ARROW)))
    return;

  if (is_finger)
    gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_CLAIMED);
  plb_drag_begin (&self->drag, timeline, x, y, button == GDK_BUTTON_MIDDLE, (keys & GDK_SHIFT_MASK) != 0);
  self->was_dragged = self->drag.has_moved;
  refresh (self);
}

static gboolean
scroll_at_edge (gpointer user_data)
{
  Pointer *self = user_data;

  if (!plb_drag_scroll (&self->drag, timeline_of (self)))
    {
      self->scroll_source = 0;
      return G_SOURCE_REMOVE;
    }
  refresh (self);
  return G_SOURCE_CONTINUE;
}

static void
on_drag (Pointer *self, double dx, double dy)
{
  if (self->drag.kind == PLB_DRAG_NONE)
    return;

  plb_drag_move (&self->drag, timeline_of (self), dx, dy);
  self->was_dragged = self->drag.has_moved;
  if (self->scroll_source == 0)
    self->scroll_source = g_timeout_add (EDGE_SCROLL_MS, scroll_at_edge, self);
  refresh (self);
}

static void
on_drag_end (Pointer *self)
{
  if (plb_drag_finish (&self->drag, timeline_of (self)))
    plb_timeline_view_commit (self->view);
  refresh (self);
}

static void
on_drag_cancelled (Pointer *self)
{
  plb_drag_cancel (&self->drag, timeline_of (self));
}

static void
ask_for_menu (Pointer *self, double x, double y)
{
  gtk_widget_activate_action (GTK_WIDGET (self->view), "capture.menu-at", "(dd)", x, y);
}

static void
on_press (Pointer *self, int n_presses, double x, double y, GtkGesture *gesture)
{
  if (!gdk_event_triggers_context_menu (
          gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (gesture))))
    return;

  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  ask_for_menu (self, x, y);
  /* The menu takes the release. */
  gtk_event_controller_reset (GTK_EVENT_CONTROLLER (gesture));
}

static void
double_click (Pointer *self, const PlbHit *hit, double x, double y)
{
  PlbTimeline *timeline = timeline_of (self);
  PlbRange range;

  if (hit->zone == PLB_ZONE_BOOKMARK && hit->bookmark.id != 0)
    gtk_widget_activate_action (GTK_WIDGET (self->view), "capture.name-bookmark", "t", hit->bookmark.id);
  else if (hit->zone == PLB_ZONE_BOOKMARK)
    plb_timeline_reveal (timeline, NULL, (PlbRange){ hit->bookmark.time_ns, hit->bookmark.end_ns });
  else if (hit->zone == PLB_ZONE_EDGE && hit->row != NULL)
    {
      plb_timeline_resize (timeline, hit->row->key, 0);
      plb_timeline_view_commit (self->view);
    }
  else if (hit->zone == PLB_ZONE_OVERVIEW || hit->zone == PLB_ZONE_OVERVIEW_WINDOW)
    plb_viewport_fit (&timeline->viewport);
  else if (plb_timeline_pick (timeline, x, y, &range))
    plb_timeline_reveal (timeline, NULL, range);
}

static void
on_click (Pointer *self, int n_presses, double x, double y, GtkGestureSingle *gesture)
{
  PlbTimeline *timeline = timeline_of (self);
  PlbHit hit = plb_timeline_hit (timeline, x, y);

  if (self->was_dragged || gtk_gesture_single_get_current_button (gesture) != GDK_BUTTON_PRIMARY)
    return;

  if (hit.row != NULL)
    {
      plb_timeline_set_focus (timeline, hit.row);
      hit = plb_timeline_hit (timeline, x, y);
    }
  if (hit.zone == PLB_ZONE_ARROW && hit.row != NULL)
    {
      plb_timeline_toggle_fold (timeline, hit.row->key);
      plb_timeline_view_commit (self->view);
    }
  else if (n_presses == 2)
    double_click (self, &hit, x, y);
  /* A click beside the selection drops it; one inside it may be the first of two. */
  else if ((hit.zone == PLB_ZONE_PLOT || hit.zone == PLB_ZONE_RULER)
           && (x < plb_timeline_get_x (timeline, timeline->selection.start_ns)
               || x > plb_timeline_get_x (timeline, timeline->selection.end_ns)))
    plb_timeline_select (timeline, 0, 0);
  refresh (self);
}

gboolean
plb_timeline_input_is_dragging (PlbTimelineView *view)
{
  const Pointer *self = g_object_get_data (G_OBJECT (view), POINTER_KEY);

  return self->drag.has_moved;
}

gboolean
plb_timeline_input_cancel_drag (PlbTimelineView *view)
{
  Pointer *self = g_object_get_data (G_OBJECT (view), POINTER_KEY);

  if (!self->drag.has_moved)
    return FALSE;
  on_drag_cancelled (self);
  refresh (self);
  return TRUE;
}

void
plb_timeline_input_watch_pointer (PlbTimelineView *view)
{
  Pointer *self = g_new0 (Pointer, 1);
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkGesture *drag = gtk_gesture_drag_new ();
  GtkGesture *click = gtk_gesture_click_new ();
  GtkGesture *hold = gtk_gesture_long_press_new ();
  gpointer controllers[] = { motion, drag, click, hold };

  self->view = view;
  g_object_set_data_full (G_OBJECT (view), POINTER_KEY, self, free_pointer);
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (drag), 0);
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), 0);
  gtk_gesture_single_set_touch_only (GTK_GESTURE_SINGLE (hold), TRUE);

  g_signal_connect_swapped (motion, "enter", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect_swapped (drag, "cancel", G_CALLBACK (on_drag_cancelled), self);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_press), self);
  g_signal_connect_swapped (click, "released", G_CALLBACK (on_click), self);
  g_signal_connect_swapped (hold, "pressed", G_CALLBACK (ask_for_menu), self);
  for (gsize i = 0; i < G_N_ELEMENTS (controllers); i++)
    gtk_widget_add_controller (GTK_WIDGET (view), controllers[i]);
}
