/* The applications of one of an Android device's users. Calls that take a GCancellable block. */
#pragma once

#include "device/device.h"

#define PLB_CURRENT_USER (-1)

/* Never changes, so any thread may read it. */
#define PLB_TYPE_APP (plb_app_get_type ())
G_DECLARE_FINAL_TYPE (PlbApp, plb_app, PLB, APP, GObject)

const char *plb_app_get_package (PlbApp *self);
/* Returns: (nullable): the launch activity as `resolve-activity --brief` gives it, "com.acme.racer/.Main" */
const char *plb_app_get_activity (PlbApp *self);
gboolean plb_app_is_debuggable (PlbApp *self);
/* Whether Android's own tools may sample it, although it is not debuggable. */
gboolean plb_app_is_profileable (PlbApp *self);
gboolean plb_app_is_system (PlbApp *self);
int plb_app_get_user (PlbApp *self);
/* Returns: 0 when the device does not tell */
int plb_app_get_uid (PlbApp *self);

/* Returns: (transfer full) (nullable) (element-type PlbApp): sorted by package, system apps included */
GPtrArray *plb_android_list_apps (PlbDevice *device, int user, GCancellable *cancellable, GError **error);
/* Fails when @package is not installed, naming close matches. Returns: (transfer full) (nullable) */
PlbApp *plb_android_find_app (PlbDevice *device, int user, const char *package, GCancellable *cancellable,
                              GError **error);
/* Returns: (transfer full) (nullable): all its activities, sorted, each as "PACKAGE/CLASS" */
GStrv plb_android_list_activities (PlbDevice *device, int user, const char *package,
                                   GCancellable *cancellable, GError **error);
/* Whether the app runs as a 32-bit Arm process, as it may on a 64-bit device. FALSE if the device does not
 * tell. */
gboolean plb_android_is_arm32 (PlbDevice *device, PlbApp *app, GCancellable *cancellable);
