/* Picks a program or a folder among a device's files. Signal: "chosen" (const char *path). */
#pragma once

#include <adwaita.h>

#include "device/device.h"

#define PLB_TYPE_BROWSE_DIALOG (plb_browse_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PlbBrowseDialog, plb_browse_dialog, PLB, BROWSE_DIALOG, AdwWindow)

GtkWindow *plb_browse_dialog_new (PlbDevice *device, const char *start, gboolean wants_folder);
