#include "config.h"

#include "app/capture/capture-view.h"

#include <glib/gi18n.h>

#include "app/capture/notices.h"
#include "app/capture/timeline-input.h"
#include "app/details/details-panel.h"
#include "app/widgets.h"

#define DETAILS_SHARE 0.3

struct _PlbCaptureView
{
  GtkBox parent_instance;

  GtkEditable *filter;
  GtkToggleButton *follow;
  GtkWidget *zoom_out;
  GtkWidget *zoom_in;
  GtkWidget *fit;
  GtkToggleButton *details_toggle;
  GtkPaned *paned;
  GtkStack *charts;
  GtkScrolledWindow *scroller;
  AdwStatusPage *no_charts;

  PlbDocument *document;
  PlbTimelineView *view;
  PlbTimeline *timeline;
  PlbDetailsPanel *details;
  gboolean has_notices;
};

G_DEFINE_FINAL_TYPE (PlbCaptureView, plb_capture_view, GTK_TYPE_BOX)

static void
explain_no_charts (PlbCaptureView *self)
{
  const char *filter = gtk_editable_get_text (self->filter);
  g_autofree char *no_results = g_strdup_printf (_ ("No Results for “%s”"), filter);

  if (filter[0] != '\0')
    plb_status_page_set_text (self->no_charts, no_results,
                              _ ("Tracks are found by title, group, id or thread."));
  else if (plb_document_is_live (self->document))
    plb_status_page_set_text (self->no_charts, _ ("Waiting for Counters"), "");
  else
    plb_status_page_set_text (self->no_charts, _ ("No Counters"),
                              _ ("This capture holds none. Its warnings may say why."));
}

static void
on_timeline_changed (PlbCaptureView *self)
{
  const PlbViewport *viewport = &self->timeline->viewport;
  gboolean has_charts = self->timeline->layout.rows->len > 0;

  gtk_widget_set_visible (GTK_WIDGET (self->follow), viewport->live);
  gtk_toggle_button_set_active (self->follow, plb_viewport_is_following (viewport));
  gtk_widget_set_sensitive (self->zoom_in, viewport->span_ns > PLB_VIEWPORT_MIN_SPAN_NS);
  gtk_widget_set_sensitive (self->zoom_out, plb_viewport_can_zoom_out (viewport));
  gtk_widget_set_sensitive (self->fit, viewport->mode != PLB_VIEWPORT_FIT);
  if (!has_charts)
    explain_no_charts (self);
  plb_stack_show_only (self->charts, has_charts ? "timeline" : "empty");
}

static void
on_follow_toggled (PlbCaptureView *self)
{
  gboolean following = gtk_toggle_button_get_active (self->follow);

  if (following == plb_viewport_is_following (&self->timeline->viewport))
    return;
  plb_viewport_set_following (&self->timeline->viewport, following);
  plb_timeline_view_refresh (self->view);
}

static void
on_zoom_clicked (PlbCaptureView *self, GtkWidget *button)
{
  plb_viewport_zoom (&self->timeline->viewport, button == self->zoom_in ? PLB_ZOOM_STEP : 1 / PLB_ZOOM_STEP);
  plb_timeline_view_refresh (self->view);
}

void
plb_capture_view_fit (PlbCaptureView *self)
{
  plb_viewport_fit (&self->timeline->viewport);
  plb_timeline_view_refresh (self->view);
}

static void
on_filter_changed (PlbCaptureView *self)
{
  plb_timeline_set_filter (self->timeline, gtk_editable_get_text (self->filter));
  plb_timeline_view_refresh (self->view);
}

static void
on_filter_stopped (PlbCaptureView *self)
{
  gtk_editable_set_text (self->filter, "");
  on_filter_changed (self);
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

void
plb_capture_view_focus_search (PlbCaptureView *self)
{
  if (gtk_widget_get_state_flags (GTK_WIDGET (self->details)) & GTK_STATE_FLAG_FOCUS_WITHIN)
    plb_details_panel_focus_search (self->details);
  else
    gtk_widget_grab_focus (GTK_WIDGET (self->filter));
}

void
plb_capture_view_toggle_details (PlbCaptureView *self)
{
  gtk_toggle_button_set_active (self->details_toggle, !gtk_toggle_button_get_active (self->details_toggle));
}

static void
on_show_log (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PlbCaptureView *self = PLB_CAPTURE_VIEW (widget);

  plb_details_panel_show_end (self->details, &plb_log_view);
  gtk_toggle_button_set_active (self->details_toggle, TRUE);
}

static void
on_document_changed (PlbCaptureView *self)
{
  gboolean live = plb_document_is_live (self->document);

  if (plb_timeline_update (self->timeline, live))
    plb_timeline_view_refresh (self->view);
  if (!live && !self->has_notices)
    {
      plb_notices_prepend (GTK_BOX (self), self->document);
      self->has_notices = TRUE;
    }
}

/* The paned's height is known only now. From here on it keeps the proportion by itself. */
static void
on_paned_sized (PlbCaptureView *self)
{
  int height = gtk_widget_get_height (GTK_WIDGET (self->paned));

  if (height <= 0)
    return;
  g_signal_handlers_disconnect_by_func (self->paned, on_paned_sized, self);
  gtk_paned_set_position (self->paned, (int) (height * (1 - DETAILS_SHARE)));
}

static gboolean
plb_capture_view_grab_focus (GtkWidget *widget)
{
  PlbCaptureView *self = PLB_CAPTURE_VIEW (widget);

  return gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

static void
plb_capture_view_dispose (GObject *object)
{
  PlbCaptureView *self = PLB_CAPTURE_VIEW (object);

  if (self->document != NULL)
    g_signal_handlers_disconnect_by_data (self->document, self);
  g_clear_object (&self->document);
  G_OBJECT_CLASS (plb_capture_view_parent_class)->dispose (object);
}

static void
plb_capture_view_class_init (PlbCaptureViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_capture_view_dispose;
  widget_class->grab_focus = plb_capture_view_grab_focus;
  gtk_widget_class_install_action (widget_class, "capture.show-log", NULL, on_show_log);

  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/capture-view.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, filter);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, follow);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, zoom_out);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, zoom_in);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, fit);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, details_toggle);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, paned);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, charts);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, scroller);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, no_charts);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_stopped);
  gtk_widget_class_bind_template_callback (widget_class, on_follow_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_zoom_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_paned_sized);
  gtk_widget_class_bind_template_callback (widget_class, plb_capture_view_fit);
  gtk_widget_class_bind_template_callback (widget_class, plb_capture_view_grab_focus);
}

static void
plb_capture_view_init (PlbCaptureView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
}

PlbCaptureView *
plb_capture_view_new (PlbDocument *document)
{
  PlbCaptureView *self = g_object_new (PLB_TYPE_CAPTURE_VIEW, NULL);

  self->document = g_object_ref (document);
  self->view = plb_timeline_view_new (plb_document_get_capture (document));
  self->timeline = plb_timeline_view_get_timeline (self->view);
  self->details = plb_details_panel_new (document);
  gtk_scrolled_window_set_child (self->scroller, GTK_WIDGET (self->view));
  gtk_paned_set_end_child (self->paned, GTK_WIDGET (self->details));
  g_object_bind_property (self->details_toggle, "active", self->details, "visible", G_BINDING_SYNC_CREATE);

  g_signal_connect_object (self->view, "changed", G_CALLBACK (on_timeline_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (document, "changed", G_CALLBACK (on_document_changed), self);
  g_signal_connect_swapped (document, "grown", G_CALLBACK (on_document_changed), self);
  on_document_changed (self);
  on_timeline_changed (self);
  return self;
}
