/* The threads behind a PlbDeviceMonitor. Each follows one part of its list. */
#pragma once

#include "device/device.h"

typedef struct
{
  GPtrArray *devices;
  char *problem; /* nullable: why the attached ones cannot be listed */
} PlbSighting;

/* Is called on the context of the thread that started the watcher, and never once it is cancelled.
 * @sighting: (transfer none) */
typedef void (*PlbSightingFunc) (const PlbSighting *sighting, gpointer user_data);

/* Each returns (transfer full) what cancels the watcher, which is then not waited for. */

/* The adb server's devices. With no server, one that is not ready and not adb's for each USB device. */
GCancellable *plb_watch_attached (PlbSightingFunc func, gpointer user_data);
/* As plb_route_list(). */
GCancellable *plb_watch_route (const char *id, PlbSightingFunc func, gpointer user_data);
/* The agent server on @carrier, while there is one. */
GCancellable *plb_watch_carrier (PlbDevice *carrier, PlbSightingFunc func, gpointer user_data);
