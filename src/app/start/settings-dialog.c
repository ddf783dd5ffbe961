#include "config.h"

#include "app/start/settings-dialog.h"

#include <glib/gi18n.h>
#include <math.h>

#include "app/widgets.h"
#include "catalog/config.h"

struct _PlbSettingsDialog
{
  AdwPreferencesWindow parent_instance;

  AdwComboRow *rate;
  AdwExpanderRow *limit;
  GtkSpinButton *seconds;

  GArray *rates; /* of guint, one for each choice in the row */
};

G_DEFINE_FINAL_TYPE (PlbSettingsDialog, plb_settings_dialog, ADW_TYPE_PREFERENCES_WINDOW)

static void
on_edited (PlbSettingsDialog *self)
{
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
  gtk_widget_class_bind_template_child (widget_class, PlbSettingsDialog, limit);
  gtk_widget_class_bind_template_child (widget_class, PlbSettingsDialog, seconds);
  gtk_widget_class_bind_template_callback (widget_class, on_close_request);
  gtk_widget_class_bind_template_callback (widget_class, on_edited);
}

static void
plb_settings_dialog_init (PlbSettingsDialog *self)
{
  static const guint rates[]
      = { 0, PLB_MIN_RATE_HZ, 10, 50, 100, 200, 500, 1000, 2000, 5000, PLB_MAX_RATE_HZ };

  self->rates = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (guint)), rates, G_N_ELEMENTS (rates));
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
}

GtkWindow *
plb_settings_dialog_new (guint rate_hz, guint template_rate_hz, gint64 duration_ns)
{
  PlbSettingsDialog *self = g_object_new (PLB_TYPE_SETTINGS_DIALOG, NULL);
  g_autoptr (GtkStringList) names = gtk_string_list_new (NULL);
  g_autofree char *automatic = plb_format_rate (template_rate_hz);
  guint position = 0;

  /* A capture made on the command line may have any rate. */
  while (position < self->rates->len && g_array_index (self->rates, guint, position) < rate_hz)
    position++;
  if (position == self->rates->len || g_array_index (self->rates, guint, position) != rate_hz)
    g_array_insert_val (self->rates, position, rate_hz);

  gtk_string_list_take (names, g_strdup_printf (_ ("Default (%s)"), automatic));
  for (guint i = 1; i < self->rates->len; i++)
    gtk_string_list_take (names, plb_format_rate (g_array_index (self->rates, guint, i)));
  adw_combo_row_set_model (self->rate, G_LIST_MODEL (names));
  adw_combo_row_set_selected (self->rate, position);

  adw_expander_row_set_enable_expansion (self->limit, duration_ns > 0);
  if (duration_ns > 0)
    gtk_spin_button_set_value (self->seconds, duration_ns / 1e9);
  return GTK_WINDOW (self);
}

guint
plb_settings_dialog_get_rate (PlbSettingsDialog *self)
{
  return g_array_index (self->rates, guint, adw_combo_row_get_selected (self->rate));
}

gint64
plb_settings_dialog_get_duration (PlbSettingsDialog *self)
{
  if (!adw_expander_row_get_enable_expansion (self->limit))
    return 0;
  return llround (gtk_spin_button_get_value (self->seconds) * 1e9);
}

char *
plb_format_rate (guint rate_hz)
{
  if (rate_hz % 1000 == 0)
    return g_strdup_printf (_ ("%u kHz"), rate_hz / 1000);
  return g_strdup_printf (_ ("%u Hz"), rate_hz);
}
