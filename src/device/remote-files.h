/* Reading pieces of a device's files, through one agent. One thread at a time; every call blocks. */
#pragma once

#include "device/device.h"

#define PLB_REMOTE_MAX_READ (4u << 20)

typedef struct PlbRemoteFiles PlbRemoteFiles;

/* Returns: (transfer full) (nullable) */
PlbRemoteFiles *plb_remote_files_open (PlbDevice *device, GCancellable *cancellable, GError **error);
void plb_remote_files_free (PlbRemoteFiles *self);

/* After PLB_DEVICE_ERROR_REFUSED it can go on. @out_file_size: (optional)
 * Returns: how many bytes were read, which is fewer than @size only at the file's end; or -1 */
gssize plb_remote_files_read (PlbRemoteFiles *self, const char *path, guint64 offset, void *out, gsize size,
                              guint64 *out_file_size, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbRemoteFiles, plb_remote_files_free)
