/* Opening a device by each route, for this layer alone. Every call blocks. Those that return one device give
 * it (transfer full), or fail within 10 seconds unless @reach waits for the user. @reach is never NULL. */
#pragma once

#include "device/device-private.h"
#include "device/ids.h"
#include "device/monitor.h"

/* Whether @why, from the environment's adb server, leaves this computer's USB to us. */
gboolean plb_usb_is_ours (const GError *why);
/* Opens none, so none is ready. Returns: (transfer full) (element-type PlbDevice): what is plugged in */
GPtrArray *plb_usb_devices_new (void);
/* "usb:…" or "adb:…", which may not be ready. A device that a running adb server has is reached through it.
 */
PlbDevice *plb_direct_device_open (const PlbDeviceId *id, const PlbReach *reach, GCancellable *cancellable,
                                   GError **error);

PlbDevice *plb_ssh_device_open (const PlbDeviceId *id, GCancellable *cancellable, GError **error);
/* Returns: (transfer none) (nullable): what its name stands for in ssh's configuration */
const char *plb_ssh_device_get_host (PlbDevice *device);

/* Returns: (transfer full) (nullable): @reach's, else the environment's, else the remembered one */
char *plb_served_device_choose_token (const PlbDeviceId *id, const PlbReach *reach);
PlbDevice *plb_served_device_open (const PlbDeviceId *id, const PlbReach *reach, GCancellable *cancellable,
                                   GError **error);
/* Whether the same run of the server still answers. */
gboolean plb_served_device_check (PlbDevice *device, GCancellable *cancellable);
/* The agent server that runs on @carrier, an adb device. Where there is none, it runs and copies nothing. */
PlbDevice *plb_served_device_discover (PlbDevice *carrier, GCancellable *cancellable, GError **error);

/* What @id, an added or a USB device, stands for: a remote server's devices, or else one. After a failure,
 * which also sets @error, that is one that says why. Returns: (transfer full) (element-type PlbDevice) */
GPtrArray *plb_route_list (const char *id, const PlbReach *reach, GCancellable *cancellable, GError **error);
