#include "config.h"

#include <glib/gi18n.h>

#include "app/capture/log-window.h"
#include "app/library/chooser.h"
#include "app/library/file-actions.h"
#include "app/preferences.h"
#include "app/widgets.h"
#include "app/window-private.h"

#define SHORTCUTS_LINES 13

static void
go_to_start (PlbWindow *self)
{
  adw_tab_view_set_selected_page (self->tabs, self->start_page);
}

static void
close_tab (PlbWindow *self)
{
  adw_tab_view_close_page (self->tabs, adw_tab_view_get_selected_page (self->tabs));
}

static void
go_back (PlbWindow *self)
{
  close_tab (self);
  go_to_start (self);
}

static void
on_chooser_response (PlbWindow *self, int response)
{
  g_autoptr (GtkFileChooserNative) chooser = g_steal_pointer (&self->chooser);
  g_autoptr (GListModel) files = gtk_file_chooser_get_files (GTK_FILE_CHOOSER (chooser));

  for (guint i = 0; response == GTK_RESPONSE_ACCEPT && i < g_list_model_get_n_items (files); i++)
    {
      g_autoptr (GFile) file = g_list_model_get_item (files, i);

      plb_window_open (self, file);
    }
}

static void
add_filter (GtkFileChooser *chooser, const char *name, const char *const *patterns)
{
  g_autoptr (GtkFileFilter) filter = gtk_file_filter_new ();

  gtk_file_filter_set_name (filter, name);
  for (; *patterns != NULL; patterns++)
    gtk_file_filter_add_pattern (filter, *patterns);
  gtk_file_chooser_add_filter (chooser, filter);
}

static void
choose_file (PlbWindow *self)
{
  /* Content decides what a file is. These are the usual names. */
  static const char *const known[] = {
    ("*" PLB_CAPTURE_SUFFIX),
    "*trace",
    "*trace_*",
    "*.pb",
    "*.json",
    "*.html",
    "*.txt",
    "*.data",
    "*.data.old",
    "*.folded",
    "*.collapsed",
    "*.[cCtT][sS][vV]",
    "*.gz",
    "*.tgz",
    "*.xz",
    "*.zst",
    "*.zip",
    "*.tar",
    "*.cl",
    NULL,
  };
  GtkFileChooser *chooser;

  if (self->chooser != NULL)
    return;

  self->chooser = gtk_file_chooser_native_new (_ ("Open a Capture"), GTK_WINDOW (self),
                                               GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
  chooser = GTK_FILE_CHOOSER (self->chooser);
  add_filter (chooser, _ ("Captures and Traces"), known);
  add_filter (chooser, _ ("Plumbline Captures"), (const char *[]){ ("*" PLB_CAPTURE_SUFFIX), NULL });
  add_filter (chooser, _ ("All Files"), (const char *[]){ "*", NULL });
  gtk_file_chooser_set_select_multiple (chooser, TRUE);
  g_signal_connect_swapped (chooser, "response", G_CALLBACK (on_chooser_response), self);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  plb_chooser_show (self->chooser);
}

static void
search (PlbWindow *self)
{
  if (gtk_widget_get_state_flags (GTK_WIDGET (self->sidebar)) & GTK_STATE_FLAG_FOCUS_WITHIN)
    plb_sidebar_focus_search (self->sidebar);
  else if (plb_window_get_capture_view (self) != NULL)
    plb_capture_view_focus_search (plb_window_get_capture_view (self));
  else if (plb_window_get_kernels (self) != NULL)
    plb_kernel_page_search (plb_window_get_kernels (self));
  else if (plb_window_get_document (self) == NULL)
    plb_start_view_focus_search (self->start);
}

static void
start_or_stop (PlbWindow *self)
{
  if (plb_window_get_document (self) != NULL)
    plb_document_stop (plb_window_get_document (self));
  else if (plb_window_get_kernels (self) != NULL)
    plb_kernel_page_compile (plb_window_get_kernels (self));
  else
    plb_start_view_start (self->start);
}

static void
save_kernel (PlbWindow *self)
{
  plb_kernel_page_save (plb_window_get_kernels (self), NULL);
}

static void
save_kernel_as (PlbWindow *self)
{
  plb_kernel_page_save_as (plb_window_get_kernels (self));
}

static void
retry (PlbWindow *self)
{
  plb_document_retry (plb_window_get_document (self));
}

static const char *
get_stored_config (PlbDocument *document)
{
  return plb_capture_get_note (plb_document_get_capture (document), PLB_NOTE_CONFIG);
}

/* A file can come from anyone, and its config names a command. So that goes to Start, to be seen first. */
static void
offer_stored_config (PlbWindow *self, PlbDocument *document, gboolean with_cpu)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlbConfig) config = plb_config_from_json (get_stored_config (document), &error);

  if (config == NULL)
    {
      plb_show_toast (GTK_WIDGET (self->tabs), error->message);
      return;
    }
  if (with_cpu)
    {
      g_strfreev (config->templates);
      config->templates = g_strdupv ((char *[]){ (char *) "cpu", NULL });
      config->sampling = (PlbSampling){ 0 };
    }
  go_to_start (self);
  plb_start_view_repeat (self->start, config);
}

static void
capture_again (PlbWindow *self)
{
  PlbDocument *document = plb_window_get_document (self);
  PlbRecorder *recorder = plb_document_get_recorder (document);
  g_autofree char *folder = NULL;
  g_autofree char *path = NULL;

  if (recorder == NULL)
    {
      offer_stored_config (self, document, FALSE);
      return;
    }

  folder = g_path_get_dirname (plb_recorder_get_path (recorder));
  path = plb_recorder_suggest_path (plb_recorder_get_config (recorder), folder);
  plb_window_record (self, NULL, plb_recorder_get_config (recorder), path);
}

static void
capture_with_cpu (PlbWindow *self)
{
  offer_stored_config (self, plb_window_get_document (self), TRUE);
}

static void
show_capture_log (PlbWindow *self)
{
  plb_log_window_present (GTK_WINDOW (self), plb_window_get_document (self));
}

static void
show_warnings (PlbWindow *self)
{
  plb_header_show_warnings (self->header);
}

/* The capture view has an action of the same name, but the focus need not be in it. */
static void
pass_to_view (PlbWindow *self, GVariant *unused, GAction *action)
{
  g_autofree char *name = g_strconcat ("capture.", g_action_get_name (action), NULL);

  gtk_widget_activate_action (GTK_WIDGET (plb_window_get_capture_view (self)), name, NULL);
}

static void
copy_command (PlbWindow *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlbConfig) config
      = plb_config_from_json (get_stored_config (plb_window_get_document (self)), &error);
  g_autofree char *command = config != NULL ? plb_config_to_command (config) : NULL;

  if (command != NULL)
    plb_copy_text (self->tabs, command, _ ("Command copied"));
  else
    plb_show_toast (self->tabs, error->message);
}

static void
rename_capture (PlbWindow *self)
{
  plb_file_rename (GTK_WIDGET (self->tabs), plb_sidebar_get_library (self->sidebar),
                   plb_document_get_file (plb_window_get_document (self)));
}

static void
reveal_capture (PlbWindow *self)
{
  plb_file_reveal (GTK_WIDGET (self->tabs), plb_document_get_file (plb_window_get_document (self)));
}

static void
trash_capture (PlbWindow *self)
{
  plb_file_trash (GTK_WIDGET (self->tabs), plb_sidebar_get_library (self->sidebar),
                  plb_document_get_file (plb_window_get_document (self)));
}

/* Made on demand, unlike GTK's help overlay: GTK 4.8 can crash when a screen reader asks for a window that
 * has just closed while a hidden one exists. */
static void
show_shortcuts (PlbWindow *self)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource ("/org/plumbline/Plumbline/shortcuts.ui");

  /* Set last: GTK 4.8 shuffles the groups when it adds one to a section that has several columns. */
  g_object_set (gtk_builder_get_object (builder, "section"), "max-height", SHORTCUTS_LINES, NULL);
  plb_present_over (gtk_builder_get_object (builder, "shortcuts"), self);
}

static void
show_preferences (PlbWindow *self)
{
  plb_preferences_present (GTK_WIDGET (self));
}

/* Sets of what the selected tab can be. */
#define IN(state) (1u << (PLB_DOCUMENT_##state))
#define ON_START (1u << 31)
#define WITH_SAMPLES (1u << 30)
#define SYMBOLIZABLE (1u << 29)
#define DOWNLOADABLE (1u << 28)
#define ON_KERNELS (1u << 27)
#define ALWAYS G_MAXUINT
#define WITH_CHARTS (IN (RECORDING) | IN (STOPPING) | IN (READY))

static const struct
{
  const char *name;
  void (*run) (PlbWindow *self); /* NULL passes it to the capture view */
  guint when;
} actions[] = {
  { "new-capture", go_to_start, ALWAYS },
  { "open", choose_file, ALWAYS },
  { "search", search, ALWAYS },
  { "shortcuts", show_shortcuts, ALWAYS },
  { "preferences", show_preferences, ALWAYS },
  { "kernel-analyzer", plb_window_show_kernels, ALWAYS },
  { "save-kernel", save_kernel, ON_KERNELS },
  { "save-kernel-as", save_kernel_as, ON_KERNELS },
  { "close-tab", close_tab, ~ON_START },
  { "back", go_back, IN (SETTING_UP) | IN (SETUP_FAILED) },
  { "retry", retry, IN (SETUP_FAILED) },
  { "start-or-stop", start_or_stop, ON_START | ON_KERNELS | IN (RECORDING) },
  { "capture-again", capture_again, IN (READY) },
  { "capture-with-cpu", capture_with_cpu, IN (READY) },
  { "capture-log", show_capture_log, WITH_CHARTS | IN (SETTING_UP) | IN (SETUP_FAILED) },
  { "warnings", show_warnings, WITH_CHARTS },
  { "copy-command", copy_command, WITH_CHARTS },
  { "details", NULL, WITH_CHARTS },
  { "fit", NULL, WITH_CHARTS },
  { "add-bookmark", NULL, WITH_CHARTS },
  { "bookmarks", NULL, WITH_CHARTS },
  { "add-derived", NULL, WITH_CHARTS },
  { "export", NULL, WITH_CHARTS },
  { "save-selection", NULL, IN (READY) },
  { "images", NULL, WITH_SAMPLES },
  { "download-images", NULL, DOWNLOADABLE },
  { "add-symbols", NULL, SYMBOLIZABLE },
  { "undo", NULL, WITH_CHARTS },
  { "redo", NULL, WITH_CHARTS },
  { "save-copy", NULL, IN (READY) },
  { "reveal", reveal_capture, WITH_CHARTS },
  { "rename", rename_capture, IN (READY) },
  { "trash", trash_capture, IN (READY) },
};

void
plb_window_add_actions (PlbWindow *self)
{
  g_autoptr (GPropertyAction) sidebar = g_property_action_new ("sidebar", self->flap, "reveal-flap");

  g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (sidebar));
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      g_autoptr (GSimpleAction) action = g_simple_action_new (actions[i].name, NULL);

      g_signal_connect_swapped (
          action, "activate",
          actions[i].run != NULL ? G_CALLBACK (actions[i].run) : G_CALLBACK (pass_to_view), self);
      g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
    }
}

void
plb_window_update_actions (PlbWindow *self)
{
  PlbDocument *document = plb_window_get_document (self);
  guint now = document != NULL                        ? 1u << plb_document_get_state (document)
              : plb_window_get_kernels (self) != NULL ? ON_KERNELS
                                                      : ON_START;

  if (now == IN (READY) && plb_capture_get_info (plb_document_get_capture (document)).samples > 0)
    now |= WITH_SAMPLES | (plb_document_can_symbolize (document) ? SYMBOLIZABLE : 0);
  if ((now & SYMBOLIZABLE) != 0 && plb_document_knows_device (document))
    now |= DOWNLOADABLE;
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      GAction *action = g_action_map_lookup_action (G_ACTION_MAP (self), actions[i].name);
      gboolean enabled = (actions[i].when & now) != 0;

      /* An imported capture has no config, nor has one that the agent made by itself. */
      if (enabled
          && (actions[i].run == capture_again || actions[i].run == capture_with_cpu
              || actions[i].run == copy_command))
        enabled = get_stored_config (document) != NULL;
      g_simple_action_set_enabled (G_SIMPLE_ACTION (action), enabled);
    }
}
