#include "config.h"

#include "app/details/details-panel.h"

#include <glib/gi18n.h>

#include "app/details/table-view.h"
#include "app/widgets.h"

#define LIVE_REFRESH_MS 1000
/* A recording on this computer should see little of us: rest this many times as long as a table took. */
#define REST_FACTOR 20

struct _PlbDetailsPanel
{
  GtkBox parent_instance;

  GtkDropDown *chooser;
  GtkStringList *titles;
  GtkEditable *search;
  GtkStack *stack;
  AdwStatusPage *empty;

  PlbDocument *document;
  gboolean outdated;
  gboolean building;
  const PlbView *to_show_end;
  guint rest_source;
};

G_DEFINE_FINAL_TYPE (PlbDetailsPanel, plb_details_panel, GTK_TYPE_BOX)

typedef struct
{
  GWeakRef panel;
  PlbCapture *capture;
  const PlbView *view;
  char *search;
  PlbSort sort;
  gint64 began_us;

  PlbTable *table;
  GArray *order;
} Job;

static void refresh (PlbDetailsPanel *self);

static void
free_job (gpointer data)
{
  Job *job = data;

  g_weak_ref_clear (&job->panel);
  g_object_unref (job->capture);
  g_object_unref (job->table);
  g_array_unref (job->order);
  g_free (job->search);
  g_free (job);
}

static void
build_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  Job *job = task_data;

  job->table = job->view->build (job->capture, G_MININT64, G_MAXINT64);
  job->order = plb_row_order (job->table, job->search, job->sort);
  g_task_return_boolean (task, TRUE);
}

static PlbTableView *
table_view_for (PlbDetailsPanel *self, const PlbView *view)
{
  return PLB_TABLE_VIEW (gtk_stack_get_child_by_name (self->stack, view->name));
}

static void
explain_emptiness (PlbDetailsPanel *self, const Job *job)
{
  g_autofree char *no_results = g_strdup_printf (_ ("No Results for “%s”"), job->search);

  if (plb_table_get_n_rows (job->table) > 0)
    plb_status_page_set_text (self->empty, no_results, "");
  else
    plb_status_page_set_text (self->empty, _ ("Nothing to List"), _ (job->view->why_empty));
}

static gboolean
on_rested (gpointer user_data)
{
  PlbDetailsPanel *self = user_data;

  self->rest_source = 0;
  refresh (self);
  return G_SOURCE_REMOVE;
}

static void
on_built (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Job *job = g_task_get_task_data (G_TASK (result));
  g_autoptr (PlbDetailsPanel) self = g_weak_ref_get (&job->panel);
  gint64 took_ms = (g_get_monotonic_time () - job->began_us) / 1000;

  if (self == NULL || self->document == NULL)
    return;

  self->building = FALSE;
  plb_table_view_set_rows (table_view_for (self, job->view), job->table, job->order);
  if (job->order->len == 0)
    explain_emptiness (self, job);
  plb_stack_show_only (self->stack, job->order->len > 0 ? job->view->name : "empty");

  if (job->view == self->to_show_end)
    plb_table_view_show_last_row (table_view_for (self, g_steal_pointer (&self->to_show_end)));

  if (self->outdated)
    refresh (self);
  else if (plb_document_is_live (self->document))
    self->rest_source = g_timeout_add (MAX (LIVE_REFRESH_MS, took_ms * REST_FACTOR), on_rested, self);
}

static void
refresh (PlbDetailsPanel *self)
{
  g_autoptr (GTask) task = NULL;
  Job *job;

  g_clear_handle_id (&self->rest_source, g_source_remove);
  self->outdated = self->building || !gtk_widget_get_mapped (GTK_WIDGET (self));
  if (self->outdated)
    return;

  job = g_new0 (Job, 1);
  g_weak_ref_init (&job->panel, self);
  job->capture = g_object_ref (plb_document_get_capture (self->document));
  job->view = plb_views[gtk_drop_down_get_selected (self->chooser)];
  job->search = g_strdup (gtk_editable_get_text (self->search));
  job->sort = plb_table_view_get_sort (table_view_for (self, job->view));
  job->began_us = g_get_monotonic_time ();

  self->building = TRUE;
  task = g_task_new (NULL, NULL, on_built, NULL);
  g_task_set_task_data (task, job, free_job);
  g_task_run_in_thread (task, build_in_thread);
}

static void
on_search_stopped (GtkEditable *search)
{
  gtk_editable_set_text (search, "");
}

static void
plb_details_panel_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (plb_details_panel_parent_class)->map (widget);
  if (PLB_DETAILS_PANEL (widget)->outdated)
    refresh (PLB_DETAILS_PANEL (widget));
}

static void
plb_details_panel_dispose (GObject *object)
{
  PlbDetailsPanel *self = PLB_DETAILS_PANEL (object);

  g_clear_handle_id (&self->rest_source, g_source_remove);
  g_clear_object (&self->document);
  G_OBJECT_CLASS (plb_details_panel_parent_class)->dispose (object);
}

static void
plb_details_panel_class_init (PlbDetailsPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_details_panel_dispose;
  widget_class->map = plb_details_panel_map;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/details-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, chooser);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, titles);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, search);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, stack);
  gtk_widget_class_bind_template_child (widget_class, PlbDetailsPanel, empty);
  gtk_widget_class_bind_template_callback (widget_class, refresh);
  gtk_widget_class_bind_template_callback (widget_class, on_search_stopped);
}

static void
plb_details_panel_init (PlbDetailsPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  for (const PlbView *const *view = plb_views; *view != NULL; view++)
    {
      PlbTableView *table = plb_table_view_new (_ ((*view)->title));

      g_signal_connect_swapped (table, "sort-changed", G_CALLBACK (refresh), self);
      gtk_stack_add_named (self->stack, GTK_WIDGET (table), (*view)->name);
      gtk_string_list_append (self->titles, _ ((*view)->title));
    }
  self->outdated = TRUE;
}

PlbDetailsPanel *
plb_details_panel_new (PlbDocument *document)
{
  PlbDetailsPanel *self = g_object_new (PLB_TYPE_DETAILS_PANEL, NULL);

  self->document = g_object_ref (document);
  g_signal_connect_object (document, "settled", G_CALLBACK (refresh), self, G_CONNECT_SWAPPED);
  return self;
}

void
plb_details_panel_show_end (PlbDetailsPanel *self, const PlbView *view)
{
  self->to_show_end = view;
  for (guint i = 0; plb_views[i] != NULL; i++)
    if (plb_views[i] == view)
      gtk_drop_down_set_selected (self->chooser, i);
  refresh (self);
}

void
plb_details_panel_focus_search (PlbDetailsPanel *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
}
