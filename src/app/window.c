#include "config.h"

#include <glib/gi18n.h>

#include "app/library/file-actions.h"
#include "app/messages.h"
#include "app/settings.h"
#include "app/widgets.h"
#include "app/window-private.h"

G_DEFINE_FINAL_TYPE (PlbWindow, plb_window, ADW_TYPE_APPLICATION_WINDOW)

static PlbCaptureTab *
tab_of (AdwTabPage *page)
{
  GtkWidget *child = page != NULL ? adw_tab_page_get_child (page) : NULL;

  return PLB_IS_CAPTURE_TAB (child) ? PLB_CAPTURE_TAB (child) : NULL;
}

static PlbDocument *
document_of (AdwTabPage *page)
{
  return tab_of (page) != NULL ? plb_capture_tab_get_document (tab_of (page)) : NULL;
}

static gboolean
is_recording (AdwTabPage *page)
{
  return document_of (page) != NULL && plb_document_get_state (document_of (page)) == PLB_DOCUMENT_RECORDING;
}

PlbDocument *
plb_window_get_document (PlbWindow *self)
{
  return document_of (adw_tab_view_get_selected_page (self->tabs));
}

PlbCaptureView *
plb_window_get_capture_view (PlbWindow *self)
{
  PlbCaptureTab *tab = tab_of (adw_tab_view_get_selected_page (self->tabs));

  return tab != NULL ? plb_capture_tab_get_view (tab) : NULL;
}

static AdwTabPage *
find_page (PlbWindow *self, GFile *file)
{
  for (int i = adw_tab_view_get_n_pages (self->tabs); i-- > 0;)
    {
      AdwTabPage *page = adw_tab_view_get_nth_page (self->tabs, i);
      PlbDocument *document = document_of (page);

      /* A set-up that failed has made no file. */
      if (document != NULL && plb_document_get_state (document) != PLB_DOCUMENT_SETUP_FAILED
          && g_file_equal (plb_document_get_file (document), file))
        return page;
    }
  return NULL;
}

static void
follow_selected_tab (PlbWindow *self)
{
  PlbDocument *document = plb_window_get_document (self);

  plb_window_update_actions (self);
  plb_sidebar_set_current (self->sidebar, document != NULL ? plb_document_get_file (document) : NULL);
}

static gboolean *
sidebar_wish (PlbWindow *self)
{
  return plb_window_get_document (self) != NULL ? &self->sidebar_beside_capture : &self->sidebar_beside_start;
}

static void
place_sidebar (PlbWindow *self)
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

  plb_header_set_document (self->header, document_of (page));
  follow_selected_tab (self);
  place_sidebar (self);
  if (tab_of (page) != NULL)
    gtk_widget_grab_focus (adw_bin_get_child (ADW_BIN (tab_of (page))));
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

static void
on_reveal_clicked (PlbWindow *self, AdwToast *toast)
{
  PlbDocument *document = g_object_get_data (G_OBJECT (toast), "plb-document");

  plb_file_reveal (GTK_WIDGET (self->tabs), plb_document_get_file (document));
}

static void
forget_toast (GObject *tabs, AdwToast *toast)
{
  g_signal_handlers_disconnect_by_data (tabs, toast);
}

/* It goes when the tab does, so that it never covers Start's action bar. Returns: (transfer none) */
static AdwToast *
toast_for_tab (PlbWindow *self, const char *text)
{
  AdwToast *toast = plb_show_toast (self->tabs, text);

  g_signal_connect_object (self->tabs, "notify::selected-page", G_CALLBACK (adw_toast_dismiss), toast,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (toast, "dismissed", G_CALLBACK (forget_toast), self->tabs, G_CONNECT_SWAPPED);
  return toast;
}

static void
toast_saved (PlbWindow *self, PlbDocument *document)
{
  AdwToast *toast = toast_for_tab (self, _ ("Capture saved"));

  adw_toast_set_button_label (toast, _ ("Show in Files"));
  g_object_set_data_full (G_OBJECT (toast), "plb-document", g_object_ref (document), g_object_unref);
  g_signal_connect_object (toast, "button-clicked", G_CALLBACK (on_reveal_clicked), self, G_CONNECT_SWAPPED);
}

static void
on_document_settled (PlbWindow *self, PlbDocument *document)
{
  gboolean live = plb_document_is_live (document);

  plb_library_add (plb_sidebar_get_library (self->sidebar), plb_document_get_file (document), live);
  if (document == plb_window_get_document (self)
      && !g_settings_get_boolean (self->settings, "zoom-hint-shown"))
    {
      toast_for_tab (self, _ ("Ctrl+scroll to zoom, drag to pan"));
      g_settings_set_boolean (self->settings, "zoom-hint-shown", TRUE);
    }
  if (!live && plb_document_get_recorder (document) != NULL && plb_document_get_error (document) == NULL)
    toast_saved (self, document);
}

static void
add_tab (PlbWindow *self, PlbDocument *document)
{
  AdwTabPage *page = plb_capture_tab_append (self->tabs, document);

  g_signal_connect_object (document, "changed", G_CALLBACK (follow_selected_tab), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "settled", G_CALLBACK (on_document_settled), self, G_CONNECT_SWAPPED);
  adw_tab_view_set_selected_page (self->tabs, page);
}

/* Returns: (nullable): the tab whose recording would end when @config's app is force-stopped for its launch
 */
static AdwTabPage *
find_rival (PlbWindow *self, const PlbConfig *config)
{
  for (int i = 0; config->target == PLB_TARGET_PACKAGE && i < adw_tab_view_get_n_pages (self->tabs); i++)
    {
      AdwTabPage *page = adw_tab_view_get_nth_page (self->tabs, i);
      const PlbConfig *other = is_recording (page)
                                   ? plb_recorder_get_config (plb_document_get_recorder (document_of (page)))
                                   : NULL;

      if (other != NULL && g_strcmp0 (other->package, config->package) == 0
          && g_strcmp0 (other->device, config->device) == 0)
        return page;
    }
  return NULL;
}

void
plb_window_record (PlbWindow *self, PlbDevice *device, const PlbConfig *config, const char *path)
{
  AdwTabPage *rival = find_rival (self, config);

  if (rival != NULL)
    {
      adw_tab_view_set_selected_page (self->tabs, rival);
      toast_for_tab (self, _ ("That application is being recorded here. Stop this capture first."));
      return;
    }

  g_autoptr (PlbDocument) document = plb_document_record (device, config, path);

  add_tab (self, document);
}

void
plb_window_open (PlbWindow *self, GFile *file)
{
  AdwTabPage *page = find_page (self, file);
  g_autoptr (PlbDocument) document = NULL;

  if (page != NULL && plb_document_is_stale (document_of (page)))
    adw_tab_view_close_page (self->tabs, page);
  else if (page != NULL)
    {
      plb_document_retry (document_of (page));
      adw_tab_view_set_selected_page (self->tabs, page);
      place_sidebar (self);
      return;
    }
  document = plb_document_open (file);
  add_tab (self, document);
}

static gboolean
on_drop (PlbWindow *self, const GValue *value)
{
  for (const GSList *at = g_value_get_boxed (value); at != NULL; at = at->next)
    plb_window_open (self, at->data);
  return TRUE;
}

static void
on_file_moved (PlbWindow *self, GFile *from, GFile *to)
{
  AdwTabPage *page = find_page (self, from);

  if (page != NULL && to != NULL)
    plb_document_set_file (document_of (page), to);
  else if (page != NULL)
    adw_tab_view_close_page (self->tabs, page);
}

static void
on_stop_answered (PlbWindow *self)
{
  self->stop_question = NULL;
}

static AdwMessageDialog *
ask_to_stop (PlbWindow *self)
{
  AdwMessageDialog *dialog = plb_question_new (GTK_WIDGET (self), _ ("Stop the Capture?"),
                                               _ ("Everything recorded so far is kept."),
                                               _ ("_Keep Recording"), _ ("_Stop"), ADW_RESPONSE_DESTRUCTIVE);

  self->stop_question = dialog;
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_stop_answered), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
  return dialog;
}

static void
finish_closing_tab (AdwTabView *tabs, AdwTabPage *page, gboolean confirmed)
{
  if (confirmed)
    plb_document_stop (document_of (page));
  adw_tab_view_close_page_finish (tabs, page, confirmed);
}

static void
on_close_tab_answered (AdwTabPage *page, const char *response)
{
  GtkWidget *tabs = gtk_widget_get_ancestor (adw_tab_page_get_child (page), ADW_TYPE_TAB_VIEW);

  if (tabs != NULL)
    finish_closing_tab (ADW_TAB_VIEW (tabs), page, g_str_equal (response, "accept"));
}

static gboolean
on_close_tab (PlbWindow *self, AdwTabPage *page)
{
  if (is_recording (page))
    g_signal_connect_object (ask_to_stop (self), "response", G_CALLBACK (on_close_tab_answered), page,
                             G_CONNECT_SWAPPED);
  else
    finish_closing_tab (self->tabs, page, page != self->start_page);
  return GDK_EVENT_STOP;
}

void
plb_window_stop_and_close (PlbWindow *self)
{
  if (self->start_page == NULL)
    return;

  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++)
    {
      PlbDocument *document = document_of (adw_tab_view_get_nth_page (self->tabs, i));

      if (document != NULL)
        plb_document_stop (document);
    }
  gtk_window_destroy (GTK_WINDOW (self));
}

static gboolean
close_when_idle (gpointer user_data)
{
  plb_window_stop_and_close (user_data);
  return G_SOURCE_REMOVE;
}

/* The dialog is still answering, and would be left with a freed parent. */
static void
on_quit_accepted (PlbWindow *self)
{
  g_idle_add_full (G_PRIORITY_DEFAULT, close_when_idle, g_object_ref (self), g_object_unref);
}

static gboolean
plb_window_close_request (GtkWindow *window)
{
  PlbWindow *self = PLB_WINDOW (window);

  if (self->stop_question != NULL)
    return GDK_EVENT_STOP;

  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++)
    if (is_recording (adw_tab_view_get_nth_page (self->tabs, i)))
      {
        g_signal_connect_object (ask_to_stop (self), "response::accept", G_CALLBACK (on_quit_accepted), self,
                                 G_CONNECT_SWAPPED);
        return GDK_EVENT_STOP;
      }
  plb_window_stop_and_close (self);
  return GDK_EVENT_STOP;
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
  gtk_widget_class_bind_template_callback (widget_class, on_close_tab);
  gtk_widget_class_bind_template_callback (widget_class, on_sidebar_toggled);
  gtk_widget_class_bind_template_callback (widget_class, place_sidebar);
  gtk_widget_class_bind_template_callback (widget_class, plb_window_open);
}

static void
add_start_tab (PlbWindow *self)
{
  g_autoptr (GIcon) icon = g_themed_icon_new ("go-home-symbolic");

  self->start = PLB_START_VIEW (plb_start_view_new ());
  g_signal_connect_swapped (self->start, "capture-requested", G_CALLBACK (plb_window_record), self);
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

  plb_window_add_actions (self);
  add_start_tab (self);
  gtk_event_controller_set_propagation_phase (tab_guard, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (tab_guard, "event", G_CALLBACK (keep_tab_in_bar), self);
  gtk_widget_add_controller (self->tab_bar, tab_guard);
  g_signal_connect_swapped (drop, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self->flap), GTK_EVENT_CONTROLLER (drop));
  g_signal_connect_object (plb_sidebar_get_library (self->sidebar), "moved", G_CALLBACK (on_file_moved), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect (self, "notify::is-active", G_CALLBACK (on_activity_changed), NULL);
}

PlbWindow *
plb_window_new (GtkApplication *application)
{
  return g_object_new (PLB_TYPE_WINDOW, "application", application, NULL);
}
