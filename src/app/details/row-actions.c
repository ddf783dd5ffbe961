#include "config.h"

#include "app/details/row-actions.h"

#include <glib/gi18n.h>

#include "analysis/table-csv.h"
#include "app/widgets.h"
#include "exchange/output.h"

#define WRITE_BYTES 65536

typedef struct
{
  GtkWidget *widget; /* weak; for the GTK thread alone */
  PlbListing *listing;
  GArray *rows;
  char *path;
  PlbPlace place;
} Job;

static void
free_job (gpointer data)
{
  Job *job = data;

  plb_listing_unref (job->listing);
  g_array_unref (job->rows);
  g_free (job->path);
  g_free (job);
}

/* Takes @rows. The application stays until the job is done, so that quitting does not cut a file short. */
static void
begin (PlbListing *listing, GArray *rows, const char *path, GtkWidget *widget, GTaskThreadFunc work,
       GAsyncReadyCallback on_done)
{
  Job *job = g_new0 (Job, 1);
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_done, job);

  g_set_weak_pointer (&job->widget, widget);
  job->listing = plb_listing_ref (listing);
  job->rows = rows;
  job->path = g_strdup (path);
  g_application_hold (g_application_get_default ());
  g_task_set_task_data (task, job, free_job);
  g_task_run_in_thread (task, work);
}

/* Returns: (nullable): the job's widget, if that is still in a window */
static GtkWidget *
end (Job *job)
{
  GtkWidget *widget = job->widget;

  g_clear_weak_pointer (&job->widget);
  g_application_release (g_application_get_default ());
  return widget != NULL && gtk_widget_get_root (widget) != NULL ? widget : NULL;
}

static void
copy_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  const Job *job = task_data;
  PlbTable *table = job->listing->table;
  g_auto (PlbTableIter) iter = plb_table_iterate (table, job->rows, NULL);
  GString *text = g_string_new (NULL);
  const PlbCell *cells;

  while ((cells = plb_table_iter_next (&iter)) != NULL)
    {
      for (guint i = 0; i < plb_table_get_n_columns (table); i++)
        if (plb_table_get_column (table, i)->title != NULL)
          {
            g_autofree char *cell = plb_cell_format (&cells[i], plb_table_get_column (table, i)->type);

            g_string_append (text, g_strdelimit (cell, "\t\r\n", ' '));
            g_string_append_c (text, '\t');
          }
      text->str[text->len - 1] = '\n';
    }
  g_task_return_pointer (task, g_string_free (text, FALSE), g_free);
}

static void
on_copied (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Job *job = user_data;
  GtkWidget *widget = end (job);
  g_auto (GValue) text = G_VALUE_INIT;
  g_autofree char *message
      = g_strdup_printf (ngettext ("Copied %'u row", "Copied %'u rows", job->rows->len), job->rows->len);

  g_value_take_string (g_value_init (&text, G_TYPE_STRING), g_task_propagate_pointer (G_TASK (result), NULL));
  if (widget == NULL)
    return;
  gdk_clipboard_set_value (gtk_widget_get_clipboard (widget), &text);
  /* A toast would cover the table. It is worth that when there was a wait. */
  if (job->rows->len > 1000)
    plb_show_toast (widget, message);
}

void
plb_listing_copy (PlbListing *self, const GtkBitset *positions, GtkWidget *widget)
{
  if (!gtk_bitset_is_empty (positions))
    begin (self, plb_listing_dup_rows (self, positions), NULL, widget, copy_in_thread, on_copied);
}

static gboolean
write_csv (const Job *job, GError **error)
{
  PlbTable *table = job->listing->table;
  g_autoptr (PlbOutputFile) output = plb_output_file_new (job->path, error);
  g_auto (PlbTableIter) iter = plb_table_iterate (table, job->rows, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  if (output == NULL)
    return FALSE;

  plb_table_append_csv_header (table, text);
  while (text->len > 0)
    {
      const PlbCell *cells;

      if (!g_output_stream_write_all (plb_output_file_get_stream (output), text->str, text->len, NULL, NULL,
                                      error))
        return FALSE;
      g_string_truncate (text, 0);
      while (text->len < WRITE_BYTES && (cells = plb_table_iter_next (&iter)) != NULL)
        plb_table_append_csv_row (table, cells, text);
    }
  return plb_output_file_finish (output, error);
}

static void
export_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  GError *error = NULL;

  if (write_csv (task_data, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_exported (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Job *job = user_data;
  GtkWidget *widget = end (job);
  g_autoptr (GError) error = NULL;
  g_autofree char *name = g_filename_display_basename (job->path);
  g_autofree char *message
      = g_strdup_printf (ngettext ("Exported %'u row to “%s”", "Exported %'u rows to “%s”", job->rows->len),
                         job->rows->len, name);

  if (widget != NULL && g_task_propagate_boolean (G_TASK (result), &error))
    plb_show_toast (widget, message);
  else if (widget != NULL)
    plb_show_error (widget, _ ("Could Not Export the Table"), error);
}

void
plb_listing_export (PlbListing *self, const char *path, GtkWidget *widget)
{
  begin (self, g_array_ref (self->rows), path, widget, export_in_thread, on_exported);
}

static void
locate_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  Job *job = task_data;

  job->place = plb_table_locate (job->listing->table, g_array_index (job->rows, guint, 0));
  g_task_return_boolean (task, TRUE);
}

static void
on_located (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Job *job = user_data;
  GtkWidget *widget = end (job);

  if (widget != NULL && (job->place.track != NULL || job->place.has_range))
    g_signal_emit_by_name (widget, "jump", &job->place);
}

void
plb_listing_jump (PlbListing *self, guint position, GtkWidget *widget)
{
  g_autoptr (GtkBitset) positions = gtk_bitset_new_range (position, 1);

  begin (self, plb_listing_dup_rows (self, positions), NULL, widget, locate_in_thread, on_located);
}
