#include "config.h"

#include "app/library/imports-group.h"

#include <glib/gi18n.h>

#include "app/capture/import.h"
#include "app/messages.h"
#include "app/widgets.h"
#include "catalog/units.h"

struct _PlbImportsGroup
{
  AdwPreferencesGroup parent_instance;

  GtkListBox *list;
  GtkWidget *clear;

  PlbWindow *window;
  GPtrArray *imports; /* PlbKeptImport, as the rows are */
  GPtrArray *doomed;  /* GFile: those that the last question was about */
  GCancellable *cancellable;
};

G_DEFINE_FINAL_TYPE (PlbImportsGroup, plb_imports_group, ADW_TYPE_PREFERENCES_GROUP)

/* Deletes some, then lists the rest. */
typedef struct
{
  PlbLibrary *library;
  GPtrArray *files; /* the worker leaves those that it deleted */
  GPtrArray *imports;
  GError *error;
} Job;

static void
free_job (Job *job)
{
  g_object_unref (job->library);
  g_ptr_array_unref (job->files);
  g_ptr_array_unref (job->imports);
  g_clear_error (&job->error);
  g_free (job);
}

static char *
dup_size (guint64 bytes)
{
  return plb_format_value ("bytes", FALSE, (double) bytes);
}

/* An open one may have edits that have not reached its file. */
static gboolean
is_spare (PlbImportsGroup *self, const PlbKeptImport *import)
{
  return !import->is_edited && !plb_window_has_open (self->window, import->file);
}

static void
add_row (PlbImportsGroup *self, guint index)
{
  const PlbKeptImport *import = self->imports->pdata[index];
  g_autofree char *title = plb_file_dup_title (import->file);
  g_autofree char *size = dup_size (import->size);
  const char *state = import->is_edited         ? _ ("Has your changes")
                      : is_spare (self, import) ? NULL
                                                : _ ("Open");
  g_autofree char *subtitle = g_strjoin (" · ", size, state, NULL);
  g_autofree char *name = g_strdup_printf (_ ("Delete %s"), title);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title-lines", 1, NULL);
  GtkWidget *button = plb_row_button_new ("edit-delete-symbolic", _ ("Delete…"));

  plb_row_set_subtitle (row, subtitle);
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), title);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "u", index);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "imports.delete");
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  plb_name_controls (row);
  plb_set_accessible_name (button, name);
  gtk_list_box_append (self->list, row);
}

static void
fill (PlbImportsGroup *self)
{
  g_autofree char *folder = plb_imports_dup_folder ();
  g_autofree char *place = g_filename_display_name (folder);
  gboolean has_spare = FALSE;
  guint64 total = 0;

  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index (self->list, 0)) != NULL;)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  for (guint i = 0; i < self->imports->len; i++)
    {
      add_row (self, i);
      total += ((PlbKeptImport *) self->imports->pdata[i])->size;
      has_spare |= is_spare (self, self->imports->pdata[i]);
    }

  g_autofree char *size = dup_size (total);
  /* Translators: a size such as “1.20 GiB”, then a folder. */
  g_autofree char *markup = g_markup_printf_escaped (_ ("%s in %s"), size, place);

  adw_preferences_group_set_description (ADW_PREFERENCES_GROUP (self), total > 0 ? markup : NULL);
  gtk_widget_set_sensitive (self->clear, has_spare);
  gtk_widget_set_sensitive (GTK_WIDGET (self), TRUE);
}

static void
work_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *unused)
{
  Job *job = task_data;

  for (guint i = job->files->len; i-- > 0;)
    if (!plb_imports_delete (job->files->pdata[i], job->error == NULL ? &job->error : NULL))
      g_ptr_array_remove_index (job->files, i);
  job->imports = plb_imports_list ();
  g_task_return_boolean (task, TRUE);
}

static void
on_done (GObject *source, GAsyncResult *result, gpointer user_data)
{
  PlbImportsGroup *self = user_data;
  Job *job = g_task_get_task_data (G_TASK (result));

  for (guint i = 0; i < job->files->len; i++)
    plb_library_move (job->library, job->files->pdata[i], NULL);
  /* Once cancelled, the group is gone. */
  if (g_task_propagate_boolean (G_TASK (result), NULL))
    {
      g_ptr_array_unref (self->imports);
      self->imports = g_ptr_array_ref (job->imports);
      fill (self);
      if (job->error != NULL)
        plb_show_error (self, _ ("Could Not Delete"), job->error);
    }
  free_job (job);
  g_application_release (g_application_get_default ());
}

static void
delete_and_list (PlbImportsGroup *self)
{
  g_autoptr (GTask) task = g_task_new (NULL, self->cancellable, on_done, self);
  Job job = { g_object_ref (plb_window_get_library (self->window)), self->doomed };

  self->doomed = g_ptr_array_new_with_free_func (g_object_unref);
  gtk_widget_set_sensitive (GTK_WIDGET (self), FALSE);
  g_application_hold (g_application_get_default ());
  g_task_set_task_data (task, g_memdup2 (&job, sizeof job), NULL);
  g_task_run_in_thread (task, work_in_thread);
}

static void
ask (PlbImportsGroup *self, const char *heading, const char *body)
{
  AdwMessageDialog *dialog = plb_question_new (GTK_WIDGET (self), heading, body, _ ("_Cancel"), _ ("_Delete"),
                                               ADW_RESPONSE_DESTRUCTIVE);

  g_signal_connect_object (dialog, "response::accept", G_CALLBACK (delete_and_list), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_delete (GtkWidget *widget, const char *action, GVariant *index)
{
  PlbImportsGroup *self = PLB_IMPORTS_GROUP (widget);
  const PlbKeptImport *import = self->imports->pdata[g_variant_get_uint32 (index)];
  g_autofree char *title = plb_file_dup_title (import->file);
  g_autofree char *body = g_strdup_printf (
      is_spare (self, import)
          ? _ ("To see “%s” again you will need the original file, which is left alone.")
          : _ ("Your changes to the bookmarks, layout and derived counters of “%s” will be lost. The "
               "original file is left alone."),
      title);

  g_ptr_array_set_size (self->doomed, 0);
  g_ptr_array_add (self->doomed, g_object_ref (import->file));
  ask (self, _ ("Delete the Import?"), body);
}

static void
on_clear (PlbImportsGroup *self)
{
  guint64 total = 0;

  g_ptr_array_set_size (self->doomed, 0);
  for (guint i = 0; i < self->imports->len; i++)
    {
      const PlbKeptImport *import = self->imports->pdata[i];

      if (is_spare (self, import))
        {
          g_ptr_array_add (self->doomed, g_object_ref (import->file));
          total += import->size;
        }
    }

  g_autofree char *size = dup_size (total);
  g_autofree char *body = g_strdup_printf (
      _ ("This frees %s. Imports that are open or have your changes are kept. To see the others again you "
         "will need the original files, which are left alone."),
      size);

  ask (self, _ ("Delete Unchanged Imports?"), body);
}

static void
plb_imports_group_dispose (GObject *object)
{
  PlbImportsGroup *self = PLB_IMPORTS_GROUP (object);

  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  g_clear_pointer (&self->imports, g_ptr_array_unref);
  g_clear_pointer (&self->doomed, g_ptr_array_unref);
  G_OBJECT_CLASS (plb_imports_group_parent_class)->dispose (object);
}

static void
plb_imports_group_class_init (PlbImportsGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_imports_group_dispose;
  gtk_widget_class_install_action (widget_class, "imports.delete", "u", on_delete);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/imports-group.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbImportsGroup, list);
  gtk_widget_class_bind_template_child (widget_class, PlbImportsGroup, clear);
  gtk_widget_class_bind_template_callback (widget_class, on_clear);
}

static void
plb_imports_group_init (PlbImportsGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
  self->imports = g_ptr_array_new ();
  self->doomed = g_ptr_array_new_with_free_func (g_object_unref);
  self->cancellable = g_cancellable_new ();
}

AdwPreferencesGroup *
plb_imports_group_new (PlbWindow *window)
{
  PlbImportsGroup *self = g_object_new (PLB_TYPE_IMPORTS_GROUP, NULL);

  self->window = window;
  delete_and_list (self);
  return ADW_PREFERENCES_GROUP (self);
}
