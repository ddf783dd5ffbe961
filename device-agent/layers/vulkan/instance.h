#pragma once

#include "layers/vulkan/api.h"

#define PLB_N_LATE_FUNCTIONS 7

typedef struct
{
  VkInstance handle;
  PFN_vkGetInstanceProcAddr get_address; /* of the layer below */
  PFN_vkDestroyInstance destroy;
  bool can_calibrate; /* it has what the calibration extensions depend on */
  PFN_vkEnumerateDeviceExtensionProperties list_extensions;
  PFN_vkGetPhysicalDeviceProperties get_properties;
  PFN_vkGetPhysicalDeviceMemoryProperties get_memory;
  PFN_vkGetPhysicalDeviceQueueFamilyProperties list_families;
  PFN_vkVoidFunction late[PLB_N_LATE_FUNCTIONS];
} PlbInstance;

/* @handle is an instance or a physical device. Returns: (nullable) */
PlbInstance *plb_instance_find (const void *handle);

/* Returns: (nullable): the layer below's function, for one of the few that a device needs of its instance */
PFN_vkVoidFunction plb_instance_get_late (const PlbInstance *self, const char *name);

VKAPI_ATTR VkResult VKAPI_CALL plb_instance_create (const VkInstanceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator, VkInstance *out);
VKAPI_ATTR void VKAPI_CALL plb_instance_destroy (VkInstance handle, const VkAllocationCallbacks *allocator);

bool plb_names_contain (const char *const *names, uint32_t n_names, const char *name);
/* Returns: (transfer full) (nullable): @names, and then @name */
const char **plb_names_extend (const char *const *names, uint32_t n_names, const char *name);
