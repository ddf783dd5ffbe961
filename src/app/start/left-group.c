#include "config.h"

#include "app/start/left-group.h"

#include <glib/gi18n.h>

#include "app/settings.h"
#include "app/start/ask.h"
#include "app/widgets.h"
#include "catalog/units.h"
#include "device/left-captures.h"
#include "record/fetch.h"

#define PROGRESS_MS 200

struct _PlbLeftGroup
{
  AdwPreferencesGroup parent_instance;

  PlbDevice *device;
  char *last_folder;
  GCancellable *pending;
  GPtrArray *rows;
  char *gist;             /* of what the rows show */
  GCancellable *fetching; /* NULL while none is under way */
};

G_DEFINE_FINAL_TYPE (PlbLeftGroup, plb_left_group, ADW_TYPE_PREFERENCES_GROUP)

typedef struct
{
  char *remote_path;
  char *path;
  int percent; /* atomic */
  /* For the main thread. */
  GtkButton *button;
  guint timer;
} Fetch;

static void
fetch_free (gpointer data)
{
  Fetch *fetch = data;

  g_free (fetch->remote_path);
  g_free (fetch->path);
  g_free (fetch);
}

static void
on_progress (double fraction, gpointer data)
{
  g_atomic_int_set (&((Fetch *) data)->percent, (int) (fraction * 100));
}

static gboolean
show_progress (gpointer data)
{
  Fetch *fetch = data;
  g_autofree char *label = g_strdup_printf (_ ("Cancel (%d%%)"), g_atomic_int_get (&fetch->percent));

  gtk_button_set_label (fetch->button, label);
  return G_SOURCE_CONTINUE;
}

static void
fetch_in_thread (GTask *task, gpointer device, gpointer data, GCancellable *cancellable)
{
  Fetch *fetch = data;
  GError *error = NULL;

  if (plb_fetch_capture (device, fetch->remote_path, fetch->path, FALSE, on_progress, fetch, cancellable,
                         &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
enable_rows (PlbLeftGroup *self, GtkWidget *busy_row)
{
  for (guint i = 0; i < self->rows->len; i++)
    gtk_widget_set_sensitive (self->rows->pdata[i], busy_row == NULL || self->rows->pdata[i] == busy_row);
}

static void refresh (PlbLeftGroup *self);

static void
on_fetched (GObject *device, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (PlbLeftGroup) self = user_data;
  Fetch *fetch = g_task_get_task_data (G_TASK (result));
  g_autoptr (GtkButton) button = fetch->button;
  g_autoptr (GError) error = NULL;

  g_source_remove (fetch->timer);
  g_clear_object (&self->fetching);
  g_application_release (g_application_get_default ());
  if (gtk_widget_get_root (GTK_WIDGET (self)) == NULL)
    return;

  gtk_button_set_label (button, _ ("Fetch"));
  enable_rows (self, NULL);
  refresh (self);
  if (g_task_propagate_boolean (G_TASK (result), &error))
    g_signal_emit_by_name (self, "fetched", fetch->path);
  else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    plb_show_error (self, _ ("Could Not Fetch the Capture"), error);
}

static void
on_clicked (PlbLeftGroup *self, GtkButton *button)
{
  if (self->fetching != NULL)
    {
      g_cancellable_cancel (self->fetching);
      return;
    }

  const char *remote_path = g_object_get_data (G_OBJECT (button), "path");
  g_autofree char *folder = plb_settings_dup_capture_folder (self->last_folder);
  g_autoptr (GTask) task
      = g_task_new (self->device, self->fetching = g_cancellable_new (), on_fetched, g_object_ref (self));
  Fetch *fetch = g_new (Fetch, 1);

  *fetch = (Fetch){ g_strdup (remote_path), plb_fetch_suggest_path (remote_path, folder), 0,
                    g_object_ref (button), g_timeout_add (PROGRESS_MS, show_progress, fetch) };
  enable_rows (self, gtk_widget_get_ancestor (GTK_WIDGET (button), ADW_TYPE_ACTION_ROW));
  /* So that a half-written file is removed before the process ends. */
  g_application_hold (g_application_get_default ());
  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, fetch, fetch_free);
  g_task_run_in_thread (task, fetch_in_thread);
}

static void
add_row (PlbLeftGroup *self, const PlbLeftCapture *capture)
{
  g_autoptr (GDateTime) time = g_date_time_new_from_unix_local (capture->changed_s);
  g_autofree char *date = time != NULL ? g_date_time_format (time, "%F %R") : NULL;
  g_autofree char *size = plb_format_value ("bytes", FALSE, (double) capture->size);
  g_autofree char *subtitle = g_strjoin (", ", size, date, NULL);
  g_autofree char *name = g_filename_display_basename (capture->path);
  g_autofree char *path = g_filename_display_name (capture->path);
  g_autofree char *action = g_strdup_printf (_ ("Fetch %s"), name);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title-lines", 1, "tooltip-text", path, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Fetch"), "valign", GTK_ALIGN_CENTER, NULL);

  plb_row_set_subtitle (row, subtitle);
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), name);
  g_object_set_data_full (G_OBJECT (button), "path", g_strdup (capture->path), g_free);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_clicked), self);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  plb_name_controls (row);
  plb_set_accessible_name (button, action);
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (self), row);
  g_ptr_array_add (self->rows, row);
}

/* A device that cannot answer says so in the other lists. Rows are rebuilt only when they differ, since one
 * that goes from under the pointer loses its click. */
static void
on_answer (gpointer owner, GPtrArray *captures, const GError *error)
{
  PlbLeftGroup *self = owner;
  g_autoptr (GString) gist = g_string_new (NULL);

  for (guint i = 0; captures != NULL && i < captures->len; i++)
    {
      const PlbLeftCapture *capture = captures->pdata[i];

      g_string_append_printf (gist, "%" G_GUINT64_FORMAT " %s\n", capture->size, capture->path);
    }
  if ((self->fetching != NULL && captures != NULL) || g_strcmp0 (gist->str, self->gist) == 0)
    return;
  g_free (self->gist);
  self->gist = g_strdup (gist->str);

  while (self->rows->len > 0)
    adw_preferences_group_remove (ADW_PREFERENCES_GROUP (self), g_ptr_array_remove_index (self->rows, 0));
  for (guint i = 0; captures != NULL && i < captures->len; i++)
    add_row (self, captures->pdata[i]);
  gtk_widget_set_visible (GTK_WIDGET (self), self->rows->len > 0);
}

static GPtrArray *
ask_captures (PlbDevice *device, const char *const *unused, GCancellable *cancellable, GError **error)
{
  return plb_device_list_captures (device, cancellable, error);
}

static void
refresh (PlbLeftGroup *self)
{
  GtkWidget *parent = gtk_widget_get_parent (GTK_WIDGET (self));

  if (self->device != NULL && self->pending == NULL && parent != NULL && gtk_widget_get_mapped (parent))
    plb_ask (&self->pending, self->device, ask_captures, NULL, on_answer, self);
}

void
plb_left_group_set_device (PlbLeftGroup *self, PlbDevice *device)
{
  plb_ask_withdraw (&self->pending);
  g_cancellable_cancel (self->fetching);
  g_set_object (&self->device, device);
  on_answer (self, NULL, NULL);
  refresh (self);
}

void
plb_left_group_set_last_folder (PlbLeftGroup *self, const char *folder)
{
  g_free (self->last_folder);
  self->last_folder = g_strdup (folder);
}

/* It looks again whenever the user comes back, who may have been at work on the device. */
static void
plb_left_group_root (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (plb_left_group_parent_class)->root (widget);
  g_signal_connect_object (gtk_widget_get_root (widget), "notify::is-active", G_CALLBACK (refresh), widget,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (gtk_widget_get_parent (widget), "map", G_CALLBACK (refresh), widget,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static void
plb_left_group_unroot (GtkWidget *widget)
{
  g_cancellable_cancel (PLB_LEFT_GROUP (widget)->fetching);
  GTK_WIDGET_CLASS (plb_left_group_parent_class)->unroot (widget);
}

static void
plb_left_group_dispose (GObject *object)
{
  PlbLeftGroup *self = PLB_LEFT_GROUP (object);

  plb_ask_withdraw (&self->pending);
  g_clear_object (&self->device);
  g_clear_pointer (&self->gist, g_free);
  g_clear_pointer (&self->last_folder, g_free);
  g_clear_pointer (&self->rows, g_ptr_array_unref);
  G_OBJECT_CLASS (plb_left_group_parent_class)->dispose (object);
}

static void
plb_left_group_class_init (PlbLeftGroupClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = plb_left_group_dispose;
  GTK_WIDGET_CLASS (klass)->root = plb_left_group_root;
  GTK_WIDGET_CLASS (klass)->unroot = plb_left_group_unroot;
  plb_class_add_signal_with (klass, "fetched", G_TYPE_STRING);
}

static void
plb_left_group_init (PlbLeftGroup *self)
{
  self->rows = g_ptr_array_new ();
  adw_preferences_group_set_title (ADW_PREFERENCES_GROUP (self), _ ("Captures on the Device"));
  gtk_widget_hide (GTK_WIDGET (self));
}
