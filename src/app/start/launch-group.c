#include "config.h"

#include "app/start/launch-group.h"

#include <glib/gi18n.h>

#include "app/start/ask.h"
#include "app/start/fields.h"
#include "app/widgets.h"
#include "device/android/intent.h"
#include "device/android/launch.h"

/* The fields exactly as they were left, mistakes included. */
typedef struct
{
  gboolean overrides;
  char *activity;
  char *arguments;
  gboolean attaches;
} Draft;

struct _PlbLaunchGroup
{
  AdwBin parent_instance;

  AdwActionRow *activity;
  AdwExpanderRow *override;
  GtkEditable *class_row;
  GtkMenuButton *activities_button;
  GtkListBox *activities;
  GtkLabel *no_activities;
  GtkEditable *arguments;
  GtkSwitch *attach;
  GtkLabel *problem;
  GtkWidget *fix;
  GtkLabel *fix_label;
  GtkLabel *preview;
  GtkWidget *notice;
  GtkLabel *notice_label;

  PlbApp *app;
  gboolean is_root;
  GCancellable *pending;
  char *suggestion;
  const char *obstacle;
  guint pause;

  char *draft_key; /* whose text the fields hold */
  GHashTable *drafts;
};

G_DEFINE_FINAL_TYPE (PlbLaunchGroup, plb_launch_group, ADW_TYPE_BIN)

static void
free_draft (gpointer data)
{
  Draft *draft = data;

  g_free (draft->activity);
  g_free (draft->arguments);
  g_free (draft);
}

/* Returns: (transfer full) (nullable): NULL with no error when nothing names an activity yet */
static char *
dup_component (PlbLaunchGroup *self, GError **error)
{
  g_autofree char *typed = plb_editable_dup_stripped (self->class_row);

  if (self->app == NULL)
    return NULL;
  if (!adw_expander_row_get_enable_expansion (self->override))
    return g_strdup (plb_app_get_activity (self->app));
  return typed != NULL ? plb_intent_resolve_component (plb_app_get_package (self->app), typed, error) : NULL;
}

static void on_pause (gpointer self);

static void
check (PlbLaunchGroup *self, gboolean may_complain)
{
  g_autoptr (GError) bad_activity = NULL;
  g_autoptr (GError) bad_arguments = NULL;
  g_autofree char *component = dup_component (self, &bad_activity);
  g_autofree char *command = NULL;
  g_autofree char *fix = NULL;
  g_auto (GStrv) words = NULL;
  const GError *first_error;
  gboolean attaches = gtk_switch_get_active (self->attach);

  gtk_widget_set_sensitive (GTK_WIDGET (self->activity), !attaches);
  gtk_widget_set_sensitive (GTK_WIDGET (self->override), !attaches);
  gtk_widget_set_sensitive (GTK_WIDGET (self->arguments), !attaches);
  g_clear_pointer (&self->suggestion, g_free);
  words = plb_intent_parse_arguments (gtk_editable_get_text (self->arguments), component, &self->suggestion,
                                      &bad_arguments);
  first_error = attaches ? NULL : bad_activity != NULL ? bad_activity : bad_arguments;
  if (component != NULL && words != NULL && !attaches)
    command = plb_intent_preview (plb_app_get_user (self->app), component, (const char *const *) words);
  if (self->suggestion != NULL && bad_activity == NULL && !attaches)
    /* Translators: a button that rewrites the arguments as %s. */
    fix = g_strdup_printf (_ ("Change to %s"), self->suggestion);

  g_clear_handle_id (&self->pause, g_source_remove);
  if (first_error != NULL && !may_complain)
    self->pause = g_timeout_add_once (PLB_FIELD_PAUSE_MS, on_pause, self);
  else
    {
      plb_field_set_invalid (self->class_row, bad_activity != NULL);
      plb_field_set_invalid (self->arguments, bad_arguments != NULL);
      plb_label_show_text (self->problem, first_error != NULL ? first_error->message : NULL);
      plb_label_show_text (self->preview, command);
      plb_label_show_text (self->fix_label, fix);
      plb_set_accessible_name (self->fix, fix != NULL ? fix : "");
      gtk_widget_set_visible (self->fix, fix != NULL);
    }

  if (attaches)
    self->obstacle = NULL;
  else if (bad_activity != NULL)
    self->obstacle = _ ("Correct the activity class");
  else if (component == NULL && adw_expander_row_get_enable_expansion (self->override))
    self->obstacle = _ ("Type or choose an activity class");
  else if (component == NULL)
    self->obstacle = _ ("This application has no launch activity. Turn on Override activity.");
  else
    self->obstacle = bad_arguments != NULL ? _ ("Correct the arguments") : NULL;
  g_signal_emit_by_name (self, "changed");
}

static void
on_pause (gpointer self)
{
  PLB_LAUNCH_GROUP (self)->pause = 0;
  check (self, TRUE);
}

static void
on_edited (PlbLaunchGroup *self)
{
  check (self, gtk_widget_get_visible (GTK_WIDGET (self->problem)));
}

static void
on_entry_activated (PlbLaunchGroup *self)
{
  g_signal_emit_by_name (self, "activated");
}

static void
on_fix (PlbLaunchGroup *self)
{
  g_autofree char *suggestion = g_steal_pointer (&self->suggestion);

  gtk_widget_grab_focus (GTK_WIDGET (self->arguments));
  plb_editable_set_text (self->arguments, suggestion);
}

static void
on_activity_picked (PlbLaunchGroup *self, GtkListBoxRow *row)
{
  gtk_menu_button_popdown (self->activities_button);
  gtk_editable_set_text (self->class_row, gtk_label_get_text (GTK_LABEL (gtk_list_box_row_get_child (row))));
}

static GPtrArray *
ask_activities (PlbDevice *device, const char *const *words, GCancellable *cancellable, GError **error)
{
  g_auto (GStrv) components = plb_android_list_activities (device, (int) g_ascii_strtoll (words[0], NULL, 10),
                                                           words[1], cancellable, error);
  GPtrArray *classes = components != NULL ? g_ptr_array_new_with_free_func (g_free) : NULL;

  for (gsize i = 0; components != NULL && components[i] != NULL; i++)
    g_ptr_array_add (classes, g_strdup (strchr (components[i], '/') + 1));
  return classes;
}

static void
on_activities (gpointer owner, GPtrArray *classes, const GError *error)
{
  PlbLaunchGroup *self = owner;

  gtk_label_set_text (self->no_activities,
                      error != NULL ? error->message : _ ("The device lists none. Type the class instead."));
  for (guint i = 0; classes != NULL && i < classes->len; i++)
    {
      GtkLabel *label = plb_list_label_new (NULL);

      gtk_label_set_text (label, classes->pdata[i]);
      gtk_label_set_ellipsize (label, PANGO_ELLIPSIZE_START);
      gtk_label_set_max_width_chars (label, 56);
      gtk_list_box_append (self->activities, GTK_WIDGET (label));
      plb_set_accessible_name (gtk_widget_get_parent (GTK_WIDGET (label)), classes->pdata[i]);
    }
}

static void
plb_launch_group_dispose (GObject *object)
{
  PlbLaunchGroup *self = PLB_LAUNCH_GROUP (object);

  plb_ask_withdraw (&self->pending);
  g_clear_handle_id (&self->pause, g_source_remove);
  g_clear_object (&self->app);
  g_clear_pointer (&self->suggestion, g_free);
  g_clear_pointer (&self->draft_key, g_free);
  g_clear_pointer (&self->drafts, g_hash_table_unref);
  G_OBJECT_CLASS (plb_launch_group_parent_class)->dispose (object);
}

static void
plb_launch_group_class_init (PlbLaunchGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_launch_group_dispose;
  plb_class_add_signal (klass, "changed");
  plb_class_add_signal (klass, "activated");
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/plumbline/Plumbline/start/launch-group.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbLaunchGroup, activity);
  gtk_widget_class_bind_template_child (widget_class, PlbLaunchGroup, override);
  gtk_widget_class_bind_template_child (widget_class, PlbLaunchGroup, class_row);
  gtk_widget_class_bind_template_child (widget_class, PlbLaunchGroup, activities_button);
  gtk_widget_class_bind_template_child (widget_class, PlbLaunchGroup, activities);
  gtk_widget_class_bind_template_child (widget_class, PlbLaunchGroup, no_activities);
  gtk_widget_class_bind_template_child (widget_class, PlbLaunchGroup, arguments);
  gtk_widget_class_bind_template_child (widget_class, PlbLaunchGroup, attach);
  gtk_widget_class_bind_template_child (widget_class, PlbLaunchGroup, problem);
  gtk_widget_class_bind_template_child (widget_class, PlbLaunchGroup, fix);
  gtk_widget_class_bind_template_child (widget_class, PlbLaunchGroup, fix_label);
  gtk_widget_class_bind_template_child (widget_class, PlbLaunchGroup, preview);
  gtk_widget_class_bind_template_child (widget_class, PlbLaunchGroup, notice);
  gtk_widget_class_bind_template_child (widget_class, PlbLaunchGroup, notice_label);
  gtk_widget_class_bind_template_callback (widget_class, on_edited);
  gtk_widget_class_bind_template_callback (widget_class, on_entry_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_activity_picked);
  gtk_widget_class_bind_template_callback (widget_class, on_fix);
}

static void
plb_launch_group_init (PlbLaunchGroup *self)
{
  self->drafts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_draft);
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
show_notice (PlbLaunchGroup *self)
{
  gboolean is_limited = self->app != NULL && !plb_app_is_debuggable (self->app) && !self->is_root;
  GtkWidget *icon = gtk_widget_get_first_child (self->notice);
  g_autofree char *message = NULL;
  g_autofree char *fix = NULL;
  g_autofree char *text = NULL;

  gtk_widget_set_visible (self->notice, is_limited);
  if (!is_limited)
    return;
  plb_android_explain_not_debuggable (self->app, &message, &fix);
  text = g_strjoin (" ", message, fix, NULL);
  gtk_label_set_text (self->notice_label, text);

  gboolean is_fine = plb_app_is_profileable (self->app);
  gtk_image_set_from_icon_name (GTK_IMAGE (icon),
                                is_fine ? "dialog-information-symbolic" : "dialog-warning-symbolic");
  (is_fine ? gtk_widget_remove_css_class : gtk_widget_add_css_class) (icon, "warning");
}

void
plb_launch_group_set_root (PlbLaunchGroup *self, gboolean is_root)
{
  self->is_root = is_root;
  show_notice (self);
}

void
plb_launch_group_set_app (PlbLaunchGroup *self, PlbDevice *device, PlbApp *app)
{
  const char *activity = _ ("Choose an application");
  GtkListBoxRow *row;

  if (app != NULL)
    activity = plb_app_get_activity (app) != NULL ? plb_app_get_activity (app) : _ ("No launch activity");
  plb_row_set_subtitle (self->activity, activity);
  gtk_widget_set_sensitive (GTK_WIDGET (self), app != NULL);
  if (!g_set_object (&self->app, app))
    return;

  plb_ask_withdraw (&self->pending);
  gtk_menu_button_popdown (self->activities_button);
  while ((row = gtk_list_box_get_row_at_index (self->activities, 0)) != NULL)
    gtk_list_box_remove (self->activities, GTK_WIDGET (row));
  if (app != NULL)
    {
      g_autofree char *user = g_strdup_printf ("%d", plb_app_get_user (app));

      gtk_label_set_text (self->no_activities, _ ("Reading activities…"));
      plb_ask (&self->pending, device, ask_activities,
               (const char *const[]){ user, plb_app_get_package (app), NULL }, on_activities, self);
    }
  show_notice (self);
  check (self, TRUE);
}

static void
fill (PlbLaunchGroup *self, const Draft *draft)
{
  adw_expander_row_set_enable_expansion (self->override, draft->overrides);
  plb_editable_set_text (self->class_row, draft->activity);
  plb_editable_set_text (self->arguments, draft->arguments);
  gtk_switch_set_active (self->attach, draft->attaches);
}

void
plb_launch_group_load (PlbLaunchGroup *self, const PlbConfig *config)
{
  fill (self, &(Draft){ config->activity != NULL, config->activity, config->arguments, config->attach });
}

void
plb_launch_group_switch (PlbLaunchGroup *self, const char *device, const char *package, const PlbConfig *last)
{
  const Draft *draft = NULL;

  if (self->draft_key != NULL)
    {
      Draft *left = g_new (Draft, 1);

      left->overrides = adw_expander_row_get_enable_expansion (self->override);
      left->activity = g_strdup (gtk_editable_get_text (self->class_row));
      left->arguments = g_strdup (gtk_editable_get_text (self->arguments));
      left->attaches = gtk_switch_get_active (self->attach);
      g_hash_table_insert (self->drafts, g_steal_pointer (&self->draft_key), left);
    }
  if (package != NULL)
    {
      self->draft_key = g_strjoin (" ", package, device, NULL);
      draft = g_hash_table_lookup (self->drafts, self->draft_key);
    }

  if (draft == NULL && last != NULL)
    plb_launch_group_load (self, last);
  else
    fill (self, draft != NULL ? draft : &(Draft){ 0 });
}

const char *
plb_launch_group_store (PlbLaunchGroup *self, PlbConfig *config)
{
  if ((config->attach = gtk_switch_get_active (self->attach)))
    return NULL;
  if (adw_expander_row_get_enable_expansion (self->override))
    config->activity = plb_editable_dup_stripped (self->class_row);
  /* Not stripped, since the last space may be an escaped one. */
  if (gtk_editable_get_text (self->arguments)[0] != '\0')
    config->arguments = g_strdup (gtk_editable_get_text (self->arguments));
  return self->obstacle;
}
