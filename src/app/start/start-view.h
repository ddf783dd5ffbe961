/* The view in which a capture is set up: device, target, counters, then name and location. GTK thread only.
 * Put it inside an AdwToastOverlay.
 *
 * Signal "capture-requested" (PlbDevice *device, const PlbConfig *config, const char *path) comes once the
 * user has named the capture. The arguments are (transfer none), and no file was at @path. */
#pragma once

#include <adwaita.h>

#include "catalog/config.h"
#include "device/device.h"

#define PLB_TYPE_START_VIEW (plb_start_view_get_type ())
G_DECLARE_FINAL_TYPE (PlbStartView, plb_start_view, PLB, START_VIEW, AdwBin)

GtkWidget *plb_start_view_new (void);

/* As pressing Start Capture; does nothing while that button is insensitive. */
void plb_start_view_start (PlbStartView *self);
void plb_start_view_focus_search (PlbStartView *self);
/* Fills the fields from @config, which is copied, but chooses no process. A device that is away is chosen
 * when it returns. */
void plb_start_view_repeat (PlbStartView *self, const PlbConfig *config);
