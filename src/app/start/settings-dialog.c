#include "config.h"

#include "app/start/settings-dialog.h"

#include <glib/gi18n.h>
#include <math.h>

#include "app/widgets.h"

struct _PlbSettingsDialog
{
  AdwPreferencesWindow parent_instance;

  AdwComboRow *rate;
  AdwComboRow *sample_rate;
  AdwComboRow *call_stacks;
  AdwComboRow *gpu_layer;
  AdwExpanderRow *limit;
  GtkSpinButton *seconds;

  PlbCaptureSettings defaults;
  /* Of guint, one for each choice in the row after the default. */
  GArray *rates;
  GArray *sample_rates;
};

G_DEFINE_FINAL_TYPE (PlbSettingsDialog, plb_settings_dialog, ADW_TYPE_PREFERENCES_WINDOW)

static const struct
{
  PlbCallStacks value;
  const char *name;
  const char *description;
} methods[] = {
  { PLB_STACKS_DEFAULT, N_ ("Automatic"), N_ ("Frame pointers, or DWARF on 32-bit Arm") },
  { PLB_STACKS_FP, N_ ("Frame pointers"), N_ ("Cheap, but needs code built with frame pointers") },
  { PLB_STACKS_DWARF, N_ ("DWARF"), N_ ("Needs no frame pointers, and costs the device more") },
  { PLB_STACKS_NONE, N_ ("None"), N_ ("Only the function that was running") },
};

static const char *const layer_descriptions[] = {
  [PLB_GPU_LAYER_AUTO] = N_ ("Adds the Vulkan and OpenCL layers if a timeline event is chosen"),
  [PLB_GPU_LAYER_ON] = N_ ("Always adds the layers, and records the GPU’s timeline"),
  [PLB_GPU_LAYER_OFF] = N_ ("Adds nothing, as for an application that has the layer already"),
};

static guint
find_method (PlbCallStacks value)
{
  guint position = G_N_ELEMENTS (methods) - 1;

  while (position > 0 && methods[position].value != value)
    position--;
  return position;
}

static void
on_edited (PlbSettingsDialog *self)
{
  PlbCaptureSettings settings = plb_settings_dialog_get_settings (self);
  PlbSampling sampling = plb_capture_settings_resolve (&settings, &self->defaults).sampling;

  gtk_widget_set_sensitive (GTK_WIDGET (self->call_stacks), sampling.rate_hz > 0);
  plb_row_set_subtitle (self->call_stacks, _ (methods[find_method (sampling.call_stacks)].description));
  plb_row_set_subtitle (self->gpu_layer, _ (layer_descriptions[settings.gpu_layer]));
  g_signal_emit_by_name (self, "changed");
}

static gboolean
on_close_request (PlbSettingsDialog *self)
{
  /* A number that was typed but not entered counts too. */
  gtk_spin_button_update (self->seconds);
  return FALSE;
}

static void
plb_settings_dialog_finalize (GObject *object)
{
  g_array_unref (PLB_SETTINGS_DIALOG (object)->rates);
  g_array_unref (PLB_SETTINGS_DIALOG (object)->sample_rates);
  G_OBJECT_CLASS (plb_settings_dialog_parent_class)->finalize (object);
}

static void
plb_settings_dialog_class_init (PlbSettingsDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = plb_settings_dialog_finalize;
  plb_class_add_signal (klass, "changed");
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/plumbline/Plumbline/start/settings-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbSettingsDialog, rate);
  gtk_widget_class_bind_template_child (widget_class, PlbSettingsDialog, sample_rate);
  gtk_widget_class_bind_template_child (widget_class, PlbSettingsDialog, call_stacks);
  gtk_widget_class_bind_template_child (widget_class, PlbSettingsDialog, gpu_layer);
  gtk_widget_class_bind_template_child (widget_class, PlbSettingsDialog, limit);
  gtk_widget_class_bind_template_child (widget_class, PlbSettingsDialog, seconds);
  gtk_widget_class_bind_template_callback (widget_class, on_close_request);
  gtk_widget_class_bind_template_callback (widget_class, on_edited);
}

static void
plb_settings_dialog_init (PlbSettingsDialog *self)
{
  static const guint rates[] = { PLB_MIN_RATE_HZ, 10, 50, 100, 200, 500, 1000, 2000, 5000, PLB_MAX_RATE_HZ };
  static const guint sample_rates[] = { 0, 100, 200, 500, 1000, 2000, 5000, PLB_MAX_SAMPLE_RATE_HZ };

  self->rates = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (guint)), rates, G_N_ELEMENTS (rates));
  self->sample_rates = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (guint)), sample_rates,
                                            G_N_ELEMENTS (sample_rates));
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
}

/* @rate_hz: (nullable): NULL chooses the default */
static void
fill_rates (AdwComboRow *row, GArray *rates, const guint *rate_hz, guint default_hz)
{
  g_autoptr (GtkStringList) names = gtk_string_list_new (NULL);
  g_autofree char *automatic = plb_format_rate (default_hz);
  guint position = 0;

  /* A capture made on the command line may have any rate. */
  while (rate_hz != NULL && position < rates->len && g_array_index (rates, guint, position) < *rate_hz)
    position++;
  if (rate_hz != NULL && (position == rates->len || g_array_index (rates, guint, position) != *rate_hz))
    g_array_insert_vals (rates, position, rate_hz, 1);

  gtk_string_list_take (names, g_strdup_printf (_ ("Default (%s)"), automatic));
  for (guint i = 0; i < rates->len; i++)
    gtk_string_list_take (names, plb_format_rate (g_array_index (rates, guint, i)));
  adw_combo_row_set_model (row, G_LIST_MODEL (names));
  adw_combo_row_set_selected (row, rate_hz != NULL ? position + 1 : 0);
}

/* Returns: FALSE if the default is chosen */
static gboolean
read_rate (AdwComboRow *row, GArray *rates, guint *out_rate_hz)
{
  guint position = adw_combo_row_get_selected (row);
  gboolean is_chosen = position > 0 && position <= rates->len;

  *out_rate_hz = is_chosen ? g_array_index (rates, guint, position - 1) : 0;
  return is_chosen;
}

static void
fill_call_stacks (PlbSettingsDialog *self, PlbCallStacks chosen)
{
  g_autoptr (GtkStringList) names = gtk_string_list_new (NULL);
  const char *automatic = _ (methods[find_method (self->defaults.sampling.call_stacks)].name);

  gtk_string_list_take (names, g_strdup_printf (_ ("Default (%s)"), automatic));
  for (guint i = 1; i < G_N_ELEMENTS (methods); i++)
    gtk_string_list_append (names, _ (methods[i].name));
  adw_combo_row_set_model (self->call_stacks, G_LIST_MODEL (names));
  adw_combo_row_set_selected (self->call_stacks, find_method (chosen));
}

static void
fill_gpu_layer (PlbSettingsDialog *self, PlbGpuLayer chosen)
{
  g_autoptr (GtkStringList) names
      = gtk_string_list_new ((const char *[]){ _ ("Auto"), _ ("On"), _ ("Off"), NULL });

  adw_combo_row_set_model (self->gpu_layer, G_LIST_MODEL (names));
  adw_combo_row_set_selected (self->gpu_layer, chosen);
}

GtkWindow *
plb_settings_dialog_new (const PlbCaptureSettings *settings, const PlbCaptureSettings *defaults)
{
  PlbSettingsDialog *self = g_object_new (PLB_TYPE_SETTINGS_DIALOG, NULL);
  const PlbSampling *sampling = &settings->sampling;

  self->defaults = *defaults;
  fill_rates (self->rate, self->rates, settings->rate_hz != 0 ? &settings->rate_hz : NULL, defaults->rate_hz);
  fill_rates (self->sample_rate, self->sample_rates, sampling->has_rate ? &sampling->rate_hz : NULL,
              defaults->sampling.rate_hz);
  fill_call_stacks (self, sampling->call_stacks);
  fill_gpu_layer (self, settings->gpu_layer);

  adw_expander_row_set_enable_expansion (self->limit, settings->duration_ns > 0);
  if (settings->duration_ns > 0)
    gtk_spin_button_set_value (self->seconds, settings->duration_ns / 1e9);
  on_edited (self);
  return GTK_WINDOW (self);
}

PlbCaptureSettings
plb_settings_dialog_get_settings (PlbSettingsDialog *self)
{
  PlbCaptureSettings settings = { 0 };
  guint method = adw_combo_row_get_selected (self->call_stacks);
  guint layer = adw_combo_row_get_selected (self->gpu_layer);

  read_rate (self->rate, self->rates, &settings.rate_hz);
  settings.sampling.has_rate = read_rate (self->sample_rate, self->sample_rates, &settings.sampling.rate_hz);
  settings.sampling.call_stacks = methods[method < G_N_ELEMENTS (methods) ? method : 0].value;
  settings.gpu_layer = layer <= PLB_GPU_LAYER_OFF ? (PlbGpuLayer) layer : PLB_GPU_LAYER_AUTO;
  if (adw_expander_row_get_enable_expansion (self->limit))
    settings.duration_ns = llround (gtk_spin_button_get_value (self->seconds) * 1e9);
  return settings;
}
