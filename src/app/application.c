#include "config.h"

#include "app/application.h"

#include <glib-unix.h>
#include <glib/gi18n.h>
#include <stdlib.h>

#include "adb/server.h"
#include "app/settings.h"
#include "app/window.h"

struct _PlbApplication
{
  AdwApplication parent_instance;
};

G_DEFINE_FINAL_TYPE (PlbApplication, plb_application, ADW_TYPE_APPLICATION)

static const struct
{
  const char *action;
  const char *keys[3];
} shortcuts[] = {
  { "app.quit", { "<Control>q" } },
  { "win.new-capture", { "<Control>n" } },
  { "win.open", { "<Control>o" } },
  { "win.kernel-analyzer", { "<Control>k" } },
  { "win.save-kernel", { "<Control>s" } },
  { "win.save-kernel-as", { "<Control><Shift>s" } },
  { "win.close-tab", { "<Control>w" } },
  { "win.search", { "<Control>f" } },
  { "win.sidebar", { "F9" } },
  { "win.fit", { "<Control>0", "<Control>KP_0" } },
  { "win.shortcuts", { "<Control>question" } },
  { "win.preferences", { "<Control>comma" } },
  { "win.details", { "<Control>j" } },
  { "win.start-or-stop", { "<Control>Return", "<Control>KP_Enter" } },
  { "win.capture-again", { "<Control>r" } },
  { "win.add-bookmark", { "<Control>b" } },
  { "win.bookmarks", { "<Control><Shift>b" } },
  { "win.add-derived", { "<Control>d" } },
  { "win.export", { "<Control>e" } },
  { "win.capture-log", { "<Control>l" } },
};

/* Returns: (nullable). Dialogs belong to the application too, so the active window may be one of them. */
static PlbWindow *
find_window (PlbApplication *self)
{
  for (GList *at = gtk_application_get_windows (GTK_APPLICATION (self)); at != NULL; at = at->next)
    if (PLB_IS_WINDOW (at->data))
      return at->data;
  return NULL;
}

static PlbWindow *
ensure_window (PlbApplication *self)
{
  PlbWindow *window = find_window (self);

  return window != NULL ? window : plb_window_new (GTK_APPLICATION (self));
}

static void
on_about (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  adw_show_about_window (GTK_WINDOW (find_window (user_data)), "application-name", g_get_application_name (),
                         "application-icon", PLB_APP_ID, "version", PLB_VERSION, "comments",
                         _ ("A profiler for Android and embedded Linux"), "license-type",
                         GTK_LICENSE_APACHE_2_0,
                         /* Translators: your names, one on each line. */
                         "translator-credits", _ ("translator-credits"), NULL);
}

static void
on_quit (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  PlbWindow *window = find_window (user_data);

  if (window != NULL)
    gtk_window_close (GTK_WINDOW (window));
}

/* Ctrl+C in the terminal, or the end of the session: nobody is there to ask, but captures end cleanly. */
static gboolean
on_signal (gpointer user_data)
{
  PlbWindow *window = find_window (user_data);

  if (window != NULL)
    plb_window_stop_and_close (window);
  return G_SOURCE_REMOVE;
}

static void
plb_application_startup (GApplication *application)
{
  static const GActionEntry actions[] = { { "about", on_about }, { "quit", on_quit } };

  G_APPLICATION_CLASS (plb_application_parent_class)->startup (application);

  g_autoptr (GSettings) settings = plb_settings_new ();
  g_autofree char *adb = plb_settings_dup_path (settings, PLB_KEY_ADB_PATH);

  plb_adb_set_program (adb);
  gtk_window_set_default_icon_name (PLB_APP_ID);
  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions), application);
  for (gsize i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    gtk_application_set_accels_for_action (GTK_APPLICATION (application), shortcuts[i].action,
                                           shortcuts[i].keys);
  g_unix_signal_add (SIGINT, on_signal, application);
  g_unix_signal_add (SIGTERM, on_signal, application);
}

static void
plb_application_activate (GApplication *application)
{
  gtk_window_present (GTK_WINDOW (ensure_window (PLB_APPLICATION (application))));
}

static void
plb_application_open (GApplication *application, GFile **files, int n_files, const char *hint)
{
  PlbWindow *window = ensure_window (PLB_APPLICATION (application));

  for (int i = 0; i < n_files; i++)
    plb_window_open (window, files[i]);
  gtk_window_present (GTK_WINDOW (window));
}

static int
plb_application_handle_local_options (GApplication *application, GVariantDict *options)
{
  if (!g_variant_dict_contains (options, "version"))
    return -1;

  g_print ("plumbline %s\n", PLB_VERSION);
  return EXIT_SUCCESS;
}

static void
plb_application_class_init (PlbApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  application_class->startup = plb_application_startup;
  application_class->activate = plb_application_activate;
  application_class->open = plb_application_open;
  application_class->handle_local_options = plb_application_handle_local_options;
}

static void
plb_application_init (PlbApplication *self)
{
  GApplication *application = G_APPLICATION (self);

  g_application_add_main_option (application, "version", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_NONE,
                                 _ ("Print the version and exit"), NULL);
  g_application_set_option_context_parameter_string (application, _ ("[FILE…]"));
  g_application_set_option_context_summary (
      application, _ ("Record a capture, or open one. For scripts, see plumbline-cli."));
}

PlbApplication *
plb_application_new (void)
{
  return g_object_new (PLB_TYPE_APPLICATION, "application-id", PLB_APP_ID, "flags",
                       G_APPLICATION_HANDLES_OPEN, NULL);
}
