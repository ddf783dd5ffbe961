#include "config.h"

#include "app/library/sidebar.h"

#include <glib/gi18n.h>

#include "app/library/sidebar-row.h"
#include "app/widgets.h"

struct _PlbSidebar
{
  GtkBox parent_instance;

  GtkEditable *search;
  GtkStack *stack;
  GtkListBox *list;

  PlbLibrary *library;
  GtkFilter *filter;
  GListModel *shown;
  GFile *current;
};

G_DEFINE_FINAL_TYPE (PlbSidebar, plb_sidebar, GTK_TYPE_BOX)

static guint file_activated_signal;

static PlbEntry *
entry_of (GtkListBoxRow *row)
{
  return plb_sidebar_row_get_entry (PLB_SIDEBAR_ROW (row));
}

static gboolean
is_same_day (GDateTime *a, GDateTime *b)
{
  return g_date_time_get_year (a) == g_date_time_get_year (b)
         && g_date_time_get_day_of_year (a) == g_date_time_get_day_of_year (b);
}

static char *
dup_heading (GtkListBoxRow *row)
{
  GDateTime *date = entry_of (row)->date;
  g_autoptr (GDateTime) today = g_date_time_new_now_local ();
  g_autoptr (GDateTime) yesterday = g_date_time_add_days (today, -1);

  if (date == NULL)
    return g_strdup (_ ("Unavailable"));
  if (is_same_day (date, today))
    return g_strdup (_ ("Today"));
  if (is_same_day (date, yesterday))
    return g_strdup (_ ("Yesterday"));
  /* Translators: the day of a capture; see g_date_time_format(). */
  return g_date_time_format (date, _ ("%-d %B %Y"));
}

static void
update_header (GtkListBoxRow *row, GtkListBoxRow *before, gpointer unused)
{
  g_autofree char *heading = dup_heading (row);
  g_autofree char *previous = before != NULL ? dup_heading (before) : NULL;
  GtkWidget *header = gtk_list_box_row_get_header (row);

  if (g_strcmp0 (heading, previous) == 0)
    gtk_list_box_row_set_header (row, NULL);
  else if (header != NULL)
    gtk_label_set_text (GTK_LABEL (header), heading);
  else
    {
      header = GTK_WIDGET (plb_list_label_new ("day"));
      gtk_label_set_text (GTK_LABEL (header), heading);
      gtk_list_box_row_set_header (row, header);
    }
}

static void
mark_current (PlbSidebar *self)
{
  GtkListBoxRow *row;

  for (int i = 0; (row = gtk_list_box_get_row_at_index (self->list, i)) != NULL; i++)
    if (self->current != NULL && g_file_equal (entry_of (row)->file, self->current))
      gtk_widget_set_state_flags (GTK_WIDGET (row), GTK_STATE_FLAG_SELECTED, FALSE);
    else
      gtk_widget_unset_state_flags (GTK_WIDGET (row), GTK_STATE_FLAG_SELECTED);
}

static void
update (PlbSidebar *self)
{
  gboolean is_empty = plb_library_is_empty (self->library);
  gboolean no_results
      = g_list_model_get_n_items (self->shown) == 0 && gtk_editable_get_text (self->search)[0] != '\0';

  gtk_widget_set_visible (GTK_WIDGET (self->search), !is_empty);
  plb_stack_show_only (self->stack, is_empty ? "empty" : no_results ? "no-results" : "list");
  mark_current (self);
}

static gboolean
matches_search (gpointer entry, gpointer search)
{
  return plb_entry_matches (entry, gtk_editable_get_text (search));
}

static void
on_search_changed (PlbSidebar *self)
{
  gtk_filter_changed (self->filter, GTK_FILTER_CHANGE_DIFFERENT);
  update (self);
}

static void
on_search_stopped (PlbSidebar *self)
{
  gtk_editable_set_text (self->search, "");
}

static void
on_row_activated (PlbSidebar *self, GtkListBoxRow *row)
{
  g_autoptr (GFile) file = g_object_ref (entry_of (row)->file);

  g_signal_emit (self, file_activated_signal, 0, file);
}

static void
on_search_activated (PlbSidebar *self)
{
  GtkListBoxRow *row;

  on_search_changed (self);
  row = gtk_list_box_get_row_at_index (self->list, 0);
  if (row != NULL)
    on_row_activated (self, row);
}

static GtkWidget *
create_row (gpointer entry, gpointer library)
{
  return plb_sidebar_row_new (entry, library);
}

static void
plb_sidebar_map (GtkWidget *widget)
{
  PlbSidebar *self = PLB_SIDEBAR (widget);

  GTK_WIDGET_CLASS (plb_sidebar_parent_class)->map (widget);
  plb_library_refresh (self->library);
  /* Today may have become yesterday. */
  gtk_list_box_invalidate_headers (self->list);
}

static void
plb_sidebar_dispose (GObject *object)
{
  PlbSidebar *self = PLB_SIDEBAR (object);

  if (self->library != NULL)
    {
      g_signal_handlers_disconnect_by_data (plb_library_get_entries (self->library), self);
      gtk_filter_list_model_set_model (GTK_FILTER_LIST_MODEL (self->shown), NULL);
    }
  g_clear_object (&self->shown);
  g_clear_object (&self->library);
  g_clear_object (&self->current);
  G_OBJECT_CLASS (plb_sidebar_parent_class)->dispose (object);
}

static void
plb_sidebar_class_init (PlbSidebarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_sidebar_dispose;
  widget_class->map = plb_sidebar_map;
  file_activated_signal = g_signal_new ("file-activated", PLB_TYPE_SIDEBAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                        NULL, G_TYPE_NONE, 1, G_TYPE_FILE);

  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/sidebar.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbSidebar, search);
  gtk_widget_class_bind_template_child (widget_class, PlbSidebar, stack);
  gtk_widget_class_bind_template_child (widget_class, PlbSidebar, list);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_stopped);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
plb_sidebar_init (PlbSidebar *self)
{
  GListModel *entries;

  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
  self->library = plb_library_new ();
  entries = plb_library_get_entries (self->library);
  self->filter = GTK_FILTER (gtk_custom_filter_new (matches_search, self->search, NULL));
  self->shown = G_LIST_MODEL (gtk_filter_list_model_new (g_object_ref (entries), self->filter));

  gtk_list_box_set_header_func (self->list, update_header, NULL, NULL);
  gtk_list_box_bind_model (self->list, self->shown, create_row, self->library, NULL);
  g_signal_connect_data (entries, "items-changed", G_CALLBACK (update), self, NULL,
                         G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  update (self);
}

PlbLibrary *
plb_sidebar_get_library (PlbSidebar *self)
{
  return self->library;
}

void
plb_sidebar_set_current (PlbSidebar *self, GFile *file)
{
  if (g_set_object (&self->current, file))
    mark_current (self);
}

void
plb_sidebar_focus_search (PlbSidebar *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
}
