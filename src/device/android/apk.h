/* What only an app's APK tells, read in pieces while it stays on the device. Every call blocks. An APK that
 * cannot be read is no error: it just tells nothing. */
#pragma once

#include "device/device.h"

/* Returns: (transfer full) (nullable) (element-type utf8): the label of each of @packages, or NULL for it */
GPtrArray *plb_android_read_labels (PlbDevice *device, int user, const char *const *packages,
                                    GCancellable *cancellable, GError **error);
/* Returns: (transfer full): the activities in its manifest, each as "PACKAGE/CLASS" */
GStrv plb_android_read_activities (PlbDevice *device, int user, const char *package,
                                   GCancellable *cancellable);
