/* Putting the files of device-agent/layers on a device. Unlike the agent they use the device's own libc.
 * Every call blocks. */
#pragma once

#include "device/device.h"

#define PLB_VULKAN_LAYER "libVkLayer_plumbline.so"
#define PLB_VULKAN_LAYER_NAME "VK_LAYER_PLUMBLINE_timeline"
#define PLB_OPENCL_LAYER "libplumbline-opencl.so"
#define PLB_ANALYZER "plumbline-analyzer"

/* Copies the build of @name that suits the device beside the agent, unless the same one is there.
 * @arch: (nullable): for other than the device's own.
 * Returns: (transfer full) (nullable): its path on the device */
char *plb_device_install_layer (PlbDevice *self, const char *name, const char *arch,
                                GCancellable *cancellable, GError **error);
