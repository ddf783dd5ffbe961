/* How an Android application is launched: activity, arguments, and the command that they make.
 * Signals: "changed", and "activated" (Enter in a field). */
#pragma once

#include <adwaita.h>

#include "catalog/config.h"
#include "device/android/apps.h"

#define PLB_TYPE_LAUNCH_GROUP (plb_launch_group_get_type ())
G_DECLARE_FINAL_TYPE (PlbLaunchGroup, plb_launch_group, PLB, LAUNCH_GROUP, AdwBin)

/* Keeps what was typed. Both are (nullable). */
void plb_launch_group_set_app (PlbLaunchGroup *self, PlbDevice *device, PlbApp *app);
/* Root needs no debuggable build, so nothing is said about one. */
void plb_launch_group_set_root (PlbLaunchGroup *self, gboolean is_root);
/* Sets aside what was typed, and brings back what was typed for @package (nullable) on @device. Failing that
 * the fields come from @last (nullable), or are emptied. */
void plb_launch_group_switch (PlbLaunchGroup *self, const char *device, const char *package,
                              const PlbConfig *last);
void plb_launch_group_load (PlbLaunchGroup *self, const PlbConfig *config);
/* Sets the activity and the arguments, or that it attaches. Returns: (nullable): what the user must do first
 */
const char *plb_launch_group_store (PlbLaunchGroup *self, PlbConfig *config);
