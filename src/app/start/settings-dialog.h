/* Capture Settings: the rates, the call stacks and the duration. Signal: "changed". */
#pragma once

#include <adwaita.h>

#include "app/start/capture-settings.h"

#define PLB_TYPE_SETTINGS_DIALOG (plb_settings_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PlbSettingsDialog, plb_settings_dialog, PLB, SETTINGS_DIALOG, AdwPreferencesWindow)

GtkWindow *plb_settings_dialog_new (const PlbCaptureSettings *settings, const PlbCaptureSettings *defaults);
PlbCaptureSettings plb_settings_dialog_get_settings (PlbSettingsDialog *self);
