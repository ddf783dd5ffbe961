/* File transfer, through adbd's sync service. */
#pragma once

#include "adb/server.h"

/* Blocks. Makes @path on the device, and any folders above it. adbd gives group and others the owner's
 * permissions of @mode. */
gboolean plb_adb_push (const PlbAdbTarget *target, GBytes *contents, const char *path, guint mode,
                       GCancellable *cancellable, GError **error);
