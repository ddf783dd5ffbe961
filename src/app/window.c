#include "config.h"

#include "app/window.h"

#include <glib/gi18n.h>

#include "app/settings.h"
#include "app/start/start-view.h"

struct _PlbWindow
{
  AdwApplicationWindow parent_instance;

  AdwToastOverlay *toasts;
  PlbStartView *start;
  GSettings *settings;
};

G_DEFINE_FINAL_TYPE (PlbWindow, plb_window, ADW_TYPE_APPLICATION_WINDOW)

static void
on_search (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  plb_start_view_focus_search (PLB_WINDOW (user_data)->start);
}

static void
on_start_or_stop (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  plb_start_view_start (PLB_WINDOW (user_data)->start);
}

static void
plb_window_dispose (GObject *object)
{
  g_clear_object (&PLB_WINDOW (object)->settings);
  G_OBJECT_CLASS (plb_window_parent_class)->dispose (object);
}

static void
plb_window_class_init (PlbWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_window_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/window.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbWindow, toasts);
}

static void
plb_window_init (PlbWindow *self)
{
  static const GActionEntry actions[] = { { "search", on_search }, { "start-or-stop", on_start_or_stop } };

  gtk_widget_init_template (GTK_WIDGET (self));
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  self->start = PLB_START_VIEW (plb_start_view_new ());
  adw_toast_overlay_set_child (self->toasts, GTK_WIDGET (self->start));
  gtk_window_set_default_size (GTK_WINDOW (self), 1280, 800);
}

PlbWindow *
plb_window_new (GtkApplication *application)
{
  return g_object_new (PLB_TYPE_WINDOW, "application", application, NULL);
}

void
plb_window_open (PlbWindow *self, GFile *file)
{
}

void
plb_window_stop_and_close (PlbWindow *self)
{
  gtk_window_destroy (GTK_WINDOW (self));
}
