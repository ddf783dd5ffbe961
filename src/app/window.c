#include "config.h"

#include <glib/gi18n.h>

#include "app/settings.h"
#include "app/window-private.h"

G_DEFINE_FINAL_TYPE (PlbWindow, plb_window, ADW_TYPE_APPLICATION_WINDOW)

static PlbCaptureTab *
tab_of (AdwTabPage *page)
{
  GtkWidget *child = page != NULL ? adw_tab_page_get_child (page) : NULL;

  return PLB_IS_CAPTURE_TAB (child) ? PLB_CAPTURE_TAB (child) : NULL;
}

PlbDocument *
plb_page_get_document (AdwTabPage *page)
{
  return tab_of (page) != NULL ? plb_capture_tab_get_document (tab_of (page)) : NULL;
}

gboolean
plb_page_is_recording (AdwTabPage *page)
{
  return plb_page_get_document (page) != NULL
         && plb_document_get_state (plb_page_get_document (page)) == PLB_DOCUMENT_RECORDING;
}

PlbDocument *
plb_window_get_document (PlbWindow *self)
{
  return plb_page_get_document (adw_tab_view_get_selected_page (self->tabs));
}

PlbCaptureView *
plb_window_get_capture_view (PlbWindow *self)
{
  PlbCaptureTab *tab = tab_of (adw_tab_view_get_selected_page (self->tabs));

  return tab != NULL ? plb_capture_tab_get_view (tab) : NULL;
}

void
plb_window_follow_selected_tab (PlbWindow *self)
{
  PlbDocument *document = plb_window_get_document (self);

  plb_window_update_actions (self);
  plb_sidebar_set_current (self->sidebar, document != NULL ? plb_document_get_file (document) : NULL);
}

static gboolean *
sidebar_wish (PlbWindow *self)
{
  return plb_window_get_document (self) != NULL || plb_window_get_kernels (self) != NULL
             ? &self->sidebar_beside_capture
             : &self->sidebar_beside_start;
}

void
plb_window_place_sidebar (PlbWindow *self)
{
  adw_flap_set_reveal_flap (self->flap, !adw_flap_get_folded (self->flap) && *sidebar_wish (self));
}

static void
on_sidebar_toggled (PlbWindow *self)
{
  if (!adw_flap_get_folded (self->flap))
    *sidebar_wish (self) = adw_flap_get_reveal_flap (self->flap);
}

static void
on_tab_selected (PlbWindow *self)
{
  AdwTabPage *page = adw_tab_view_get_selected_page (self->tabs);

  plb_header_set_document (self->header, plb_page_get_document (page));
  plb_window_follow_selected_tab (self);
  plb_window_place_sidebar (self);
  if (tab_of (page) != NULL)
    gtk_widget_grab_focus (adw_bin_get_child (ADW_BIN (tab_of (page))));
  else if (plb_page_get_kernels (page) != NULL)
    plb_kernel_page_focus_source (plb_page_get_kernels (page));
}

/* By itself the bar would show for Start alone, since that is pinned. */
static void
on_tab_count_changed (PlbWindow *self)
{
  gtk_widget_set_visible (self->tab_bar, adw_tab_view_get_n_pages (self->tabs) > 1);
}

/* There is no second window to drag a tab to, and libadwaita has no switch for that. It lets go of a tab once
 * the pointer has left the bar, so it is not told. */
static gboolean
keep_tab_in_bar (PlbWindow *self, GdkEvent *event)
{
  GdkEventType type = gdk_event_get_event_type (event);
  double left, top, x, y;

  if ((type != GDK_MOTION_NOTIFY && type != GDK_TOUCH_UPDATE) || !gdk_event_get_position (event, &x, &y))
    return GDK_EVENT_PROPAGATE;

  gtk_native_get_surface_transform (GTK_NATIVE (self), &left, &top);
  gtk_widget_translate_coordinates (GTK_WIDGET (self), self->tab_bar, x - left, y - top, &x, &y);
  return !gtk_widget_contains (self->tab_bar, x, y);
}

static gboolean
on_drop (PlbWindow *self, const GValue *value)
{
  for (const GSList *at = g_value_get_boxed (value); at != NULL; at = at->next)
    plb_window_open (self, at->data);
  return TRUE;
}

static void
on_activity_changed (PlbWindow *self)
{
  if (gtk_window_is_active (GTK_WINDOW (self)) && gtk_widget_get_mapped (GTK_WIDGET (self->sidebar)))
    plb_library_refresh (plb_sidebar_get_library (self->sidebar));
}

/* The size is stored once, at the end: a write for each step of a resize would wake the settings service. */
static void
plb_window_unmap (GtkWidget *widget)
{
  PlbWindow *self = PLB_WINDOW (widget);
  int width;
  int height;

  gtk_window_get_default_size (GTK_WINDOW (self), &width, &height);
  g_settings_set_int (self->settings, "window-width", width);
  g_settings_set_int (self->settings, "window-height", height);
  g_settings_set_boolean (self->settings, "window-maximized", gtk_window_is_maximized (GTK_WINDOW (self)));
  GTK_WIDGET_CLASS (plb_window_parent_class)->unmap (widget);
}

static void
plb_window_dispose (GObject *object)
{
  PlbWindow *self = PLB_WINDOW (object);

  if (self->start_page != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->tabs, self);
      g_signal_handlers_disconnect_by_data (self->flap, self);
      g_signal_handlers_disconnect_by_func (self, on_activity_changed, NULL);
      /* This action holds the flap, and with it every tab. */
      g_action_map_remove_action (G_ACTION_MAP (self), "sidebar");
      self->start_page = NULL;
    }
  g_clear_object (&self->chooser);
  G_OBJECT_CLASS (plb_window_parent_class)->dispose (object);
}

static void
plb_window_finalize (GObject *object)
{
  g_object_unref (PLB_WINDOW (object)->settings);
  G_OBJECT_CLASS (plb_window_parent_class)->finalize (object);
}

static void
plb_window_class_init (PlbWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_window_dispose;
  G_OBJECT_CLASS (klass)->finalize = plb_window_finalize;
  widget_class->unmap = plb_window_unmap;
  GTK_WINDOW_CLASS (klass)->close_request = plb_window_close_request;
  /* Not an accelerator, so that a row of the sidebar can take the key first. */
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_F2, 0, "win.rename", NULL);
  /* Nor these, which text fields have too. */
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_z, GDK_CONTROL_MASK, "win.undo", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_z, GDK_CONTROL_MASK | GDK_SHIFT_MASK, "win.redo",
                                       NULL);

  g_type_ensure (PLB_TYPE_HEADER);
  g_type_ensure (PLB_TYPE_SIDEBAR);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/window.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbWindow, header);
  gtk_widget_class_bind_template_child (widget_class, PlbWindow, flap);
  gtk_widget_class_bind_template_child (widget_class, PlbWindow, sidebar);
  gtk_widget_class_bind_template_child (widget_class, PlbWindow, tab_bar);
  gtk_widget_class_bind_template_child (widget_class, PlbWindow, tabs);
  gtk_widget_class_bind_template_callback (widget_class, on_tab_count_changed);

  gtk_widget_class_bind_template_callback (widget_class, on_tab_selected);
  gtk_widget_class_bind_template_callback (widget_class, plb_window_on_close_tab);
  gtk_widget_class_bind_template_callback (widget_class, on_sidebar_toggled);
  gtk_widget_class_bind_template_callback (widget_class, plb_window_place_sidebar);
  gtk_widget_class_bind_template_callback (widget_class, plb_window_open);
}

static void
add_start_tab (PlbWindow *self)
{
  g_autoptr (GIcon) icon = g_themed_icon_new ("go-home-symbolic");

  self->start = PLB_START_VIEW (plb_start_view_new ());
  g_signal_connect_swapped (self->start, "capture-requested", G_CALLBACK (plb_window_record), self);
  g_signal_connect_swapped (self->start, "open-requested", G_CALLBACK (plb_window_open), self);
  self->start_page = adw_tab_view_append_pinned (self->tabs, GTK_WIDGET (self->start));
  adw_tab_page_set_title (self->start_page, _ ("Start"));
  adw_tab_page_set_icon (self->start_page, icon);
}

static void
plb_window_init (PlbWindow *self)
{
  GtkEventController *tab_guard = gtk_event_controller_legacy_new ();
  GtkDropTarget *drop = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  self->sidebar_beside_start = TRUE;
  self->settings = plb_settings_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_window_set_default_size (GTK_WINDOW (self), g_settings_get_int (self->settings, "window-width"),
                               g_settings_get_int (self->settings, "window-height"));
  if (g_settings_get_boolean (self->settings, "window-maximized"))
    gtk_window_maximize (GTK_WINDOW (self));

  /* Lists and text need these keys, which the tab view would take first. */
  adw_tab_view_remove_shortcuts (
      self->tabs, ADW_TAB_VIEW_SHORTCUT_CONTROL_HOME | ADW_TAB_VIEW_SHORTCUT_CONTROL_END
                      | ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_HOME | ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_END);
  plb_window_add_actions (self);
  add_start_tab (self);
  gtk_event_controller_set_propagation_phase (tab_guard, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (tab_guard, "event", G_CALLBACK (keep_tab_in_bar), self);
  gtk_widget_add_controller (self->tab_bar, tab_guard);
  g_signal_connect_swapped (drop, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self->flap), GTK_EVENT_CONTROLLER (drop));
  g_signal_connect_object (plb_sidebar_get_library (self->sidebar), "moved",
                           G_CALLBACK (plb_window_on_file_moved), self, G_CONNECT_SWAPPED);
  g_signal_connect (self, "notify::is-active", G_CALLBACK (on_activity_changed), NULL);
}

PlbWindow *
plb_window_new (GtkApplication *application)
{
  PlbWindow *self = g_object_new (PLB_TYPE_WINDOW, "application", application, NULL);

  plb_window_restore_drafts (self);
  return self;
}
