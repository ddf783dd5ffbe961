/* Whose applications to list: the current user's, or a work profile's. It hides while there is no choice.
 * Signal: "changed" (the chosen user). */
#pragma once

#include <adwaita.h>

#include "device/android/apps.h"

#define PLB_TYPE_PROFILE_CHOOSER (plb_profile_chooser_get_type ())
G_DECLARE_FINAL_TYPE (PlbProfileChooser, plb_profile_chooser, PLB, PROFILE_CHOOSER, AdwBin)

/* Keeps the choice. @device: (nullable) */
void plb_profile_chooser_set_device (PlbProfileChooser *self, PlbDevice *device);
/* A user that the device turns out not to offer gives way to PLB_CURRENT_USER. */
void plb_profile_chooser_set_user (PlbProfileChooser *self, int user);
int plb_profile_chooser_get_user (PlbProfileChooser *self);
