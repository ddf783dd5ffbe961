/* A device, and one of its OpenCL devices. Until one is picked it goes to a phone, else this computer; a
 * picked device that leaves is not replaced.
 * Signal: "listed" (const PlbKernelReport *), when the device has told what it has, or why it cannot. */
#pragma once

#include <adwaita.h>

#include "device/device.h"

#define PLB_TYPE_TARGET_CHOOSER (plb_target_chooser_get_type ())
G_DECLARE_FINAL_TYPE (PlbTargetChooser, plb_target_chooser, PLB, TARGET_CHOOSER, GtkBox)

/* Picks that device, if it is there. @id: (nullable) */
void plb_target_chooser_prefer (PlbTargetChooser *self, const char *id);
/* Returns: (transfer none) (nullable): it may not be ready */
PlbDevice *plb_target_chooser_get_device (PlbTargetChooser *self);
/* Returns: (transfer full): for a PlbKernelRequest; "" while none is known */
char *plb_target_chooser_dup_cl_device (PlbTargetChooser *self);
/* Offers @devices (element-type PlbClDevice) if it knows of none, as when a driver has just been installed.
 */
void plb_target_chooser_learn (PlbTargetChooser *self, PlbDevice *device, const GPtrArray *devices);
