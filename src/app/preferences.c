#include "config.h"

#include "app/preferences.h"

#include <glib/gi18n.h>

#include "app/library/imports-group.h"
#include "app/messages.h"
#include "app/places-group.h"
#include "app/settings.h"
#include "app/symbol-settings.h"
#include "app/widgets.h"
#include "catalog/units.h"
#include "symbols/image-cache.h"
#include "symbols/source-file.h"

struct _PlbPreferences
{
  AdwPreferencesWindow parent_instance;

  AdwPreferencesPage *page;
  GtkListBox *folders;
  GtkListBox *remaps;
  AdwActionRow *debuginfod_row;
  GtkSwitch *debuginfod;
  AdwActionRow *cache_row;
  GtkLabel *cache_size;
  GtkWidget *clear;

  GSettings *settings;
  GCancellable *cancellable;
  /* Of the question on a remapping, while that is open. */
  AdwMessageDialog *question;
  GtkEditable *from;
  GtkEditable *to;
};

G_DEFINE_FINAL_TYPE (PlbPreferences, plb_preferences, ADW_TYPE_PREFERENCES_WINDOW)

static void
empty_list (GtkListBox *list)
{
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (list, 0)) != NULL)
    gtk_list_box_remove (list, GTK_WIDGET (row));
}

/* @subtitle: (nullable) */
static void
add_row (GtkListBox *list, const char *path, const char *subtitle, const char *key, guint index)
{
  g_autofree char *title = g_filename_display_name (path);
  g_autofree char *name = g_strdup_printf (_ ("Remove %s"), title);
  GtkWidget *row = adw_action_row_new ();
  GtkWidget *button = plb_row_button_new ("list-remove-symbolic", _ ("Remove"));

  plb_row_set_subtitle (row, subtitle);
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), title);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "(su)", key, index);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "preferences.remove");
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  plb_name_controls (row);
  plb_set_accessible_name (button, name);
  gtk_list_box_append (list, row);
}

static void
fill_folders (PlbPreferences *self)
{
  g_auto (GStrv) folders = plb_settings_dup_symbol_folders (self->settings);

  empty_list (self->folders);
  for (guint i = 0; folders[i] != NULL; i++)
    add_row (self->folders, folders[i], NULL, PLB_KEY_SYMBOL_FOLDERS, i);
}

static void
fill_remaps (PlbPreferences *self)
{
  g_autoptr (GArray) remaps = plb_settings_dup_remaps (self->settings);

  empty_list (self->remaps);
  for (guint i = 0; i < remaps->len; i++)
    {
      const PlbRemap *remap = &g_array_index (remaps, PlbRemap, i);
      g_autofree char *from = g_strdup_printf (_ ("In place of %s"), remap->from);

      add_row (self->remaps, remap->to, remap->from[0] != '\0' ? from : _ ("Searched for any file"),
               PLB_KEY_SOURCE_REMAPS, i);
    }
}

static void
remove_item (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autofree char *key = NULL;
  guint index;

  g_variant_get (parameter, "(su)", &key, &index);
  plb_settings_remove_item (PLB_PREFERENCES (widget)->settings, key, index);
}

static void
on_folder_chosen (gpointer owner, const char *folder)
{
  plb_settings_add_symbol_folder (PLB_PREFERENCES (owner)->settings, folder);
}

static void
on_add_folder (PlbPreferences *self)
{
  plb_choose_file (self, _ ("Add a Symbol Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL,
                   on_folder_chosen);
}

/* Returns: (transfer full) (nullable): the place that was typed, if there is one such */
static char *
dup_typed_place (PlbPreferences *self)
{
  g_autofree char *text = plb_editable_dup_stripped (self->to);
  g_autoptr (GFile) file = text != NULL && strchr ("/~", text[0]) != NULL ? g_file_parse_name (text) : NULL;

  return file != NULL && g_file_query_exists (file, NULL) ? g_file_get_path (file) : NULL;
}

static void
on_place_typed (PlbPreferences *self)
{
  g_autofree char *place = dup_typed_place (self);

  adw_message_dialog_set_response_enabled (self->question, "accept", place != NULL);
  plb_field_set_invalid (self->to, place == NULL && gtk_editable_get_text (self->to)[0] != '\0');
}

static void
on_remap_accepted (PlbPreferences *self)
{
  g_autofree char *from = plb_editable_dup_stripped (self->from);
  g_autofree char *place = dup_typed_place (self);

  if (place != NULL)
    plb_settings_add_remap (self->settings, from != NULL ? from : "", place);
}

static GtkEditable *
add_field (GtkWidget *list, const char *title)
{
  GtkWidget *row = g_object_new (ADW_TYPE_ENTRY_ROW, "title", title, "activates-default", TRUE, NULL);

  gtk_list_box_append (GTK_LIST_BOX (list), row);
  return GTK_EDITABLE (row);
}

static void
on_add_remap (PlbPreferences *self)
{
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  self->question = plb_question_new (GTK_WIDGET (self), _ ("Add a Source Location"),
                                     _ ("Give the full path of a folder that exists here. Without the folder "
                                        "of the build, it is searched for "
                                        "every file."),
                                     _ ("_Cancel"), _ ("_Add"), ADW_RESPONSE_SUGGESTED);
  self->from = add_field (list, _ ("Folder when it was built"));
  self->to = add_field (list, _ ("Folder on this computer"));
  gtk_widget_add_css_class (list, "boxed-list");
  plb_name_controls (list);
  adw_message_dialog_set_extra_child (self->question, list);
  adw_message_dialog_set_default_response (self->question, "accept");
  on_place_typed (self);
  g_signal_connect_object (self->to, "changed", G_CALLBACK (on_place_typed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->question, "response::accept", G_CALLBACK (on_remap_accepted), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (self->question));
  gtk_widget_grab_focus (GTK_WIDGET (self->from));
}

static void
measure_in_thread (GTask *task, gpointer source, gpointer clears_first, GCancellable *cancellable)
{
  GError *error = NULL;

  if (clears_first && !plb_image_cache_clear (&error))
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, g_memdup2 (&(guint64){ plb_image_cache_measure () }, sizeof (guint64)),
                           g_free);
}

static void measure_cache (PlbPreferences *self, gboolean clears_first);

static void
on_measured (GObject *source, GAsyncResult *result, gpointer user_data)
{
  PlbPreferences *self = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree guint64 *bytes = g_task_propagate_pointer (G_TASK (result), &error);

  if (bytes != NULL)
    {
      g_autofree char *size
          = *bytes > 0 ? plb_format_value ("bytes", FALSE, (double) *bytes) : g_strdup (_ ("Empty"));

      gtk_label_set_text (self->cache_size, size);
      gtk_widget_set_sensitive (self->clear, *bytes > 0);
    }
  /* Once cancelled, the window may be gone. */
  else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      plb_show_error (self, _ ("Could Not Clear the Cache"), error);
      measure_cache (self, FALSE);
    }
  g_application_release (g_application_get_default ());
}

static void
measure_cache (PlbPreferences *self, gboolean clears_first)
{
  g_autoptr (GTask) task = g_task_new (NULL, self->cancellable, on_measured, self);

  gtk_widget_set_sensitive (self->clear, FALSE);
  g_application_hold (g_application_get_default ());
  g_task_set_task_data (task, GINT_TO_POINTER (clears_first), NULL);
  g_task_run_in_thread (task, measure_in_thread);
}

static void
on_clear (PlbPreferences *self)
{
  measure_cache (self, TRUE);
}

static void
plb_preferences_dispose (GObject *object)
{
  PlbPreferences *self = PLB_PREFERENCES (object);

  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  if (self->settings != NULL)
    g_signal_handlers_disconnect_by_data (self->settings, self);
  g_clear_object (&self->settings);
  G_OBJECT_CLASS (plb_preferences_parent_class)->dispose (object);
}

static void
plb_preferences_class_init (PlbPreferencesClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_preferences_dispose;
  gtk_widget_class_install_action (widget_class, "preferences.remove", "(su)", remove_item);
  g_type_ensure (PLB_TYPE_PLACES_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/preferences.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbPreferences, page);
  gtk_widget_class_bind_template_child (widget_class, PlbPreferences, folders);
  gtk_widget_class_bind_template_child (widget_class, PlbPreferences, remaps);
  gtk_widget_class_bind_template_child (widget_class, PlbPreferences, debuginfod_row);
  gtk_widget_class_bind_template_child (widget_class, PlbPreferences, debuginfod);
  gtk_widget_class_bind_template_child (widget_class, PlbPreferences, cache_row);
  gtk_widget_class_bind_template_child (widget_class, PlbPreferences, cache_size);
  gtk_widget_class_bind_template_child (widget_class, PlbPreferences, clear);
  gtk_widget_class_bind_template_callback (widget_class, on_add_folder);
  gtk_widget_class_bind_template_callback (widget_class, on_add_remap);
  gtk_widget_class_bind_template_callback (widget_class, on_clear);
}

static void
plb_preferences_init (PlbPreferences *self)
{
  const char *urls = g_getenv ("DEBUGINFOD_URLS");
  g_autofree char *servers = g_strstrip (g_utf8_make_valid (urls != NULL ? urls : "", -1));
  g_autofree char *cache = plb_image_cache_dup_folder ();
  g_autofree char *cache_name = g_filename_display_name (cache);

  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
  plb_row_set_subtitle (self->debuginfod_row,
                        servers[0] != '\0' ? servers : _ ("DEBUGINFOD_URLS names no server"));
  plb_row_set_subtitle (self->cache_row, cache_name);

  self->cancellable = g_cancellable_new ();
  self->settings = plb_settings_new ();
  g_settings_bind (self->settings, PLB_KEY_USE_DEBUGINFOD, self->debuginfod, "active",
                   G_SETTINGS_BIND_DEFAULT);
  g_signal_connect_swapped (self->settings, "changed::" PLB_KEY_SYMBOL_FOLDERS, G_CALLBACK (fill_folders),
                            self);
  g_signal_connect_swapped (self->settings, "changed::" PLB_KEY_SOURCE_REMAPS, G_CALLBACK (fill_remaps),
                            self);
  fill_folders (self);
  fill_remaps (self);
  measure_cache (self, FALSE);
}

void
plb_preferences_present (GtkWidget *widget)
{
  PlbPreferences *self = g_object_new (PLB_TYPE_PREFERENCES, NULL);

  adw_preferences_page_add (self->page, plb_imports_group_new (PLB_WINDOW (gtk_widget_get_root (widget))));
  plb_present_over (self, widget);
}
