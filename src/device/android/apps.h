/* The applications of an Android device's current user. Calls that take a GCancellable block. */
#pragma once

#include "device/device.h"

/* Never changes, so any thread may read it. */
#define PLB_TYPE_APP (plb_app_get_type ())
G_DECLARE_FINAL_TYPE (PlbApp, plb_app, PLB, APP, GObject)

const char *plb_app_get_package (PlbApp *self);
/* Returns: (nullable): the launch activity as `resolve-activity --brief` gives it, "com.acme.racer/.Main" */
const char *plb_app_get_activity (PlbApp *self);
gboolean plb_app_is_debuggable (PlbApp *self);
gboolean plb_app_is_system (PlbApp *self);
int plb_app_get_user (PlbApp *self);
/* Returns: 0 when the device does not tell */
int plb_app_get_uid (PlbApp *self);

/* Returns: (transfer full) (nullable) (element-type PlbApp): sorted by package, system apps included */
GPtrArray *plb_android_list_apps (PlbDevice *device, GCancellable *cancellable, GError **error);
/* Fails when @package is not installed, naming close matches. Returns: (transfer full) (nullable) */
PlbApp *plb_android_find_app (PlbDevice *device, const char *package, GCancellable *cancellable,
                              GError **error);
/* Returns: (transfer full) (nullable): the activities that have intent filters, each as "PACKAGE/CLASS" */
GStrv plb_android_list_activities (PlbDevice *device, const char *package, GCancellable *cancellable,
                                   GError **error);
