#include "config.h"

#include <glib/gi18n.h>

#include "analysis/tracks.h"
#include "app/capture/capture-view-private.h"
#include "app/capture/timeline-input.h"
#include "app/widgets.h"

#define DETAILS_SHARE 0.3
/* The details yield down to this share for the sake of six charts. */
#define MIN_DETAILS_SHARE 0.26
/* A profile takes half of the height, and at least this. */
#define PROFILE_HEIGHT 270
#define ONE_CHART (PLB_HEADER_HEIGHT + PLB_GROUP_HEIGHT + PLB_CHART_HEIGHT)
#define SIX_CHARTS (PLB_HEADER_HEIGHT + PLB_GROUP_HEIGHT + 6 * PLB_CHART_HEIGHT)

G_DEFINE_FINAL_TYPE (PlbCaptureView, plb_capture_view, GTK_TYPE_BOX)

PlbTimeline *
plb_capture_view_get_timeline (PlbCaptureView *self)
{
  return plb_timeline_view_get_timeline (self->view);
}

static gboolean
has_timeline (PlbCaptureView *self)
{
  return !plb_capture_is_timeless (plb_document_get_capture (self->document));
}

static void
explain_no_charts (PlbCaptureView *self)
{
  const char *filter = gtk_editable_get_text (self->filter);
  g_autofree char *no_results = g_strdup_printf (_ ("No Results for “%s”"), filter);

  gtk_widget_set_visible (self->show_hidden, self->n_hidden > 0);
  if (filter[0] != '\0')
    plb_status_page_set_text (self->no_charts, no_results,
                              _ ("Tracks are found by title, group, id or thread."));
  else if (self->n_hidden > 0)
    plb_status_page_set_text (self->no_charts, _ ("All Tracks Are Hidden"), "");
  else if (plb_document_is_live (self->document))
    plb_status_page_set_text (self->no_charts, _ ("Waiting for Counters"), "");
  else
    plb_status_page_set_text (self->no_charts, _ ("No Counters"),
                              _ ("This capture holds none. Its warnings may say why."));
}

static void
count_hidden (PlbCaptureView *self)
{
  g_autoptr (GPtrArray) hidden = plb_timeline_list_hidden (plb_capture_view_get_timeline (self));
  g_autofree char *label = NULL;

  if (hidden->len == self->n_hidden)
    return;
  self->n_hidden = hidden->len;
  label = g_strdup_printf (ngettext ("Trac_ks (%u Hidden)", "Trac_ks (%u Hidden)", hidden->len), hidden->len);
  gtk_menu_button_set_label (self->tracks, hidden->len > 0 ? label : _ ("Trac_ks"));
}

static void
on_timeline_changed (PlbCaptureView *self)
{
  const PlbTimeline *timeline = plb_capture_view_get_timeline (self);
  const PlbViewport *viewport = &timeline->viewport;
  gboolean has_charts = timeline->layout.rows->len > 0;
  gboolean has_selection = plb_timeline_has_selection (timeline);

  gtk_widget_set_visible (GTK_WIDGET (self->follow), viewport->live);
  gtk_toggle_button_set_active (self->follow, plb_viewport_is_following (viewport));
  plb_capture_view_enable (self, "zoom-in", plb_viewport_can_zoom_in (viewport));
  plb_capture_view_enable (self, "zoom-out", plb_viewport_can_zoom_out (viewport));
  plb_capture_view_enable (self, "fit", viewport->mode != PLB_VIEWPORT_FIT);
  plb_capture_view_enable (self, "fit-selection", has_selection);
  if (self->selection.start_ns != timeline->selection.start_ns
      || self->selection.end_ns != timeline->selection.end_ns)
    {
      self->selection = timeline->selection;
      plb_details_panel_set_selection (self->details, has_selection ? &self->selection : NULL);
    }
  count_hidden (self);
  if (!has_charts)
    explain_no_charts (self);
  plb_stack_show_only (self->charts, has_charts ? "timeline" : "empty");
}

static void
on_follow_toggled (PlbCaptureView *self)
{
  PlbViewport *viewport = &plb_capture_view_get_timeline (self)->viewport;
  gboolean following = gtk_toggle_button_get_active (self->follow);

  if (following == plb_viewport_is_following (viewport))
    return;
  plb_viewport_set_following (viewport, following);
  plb_timeline_view_refresh (self->view);
}

static void
on_filter_changed (PlbCaptureView *self)
{
  const char *filter = gtk_editable_get_text (self->filter);

  /* The entry also reports what a jump has cleared, and filtering again would scroll away. */
  if (g_strcmp0 (filter, self->applied_filter) == 0)
    return;
  g_free (self->applied_filter);
  self->applied_filter = g_strdup (filter);
  plb_timeline_set_filter (plb_capture_view_get_timeline (self), filter);
  plb_timeline_view_refresh (self->view);
}

/* The entry reports a change only after a pause, and the next key is meant for the filtered rows. */
static void
on_filter_entered (PlbCaptureView *self)
{
  on_filter_changed (self);
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
on_filter_stopped (PlbCaptureView *self)
{
  gtk_editable_set_text (self->filter, "");
  on_filter_entered (self);
}

void
plb_capture_view_focus_search (PlbCaptureView *self)
{
  if (!has_timeline (self)
      || (gtk_widget_get_state_flags (GTK_WIDGET (self->details)) & GTK_STATE_FLAG_FOCUS_WITHIN))
    plb_details_panel_focus_search (self->details);
  else
    gtk_widget_grab_focus (GTK_WIDGET (self->filter));
}

void
plb_capture_view_focus_after (PlbCaptureView *self, gpointer popover)
{
  g_signal_connect_object (popover, "closed", G_CALLBACK (gtk_widget_grab_focus), self->view,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

void
plb_capture_view_reveal (PlbCaptureView *self, const PlbTrack *track, PlbRange range)
{
  if (!plb_timeline_reveal (plb_capture_view_get_timeline (self), track, range))
    {
      g_free (self->applied_filter);
      self->applied_filter = g_strdup ("");
      gtk_editable_set_text (self->filter, "");
    }
  plb_timeline_view_refresh (self->view);
}

static void
on_jump (PlbCaptureView *self, const PlbPlace *place)
{
  plb_capture_view_reveal (self, place->track, place->has_range ? place->range : (PlbRange){ -1, -1 });
}

static void
on_clear_selection (PlbCaptureView *self)
{
  plb_timeline_select (plb_capture_view_get_timeline (self), 0, 0);
  plb_timeline_view_refresh (self->view);
}

static void
on_collapse (PlbCaptureView *self)
{
  gtk_toggle_button_set_active (self->details_toggle, FALSE);
}

/* The ruler and a chart stay, to select a range with. */
static void
on_enlarge (PlbCaptureView *self, gboolean is_large)
{
  int height = MAX (gtk_widget_get_height (GTK_WIDGET (self->paned)), 1);

  if (is_large)
    self->timeline_share = (double) gtk_paned_get_position (self->paned) / height;
  gtk_paned_set_position (self->paned, is_large ? ONE_CHART : (int) (self->timeline_share * height));
}

/* Just once, so that a height which the user then chooses stays. */
static void
make_room (PlbCaptureView *self)
{
  int height = gtk_widget_get_height (GTK_WIDGET (self->paned));
  int position = MAX (MIN (height / 2, height - PROFILE_HEIGHT), ONE_CHART);

  if (self->has_made_room || height <= 0)
    return;
  /* An import's charts are all there, and a profile alone has few. */
  if (plb_capture_is_import (plb_document_get_capture (self->document)))
    position = CLAMP (PLB_HEADER_HEIGHT + plb_capture_view_get_timeline (self)->layout.content_height,
                      ONE_CHART, position);
  self->has_made_room = TRUE;
  self->timeline_share = MIN (self->timeline_share, (double) position / height);
  gtk_paned_set_position (self->paned, MIN (position, gtk_paned_get_position (self->paned)));
}

static void
on_details_toggled (PlbCaptureView *self)
{
  gboolean shown = gtk_toggle_button_get_active (self->details_toggle) || !has_timeline (self);

  if (!shown && (gtk_widget_get_state_flags (GTK_WIDGET (self->details)) & GTK_STATE_FLAG_FOCUS_WITHIN))
    gtk_widget_grab_focus (GTK_WIDGET (self));
  gtk_widget_set_visible (GTK_WIDGET (self->details), shown);
}

static void
on_document_changed (PlbCaptureView *self)
{
  plb_notices_update (self->notices, self->document);
}

/* A capture that was read again has a new timeline. */
static void
on_document_settled (PlbCaptureView *self)
{
  if (self->applied_filter[0] == '\0')
    return;
  plb_timeline_set_filter (plb_capture_view_get_timeline (self), self->applied_filter);
  plb_timeline_view_refresh (self->view);
}

static void
on_document_edited (PlbCaptureView *self)
{
  plb_notices_set_remark (self->notices, NULL);
  plb_capture_view_dismiss_toast (self);
}

/* The paned's height is known only now. From here on it keeps the proportion by itself. */
static void
on_paned_sized (PlbCaptureView *self)
{
  int height = gtk_widget_get_height (GTK_WIDGET (self->paned));
  int position = (int) (height * (1 - DETAILS_SHARE));

  if (height <= 0)
    return;
  g_signal_handlers_disconnect_by_func (self->paned, on_paned_sized, self);
  if (SIX_CHARTS <= height * (1 - MIN_DETAILS_SHARE))
    position = MAX (position, SIX_CHARTS);
  gtk_paned_set_position (self->paned, position);
  if (plb_details_panel_shows_profile (self->details))
    make_room (self);
}

static gboolean
plb_capture_view_grab_focus (GtkWidget *widget)
{
  PlbCaptureView *self = PLB_CAPTURE_VIEW (widget);

  return has_timeline (self) && gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

static void
plb_capture_view_unmap (GtkWidget *widget)
{
  plb_capture_view_dismiss_toast (PLB_CAPTURE_VIEW (widget));
  GTK_WIDGET_CLASS (plb_capture_view_parent_class)->unmap (widget);
}

static void
plb_capture_view_dispose (GObject *object)
{
  PlbCaptureView *self = PLB_CAPTURE_VIEW (object);

  if (self->document != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->document, self);
      g_signal_handlers_disconnect_by_data (self->view, self);
    }
  g_clear_pointer (&self->menu, gtk_widget_unparent);
  g_clear_weak_pointer (&self->edit_toast);
  g_clear_object (&self->document);
  g_clear_object (&self->actions);
  g_clear_pointer (&self->applied_filter, g_free);
  G_OBJECT_CLASS (plb_capture_view_parent_class)->dispose (object);
}

static void
plb_capture_view_class_init (PlbCaptureViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_capture_view_dispose;
  widget_class->grab_focus = plb_capture_view_grab_focus;
  widget_class->unmap = plb_capture_view_unmap;

  g_type_ensure (PLB_TYPE_NOTICES);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/capture-view.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, notices);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, filter);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, templates);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, tracks);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, bookmarks);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, follow);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, details_toggle);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, paned);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, toolbar);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, charts);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, scroller);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, no_charts);
  gtk_widget_class_bind_template_child (widget_class, PlbCaptureView, show_hidden);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_stopped);
  gtk_widget_class_bind_template_callback (widget_class, on_follow_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_details_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_paned_sized);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_entered);
}

static void
plb_capture_view_init (PlbCaptureView *self)
{
  self->actions = G_ACTION_MAP (g_simple_action_group_new ());
  self->applied_filter = g_strdup ("");
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
}

PlbCaptureView *
plb_capture_view_new (PlbDocument *document)
{
  PlbCaptureView *self = g_object_new (PLB_TYPE_CAPTURE_VIEW, NULL);

  self->document = g_object_ref (document);
  self->view = plb_timeline_view_new (document);
  plb_timeline_show_first_view (plb_capture_view_get_timeline (self));
  self->details = plb_details_panel_new (document);
  gtk_scrolled_window_set_child (self->scroller, GTK_WIDGET (self->view));
  plb_timeline_input_watch_scrolling (self->view, GTK_WIDGET (self->charts));
  /* Beside the overview and the ruler it would take their drags. */
  gtk_widget_set_margin_top (gtk_scrolled_window_get_vscrollbar (self->scroller), PLB_HEADER_HEIGHT);
  gtk_paned_set_end_child (self->paned, GTK_WIDGET (self->details));
  gtk_widget_set_visible (self->toolbar, has_timeline (self));
  gtk_widget_set_visible (GTK_WIDGET (self->charts), has_timeline (self));

  plb_view_actions_set_up (self);
  plb_track_actions_set_up (self);
  plb_track_menus_set_up (self);
  plb_bookmark_actions_set_up (self);
  plb_template_menu_set_up (self);
  plb_export_dialog_set_up (self);
  plb_symbol_actions_set_up (self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "capture", G_ACTION_GROUP (self->actions));

  g_signal_connect_swapped (self->view, "changed", G_CALLBACK (on_timeline_changed), self);
  g_signal_connect_object (self->details, "jump", G_CALLBACK (on_jump), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->details, "clear-selection", G_CALLBACK (on_clear_selection), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->details, "enlarge", G_CALLBACK (on_enlarge), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->details, "make-room", G_CALLBACK (make_room), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->details, "collapse", G_CALLBACK (on_collapse), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (document, "changed", G_CALLBACK (on_document_changed), self);
  g_signal_connect_swapped (document, "settled", G_CALLBACK (on_document_settled), self);
  g_signal_connect_swapped (document, "edited", G_CALLBACK (on_document_edited), self);
  on_document_changed (self);
  on_timeline_changed (self);
  return self;
}
