#include "config.h"

#include "app/start/name-dialog.h"

#include <glib/gi18n.h>

#include "app/messages.h"
#include "app/settings.h"
#include "app/start/fields.h"
#include "app/widgets.h"
#include "record/recorder.h"

struct _PlbNameDialog
{
  AdwMessageDialog parent_instance;

  GtkEditable *name;
  AdwActionRow *location;
  GtkLabel *problem;

  GtkWindow *parent; /* kept, since the dialog has closed by the time it responds */
  char *folder;
};

G_DEFINE_FINAL_TYPE (PlbNameDialog, plb_name_dialog, ADW_TYPE_MESSAGE_DIALOG)

static void
check (PlbNameDialog *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = plb_field_capture_path (self->folder, gtk_editable_get_text (self->name), &error);
  gboolean bad_folder = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED);

  plb_field_set_invalid (self->name, path == NULL && !bad_folder);
  plb_field_set_invalid (self->location, bad_folder);
  plb_label_show_text (self->problem, path == NULL ? error->message : NULL);
  adw_message_dialog_set_response_enabled (ADW_MESSAGE_DIALOG (self), "accept", path != NULL);
}

static void
set_folder (gpointer owner, const char *folder)
{
  PlbNameDialog *self = owner;
  g_autoptr (GFile) home = g_file_new_for_path (g_get_home_dir ());
  g_autoptr (GFile) file = g_file_new_for_path (folder);
  g_autofree char *relative = g_file_get_relative_path (home, file);
  g_autofree char *shortened = relative != NULL ? g_build_filename ("~", relative, NULL) : g_strdup (folder);
  g_autofree char *shown = g_filename_display_name (shortened);

  g_free (self->folder);
  self->folder = g_strdup (folder);
  plb_row_set_subtitle (self->location, g_file_equal (home, file) ? _ ("Home") : shown);
  check (self);
}

static void
on_browse (PlbNameDialog *self)
{
  plb_choose_file (self, _ ("Choose a Location"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, self->folder,
                   set_folder);
}

static void
on_accept (PlbNameDialog *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = plb_field_capture_path (self->folder, gtk_editable_get_text (self->name), &error);

  /* The folder may have changed since the last key was typed. */
  if (path != NULL)
    g_signal_emit_by_name (self, "chosen", path);
  else
    plb_show_error (self->parent, _ ("Could Not Start the Capture"), error);
}

static void
plb_name_dialog_finalize (GObject *object)
{
  g_free (PLB_NAME_DIALOG (object)->folder);
  G_OBJECT_CLASS (plb_name_dialog_parent_class)->finalize (object);
}

static void
plb_name_dialog_class_init (PlbNameDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = plb_name_dialog_finalize;
  plb_class_add_signal_with (klass, "chosen", G_TYPE_STRING);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/start/name-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbNameDialog, name);
  gtk_widget_class_bind_template_child (widget_class, PlbNameDialog, location);
  gtk_widget_class_bind_template_child (widget_class, PlbNameDialog, problem);
  gtk_widget_class_bind_template_callback (widget_class, check);
  gtk_widget_class_bind_template_callback (widget_class, on_browse);
  gtk_widget_class_bind_template_callback (widget_class, on_accept);
}

static void
plb_name_dialog_init (PlbNameDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
  g_signal_connect_swapped (self, "map", G_CALLBACK (gtk_widget_grab_focus), self->name);
}

GtkWindow *
plb_name_dialog_new (GtkWindow *parent, const PlbConfig *config, const char *last_folder)
{
  PlbNameDialog *self = g_object_new (PLB_TYPE_NAME_DIALOG, "transient-for", parent, NULL);
  g_autofree char *folder = plb_settings_dup_capture_folder (last_folder);
  g_autofree char *suggested_path = plb_recorder_suggest_path (config, folder);
  g_autoptr (GFile) suggested = g_file_new_for_path (suggested_path);
  g_autofree char *name = plb_file_dup_title (suggested);

  self->parent = parent;
  set_folder (self, folder);
  gtk_editable_set_text (self->name, name);
  return GTK_WINDOW (self);
}
