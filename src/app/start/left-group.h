/* The captures that were made on the device with no host, each fetched in a click. It hides while there are
 * none. Signal: "fetched" (the path of the copy). */
#pragma once

#include <adwaita.h>

#include "device/device.h"

#define PLB_TYPE_LEFT_GROUP (plb_left_group_get_type ())
G_DECLARE_FINAL_TYPE (PlbLeftGroup, plb_left_group, PLB, LEFT_GROUP, AdwPreferencesGroup)

/* Gives up a fetch that is under way. @device: (nullable) */
void plb_left_group_set_device (PlbLeftGroup *self, PlbDevice *device);
/* @folder: (nullable): where the last capture went */
void plb_left_group_set_last_folder (PlbLeftGroup *self, const char *folder);
