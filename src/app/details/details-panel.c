#include "config.h"

#include <glib/gi18n.h>

#include "app/details/captions.h"
#include "app/details/details-private.h"
#include "app/details/pace.h"
#include "app/widgets.h"

#define PAGE_SEARCH_CHARS 14

G_DEFINE_FINAL_TYPE (PlbDetailsPanel, plb_details_panel, GTK_TYPE_BOX)

gboolean
plb_details_has_selection (PlbDetailsPanel *self)
{
  return self->range.start_ns != G_MININT64;
}

void
plb_details_set_busy (PlbDetailsPanel *self, gboolean is_busy)
{
  gtk_widget_set_visible (GTK_WIDGET (self->spinner), is_busy);
  gtk_widget_set_opacity (GTK_WIDGET (self->stack), is_busy ? 0.5 : 1);
}

static void
show_profile_state (PlbDetailsPanel *self)
{
  PlbProfileState state = plb_profile_pane_get_state (self->profile);

  if (plb_details_get_view (self) != NULL)
    return;
  plb_details_set_busy (self, state.is_busy);
  plb_label_show_text (self->count_label, state.status);
  plb_label_show_text (self->loss_label, state.losses);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "details.export", state.can_export);
}

static void
refresh (PlbDetailsPanel *self)
{
  g_clear_handle_id (&self->follow_source, g_source_remove);
  plb_details_tables_refresh (self);
  if (plb_details_get_view (self) != NULL)
    return;
  self->last_page = gtk_drop_down_get_selected (self->chooser) - self->first_page;
  plb_profile_pane_set (self->profile, self->last_page, self->range, gtk_editable_get_text (self->search));
  plb_label_show_text (self->summary_label, NULL);
  plb_stack_show_only (self->stack, "profile");
  show_profile_state (self);
}

static void
fit_bar (PlbDetailsPanel *self)
{
  const PlbProfilePageInterface *page = plb_details_get_page (self);
  const char *search_hint = page != NULL ? _ (page->search_hint) : _ ("Search table");
  const char *export_label = page != NULL ? _ (page->export_label) : _ ("Export Table");

  gtk_widget_set_visible (GTK_WIDGET (self->filters), page != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->controls), page != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->sort_button), page == NULL);
  /* A profile's bar has more to hold. */
  if (page != NULL)
    gtk_button_set_icon_name (GTK_BUTTON (self->clear_button), "edit-clear-symbolic");
  else
    gtk_button_set_label (GTK_BUTTON (self->clear_button), _ ("Clear Selection"));
  gtk_widget_set_tooltip_text (self->clear_button, page != NULL ? _ ("Clear Selection") : NULL);
  gtk_accessible_reset_relation (GTK_ACCESSIBLE (self->clear_button), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  plb_set_accessible_name (self->clear_button, _ ("Clear Selection"));
  g_object_set (self->search, "placeholder-text", search_hint, "max-width-chars",
                page != NULL ? PAGE_SEARCH_CHARS : -1, NULL);
  plb_set_accessible_name (self->search, search_hint);
  gtk_widget_set_tooltip_text (self->export_button, export_label);
  plb_set_accessible_name (self->export_button, export_label);
}

static void
on_choice_changed (PlbDetailsPanel *self)
{
  if (self->is_retitling)
    return;
  self->was_chosen = TRUE;
  fit_bar (self);
  refresh (self);
  if (plb_details_panel_shows_profile (self))
    g_signal_emit_by_name (self, "make-room");
}

static void
show_deriving (PlbDetailsPanel *self)
{
  plb_label_show_text (self->busy_label, plb_document_is_deriving (self->document)
                                             ? _ ("Working out the derived counters…")
                                             : NULL);
}

static void
on_follow_due (gpointer user_data)
{
  PlbDetailsPanel *self = user_data;

  self->follow_source = 0;
  refresh (self);
}

static void
show_range (PlbDetailsPanel *self)
{
  g_autofree char *text = plb_caption_range (plb_details_has_selection (self) ? &self->range : NULL);

  gtk_label_set_text (self->range_label, text);
  if (!plb_details_has_selection (self) && gtk_widget_has_focus (self->clear_button))
    gtk_widget_grab_focus (GTK_WIDGET (self->chooser));
  gtk_widget_set_visible (self->clear_button, plb_details_has_selection (self));
}

void
plb_details_panel_set_selection (PlbDetailsPanel *self, const PlbRange *selection)
{
  PlbRange range = selection != NULL ? *selection : PLB_WHOLE_CAPTURE;

  if (range.start_ns == self->range.start_ns && range.end_ns == self->range.end_ns)
    return;
  self->range = range;
  show_range (self);
  if (self->follow_source == 0)
    self->follow_source = g_timeout_add_once (PLB_FOLLOW_MS, on_follow_due, self);
}

static void
on_export (GtkWidget *widget, const char *action, GVariant *unused)
{
  PlbDetailsPanel *self = PLB_DETAILS_PANEL (widget);

  if (plb_details_get_view (self) != NULL)
    plb_details_tables_export (self);
  else
    plb_profile_pane_export (self->profile);
}

/* A search might hide the function that the user is after. */
static void
on_show_page (GtkWidget *widget, const char *action, GVariant *name)
{
  PlbDetailsPanel *self = PLB_DETAILS_PANEL (widget);

  gtk_editable_set_text (self->search, "");
  plb_details_choose_page (self, g_variant_get_string (name, NULL));
  plb_details_enter (self);
}

static void
on_all_threads (GtkWidget *widget, const char *action, GVariant *unused)
{
  plb_profile_pane_set_thread (PLB_DETAILS_PANEL (widget)->profile, NULL);
}

static void
on_copy_function (GtkWidget *widget, const char *action, GVariant *unused)
{
  const char *name = plb_profile_pane_get_function (PLB_DETAILS_PANEL (widget)->profile);

  if (name != NULL)
    gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), name);
}

static void
on_enlarge_toggled (PlbDetailsPanel *self, GtkToggleButton *button)
{
  g_signal_emit_by_name (self, "enlarge", gtk_toggle_button_get_active (button));
}

static void
on_clear_selection (GtkWidget *widget, const char *action, GVariant *unused)
{
  g_signal_emit_by_name (widget, "clear-selection");
}

static void
on_collapse_clicked (PlbDetailsPanel *self)
{
  g_signal_emit_by_name (self, "collapse");
}

void
plb_details_enter (PlbDetailsPanel *self)
{
  GtkWidget *body = plb_details_get_view (self) != NULL ? GTK_WIDGET (plb_details_get_table_view (self))
                                                        : GTK_WIDGET (self->profile);

  if (gtk_widget_get_mapped (body))
    gtk_widget_grab_focus (body);
}

static gboolean
on_search_down (GtkWidget *search, GVariant *unused, gpointer self)
{
  plb_details_enter (self);
  return GDK_EVENT_STOP;
}

static gboolean
on_search_entered (GtkWidget *search, GVariant *unused, gpointer user_data)
{
  PlbDetailsPanel *self = user_data;

  if (plb_details_get_view (self) != NULL)
    plb_details_enter (self);
  else
    plb_profile_pane_find_next (self->profile);
  return GDK_EVENT_STOP;
}

static void
on_search_stopped (GtkEditable *search)
{
  gtk_editable_set_text (search, "");
}

static void
plb_details_panel_map (GtkWidget *widget)
{
  PlbDetailsPanel *self = PLB_DETAILS_PANEL (widget);

  GTK_WIDGET_CLASS (plb_details_panel_parent_class)->map (widget);
  if (self->outdated)
    refresh (self);
}

static void
plb_details_panel_unmap (GtkWidget *widget)
{
  PlbDetailsPanel *self = PLB_DETAILS_PANEL (widget);

  plb_details_tables_stop (self);
  GTK_WIDGET_CLASS (plb_details_panel_parent_class)->unmap (widget);
}

static void
plb_details_panel_dispose (GObject *object)
{
  PlbDetailsPanel *self = PLB_DETAILS_PANEL (object);

  if (self->document != NULL)
    g_signal_handlers_disconnect_by_data (self->document, self);
  g_clear_pointer (&self->menu, gtk_widget_unparent);
  G_OBJECT_CLASS (plb_details_panel_parent_class)->dispose (object);
  plb_details_tables_stop (self);
  g_clear_handle_id (&self->follow_source, g_source_remove);
  g_clear_pointer (&self->shown, plb_listing_unref);
  g_clear_pointer (&self->to_export, plb_listing_unref);
  g_clear_object (&self->document);
}

static void
plb_details_panel_class_init (PlbDetailsPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_details_panel_dispose;
  widget_class->map = plb_details_panel_map;
  widget_class->unmap = plb_details_panel_unmap;
  plb_class_add_signal_with (klass, "jump", G_TYPE_POINTER);
  plb_class_add_signal (klass, "clear-selection");
  plb_class_add_signal (klass, "collapse");
  plb_class_add_signal (klass, "make-room");
  plb_class_add_signal_with (klass, "enlarge", G_TYPE_BOOLEAN);
  gtk_widget_class_install_action (widget_class, "details.show-page", "s", on_show_page);
  gtk_widget_class_install_action (widget_class, "details.all-threads", NULL, on_all_threads);
  gtk_widget_class_install_action (widget_class, "details.clear-selection", NULL, on_clear_selection);
  gtk_widget_class_install_action (widget_class, "details.copy-function", NULL, on_copy_function);
  gtk_widget_class_install_action (widget_class, "details.export", NULL, on_export);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_e, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                       "details.export", NULL);

  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/details-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, chooser);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, titles);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, range_label);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, clear_button);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, spinner);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, busy_label);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, count_label);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, summary_label);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, search);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, sort_button);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, stack);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, filters);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, loss_label);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, controls);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, export_button);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, empty);
  gtk_widget_class_bind_template_callback (widget_class, refresh);
  gtk_widget_class_bind_template_callback (widget_class, on_enlarge_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_collapse_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_search_stopped);
}

static void
plb_details_panel_init (PlbDetailsPanel *self)
{
  self->range = PLB_WHOLE_CAPTURE;
  self->outdated = TRUE;
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_catch_key (GTK_WIDGET (self->search), "Down", on_search_down, self);
  plb_catch_key (GTK_WIDGET (self->search), "Return", on_search_entered, self);
  /* It is the button inside that takes the focus. */
  plb_set_accessible_name (gtk_widget_get_first_child (GTK_WIDGET (self->chooser)), _ ("Choose a Table"));
  show_range (self);
  plb_details_menu_set_up (self);
}

PlbDetailsPanel *
plb_details_panel_new (PlbDocument *document)
{
  PlbDetailsPanel *self = g_object_new (PLB_TYPE_DETAILS_PANEL, NULL);

  self->document = g_object_ref (document);
  self->profile = plb_profile_pane_new (document, self->filters, self->controls);
  gtk_stack_add_named (self->stack, GTK_WIDGET (self->profile), "profile");
  plb_details_list_choices (self);
  plb_details_retitle_choices (self);
  g_signal_connect_swapped (self->chooser, "notify::selected", G_CALLBACK (on_choice_changed), self);
  plb_details_tables_set_up (self);
  fit_bar (self);
  plb_details_choose_first_page (self);
  g_signal_connect_object (self->profile, "changed", G_CALLBACK (show_profile_state), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (document, "settled", G_CALLBACK (plb_details_retitle_choices), self);
  g_signal_connect_swapped (document, "grown", G_CALLBACK (plb_details_retitle_choices), self);
  g_signal_connect_swapped (document, "settled", G_CALLBACK (plb_details_choose_first_page), self);
  g_signal_connect_swapped (document, "settled", G_CALLBACK (plb_details_tables_refresh), self);
  g_signal_connect_swapped (document, "changed", G_CALLBACK (plb_details_tables_follow_growth), self);
  g_signal_connect_swapped (document, "changed", G_CALLBACK (show_deriving), self);
  g_signal_connect_swapped (document, "grown", G_CALLBACK (plb_details_tables_follow_growth), self);
  return self;
}

void
plb_details_panel_show_end (PlbDetailsPanel *self, const PlbView *view)
{
  self->to_show_end = view;
  gtk_editable_set_text (self->search, "");
  plb_details_choose_view (self, view);
  if (plb_details_has_selection (self))
    g_signal_emit_by_name (self, "clear-selection");
  refresh (self);
}

void
plb_details_panel_show_thread (PlbDetailsPanel *self, int tid)
{
  g_autofree char *thread = g_strdup_printf ("%d", tid);

  plb_profile_pane_set_thread (self->profile, thread);
  if (plb_details_get_view (self) != NULL)
    gtk_widget_activate_action (GTK_WIDGET (self), "details.show-page", "s",
                                plb_profile_pane_get_page (self->profile, self->last_page)->name);
}

gboolean
plb_details_panel_shows_profile (PlbDetailsPanel *self)
{
  return plb_details_get_page (self) != NULL;
}

void
plb_details_panel_focus_search (PlbDetailsPanel *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
}
