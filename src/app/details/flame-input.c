#include "app/details/flame-input.h"

#include "app/canvas.h"
#include "app/widgets.h"

#define KEY_ZOOM 2.0
/* These two are parts of the width. */
#define KEY_PAN 0.2
#define WHEEL_PAN 0.1

typedef struct
{
  PlbFlameView *view;
  PlbFlame *flame;
  GtkAdjustment *scroll;
  double pointer_x;
  double pinch_scale;
  gboolean was_dragged; /* since the last press, which is then no click */
  double dragged_x;
  double dragged_y;
} Input;

static void
scroll_by (Input *self, double pixels)
{
  gtk_adjustment_set_value (self->scroll, gtk_adjustment_get_value (self->scroll) + pixels);
}

static void
tell_choice (Input *self)
{
  g_signal_emit_by_name (self->view, "chosen", self->flame->cursor);
}

static const PlbFlameBox *
hit (Input *self, double x, double y)
{
  return plb_flame_hit (self->flame, x, y + (int) gtk_adjustment_get_value (self->scroll));
}

static void
on_motion (Input *self, double x, double y)
{
  self->pointer_x = x;
}

/* A right click chooses the box that its menu will be about. */
static void
on_pressed (Input *self, int n_presses, double x, double y, GtkGestureSingle *gesture)
{
  const PlbFlameBox *box = hit (self, x, y);

  gtk_widget_grab_focus (GTK_WIDGET (self->view));
  if (gtk_gesture_single_get_current_button (gesture) != GDK_BUTTON_SECONDARY || box == NULL || box->is_rest)
    return;
  plb_flame_set_cursor (self->flame, box->node);
  plb_flame_view_refresh (self->view);
  tell_choice (self);
}

static void
on_released (Input *self, int n_presses, double x, double y, GtkGestureSingle *gesture)
{
  const PlbFlameBox *found = hit (self, x, y);

  if (gtk_gesture_single_get_current_button (gesture) != GDK_BUTTON_PRIMARY || self->was_dragged
      || found == NULL)
    return;

  PlbFlameBox box = *found;

  if (n_presses == 2 && !box.is_rest && box.node != 0 && box.node == self->flame->cursor)
    {
      g_signal_emit_by_name (self->view, "activated");
      return;
    }
  plb_flame_zoom_to_box (self->flame, &box);
  if (!box.is_rest)
    plb_flame_set_cursor (self->flame, box.node);
  plb_flame_view_refresh (self->view);
  tell_choice (self);
}

static void
on_drag_begin (Input *self)
{
  self->was_dragged = FALSE;
  self->dragged_x = self->dragged_y = 0;
}

static void
on_drag (Input *self, double x, double y, GtkGestureSingle *gesture)
{
  self->was_dragged |= gtk_drag_check_threshold (GTK_WIDGET (self->view), 0, 0, (int) x, (int) y);
  if (!self->was_dragged || gtk_gesture_single_get_current_button (gesture) == GDK_BUTTON_SECONDARY)
    return;
  plb_flame_pan (self->flame, self->dragged_x - x);
  scroll_by (self, self->dragged_y - y);
  self->dragged_x = x;
  self->dragged_y = y;
  plb_flame_view_refresh (self->view);
}

static gboolean
on_scroll (Input *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  GdkModifierType keys = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  gboolean is_wheel = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL;
  double sideways = (keys & GDK_SHIFT_MASK) ? dx + dy : dx;

  if (keys & GDK_CONTROL_MASK)
    plb_flame_zoom (self->flame, plb_canvas_get_zoom (controller, dy), self->pointer_x);
  else if (sideways != 0)
    plb_flame_pan (self->flame, sideways * (is_wheel ? WHEEL_PAN * self->flame->width : 1));
  if (!(keys & (GDK_CONTROL_MASK | GDK_SHIFT_MASK)))
    scroll_by (self, dy * (is_wheel ? gtk_adjustment_get_step_increment (self->scroll) : 1));
  plb_flame_view_refresh (self->view);
  return GDK_EVENT_STOP;
}

static void
on_pinch_begin (Input *self, GdkEventSequence *sequence, GtkGesture *gesture)
{
  self->pinch_scale = 1;
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
}

static void
on_pinch (Input *self, double scale, GtkGesture *gesture)
{
  double x;
  double y;

  if (scale <= 0 || !gtk_gesture_get_bounding_box_center (gesture, &x, &y))
    return;
  plb_flame_zoom (self->flame, scale / self->pinch_scale, x);
  self->pinch_scale = scale;
  plb_flame_view_refresh (self->view);
}

static void
step (Input *self, double direction)
{
  if (plb_flame_step (self->flame, (PlbFlameStep) direction))
    tell_choice (self);
  plb_flame_view_reveal_cursor (self->view);
}

static void
zoom (Input *self, double factor)
{
  const PlbFlameBox *box = plb_flame_find_box (self->flame, self->flame->cursor);

  plb_flame_zoom (self->flame, factor, (box != NULL ? box->left + box->right : self->flame->width) / 2.0);
}

static void
pan (Input *self, double widths)
{
  plb_flame_pan (self->flame, widths * self->flame->width);
}

static void
page (Input *self, double pages)
{
  scroll_by (self, pages * gtk_adjustment_get_page_increment (self->scroll));
}

static void
zoom_to_cursor (Input *self, double unused)
{
  plb_flame_zoom_to (self->flame, self->flame->cursor);
}

static void
reset_zoom (Input *self, double unused)
{
  plb_flame_zoom_to (self->flame, 0);
}

static void
go_home (Input *self, double unused)
{
  plb_flame_zoom_to (self->flame, 0);
  plb_flame_set_cursor (self->flame, 0);
  plb_flame_view_reveal_cursor (self->view);
}

static void
copy_path (Input *self, double unused)
{
  g_autofree char *path = plb_call_tree_dup_path (self->flame->tree, self->flame->cursor);

  if (self->flame->cursor != 0)
    gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self->view)), path);
}

typedef struct
{
  const char *trigger;
  void (*run) (Input *self, double amount);
  double amount;
} Key;

static const Key keys[] = {
  { "Up|KP_Up", step, PLB_FLAME_UP },
  { "Down|KP_Down", step, PLB_FLAME_DOWN },
  { "Left|KP_Left", step, PLB_FLAME_LEFT },
  { "Right|KP_Right", step, PLB_FLAME_RIGHT },
  { "w|plus|equal|KP_Add", zoom, KEY_ZOOM },
  { "s|minus|KP_Subtract", zoom, 1 / KEY_ZOOM },
  { "a", pan, -KEY_PAN },
  { "d", pan, KEY_PAN },
  { "Page_Up|KP_Page_Up", page, -1 },
  { "Page_Down|KP_Page_Down", page, 1 },
  { "Return|KP_Enter|space", zoom_to_cursor },
  { "Escape", reset_zoom },
  { "Home|KP_Home", go_home },
  { "<Control>c", copy_path },
};

static gboolean
on_key (GtkWidget *view, GVariant *unused, gpointer key)
{
  ((const Key *) key)->run (g_object_get_data (G_OBJECT (view), "plb-input"), ((const Key *) key)->amount);
  plb_flame_view_refresh (PLB_FLAME_VIEW (view));
  return GDK_EVENT_STOP;
}

/* Takes @controller. Returns: (transfer none): the same */
static gpointer
watch (Input *self, gpointer controller, const char *signal, GCallback callback)
{
  if (GTK_IS_GESTURE_SINGLE (controller))
    gtk_gesture_single_set_button (controller, 0);
  g_signal_connect_swapped (controller, signal, callback, self);
  gtk_widget_add_controller (GTK_WIDGET (self->view), controller);
  return controller;
}

void
plb_flame_input_attach (PlbFlameView *view)
{
  Input *self = g_new (Input, 1);

  *self = (Input){ view, plb_flame_view_get_flame (view), plb_flame_view_get_scroll (view) };
  g_object_set_data_full (G_OBJECT (view), "plb-input", self, g_free);
  watch (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion));
  watch (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES), "scroll",
         G_CALLBACK (on_scroll));

  gpointer click = watch (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_pressed));
  gpointer drag = watch (self, gtk_gesture_drag_new (), "drag-begin", G_CALLBACK (on_drag_begin));
  gpointer pinch = watch (self, gtk_gesture_zoom_new (), "begin", G_CALLBACK (on_pinch_begin));

  g_signal_connect_swapped (click, "released", G_CALLBACK (on_released), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag), self);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), self);
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    plb_catch_key (GTK_WIDGET (view), keys[i].trigger, on_key, (gpointer) &keys[i]);
}
