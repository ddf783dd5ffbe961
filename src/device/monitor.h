/* Finding devices. An adb server is started when `adb` is installed and none answers; none is ever killed. */
#pragma once

#include "device/device.h"

/* Blocks. @out_adb_problem: (optional) (nullable) (transfer full): why adb devices cannot be listed, with
 * the fix. Returns: (transfer full) (element-type PlbDevice): the adb devices, then this computer */
GPtrArray *plb_devices_list (char **out_adb_problem, GCancellable *cancellable);

/* Blocks, except for "local", which never touches adb. A NULL @id means ANDROID_SERIAL, else the only
 * attached device, else this computer. Fails unless the device is ready.
 * Returns: (transfer full) (nullable) */
PlbDevice *plb_devices_find (const char *id, GCancellable *cancellable, GError **error);

/* A GListModel of PlbDevice in the order of plb_devices_list(), which follows devices as they come, change
 * state and go, and outlives restarts of the server. Use it on the thread that made it. It never blocks.
 * Properties, which notify: "adb-problem" (string or NULL), "settled" (the first answer has come). */
#define PLB_TYPE_DEVICE_MONITOR (plb_device_monitor_get_type ())
G_DECLARE_FINAL_TYPE (PlbDeviceMonitor, plb_device_monitor, PLB, DEVICE_MONITOR, GObject)

PlbDeviceMonitor *plb_device_monitor_new (void);
const char *plb_device_monitor_get_adb_problem (PlbDeviceMonitor *self);
gboolean plb_device_monitor_is_settled (PlbDeviceMonitor *self);
