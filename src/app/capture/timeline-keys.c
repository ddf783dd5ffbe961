#include <math.h>

#include "app/capture/timeline-input.h"

/* These two are parts of the plot's width. */
#define PAN_STEP 0.2
#define SELECT_STEP 0.02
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
zoom (GtkWidget *widget, GVariant *amount, gpointer unused)
{
  plb_viewport_zoom (&timeline_of (widget)->viewport, g_variant_get_double (amount));
  return refresh (widget);
}

/* One hand is on these keys and the other on the pointer. */
static gboolean
zoom_at_pointer (GtkWidget *widget, GVariant *amount, gpointer unused)
{
  const PlbTimeline *timeline = timeline_of (widget);

  if (!timeline->has_pointer || plb_viewport_is_following (&timeline->viewport))
    return zoom (widget, amount, NULL);
  plb_timeline_input_zoom_at (PLB_TIMELINE_VIEW (widget), g_variant_get_double (amount), timeline->pointer_x);
  return GDK_EVENT_STOP;
}

static gboolean
pan (GtkWidget *widget, GVariant *amount, gpointer unused)
{
  plb_viewport_pan (&timeline_of (widget)->viewport, g_variant_get_double (amount));
  return refresh (widget);
}

static gboolean
choose_row (GtkWidget *widget, GVariant *amount, gpointer unused)
{
  plb_timeline_move_focus (timeline_of (widget), (int) g_variant_get_double (amount));
  return refresh (widget);
}

static gboolean
extend_selection (GtkWidget *widget, GVariant *amount, gpointer unused)
{
  plb_viewport_set_following (&timeline_of (widget)->viewport, FALSE);
  plb_timeline_extend_selection (timeline_of (widget), g_variant_get_double (amount));
  return refresh (widget);
}

static gboolean
select_view (GtkWidget *widget, GVariant *amount, gpointer unused)
{
  PlbRange range = plb_timeline_get_range (timeline_of (widget));

  plb_timeline_select (timeline_of (widget), range.start_ns, range.end_ns);
  return refresh (widget);
}

static gboolean
escape (GtkWidget *widget, GVariant *amount, gpointer unused)
{
  if (!plb_timeline_input_cancel_drag (PLB_TIMELINE_VIEW (widget)))
    plb_timeline_select (timeline_of (widget), 0, 0);
  return refresh (widget);
}

static const struct
{
  const char *keys;
  GtkShortcutFunc func;
  double amount;
} moves[] = {
  { "w", zoom_at_pointer, PLB_ZOOM_STEP },
  { "s", zoom_at_pointer, 1 / PLB_ZOOM_STEP },
  { "plus|equal|KP_Add|<Control>plus|<Control>equal", zoom, PLB_ZOOM_STEP },
  { "minus|KP_Subtract|<Control>minus", zoom, 1 / PLB_ZOOM_STEP },
  { "a|Left|KP_Left", pan, -PAN_STEP },
  { "d|Right|KP_Right", pan, PAN_STEP },
  { "Home|KP_Home", pan, -INFINITY },
  { "End|KP_End", pan, INFINITY },
  { "Up|KP_Up", choose_row, -1 },
  { "Down|KP_Down", choose_row, 1 },
  { "Page_Up|KP_Page_Up", choose_row, -PAGE_ROWS },
  { "Page_Down|KP_Page_Down", choose_row, PAGE_ROWS },
  { "<Shift>Left|<Shift>KP_Left", extend_selection, -SELECT_STEP },
  { "<Shift>Right|<Shift>KP_Right", extend_selection, SELECT_STEP },
  { "<Control>a", select_view, 0 },
  { "Escape", escape, 0 },
};

static const struct
{
  const char *keys;
  const char *action;
} commands[] = {
  { "f", "capture.fit-selection" },
  { "Return|KP_Enter|space", "capture.fold" },
  { "p", "capture.pin" },
  { "h", "capture.hide" },
  { "<Alt>Up", "capture.move-up" },
  { "<Alt>Down", "capture.move-down" },
  { "<Shift>Up", "capture.shorter" },
  { "<Shift>Down", "capture.taller" },
  { "Menu|<Shift>F10", "capture.track-menu" },
  { "bracketleft", "capture.previous-bookmark" },
  { "bracketright", "capture.next-bookmark" },
  { "n", "capture.name-current-bookmark" },
  { "Delete|KP_Delete", "capture.remove-current-bookmark" },
};

static void
add_keys (GtkWidgetClass *klass, const char *keys, GtkShortcutAction *action, GVariant *arguments)
{
  g_autoptr (GtkShortcut) shortcut = gtk_shortcut_new (gtk_shortcut_trigger_parse_string (keys), action);

  gtk_shortcut_set_arguments (shortcut, arguments);
  gtk_widget_class_add_shortcut (klass, shortcut);
}

void
plb_timeline_input_bind_keys (GtkWidgetClass *klass)
{
  for (gsize i = 0; i < G_N_ELEMENTS (moves); i++)
    add_keys (klass, moves[i].keys, gtk_callback_action_new (moves[i].func, NULL, NULL),
              g_variant_new_double (moves[i].amount));
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    add_keys (klass, commands[i].keys, gtk_named_action_new (commands[i].action), NULL);
}
