/* The captures that the agent made on a device with no host. */
#pragma once

#include "device/device.h"

typedef struct
{
  char *path; /* byte for byte, so not always UTF-8 */
  guint64 size;
  gint64 changed_s; /* by the device's wall clock */
} PlbLeftCapture;

/* Blocks. Returns: (transfer full) (nullable) (element-type PlbLeftCapture): the newest first */
GPtrArray *plb_device_list_captures (PlbDevice *device, GCancellable *cancellable, GError **error);
