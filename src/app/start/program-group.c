#include "config.h"

#include "app/start/program-group.h"

#include <glib/gi18n.h>

#include "adb/shell.h"
#include "app/start/browse-dialog.h"
#include "app/start/fields.h"
#include "app/widgets.h"
#include "catalog/words.h"

#define ANDROID_PROGRAMS "/data/local/tmp"

struct _PlbProgramGroup
{
  AdwBin parent_instance;

  GtkEditable *path;
  GtkEditable *arguments;
  GtkEditable *folder;
  GtkEditable *environment;
  GtkWidget *push_row;
  GtkSwitch *push;
  GtkWidget *browse;
  GtkLabel *problem;

  PlbDevice *device;
  gboolean is_android;
  GStrv argument_words; /* these two are NULL while their field is wrong */
  GStrv variables;
  GStrv fixed;
  guint pause;
};

G_DEFINE_FINAL_TYPE (PlbProgramGroup, plb_program_group, ADW_TYPE_BIN)

static void on_pause (gpointer self);

static gboolean
pushes (PlbProgramGroup *self)
{
  return gtk_widget_get_visible (self->push_row) && gtk_switch_get_active (self->push);
}

static void
check (PlbProgramGroup *self, gboolean may_complain)
{
  g_autoptr (GError) error = NULL;
  const char *browsing = pushes (self) ? _ ("Browse This Computer") : _ ("Browse Device");

  gtk_widget_set_tooltip_text (self->browse, browsing);
  plb_set_accessible_name (self->browse, browsing);
  g_strfreev (self->argument_words);
  g_strfreev (self->variables);
  self->argument_words = plb_adb_split (gtk_editable_get_text (self->arguments), &error);
  self->variables = plb_field_split_environment (gtk_editable_get_text (self->environment),
                                                 error == NULL ? &error : NULL);

  g_clear_handle_id (&self->pause, g_source_remove);
  if (error != NULL && !may_complain)
    self->pause = g_timeout_add_once (PLB_FIELD_PAUSE_MS, on_pause, self);
  else
    {
      plb_field_set_invalid (self->arguments, self->argument_words == NULL);
      plb_field_set_invalid (self->environment, self->variables == NULL);
      plb_label_show_text (self->problem, error != NULL ? error->message : NULL);
    }
  g_signal_emit_by_name (self, "changed");
}

static void
on_pause (gpointer self)
{
  PLB_PROGRAM_GROUP (self)->pause = 0;
  check (self, TRUE);
}

static void
on_edited (PlbProgramGroup *self)
{
  check (self, gtk_widget_get_visible (GTK_WIDGET (self->problem)));
}

static void
on_entry_activated (PlbProgramGroup *self)
{
  g_signal_emit_by_name (self, "activated");
}

/* Returns: (transfer full) (nullable): no shell sees these fields, so "~/" is completed here */
static char *
dup_path (PlbProgramGroup *self, GtkEditable *field)
{
  g_autofree char *text = plb_editable_dup_stripped (field);

  if (text != NULL && self->device != NULL
      && (plb_device_is_local (self->device) || (field == self->path && pushes (self)))
      && (g_str_equal (text, "~") || g_str_has_prefix (text, "~/")))
    return g_strconcat (g_get_home_dir (), text + 1, NULL);
  return g_steal_pointer (&text);
}

static void
browse (PlbProgramGroup *self, GtkEditable *field)
{
  g_autofree char *path = dup_path (self, self->path);
  g_autofree char *folder = dup_path (self, self->folder);
  g_autofree char *beside = path != NULL && path[0] == '/' ? g_path_get_dirname (path) : NULL;
  const char *start = self->is_android ? ANDROID_PROGRAMS : "/";
  GtkWindow *dialog;

  if (folder != NULL && folder[0] == '/' && (field == self->folder || beside == NULL))
    start = folder;
  else if (beside != NULL)
    start = beside;
  else if (plb_device_is_local (self->device))
    start = g_get_home_dir ();

  dialog = plb_browse_dialog_new (self->device, start, field == self->folder);
  g_signal_connect_object (dialog, "chosen", G_CALLBACK (gtk_editable_set_text), field, G_CONNECT_SWAPPED);
  plb_present_over (dialog, self);
}

static void
on_program_chosen (gpointer owner, const char *path)
{
  g_autofree char *text = g_filename_display_name (path);

  gtk_editable_set_text (PLB_PROGRAM_GROUP (owner)->path, text);
}

static void
on_browse_program (PlbProgramGroup *self)
{
  if (pushes (self))
    plb_choose_file (self, _ ("Choose a Program"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_program_chosen);
  else
    browse (self, self->path);
}

static void
on_browse_folder (PlbProgramGroup *self)
{
  browse (self, self->folder);
}

static void
plb_program_group_dispose (GObject *object)
{
  PlbProgramGroup *self = PLB_PROGRAM_GROUP (object);

  g_clear_handle_id (&self->pause, g_source_remove);
  g_clear_object (&self->device);
  g_clear_pointer (&self->argument_words, g_strfreev);
  g_clear_pointer (&self->variables, g_strfreev);
  g_clear_pointer (&self->fixed, g_strfreev);
  G_OBJECT_CLASS (plb_program_group_parent_class)->dispose (object);
}

static void
plb_program_group_class_init (PlbProgramGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_program_group_dispose;
  plb_class_add_signal (klass, "changed");
  plb_class_add_signal (klass, "activated");
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/plumbline/Plumbline/start/program-group.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbProgramGroup, path);
  gtk_widget_class_bind_template_child (widget_class, PlbProgramGroup, arguments);
  gtk_widget_class_bind_template_child (widget_class, PlbProgramGroup, folder);
  gtk_widget_class_bind_template_child (widget_class, PlbProgramGroup, environment);
  gtk_widget_class_bind_template_child (widget_class, PlbProgramGroup, push_row);
  gtk_widget_class_bind_template_child (widget_class, PlbProgramGroup, push);
  gtk_widget_class_bind_template_child (widget_class, PlbProgramGroup, browse);
  gtk_widget_class_bind_template_child (widget_class, PlbProgramGroup, problem);
  gtk_widget_class_bind_template_callback (widget_class, on_edited);
  gtk_widget_class_bind_template_callback (widget_class, on_entry_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_browse_program);
  gtk_widget_class_bind_template_callback (widget_class, on_browse_folder);
}

static void
plb_program_group_init (PlbProgramGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  on_edited (self);
}

void
plb_program_group_set_device (PlbProgramGroup *self, PlbDevice *device, gboolean is_android)
{
  g_set_object (&self->device, device);
  self->is_android = is_android;
  gtk_widget_set_visible (self->push_row, device != NULL && !plb_device_is_local (device));
  plb_program_group_fix (self, NULL);
}

void
plb_program_group_fix (PlbProgramGroup *self, GStrv command)
{
  g_clear_pointer (&self->fixed, g_strfreev);
  if (command != NULL)
    plb_program_group_load (self, &(PlbConfig){ .command = command });
  self->fixed = g_strdupv (command);
  gtk_widget_set_sensitive (GTK_WIDGET (self), self->device != NULL && command == NULL);
  on_edited (self);
}

void
plb_program_group_load (PlbProgramGroup *self, const PlbConfig *config)
{
  const PlbConfig *from = config != NULL ? config : &(const PlbConfig){ 0 };
  const char *program = from->command != NULL ? from->command[0] : NULL;
  g_autofree char *arguments
      = plb_join_words (program != NULL ? (const char *const *) from->command + 1 : NULL);
  g_autofree char *environment = plb_join_words ((const char *const *) from->environment);

  if (self->fixed != NULL)
    return;
  gtk_switch_set_active (self->push, from->push);
  plb_editable_set_text (self->path, program);
  plb_editable_set_text (self->arguments, arguments);
  plb_editable_set_text (self->folder, from->folder);
  plb_editable_set_text (self->environment, environment);
}

const char *
plb_program_group_store (PlbProgramGroup *self, PlbConfig *config)
{
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();
  g_autofree char *program = dup_path (self, self->path);

  if ((config->command = g_strdupv (self->fixed)) != NULL)
    return NULL;
  if (program == NULL)
    return _ ("Type the path of a program");
  if ((config->push = pushes (self))
      && !(g_path_is_absolute (program) && g_file_test (program, G_FILE_TEST_IS_REGULAR)))
    return _ ("Choose a program on this computer, by its full path");
  if (self->argument_words == NULL)
    return _ ("Correct the arguments");
  if (self->variables == NULL)
    return _ ("Correct the environment");

  g_strv_builder_add (command, program);
  g_strv_builder_addv (command, (const char **) self->argument_words);
  config->command = g_strv_builder_end (command);
  config->folder = dup_path (self, self->folder);
  config->environment = self->variables[0] != NULL ? g_strdupv (self->variables) : NULL;
  return NULL;
}

void
plb_program_group_focus (PlbProgramGroup *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->path));
}
