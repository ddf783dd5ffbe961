/* Finding devices. An adb server is started when `adb` is installed and none answers; none is ever killed.
 * With no server, this computer's USB devices are reached directly. */
#pragma once

#include "device/device.h"

/* Blocks. @out_problem: (optional) (nullable) (transfer full): why some cannot be listed, with the fix.
 * Returns: (transfer full) (element-type PlbDevice): the attached devices, the added ones, then this
 * computer; an agent server follows the adb device that it runs on */
GPtrArray *plb_devices_list (char **out_problem, GCancellable *cancellable);

/* What reaching a device may need beyond its id. Everything is borrowed and nullable. */
typedef struct
{
  const char *token; /* an agent server's; else PLUMBLINE_TOKEN, else the one remembered */
  /* Is called on the blocked thread when the device waits for its user. @device (transfer none) stands for it
   * meanwhile: it is PLB_DEVICE_UNAUTHORIZED, and has the remedy. Without this, such a device is an error. */
  void (*on_waiting) (PlbDevice *device, gpointer user_data);
  gpointer user_data;
} PlbReach;

/* Blocks, except for "local", which never touches adb. A NULL @id means ANDROID_SERIAL, else the only
 * attached device, else this computer. Fails unless the device is ready. @reach: (nullable)
 * Returns: (transfer full) (nullable) */
PlbDevice *plb_devices_reach (const char *id, const PlbReach *reach, GCancellable *cancellable,
                              GError **error);

/* A GListModel of PlbDevice in the order of plb_devices_list(), which follows devices as they come, change
 * state and go, and outlives restarts of the server. Use it on the thread that made it. It never blocks.
 * Properties, which notify: "adb-problem" and "saved-problem" (string or NULL), "settled" (the first answer
 * has come). */
#define PLB_TYPE_DEVICE_MONITOR (plb_device_monitor_get_type ())
G_DECLARE_FINAL_TYPE (PlbDeviceMonitor, plb_device_monitor, PLB, DEVICE_MONITOR, GObject)

PlbDeviceMonitor *plb_device_monitor_new (void);
const char *plb_device_monitor_get_adb_problem (PlbDeviceMonitor *self);
gboolean plb_device_monitor_is_settled (PlbDeviceMonitor *self);
/* Returns: (nullable): why the added devices cannot be listed */
const char *plb_device_monitor_get_saved_problem (PlbDeviceMonitor *self);
/* Reads the added devices again. @id: (nullable): one to try at once, if it could not be reached */
void plb_device_monitor_retry (PlbDeviceMonitor *self, const char *id);
