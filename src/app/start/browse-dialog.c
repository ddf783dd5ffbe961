#include "config.h"

#include "app/start/browse-dialog.h"

#include <glib/gi18n.h>

#include "app/start/picker.h"
#include "app/widgets.h"

struct _PlbBrowseDialog
{
  AdwWindow parent_instance;

  GtkWidget *select;
  GtkEditable *location;
  GtkWidget *up;
  PlbPicker *files;

  PlbDevice *device;
  char *folder;
  gboolean wants_folder;
};

G_DEFINE_FINAL_TYPE (PlbBrowseDialog, plb_browse_dialog, ADW_TYPE_WINDOW)

static const PlbPickerKind files_kind = {
  .question = plb_listing_of_folder,
  .name = N_ ("Files"),
  .search = N_ ("Search this folder"),
  .loading = N_ ("Reading the folder…"),
  .empty = N_ ("No Programs or Folders"),
  .failed = N_ ("Could Not Read the Folder"),
  .show_extras = N_ ("Show _all files"),
};

/* @path may be relative to the folder that is shown. */
static void
go_to (PlbBrowseDialog *self, const char *path)
{
  char *folder = g_canonicalize_filename (path, self->folder != NULL ? self->folder : "/");

  g_free (self->folder);
  self->folder = folder;
  gtk_editable_set_text (self->location, folder);
  gtk_widget_set_sensitive (self->up, !g_str_equal (folder, "/"));
  plb_picker_set_source (self->files, self->device, (const char *const[]){ folder, NULL });
  plb_picker_choose (self->files, NULL);
  plb_picker_refresh (self->files);
  plb_picker_focus_search (self->files);
}

static void
on_up (PlbBrowseDialog *self)
{
  go_to (self, "..");
}

static void
on_location_entered (PlbBrowseDialog *self)
{
  go_to (self, gtk_editable_get_text (self->location));
}

static void
on_changed (PlbBrowseDialog *self)
{
  PlbListItem *item = plb_picker_get_chosen (self->files);
  gboolean is_listed = !plb_picker_is_busy (self->files) && !plb_picker_has_failed (self->files);

  gtk_widget_set_sensitive (self->select, self->wants_folder ? is_listed && (item == NULL || item->is_folder)
                                                             : item != NULL);
}

static void
on_select (PlbBrowseDialog *self)
{
  PlbListItem *item = plb_picker_get_chosen (self->files);
  g_autofree char *path = g_build_filename (self->folder, item != NULL ? item->key : NULL, NULL);

  if (item != NULL && item->is_folder && !self->wants_folder)
    {
      go_to (self, path);
      return;
    }
  g_signal_emit_by_name (self, "chosen", path);
  gtk_window_close (GTK_WINDOW (self));
}

static void
on_activated (PlbBrowseDialog *self)
{
  PlbListItem *item = plb_picker_get_chosen (self->files);

  if (item->is_folder)
    go_to (self, item->key);
  else if (!self->wants_folder)
    on_select (self);
}

static void
plb_browse_dialog_finalize (GObject *object)
{
  PlbBrowseDialog *self = PLB_BROWSE_DIALOG (object);

  g_object_unref (self->device);
  g_free (self->folder);
  G_OBJECT_CLASS (plb_browse_dialog_parent_class)->finalize (object);
}

static void
plb_browse_dialog_class_init (PlbBrowseDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = plb_browse_dialog_finalize;
  plb_class_add_signal_with (klass, "chosen", G_TYPE_STRING);
  g_type_ensure (PLB_TYPE_PICKER);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/plumbline/Plumbline/start/browse-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbBrowseDialog, select);
  gtk_widget_class_bind_template_child (widget_class, PlbBrowseDialog, location);
  gtk_widget_class_bind_template_child (widget_class, PlbBrowseDialog, up);
  gtk_widget_class_bind_template_child (widget_class, PlbBrowseDialog, files);
  gtk_widget_class_bind_template_callback (widget_class, on_select);
  gtk_widget_class_bind_template_callback (widget_class, on_location_entered);
  gtk_widget_class_bind_template_callback (widget_class, on_up);
  gtk_widget_class_bind_template_callback (widget_class, on_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_activated);
}

static void
plb_browse_dialog_init (PlbBrowseDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_picker_set_kind (self->files, &files_kind);
  plb_name_controls (self);
}

GtkWindow *
plb_browse_dialog_new (PlbDevice *device, const char *start, gboolean wants_folder)
{
  PlbBrowseDialog *self = g_object_new (PLB_TYPE_BROWSE_DIALOG, "title",
                                        wants_folder ? _ ("Choose a Folder") : _ ("Choose a Program"), NULL);

  self->device = g_object_ref (device);
  self->wants_folder = wants_folder;
  go_to (self, start);
  return GTK_WINDOW (self);
}
