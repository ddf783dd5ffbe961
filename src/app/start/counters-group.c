#include "config.h"

#include "app/start/counters-group.h"

#include <glib/gi18n.h>

#include "app/start/ask.h"
#include "app/start/counter-dialog.h"
#include "app/start/counter-set.h"
#include "app/start/settings-dialog.h"
#include "app/widgets.h"
#include "catalog/template.h"
#include "record/gpu-offers.h"
#include "record/trace/offers.h"

struct _PlbCountersGroup
{
  AdwPreferencesGroup parent_instance;

  AdwComboRow *template_row;
  GtkLabel *remark;
  AdwExpanderRow *advanced;
  GtkWidget *select_row;
  GtkLabel *count;
  GtkLabel *settings;

  GPtrArray *templates;           /* never empty */
  const PlbGpuFamily *listed_gpu; /* nullable: the one whose template comes first */
  GPtrArray *template_problems;
  GStrv own_counters;     /* NULL while the template's apply */
  GPtrArray *own_derived; /* PlbDefinition; along with own_counters */
  PlbCaptureSettings chosen;
  gboolean loading;
  gboolean edited;
  gboolean is_guess; /* nobody has chosen the template, so it follows the device's GPU */

  PlbDevice *device;
  GCancellable *pending;
  PlbCounterSet *set; /* NULL until the device has answered */
  char *failure;
  gboolean wants_dialog;
};

G_DEFINE_FINAL_TYPE (PlbCountersGroup, plb_counters_group, ADW_TYPE_PREFERENCES_GROUP)

static const PlbTemplate *
get_template (PlbCountersGroup *self)
{
  guint position = adw_combo_row_get_selected (self->template_row);

  return self->templates->pdata[position < self->templates->len ? position : 0];
}

static gboolean
is_advanced (PlbCountersGroup *self)
{
  return adw_expander_row_get_enable_expansion (self->advanced);
}

static gboolean
uses_own_counters (PlbCountersGroup *self)
{
  return is_advanced (self) && self->own_counters != NULL;
}

static const char *const *
get_patterns (PlbCountersGroup *self)
{
  return (const char *const *) (uses_own_counters (self) ? self->own_counters
                                                         : get_template (self)->counters);
}

static const GPtrArray *
get_derived (PlbCountersGroup *self)
{
  return uses_own_counters (self) ? self->own_derived : get_template (self)->derived;
}

static PlbCaptureSettings
get_defaults (PlbCountersGroup *self)
{
  return plb_capture_settings_get_defaults (get_template (self), get_patterns (self));
}

static PlbCaptureSettings
resolve_settings (PlbCountersGroup *self)
{
  PlbCaptureSettings defaults = get_defaults (self);

  return is_advanced (self) ? plb_capture_settings_resolve (&self->chosen, &defaults) : defaults;
}

/* Returns: (transfer full): the patterns, with stack samples as the settings have them */
static GStrv
dup_recorded (PlbCountersGroup *self)
{
  return plb_sampling_switch (get_patterns (self), resolve_settings (self).sampling.rate_hz > 0);
}

/* Returns: (transfer full) (nullable): why the template in use does not suit the device, and the fix */
static char *
explain_mismatch (PlbCountersGroup *self)
{
  const PlbGpuFamily *gpu = get_template (self)->gpu;
  g_autofree char *fix = NULL;
  g_autofree char *cause
      = self->set != NULL && gpu != NULL && !uses_own_counters (self)
            ? plb_offers_explain_mismatch (plb_counter_set_get_offers (self->set), gpu, &fix)
            : NULL;

  return cause != NULL ? g_strjoin (" ", cause, fix, NULL) : NULL;
}

static void
show_remark (PlbCountersGroup *self)
{
  g_autofree char *mismatch = explain_mismatch (self);
  const char *text = uses_own_counters (self) ? _ ("Not in use: your own selection is recorded instead.")
                     : mismatch != NULL       ? mismatch
                                              : get_template (self)->description;

  gtk_label_set_text (self->remark, text);
  gtk_widget_set_css_classes (
      GTK_WIDGET (self->remark),
      (const char *[]){ "caption", mismatch != NULL ? "warning" : "dim-label", NULL });
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (self->remark)), *text != '\0');
}

static void
update (PlbCountersGroup *self)
{
  PlbCaptureSettings resolved = resolve_settings (self);
  g_autofree char *settings = plb_capture_settings_describe (&resolved);
  g_auto (GStrv) recorded = dup_recorded (self);
  g_autofree char *count = NULL;

  if (self->set != NULL)
    {
      guint size;

      plb_counter_set_replace (self->set, (const char *const *) recorded);
      plb_counter_set_replace_derived (self->set, get_derived (self));
      size = plb_counter_set_get_size (self->set) + get_derived (self)->len;
      count = g_strdup_printf (ngettext ("%u selected", "%u selected", size), size);
    }
  plb_label_show_text (self->count, self->pending != NULL ? _ ("Reading…") : count);
  gtk_label_set_text (self->settings, settings);
  gtk_widget_set_sensitive (self->select_row, self->device != NULL);
  show_remark (self);
  g_signal_emit_by_name (self, "changed");
}

static void
on_edited (PlbCountersGroup *self)
{
  if (self->loading)
    return;
  self->edited = TRUE;
  self->is_guess = FALSE;
  update (self);
}

static void
use_own_counters (PlbCountersGroup *self, GStrv ids, GPtrArray *derived)
{
  if (derived != NULL)
    g_ptr_array_ref (derived);
  g_clear_pointer (&self->own_derived, g_ptr_array_unref);
  self->own_derived = derived;
  g_strfreev (self->own_counters);
  self->own_counters = g_strdupv (ids);
  on_edited (self);
}

static void
on_undo_template (AdwToast *toast, PlbCountersGroup *self)
{
  use_own_counters (self, g_object_get_data (G_OBJECT (toast), "counters"),
                    g_object_get_data (G_OBJECT (toast), "derived"));
}

static void
on_template_chosen (PlbCountersGroup *self)
{
  if (self->loading)
    return;
  if (uses_own_counters (self))
    {
      AdwToast *toast = plb_show_toast (self, _ ("The template replaced your selection of counters"));

      g_object_set_data_full (G_OBJECT (toast), "counters", g_steal_pointer (&self->own_counters),
                              (GDestroyNotify) g_strfreev);
      g_object_set_data_full (G_OBJECT (toast), "derived", g_steal_pointer (&self->own_derived),
                              (GDestroyNotify) g_ptr_array_unref);
      adw_toast_set_button_label (toast, _ ("_Undo"));
      g_signal_connect_object (toast, "button-clicked", G_CALLBACK (on_undo_template), self, 0);
    }
  use_own_counters (self, NULL, NULL);
}

/* Returns: whether there is such a template; if not, the default one is selected */
static gboolean
select_template (PlbCountersGroup *self, const char *name)
{
  for (guint i = 0; i < self->templates->len; i++)
    if (g_str_equal (((PlbTemplate *) self->templates->pdata[i])->name, name))
      {
        adw_combo_row_set_selected (self->template_row, i);
        return TRUE;
      }
  select_template (self, PLB_DEFAULT_TEMPLATE);
  return FALSE;
}

static void
list_templates (PlbCountersGroup *self)
{
  const PlbGpuFamily *gpu
      = self->set != NULL ? plb_offers_get_family (plb_counter_set_get_offers (self->set)) : NULL;
  g_autofree char *name = g_strdup (self->templates != NULL ? get_template (self)->name : "");
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);

  g_clear_pointer (&self->templates, g_ptr_array_unref);
  g_ptr_array_set_size (self->template_problems, 0);
  self->templates = plb_templates_list (self->template_problems);
  self->listed_gpu = gpu;
  plb_templates_put_first (self->templates, gpu);
  for (guint i = 0; i < self->templates->len; i++)
    gtk_string_list_take (titles, plb_template_dup_label (self->templates->pdata[i], gpu));

  self->loading = TRUE;
  adw_combo_row_set_model (self->template_row, G_LIST_MODEL (titles));
  select_template (self, !self->is_guess ? name : gpu != NULL ? gpu->key : PLB_DEFAULT_TEMPLATE);
  self->loading = FALSE;
  update (self);
}

static void
on_counters_chosen (PlbCountersGroup *self, PlbCounterSet *chosen)
{
  g_auto (GStrv) ids = plb_counter_set_dup_ids (chosen);
  g_auto (GStrv) recorded = dup_recorded (self);
  gboolean has_samples = g_strv_contains ((const char *const *) ids, PLB_SAMPLES_ID);

  /* Looking and saving is no reason to leave the template. Only the dialog's set can tell, since the device
   * may have gone meanwhile. */
  if (plb_counter_set_equals (chosen, (const char *const *) recorded)
      && plb_counter_set_derived_equal (chosen, get_derived (self)))
    return;
  if (has_samples != (self->chosen.sampling.rate_hz > 0))
    self->chosen.sampling.has_rate = FALSE;
  use_own_counters (self, ids, plb_counter_set_get_derived (chosen));
}

static void
open_counter_dialog (PlbCountersGroup *self)
{
  g_auto (GStrv) recorded = dup_recorded (self);
  PlbSampling sampling = resolve_settings (self).sampling;

  sampling.has_rate = sampling.rate_hz > 0;

  GtkWindow *dialog = plb_counter_dialog_new (plb_counter_set_get_offers (self->set),
                                              (const char *const *) recorded, get_derived (self), &sampling);

  g_signal_connect_object (dialog, "chosen", G_CALLBACK (on_counters_chosen), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (dialog, "template-saved", G_CALLBACK (list_templates), self, G_CONNECT_SWAPPED);
  plb_present_over (dialog, self);
}

static GPtrArray *
ask_offers (PlbDevice *device, const char *const *unused, GCancellable *cancellable, GError **error)
{
  return plb_offers_list (device, cancellable, error);
}

static void
on_offers (gpointer owner, GPtrArray *offers, const GError *error)
{
  PlbCountersGroup *self = owner;
  gboolean opens = self->wants_dialog && gtk_widget_get_mapped (self->select_row);

  self->wants_dialog = FALSE;
  self->set = offers != NULL ? plb_counter_set_new (offers) : NULL;
  self->failure = error != NULL ? g_strdup (error->message) : NULL;
  if (plb_offers_get_family (offers) != self->listed_gpu)
    list_templates (self);
  else
    update (self);
  if (opens && offers != NULL)
    open_counter_dialog (self);
  else if (opens)
    plb_show_error (self, _ ("Could Not List Counters"), error);
}

static void
ask_again (PlbCountersGroup *self)
{
  plb_ask_withdraw (&self->pending);
  g_clear_object (&self->set);
  g_clear_pointer (&self->failure, g_free);
  if (self->device != NULL)
    plb_ask (&self->pending, self->device, ask_offers, NULL, on_offers, self);
  update (self);
}

static void
on_select_counters (PlbCountersGroup *self)
{
  self->wants_dialog = self->set == NULL;
  if (self->set != NULL)
    open_counter_dialog (self);
  else if (self->pending == NULL)
    ask_again (self);
}

static void
on_settings_changed (PlbCountersGroup *self, PlbSettingsDialog *dialog)
{
  self->chosen = plb_settings_dialog_get_settings (dialog);
  on_edited (self);
}

static void
on_capture_settings (PlbCountersGroup *self)
{
  PlbCaptureSettings defaults = get_defaults (self);
  GtkWindow *dialog = plb_settings_dialog_new (&self->chosen, &defaults);

  g_signal_connect_object (dialog, "changed", G_CALLBACK (on_settings_changed), self, G_CONNECT_SWAPPED);
  plb_present_over (dialog, self);
}

static void
plb_counters_group_dispose (GObject *object)
{
  PlbCountersGroup *self = PLB_COUNTERS_GROUP (object);

  self->loading = TRUE;
  plb_ask_withdraw (&self->pending);
  g_clear_object (&self->device);
  g_clear_object (&self->set);
  g_clear_pointer (&self->templates, g_ptr_array_unref);
  g_clear_pointer (&self->template_problems, g_ptr_array_unref);
  g_clear_pointer (&self->own_counters, g_strfreev);
  g_clear_pointer (&self->own_derived, g_ptr_array_unref);
  g_clear_pointer (&self->failure, g_free);
  G_OBJECT_CLASS (plb_counters_group_parent_class)->dispose (object);
}

static void
plb_counters_group_class_init (PlbCountersGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_counters_group_dispose;
  plb_class_add_signal (klass, "changed");
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/plumbline/Plumbline/start/counters-group.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbCountersGroup, template_row);
  gtk_widget_class_bind_template_child (widget_class, PlbCountersGroup, remark);
  gtk_widget_class_bind_template_child (widget_class, PlbCountersGroup, advanced);
  gtk_widget_class_bind_template_child (widget_class, PlbCountersGroup, select_row);
  gtk_widget_class_bind_template_child (widget_class, PlbCountersGroup, count);
  gtk_widget_class_bind_template_child (widget_class, PlbCountersGroup, settings);
  gtk_widget_class_bind_template_callback (widget_class, list_templates);
  gtk_widget_class_bind_template_callback (widget_class, on_template_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_edited);
  gtk_widget_class_bind_template_callback (widget_class, on_select_counters);
  gtk_widget_class_bind_template_callback (widget_class, on_capture_settings);
}

static void
plb_counters_group_init (PlbCountersGroup *self)
{
  self->template_problems = g_ptr_array_new_with_free_func (g_free);
  self->is_guess = TRUE;
  gtk_widget_init_template (GTK_WIDGET (self));
  list_templates (self);
}

void
plb_counters_group_set_device (PlbCountersGroup *self, PlbDevice *device)
{
  if (!g_set_object (&self->device, device))
    return;
  self->wants_dialog = FALSE;
  ask_again (self);
}

void
plb_counters_group_load (PlbCountersGroup *self, const PlbConfig *config)
{
  guint n_templates = config->templates != NULL ? g_strv_length (config->templates) : 0;
  guint n_counters = config->counters != NULL ? g_strv_length (config->counters) : 0;
  PlbCaptureSettings merged = { 0 };

  self->loading = TRUE;
  g_clear_pointer (&self->own_counters, g_strfreev);
  g_clear_pointer (&self->own_derived, g_ptr_array_unref);
  self->own_derived = plb_definitions_new ();
  if (!select_template (self, n_templates > 0 ? config->templates[0] : PLB_DEFAULT_TEMPLATE)
      || n_templates > 1 || n_counters > 0 || (config->derived != NULL && config->derived->len > 0))
    self->own_counters = plb_merge_counters (config, self->own_derived, &merged);
  else
    merged.sampling = get_template (self)->sampling;

  /* Own counters count only in advanced mode. */
  adw_expander_row_set_enable_expansion (self->advanced, self->own_counters != NULL);
  PlbCaptureSettings defaults = get_defaults (self);
  self->chosen = plb_capture_settings_load (config, &merged, &defaults);
  if (self->chosen.rate_hz != 0 || self->chosen.duration_ns != 0 || self->chosen.sampling.has_rate
      || self->chosen.sampling.call_stacks != PLB_STACKS_DEFAULT
      || self->chosen.gpu_layer != PLB_GPU_LAYER_AUTO)
    adw_expander_row_set_enable_expansion (self->advanced, TRUE);
  self->loading = self->edited = self->is_guess = FALSE;
  update (self);
}

void
plb_counters_group_suggest (PlbCountersGroup *self, const PlbConfig *config)
{
  if (config != NULL && !self->edited)
    plb_counters_group_load (self, config);
}

void
plb_counters_group_settle (PlbCountersGroup *self)
{
  self->edited = FALSE;
}

const char *
plb_counters_group_store (PlbCountersGroup *self, PlbConfig *config)
{
  if (uses_own_counters (self))
    {
      g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();

      /* A config that names no counter means the default template. */
      g_strv_builder_addv (ids, (const char **) self->own_counters);
      for (guint i = 0; self->own_counters[0] == NULL && i < self->own_derived->len; i++)
        g_strv_builder_add (ids, ((const PlbDefinition *) self->own_derived->pdata[i])->id);
      config->counters = g_strv_builder_end (ids);
      config->derived = plb_definitions_new ();
      plb_definitions_put_all (config->derived, self->own_derived);
    }
  else
    config->templates = g_strdupv ((char *[]){ get_template (self)->name, NULL });

  if (is_advanced (self))
    {
      PlbCaptureSettings defaults = get_defaults (self);

      plb_capture_settings_store (&self->chosen, &defaults, config);
    }

  if (config->target == PLB_TARGET_SYSTEM && self->set != NULL && !plb_counter_set_covers_system (self->set))
    return _ ("Choose some counters of the system, or a target for these");
  return NULL;
}

void
plb_counters_group_explain (PlbCountersGroup *self, GString *summaries, GString *details)
{
  guint n_broken = self->template_problems->len;
  g_autofree char *mismatch = explain_mismatch (self);

  /* The trial of the sources has the details. */
  if (mismatch != NULL)
    g_string_append (summaries, _ ("; the template is for another GPU"));
  if (self->failure != NULL)
    {
      g_string_append (summaries, _ ("; the device’s counters could not be listed"));
      g_string_append_printf (details, "%s\n\n", self->failure);
    }

  if (n_broken > 0)
    g_string_append_printf (
        summaries, ngettext ("; %u template unreadable", "; %u templates unreadable", n_broken), n_broken);
  for (guint i = 0; i < n_broken; i++)
    g_string_append_printf (details, "%s\n\n", (char *) self->template_problems->pdata[i]);
}
