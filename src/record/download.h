/* Fetching a capture's images from the device that it was recorded on. One thread at a time. */
#pragma once

#include "device/device.h"
#include "symbols/locator.h"

typedef struct PlbDownloader PlbDownloader;

/* Asks nothing of the device yet. @device: (nullable): NULL to look up the capture's when it is needed */
PlbDownloader *plb_downloader_new (PlbCapture *capture, PlbDevice *device);
void plb_downloader_free (PlbDownloader *self);

/* Whether the capture was recorded on this computer, so that fetching is quick and needs no asking. */
gboolean plb_downloader_is_local (PlbDownloader *self);
/* Returns: (nullable): why the device could not be reached. It is then asked for nothing more. */
const GError *plb_downloader_get_failure (PlbDownloader *self);

/* A PlbFetchFunc, with the downloader as its data. What has no build id to vouch for it is refused if it may
 * have changed since the capture. */
gboolean plb_downloader_fetch (const PlbImage *image, const char *destination, PlbProgressFunc progress,
                               gpointer progress_data, gpointer user_data, GCancellable *cancellable,
                               GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbDownloader, plb_downloader_free)
