/* The words beside Start Capture: what is missing, or how ready the capture is. While it is on the screen it
 * tries the capture's sources. */
#pragma once

#include <adwaita.h>

#include "catalog/config.h"
#include "device/device.h"

#define PLB_TYPE_START_STATUS (plb_start_status_get_type ())
G_DECLARE_FINAL_TYPE (PlbStartStatus, plb_start_status, PLB, START_STATUS, AdwBin)

/* Call once. A screen reader is told the words with @button, which must outlive @self. */
void plb_start_status_describe (PlbStartStatus *self, GtkWidget *button);
/* @config: (nullable): NULL when nothing can start, and @summary says why. @details: paragraphs, or "".
 * @is_amiss: whether those two are already a warning */
void plb_start_status_set (PlbStartStatus *self, PlbDevice *device, const PlbConfig *config,
                           const char *summary, const char *details, gboolean is_amiss);
