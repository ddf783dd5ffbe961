#include "config.h"

#include "app/places-group.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "adb/server.h"
#include "app/settings.h"
#include "app/widgets.h"

typedef struct
{
  AdwActionRow *row;
  GtkWidget *reset;
} Place;

struct _PlbPlacesGroup
{
  AdwPreferencesGroup parent_instance;

  GSettings *settings;
  Place adb;
  Place folder;
};

G_DEFINE_FINAL_TYPE (PlbPlacesGroup, plb_places_group, ADW_TYPE_PREFERENCES_GROUP)

/* @path: (nullable) */
static void
show_place (const Place *place, gboolean is_chosen, const char *path, const char *otherwise)
{
  g_autofree char *name = path != NULL ? g_filename_display_name (path) : NULL;

  plb_row_set_subtitle (place->row, name != NULL ? name : otherwise);
  gtk_widget_set_visible (place->reset, is_chosen);
}

static void
update (PlbPlacesGroup *self)
{
  g_autofree char *chosen = plb_settings_dup_path (self->settings, PLB_KEY_ADB_PATH);
  g_autofree char *folder = plb_settings_dup_path (self->settings, PLB_KEY_CAPTURE_FOLDER);

  plb_adb_set_program (chosen);

  g_autofree char *adb = plb_adb_find_program ();
  show_place (&self->adb, chosen != NULL, adb, _ ("Not on PATH or in ANDROID_HOME. Only pairing needs it."));
  show_place (&self->folder, folder != NULL, folder, _ ("The one that was used last"));
}

static void
store (PlbPlacesGroup *self, const char *key, const char *path, int rights, const char *heading)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (GError) error
      = g_error_new (G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                     rights == X_OK ? _ ("%s is not a program. Choose adb, in the SDK’s platform-tools.")
                                    : _ ("Files cannot be saved in %s. Choose another folder."),
                     name);

  if (access (path, rights) == 0)
    g_settings_set (self->settings, key, "^ay", path);
  else
    plb_show_error (self, heading, error);
}

static void
on_adb_chosen (gpointer owner, const char *path)
{
  store (owner, PLB_KEY_ADB_PATH, path, X_OK, _ ("Could Not Use This adb"));
}

static void
on_folder_chosen (gpointer owner, const char *path)
{
  store (owner, PLB_KEY_CAPTURE_FOLDER, path, W_OK | X_OK, _ ("Could Not Use This Folder"));
}

static void
on_clicked (PlbPlacesGroup *self, GtkWidget *button)
{
  gboolean is_adb = gtk_widget_is_ancestor (button, GTK_WIDGET (self->adb.row));

  if (button == self->adb.reset || button == self->folder.reset)
    g_settings_reset (self->settings, is_adb ? PLB_KEY_ADB_PATH : PLB_KEY_CAPTURE_FOLDER);
  else if (is_adb)
    plb_choose_file (self, _ ("Choose adb"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_adb_chosen);
  else
    plb_choose_file (self, _ ("Choose the Capture Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL,
                     on_folder_chosen);
}

static GtkWidget *
add_button (PlbPlacesGroup *self, AdwActionRow *row, const char *icon, const char *name)
{
  GtkWidget *button = plb_row_button_new (icon, name);

  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_clicked), self);
  adw_action_row_add_suffix (row, button);
  return button;
}

static Place
add_place (PlbPlacesGroup *self, const char *title, const char *reset, const char *choose)
{
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, NULL);
  Place place = { row, add_button (self, row, "edit-undo-symbolic", reset) };

  add_button (self, row, "document-open-symbolic", choose);
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (self), GTK_WIDGET (row));
  return place;
}

static void
plb_places_group_dispose (GObject *object)
{
  g_clear_object (&PLB_PLACES_GROUP (object)->settings);
  G_OBJECT_CLASS (plb_places_group_parent_class)->dispose (object);
}

static void
plb_places_group_class_init (PlbPlacesGroupClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = plb_places_group_dispose;
}

static void
plb_places_group_init (PlbPlacesGroup *self)
{
  adw_preferences_group_set_title (ADW_PREFERENCES_GROUP (self), _ ("Recording"));
  self->adb = add_place (self, "adb", _ ("Look for adb Again"), _ ("Choose adb"));
  self->folder
      = add_place (self, _ ("Capture folder"), _ ("Use the Last Folder"), _ ("Choose the Capture Folder"));
  self->settings = plb_settings_new ();
  g_signal_connect_object (self->settings, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
}
