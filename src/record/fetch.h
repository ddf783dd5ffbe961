/* Bringing home a capture that the agent made on a device. */
#pragma once

#include "capture/reader.h"
#include "device/device.h"

/* Returns: (transfer full): a path in @folder that is free, named after @remote_path */
char *plb_fetch_suggest_path (const char *remote_path, const char *folder);

/* Blocks. The file appears at @path only once it is whole, with a note of the device so that its symbols can
 * be downloaded. One that exists is G_IO_ERROR_EXISTS unless @overwrite. The device keeps its own.
 * @progress: (nullable) */
gboolean plb_fetch_capture (PlbDevice *device, const char *remote_path, const char *path, gboolean overwrite,
                            PlbProgressFunc progress, gpointer user_data, GCancellable *cancellable,
                            GError **error);
