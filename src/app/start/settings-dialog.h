/* Capture Settings: the rate and the duration. Signal: "changed". */
#pragma once

#include <adwaita.h>

#define PLB_TYPE_SETTINGS_DIALOG (plb_settings_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PlbSettingsDialog, plb_settings_dialog, PLB, SETTINGS_DIALOG, AdwPreferencesWindow)

/* As in a PlbConfig, a @rate_hz of 0 stands for @template_rate_hz, and a @duration_ns of 0 for no limit. */
GtkWindow *plb_settings_dialog_new (guint rate_hz, guint template_rate_hz, gint64 duration_ns);
guint plb_settings_dialog_get_rate (PlbSettingsDialog *self);
gint64 plb_settings_dialog_get_duration (PlbSettingsDialog *self);

/* Returns: (transfer full): "500 Hz", "1 kHz", with nothing rounded away */
char *plb_format_rate (guint rate_hz);
