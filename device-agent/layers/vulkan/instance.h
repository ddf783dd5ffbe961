#pragma once

#include "layers/vulkan/api.h"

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
} PlbInstance;

/* @handle is an instance or a physical device. Returns: (nullable) */
PlbInstance *plb_instance_find (const void *handle);

VKAPI_ATTR VkResult VKAPI_CALL plb_instance_create (const VkInstanceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator, VkInstance *out);
VKAPI_ATTR void VKAPI_CALL plb_instance_destroy (VkInstance handle, const VkAllocationCallbacks *allocator);

bool plb_names_contain (const char *const *names, uint32_t n_names, const char *name);
/* Returns: (transfer full) (nullable): @names, and then @name */
const char **plb_names_extend (const char *const *names, uint32_t n_names, const char *name);
