#include "config.h"

#include "app/library/file-actions.h"

#include <glib/gi18n.h>

#include "app/messages.h"
#include "app/start/fields.h"
#include "app/widgets.h"

#define FILE_MANAGER "org.freedesktop.FileManager1"

/* Counted: a dialog and the operation that it starts each hold one. */
typedef struct
{
  GtkWidget *widget;
  PlbLibrary *library;
  GFile *file;
  char *title;

  AdwMessageDialog *dialog;
  GtkEditable *name;
  GtkLabel *problem;
} Request;

static Request *
request_new (GtkWidget *widget, PlbLibrary *library, GFile *file)
{
  Request *self = g_rc_box_new0 (Request);

  g_set_weak_pointer (&self->widget, widget);
  g_set_object (&self->library, library);
  self->file = g_object_ref (file);
  self->title = plb_file_dup_title (file);
  return self;
}

static void
request_clear (gpointer data)
{
  Request *self = data;

  g_clear_weak_pointer (&self->widget);
  g_clear_object (&self->library);
  g_object_unref (self->file);
  g_free (self->title);
}

static void
request_release (gpointer data)
{
  g_rc_box_release_full (data, request_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Request, request_release)

G_GNUC_PRINTF (2, 3)
static void
report (Request *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (self->widget != NULL)
    plb_show_toast (self->widget, text);
}

static void
ask (Request *self, AdwMessageDialog *dialog, void (*on_accept) (Request *self))
{
  self->dialog = dialog;
  g_object_set_data_full (G_OBJECT (dialog), "plb-request", g_rc_box_acquire (self), request_release);
  g_signal_connect_swapped (dialog, "response::accept", G_CALLBACK (on_accept), self);
  gtk_window_present (GTK_WINDOW (dialog));
}

/* Returns: (transfer full) (nullable): NULL with no error for a blank name or the present one, which need no
 * words */
static char *
dup_new_path (Request *self, GError **error)
{
  const char *path = g_file_peek_path (self->file);
  g_autofree char *folder = path != NULL ? g_path_get_dirname (path) : g_strdup ("");
  g_autofree char *present = g_file_get_basename (self->file);
  g_autofree char *name = plb_editable_dup_stripped (self->name);
  g_autofree char *file_name = name != NULL ? plb_field_capture_file_name (name) : NULL;

  return name != NULL && !g_str_equal (file_name, present) ? plb_field_capture_path (folder, name, error)
                                                           : NULL;
}

static void
on_name_changed (Request *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = dup_new_path (self, &error);

  /* There is no other location to choose here. */
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED))
    plb_label_show_text (self->problem,
                         _ ("Its folder cannot be changed. Copy the capture to one that can."));
  else
    plb_label_show_text (self->problem, error != NULL ? error->message : NULL);
  adw_message_dialog_set_response_enabled (self->dialog, "accept", path != NULL);
  plb_field_set_invalid (self->name, error != NULL);
}

static void
on_renamed (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Request) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GFile) renamed = g_file_set_display_name_finish (self->file, result, &error);

  if (renamed != NULL)
    plb_library_move (self->library, self->file, renamed);
  else
    report (self, "%s", error->message);
}

static void
on_rename_accepted (Request *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = dup_new_path (self, &error);
  g_autofree char *name = path != NULL ? g_path_get_basename (path) : NULL;

  /* The folder may have changed since the last key was typed. */
  if (error != NULL)
    report (self, "%s", error->message);
  else if (name != NULL)
    g_file_set_display_name_async (self->file, name, G_PRIORITY_DEFAULT, NULL, on_renamed,
                                   g_rc_box_acquire (self));
}

void
plb_file_rename (GtkWidget *widget, PlbLibrary *library, GFile *file)
{
  g_autoptr (Request) self = request_new (widget, library, file);
  AdwMessageDialog *dialog = plb_question_new (widget, _ ("Rename Capture"), NULL, _ ("_Cancel"),
                                               _ ("_Rename"), ADW_RESPONSE_SUGGESTED);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);

  self->name = g_object_new (GTK_TYPE_ENTRY, "text", self->title, "activates-default", TRUE, NULL);
  self->problem = GTK_LABEL (plb_paragraph_new ("", "error"));
  plb_set_accessible_name (self->name, _ ("New name"));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->name));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->problem));
  adw_message_dialog_set_extra_child (dialog, box);
  adw_message_dialog_set_default_response (dialog, "accept");

  ask (self, dialog, on_rename_accepted);
  g_signal_connect_swapped (self->name, "changed", G_CALLBACK (on_name_changed), self);
  on_name_changed (self);
  gtk_widget_grab_focus (GTK_WIDGET (self->name));
}

static void
on_deleted (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Request) self = user_data;
  g_autoptr (GError) error = NULL;

  if (!g_file_delete_finish (self->file, result, &error))
    {
      report (self, "%s", error->message);
      return;
    }
  plb_library_move (self->library, self->file, NULL);
  report (self, _ ("“%s” deleted"), self->title);
}

static void
on_delete_accepted (Request *self)
{
  g_file_delete_async (self->file, G_PRIORITY_DEFAULT, NULL, on_deleted, g_rc_box_acquire (self));
}

static void
on_trashed (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Request) self = user_data;
  g_autoptr (GError) error = NULL;

  if (g_file_trash_finish (self->file, result, &error))
    {
      plb_library_move (self->library, self->file, NULL);
      report (self, _ ("“%s” moved to the trash"), self->title);
    }
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED) && self->widget != NULL)
    {
      g_autofree char *body = g_strdup_printf (
          _ ("“%s” is on a disk that has no trash. Deleting it cannot be undone."), self->title);

      ask (self,
           plb_question_new (self->widget, _ ("Delete Permanently?"), body, _ ("_Cancel"), _ ("_Delete"),
                             ADW_RESPONSE_DESTRUCTIVE),
           on_delete_accepted);
    }
  else
    report (self, "%s", error->message);
}

void
plb_file_trash (GtkWidget *widget, PlbLibrary *library, GFile *file)
{
  g_file_trash_async (file, G_PRIORITY_DEFAULT, NULL, on_trashed, request_new (widget, library, file));
}

static void
on_folder_opened (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Request) self = user_data;
  g_autofree char *place = g_file_get_parse_name (self->file);

  if (!g_app_info_launch_default_for_uri_finish (result, NULL))
    report (self, _ ("No file manager was found to show %s"), place);
}

static void
open_folder (Request *self)
{
  g_autoptr (GFile) folder = g_file_get_parent (self->file);
  g_autofree char *uri = g_file_get_uri (folder != NULL ? folder : self->file);

  g_app_info_launch_default_for_uri_async (uri, NULL, NULL, on_folder_opened, g_rc_box_acquire (self));
}

static void
on_items_shown (GObject *bus, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Request) self = user_data;
  g_autoptr (GVariant) reply = g_dbus_connection_call_finish (G_DBUS_CONNECTION (bus), result, NULL);

  if (reply == NULL)
    open_folder (self);
}

void
plb_file_reveal (GtkWidget *widget, GFile *file)
{
  g_autoptr (Request) self = request_new (widget, NULL, file);
  GDBusConnection *bus = g_application_get_dbus_connection (g_application_get_default ());
  g_autofree char *uri = g_file_get_uri (file);

  if (bus == NULL)
    open_folder (self);
  else
    g_dbus_connection_call (bus, FILE_MANAGER, "/org/freedesktop/FileManager1", FILE_MANAGER, "ShowItems",
                            g_variant_new_parsed ("([%s], '')", uri), NULL, G_DBUS_CALL_FLAGS_NONE, -1, NULL,
                            on_items_shown, g_rc_box_acquire (self));
}
