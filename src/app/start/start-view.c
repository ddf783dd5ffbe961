#include "config.h"

#include "app/start/start-view.h"

#include <glib/gi18n.h>

#include "app/start/choices.h"
#include "app/start/columns.h"
#include "app/start/counters-group.h"
#include "app/start/device-list.h"
#include "app/start/launch-group.h"
#include "app/start/left-group.h"
#include "app/start/name-dialog.h"
#include "app/start/picker.h"
#include "app/start/profile-chooser.h"
#include "app/start/program-group.h"
#include "app/start/start-status.h"
#include "app/widgets.h"

struct _PlbStartView
{
  AdwBin parent_instance;

  PlbDeviceList *devices;
  GtkWidget *kinds;
  GtkToggleButton *application_button;
  GtkToggleButton *program_button;
  GtkToggleButton *process_button;
  GtkToggleButton *system_button;
  GtkStack *targets;
  PlbPicker *apps;
  PlbProgramGroup *program;
  PlbPicker *processes;
  AdwStatusPage *waiting;
  PlbLaunchGroup *launch;
  PlbCountersGroup *counters;
  GtkWidget *profile_place;
  PlbProfileChooser *profile;
  GtkWidget *rights;
  GtkSwitch *root;
  PlbLeftGroup *left;
  PlbStartStatus *status;
  GtkWidget *start_button;
  GtkWidget *copy_button;

  PlbChoices *choices;
  PlbDevice *device; /* the chosen one, while it is ready */
  gboolean is_android;
  gboolean is_fixed; /* it launches only one program */
  GCancellable *pending_facts;
  char *device_id; /* these two say whose choices the fields hold */
  char *package;
  guint filling; /* changes are not the user's while this is above 0 */

  PlbConfig *named; /* what the name dialog is asking about */
  PlbDevice *named_device;
  GtkWindow *name_dialog; /* weak */
};

G_DEFINE_FINAL_TYPE (PlbStartView, plb_start_view, ADW_TYPE_BIN)

static const PlbPickerKind apps_kind = {
  .question = plb_listing_of_apps,
  .name = N_ ("Applications"),
  .search = N_ ("Search applications"),
  .loading = N_ ("Reading applications…"),
  .empty = N_ ("No Applications Installed"),
  .failed = N_ ("Could Not List Applications"),
  .show_extras = N_ ("Sho_w system applications"),
};

static const PlbPickerKind processes_kind = {
  .question = plb_listing_of_processes,
  .name = N_ ("Processes"),
  .search = N_ ("Search processes"),
  .loading = N_ ("Reading processes…"),
  .empty = N_ ("No Processes"),
  .failed = N_ ("Could Not List Processes"),
  .show_extras = N_ ("Sho_w other users’ processes"),
};

static const struct
{
  gsize button;
  const char *page;
} kinds[] = {
  [PLB_TARGET_PACKAGE] = { offsetof (PlbStartView, application_button), "application" },
  [PLB_TARGET_PROGRAM] = { offsetof (PlbStartView, program_button), "program" },
  [PLB_TARGET_PROCESS] = { offsetof (PlbStartView, process_button), "process" },
  [PLB_TARGET_SYSTEM] = { offsetof (PlbStartView, system_button), "system" },
};

static GtkToggleButton *
button_for (PlbStartView *self, PlbTargetKind kind)
{
  return G_STRUCT_MEMBER (GtkToggleButton *, self, kinds[kind].button);
}

static PlbTargetKind
get_kind (PlbStartView *self)
{
  guint kind = G_N_ELEMENTS (kinds) - 1;

  while (kind > 0 && !gtk_toggle_button_get_active (button_for (self, kind)))
    kind--;
  return kind;
}

/* Returns: (nullable): why nothing is chosen in @picker, if so */
static const char *
check_picker (PlbPicker *picker, const PlbPickerKind *kind, const char *request)
{
  if (plb_picker_get_chosen (picker) != NULL)
    return NULL;
  return plb_picker_is_busy (picker) ? _ (kind->loading) : request;
}

static const char *
store_target (PlbStartView *self, PlbConfig *config)
{
  const char *obstacle = NULL;

  switch (config->target)
    {
    case PLB_TARGET_PACKAGE:
      obstacle = check_picker (self->apps, &apps_kind, _ ("Choose an application"));
      config->package = g_strdup (self->package);
      config->has_user = plb_profile_chooser_get_user (self->profile) != PLB_CURRENT_USER;
      config->user = MAX (plb_profile_chooser_get_user (self->profile), 0);
      return obstacle != NULL ? obstacle : plb_launch_group_store (self->launch, config);
    case PLB_TARGET_PROGRAM:
      return plb_program_group_store (self->program, config);
    case PLB_TARGET_PROCESS:
      obstacle = check_picker (self->processes, &processes_kind, _ ("Choose a process"));
      if (obstacle == NULL)
        config->pid = (int) g_ascii_strtoll (plb_picker_get_key (self->processes), NULL, 10);
      return obstacle;
    default:
      return NULL;
    }
}

/* Returns: (transfer full) (nullable): the capture that the fields describe, or else @out_obstacle
 * (transfer full) says what the user must do first */
static PlbConfig *
dup_config (PlbStartView *self, char **out_obstacle)
{
  PlbDevice *chosen = plb_device_list_get_device (self->devices);
  g_autoptr (PlbConfig) config = plb_config_new ();
  g_autoptr (GError) error = NULL;
  const char *obstacle;

  config->device = g_strdup (self->device_id);
  config->target = get_kind (self);
  config->root = gtk_switch_get_active (self->root);
  if (chosen == NULL)
    obstacle = _ ("Reconnect the device, or choose another");
  else if (self->device == NULL)
    obstacle = _ ("The device is not ready");
  else
    obstacle = store_target (self, config);
  if (obstacle == NULL)
    obstacle = plb_counters_group_store (self->counters, config);
  if (obstacle == NULL && !plb_config_check (config, &error))
    obstacle = error->message;

  if (out_obstacle != NULL)
    *out_obstacle = g_strdup (obstacle);
  return obstacle == NULL ? g_steal_pointer (&config) : NULL;
}

/* A search may hide the chosen row, so the bar names it. Remarks such as "; 2 sources denied" follow.
 */
static void
say_ready (PlbStartView *self, const PlbConfig *config, GString *status)
{
  if (config->target == PLB_TARGET_PACKAGE)
    /* Translators: %s is an application's package. */
    g_string_printf (status, config->attach ? _ ("Ready to attach to %s") : _ ("Ready to launch %s"),
                     config->package);
  else if (config->target == PLB_TARGET_PROCESS)
    /* Translators: a process's name and id. */
    g_string_printf (status, _ ("Ready to record %s (%d)"), plb_picker_get_chosen (self->processes)->title,
                     config->pid);
  else if (self->is_fixed)
    g_string_assign (status, _ ("Ready to launch the server’s one program"));
  else
    g_string_assign (status, _ ("Ready"));
}

static void
update_action_bar (PlbStartView *self)
{
  g_autofree char *obstacle = NULL;
  g_autoptr (PlbConfig) config = dup_config (self, &obstacle);
  g_autoptr (GString) status = g_string_new (obstacle);
  g_autoptr (GString) details = g_string_new (NULL);
  PlbApp *app = config != NULL && config->target == PLB_TARGET_PACKAGE
                    ? plb_picker_get_chosen (self->apps)->app
                    : NULL;
  gboolean is_limited
      = app != NULL && !plb_app_is_debuggable (app) && !plb_app_is_profileable (app) && !config->root;

  if (config != NULL)
    say_ready (self, config, status);
  if (config != NULL && config->root)
    /* Translators: it follows "Ready" or "Ready to launch …". */
    g_string_append (status, _ (", as root"));
  if (is_limited)
    g_string_append (status, _ ("; the application is not debuggable"));
  if (config != NULL)
    plb_counters_group_explain (self->counters, status, details);

  plb_start_status_set (self->status, self->device, config, status->str, details->str,
                        is_limited || details->len > 0);
  gtk_widget_set_sensitive (self->start_button, config != NULL);
  gtk_widget_set_sensitive (self->copy_button, config != NULL);
}

static void
update (PlbStartView *self)
{
  PlbTargetKind kind = get_kind (self);

  if (self->filling > 0)
    return;
  gtk_widget_set_sensitive (self->kinds, self->device != NULL && !self->is_fixed);
  gtk_widget_set_visible (self->rights, !self->is_fixed);
  plb_stack_show_only (self->targets, self->device != NULL ? kinds[kind].page : "waiting");
  gtk_widget_set_visible (GTK_WIDGET (self->launch), kind == PLB_TARGET_PACKAGE);
  plb_launch_group_set_root (self->launch, gtk_switch_get_active (self->root));
  gtk_widget_set_visible (self->profile_place, kind == PLB_TARGET_PACKAGE);
  update_action_bar (self);
}

static void
finish_filling (PlbStartView *self)
{
  self->filling--;
  update (self);
}

/* Once the user has begun on a device, plugging in another must not take the fields away. */
static void
on_target_changed (PlbStartView *self)
{
  if (self->filling == 0 && self->device != NULL)
    plb_device_list_pin (self->devices, self->device_id);
  update (self);
}

static void
suggest_counters (PlbStartView *self)
{
  g_autoptr (PlbConfig) last
      = plb_choices_dup_config (self->choices, self->device_id, get_kind (self), self->package);

  plb_counters_group_suggest (self->counters, last);
}

static void
on_kind_toggled (PlbStartView *self, GtkToggleButton *button)
{
  if (self->filling > 0 || !gtk_toggle_button_get_active (button))
    return;
  suggest_counters (self);
  on_target_changed (self);
}

static void
on_app_changed (PlbStartView *self)
{
  const char *package = plb_picker_get_key (self->apps);
  PlbListItem *item = plb_picker_get_chosen (self->apps);

  if (g_strcmp0 (package, self->package) != 0)
    {
      g_autoptr (PlbConfig) last
          = plb_choices_dup_config (self->choices, self->device_id, PLB_TARGET_PACKAGE, package);

      g_free (self->package);
      self->package = g_strdup (package);
      plb_launch_group_switch (self->launch, self->device_id, package, last);
      suggest_counters (self);
      on_target_changed (self);
    }
  plb_launch_group_set_app (self->launch, self->device, item != NULL ? item->app : NULL);
  update (self);
}

static void
on_processes_shown (PlbStartView *self)
{
  plb_picker_refresh (self->processes);
}

static void
list_apps (PlbStartView *self)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *user = g_strdup_printf ("%d", plb_profile_chooser_get_user (self->profile));
  g_auto (GStrv) recent
      = plb_choices_dup_recent (self->choices, self->device_id != NULL ? self->device_id : "");

  g_strv_builder_add (builder, user);
  if (recent != NULL)
    g_strv_builder_addv (builder, (const char **) recent);

  g_auto (GStrv) words = g_strv_builder_end (builder);
  plb_picker_set_source (self->apps, self->is_android ? self->device : NULL, (const char *const *) words);
  plb_picker_refresh (self->apps);
}

static void
on_profile_changed (PlbStartView *self)
{
  list_apps (self);
  on_target_changed (self);
}

static void
set_user (PlbStartView *self, const PlbConfig *config)
{
  plb_profile_chooser_set_user (self->profile,
                                config != NULL && config->has_user ? config->user : PLB_CURRENT_USER);
}

/* Fills the fields with what was last chosen on the device @id. */
static void
recall (PlbStartView *self, const char *id)
{
  g_autoptr (PlbConfig) latest = plb_choices_dup_latest (self->choices, id);
  g_autoptr (PlbConfig) program = plb_choices_dup_config (self->choices, id, PLB_TARGET_PROGRAM, NULL);
  g_auto (GStrv) recent = plb_choices_dup_recent (self->choices, id);
  PlbTargetKind usual = g_str_equal (id, PLB_LOCAL_DEVICE_ID) ? PLB_TARGET_PROGRAM : PLB_TARGET_PACKAGE;

  g_free (self->device_id);
  self->device_id = g_strdup (id);
  gtk_toggle_button_set_active (button_for (self, latest != NULL ? latest->target : usual), TRUE);
  /* Root is for the user to ask for, each time. */
  gtk_switch_set_active (self->root, FALSE);
  set_user (self, latest);
  plb_picker_choose (self->apps, NULL);
  plb_picker_choose (self->apps, recent != NULL ? recent[0] : NULL);
  plb_picker_choose (self->processes, NULL);
  plb_program_group_fix (self->program, NULL);
  plb_program_group_load (self->program, program);
  plb_counters_group_suggest (self->counters, latest);
}

static void
set_android (PlbStartView *self, gboolean is_android)
{
  self->filling++;
  self->is_android = is_android;
  plb_program_group_set_device (self->program, self->device, is_android);
  gtk_widget_set_sensitive (GTK_WIDGET (self->application_button), is_android);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->application_button),
                               is_android ? _ ("Launch an Android application")
                                          : _ ("Only Android devices have applications"));
  if (!is_android && get_kind (self) == PLB_TARGET_PACKAGE)
    gtk_toggle_button_set_active (self->program_button, TRUE);
  finish_filling (self);
}

/* Answers with the device's facts, which the device owns. */
static GPtrArray *
ask_facts (PlbDevice *device, const char *const *unused, GCancellable *cancellable, GError **error)
{
  const PlbDeviceFacts *facts = plb_device_connect (device, cancellable, error);
  GPtrArray *answer = facts != NULL ? g_ptr_array_new () : NULL;

  if (facts != NULL)
    g_ptr_array_add (answer, (gpointer) facts);
  return answer;
}

static void
on_facts (gpointer owner, GPtrArray *answer, const GError *error)
{
  PlbStartView *self = owner;
  const PlbDeviceFacts *facts = answer != NULL ? answer->pdata[0] : NULL;
  gboolean was_android = self->is_android;

  /* A failure shows in the lists, which ask too and offer to retry. */
  if (facts == NULL)
    return;
  self->filling++;
  set_android (self, facts->is_android);
  if (facts->is_android && !was_android)
    list_apps (self);
  plb_profile_chooser_set_device (self->profile, facts->is_android ? self->device : NULL);
  plb_left_group_set_device (self->left, facts->program == NULL ? self->device : NULL);
  plb_program_group_fix (self->program, facts->program);
  if ((self->is_fixed = facts->program != NULL))
    {
      gtk_toggle_button_set_active (self->program_button, TRUE);
      gtk_switch_set_active (self->root, FALSE);
    }
  finish_filling (self);
}

static void
on_device_changed (PlbStartView *self)
{
  PlbDevice *chosen = plb_device_list_get_device (self->devices);
  gboolean is_ready = chosen != NULL && plb_device_get_state (chosen) == PLB_DEVICE_READY;
  gboolean is_local = chosen != NULL && plb_device_is_local (chosen);

  self->filling++;
  plb_ask_withdraw (&self->pending_facts);
  g_clear_object (&self->device);
  self->device = is_ready ? g_object_ref (chosen) : NULL;
  self->is_android = self->is_fixed = FALSE;
  plb_picker_set_source (self->apps, NULL, NULL);
  plb_profile_chooser_set_device (self->profile, NULL);
  plb_left_group_set_device (self->left, NULL);
  if (chosen != NULL && g_strcmp0 (plb_device_get_id (chosen), self->device_id) != 0)
    recall (self, plb_device_get_id (chosen));

  plb_picker_set_source (self->processes, self->device, NULL);
  if (gtk_widget_get_mapped (GTK_WIDGET (self->processes)))
    plb_picker_refresh (self->processes);
  plb_counters_group_set_device (self->counters, self->device);

  /* Whatever speaks adb is taken for Android until it says otherwise. */
  set_android (self, is_ready ? plb_device_speaks_adb (chosen) : !is_local);
  list_apps (self);
  if (is_ready && !is_local)
    plb_ask (&self->pending_facts, self->device, ask_facts, NULL, on_facts, self);

  if (chosen == NULL)
    plb_status_page_set_text (self->waiting, _ ("Device Not Connected"),
                              _ ("Your choices are kept until it returns."));
  else
    plb_status_page_set_text (self->waiting, _ ("Device Not Ready"), plb_device_get_remedy (chosen));
  finish_filling (self);
}

static void
on_add_device (PlbStartView *self)
{
  plb_device_list_add (self->devices);
}

static void
on_fetched (PlbStartView *self, const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  g_signal_emit_by_name (self, "open-requested", file);
}

static void
on_copy_command (PlbStartView *self)
{
  g_autoptr (PlbConfig) config = dup_config (self, NULL);
  g_autofree char *command = plb_config_to_command (config);

  plb_copy_text (self, command, _ ("Command copied"));
}

static void
on_named (PlbStartView *self, const char *path)
{
  g_autofree char *location = g_path_get_dirname (path);
  g_autoptr (GError) error = NULL;

  if (!plb_choices_remember (self->choices, self->named, location, &error))
    {
      g_autofree char *text = g_strdup_printf (_ ("Could not remember your choices: %s"), error->message);

      plb_show_toast (self, text);
    }
  plb_left_group_set_last_folder (self->left, location);
  plb_counters_group_settle (self->counters);
  plb_device_list_pin (self->devices, self->named->device);
  g_signal_emit_by_name (self, "capture-requested", self->named_device, self->named, path);
  gtk_switch_set_active (self->root, FALSE);
}

static void
plb_start_view_dispose (GObject *object)
{
  PlbStartView *self = PLB_START_VIEW (object);

  self->filling++;
  plb_ask_withdraw (&self->pending_facts);
  g_clear_weak_pointer (&self->name_dialog);
  G_OBJECT_CLASS (plb_start_view_parent_class)->dispose (object);
}

static void
plb_start_view_finalize (GObject *object)
{
  PlbStartView *self = PLB_START_VIEW (object);

  plb_choices_free (self->choices);
  g_clear_object (&self->device);
  g_clear_object (&self->named_device);
  g_clear_pointer (&self->named, plb_config_free);
  g_free (self->device_id);
  g_free (self->package);
  G_OBJECT_CLASS (plb_start_view_parent_class)->finalize (object);
}

static void
plb_start_view_class_init (PlbStartViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  g_autoptr (GtkCssProvider) style = gtk_css_provider_new ();

  G_OBJECT_CLASS (klass)->dispose = plb_start_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = plb_start_view_finalize;
  g_signal_new ("capture-requested", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 3, PLB_TYPE_DEVICE, G_TYPE_POINTER, G_TYPE_STRING);
  plb_class_add_signal_with (klass, "open-requested", G_TYPE_FILE);

  gtk_css_provider_load_from_resource (style, "/org/plumbline/Plumbline/start/start.css");
  gtk_style_context_add_provider_for_display (gdk_display_get_default (), GTK_STYLE_PROVIDER (style),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);

  g_type_ensure (PLB_TYPE_COLUMNS);
  g_type_ensure (PLB_TYPE_COUNTERS_GROUP);
  g_type_ensure (PLB_TYPE_DEVICE_LIST);
  g_type_ensure (PLB_TYPE_LAUNCH_GROUP);
  g_type_ensure (PLB_TYPE_LEFT_GROUP);
  g_type_ensure (PLB_TYPE_PICKER);
  g_type_ensure (PLB_TYPE_PROFILE_CHOOSER);
  g_type_ensure (PLB_TYPE_PROGRAM_GROUP);
  g_type_ensure (PLB_TYPE_START_STATUS);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/start/start-view.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, devices);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, kinds);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, application_button);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, program_button);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, process_button);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, system_button);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, targets);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, apps);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, program);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, processes);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, waiting);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, launch);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, counters);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, profile_place);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, profile);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, rights);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, root);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, left);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, status);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, start_button);
  gtk_widget_class_bind_template_child (widget_class, PlbStartView, copy_button);
  gtk_widget_class_bind_template_callback (widget_class, on_device_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_kind_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_app_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_target_changed);
  gtk_widget_class_bind_template_callback (widget_class, plb_start_view_start);
  gtk_widget_class_bind_template_callback (widget_class, on_processes_shown);
  gtk_widget_class_bind_template_callback (widget_class, on_profile_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_add_device);
  gtk_widget_class_bind_template_callback (widget_class, on_fetched);
  gtk_widget_class_bind_template_callback (widget_class, update);
  gtk_widget_class_bind_template_callback (widget_class, on_copy_command);
}

static void
plb_start_view_init (PlbStartView *self)
{
  g_autofree char *path = g_build_filename (g_get_user_state_dir (), "plumbline", "choices.ini", NULL);
  g_autofree char *last_device = NULL;
  g_autofree char *last_folder = NULL;

  self->filling = 1;
  self->choices = plb_choices_load (path);
  last_device = plb_choices_dup_device (self->choices);
  last_folder = plb_choices_dup_location (self->choices);
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_left_group_set_last_folder (self->left, last_folder);
  plb_start_status_describe (self->status, self->start_button);
  plb_picker_set_kind (self->apps, &apps_kind);
  plb_picker_set_kind (self->processes, &processes_kind);
  plb_name_controls (self);
  plb_device_list_start (self->devices, last_device);
  finish_filling (self);
}

GtkWidget *
plb_start_view_new (void)
{
  return g_object_new (PLB_TYPE_START_VIEW, NULL);
}

void
plb_start_view_start (PlbStartView *self)
{
  g_autoptr (PlbConfig) config = dup_config (self, NULL);
  g_autofree char *location = plb_choices_dup_location (self->choices);
  GtkWindow *window = GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self)));

  if (config == NULL
      || (self->name_dialog != NULL && gtk_widget_get_visible (GTK_WIDGET (self->name_dialog))))
    return;

  g_clear_pointer (&self->named, plb_config_free);
  self->named = g_steal_pointer (&config);
  g_set_object (&self->named_device, self->device);

  g_set_weak_pointer (&self->name_dialog, plb_name_dialog_new (window, self->named, location));
  g_signal_connect_object (self->name_dialog, "chosen", G_CALLBACK (on_named), self, G_CONNECT_SWAPPED);
  gtk_window_present (self->name_dialog);
}

void
plb_start_view_focus_search (PlbStartView *self)
{
  GtkWidget *page = gtk_stack_get_visible_child (self->targets);

  if (PLB_IS_PICKER (page))
    plb_picker_focus_search (PLB_PICKER (page));
  else if (PLB_IS_PROGRAM_GROUP (page))
    plb_program_group_focus (self->program);
}

void
plb_start_view_repeat (PlbStartView *self, const PlbConfig *config)
{
  const char *id = config->device != NULL ? config->device : PLB_LOCAL_DEVICE_ID;

  self->filling++;
  plb_device_list_pin (self->devices, id);
  if (!g_str_equal (id, self->device_id))
    recall (self, id);

  gtk_toggle_button_set_active (button_for (self, config->target), TRUE);
  if (config->target == PLB_TARGET_PACKAGE)
    {
      set_user (self, config);
      plb_picker_choose (self->apps, config->package);
      plb_launch_group_load (self->launch, config);
    }
  else if (config->target == PLB_TARGET_PROGRAM)
    plb_program_group_load (self->program, config);
  else if (config->target == PLB_TARGET_PROCESS)
    /* By now the number may belong to another process. */
    plb_picker_choose (self->processes, NULL);
  gtk_switch_set_active (self->root, FALSE);
  plb_counters_group_load (self->counters, config);
  finish_filling (self);
}
