/* The devices as they come and go, each with its state and remedy, of which one is chosen.
 * Until the choice is pinned it goes by itself to the preferred device, else a phone, else this computer.
 * A pinned device that leaves is not replaced, so that a capture never goes to the wrong one.
 * Signal: "changed" (the chosen device). */
#pragma once

#include <adwaita.h>

#include "device/device.h"

#define PLB_TYPE_DEVICE_LIST (plb_device_list_get_type ())
G_DECLARE_FINAL_TYPE (PlbDeviceList, plb_device_list, PLB, DEVICE_LIST, AdwBin)

/* Call once. @preferred_id: (nullable) */
void plb_device_list_start (PlbDeviceList *self, const char *preferred_id);
void plb_device_list_pin (PlbDeviceList *self, const char *id);
/* Shows Add Device, and chooses what is added. */
void plb_device_list_add (PlbDeviceList *self);
/* Returns: (transfer none) (nullable): the chosen device, which may not be ready */
PlbDevice *plb_device_list_get_device (PlbDeviceList *self);
