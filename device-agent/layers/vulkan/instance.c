#include "layers/vulkan/instance.h"

#include "layers/common/report.h"
#include "layers/vulkan/device.h"

#define PROPERTIES_2 VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME

/* These are looked up as the instance is made. Later, Linux's loader answers with the top of the chain. */
static const char *const late_names[PLB_N_LATE_FUNCTIONS] = {
  "vkCmdBeginDebugUtilsLabelEXT",
  "vkCmdEndDebugUtilsLabelEXT",
  "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT",
  "vkGetPhysicalDeviceCalibrateableTimeDomainsKHR",
  "vkQueueBeginDebugUtilsLabelEXT",
  "vkQueueEndDebugUtilsLabelEXT",
  "vkSetDebugUtilsObjectNameEXT",
};

PFN_vkVoidFunction
plb_instance_get_late (const PlbInstance *self, const char *name)
{
  for (size_t i = 0; i < PLB_N_LATE_FUNCTIONS; i++)
    if (strcmp (late_names[i], name) == 0)
      return self->late[i];
  return NULL;
}

PlbInstance *
plb_instance_find (const void *handle)
{
  return handle != NULL ? plb_map_get (&plb_handles, plb_dispatch_key (handle)) : NULL;
}

bool
plb_names_contain (const char *const *names, uint32_t n_names, const char *name)
{
  for (uint32_t i = 0; i < n_names; i++)
    if (strcmp (names[i], name) == 0)
      return true;
  return false;
}

const char **
plb_names_extend (const char *const *names, uint32_t n_names, const char *name)
{
  const char **extended = calloc ((size_t) n_names + 1, sizeof *extended);

  for (uint32_t i = 0; extended != NULL && i <= n_names; i++)
    extended[i] = i < n_names ? names[i] : name;
  return extended;
}

static VkLayerInstanceCreateInfo *
find_link (const void *chain)
{
  const VkLayerInstanceCreateInfo *link;

  while ((link = plb_chain_find (chain, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)) != NULL
         && link->function != VK_LAYER_LINK_INFO)
    chain = link->pNext;
  return (VkLayerInstanceCreateInfo *) link;
}

static VkResult
create_below (PlbInstance *self, VkLayerInstanceCreateInfo *link, const VkInstanceCreateInfo *info,
              const VkAllocationCallbacks *allocator, VkInstance *out)
{
  PFN_vkCreateInstance create = (PFN_vkCreateInstance) self->get_address (NULL, "vkCreateInstance");
  VkLayerInstanceLink *below = link->u.pLayerInfo->pNext;
  VkInstanceCreateInfo extended = *info;
  const char **names = NULL;

  self->can_calibrate
      = (info->pApplicationInfo != NULL && info->pApplicationInfo->apiVersion >= VK_API_VERSION_1_1)
        || plb_names_contain (info->ppEnabledExtensionNames, info->enabledExtensionCount, PROPERTIES_2);
  if (!self->can_calibrate && plb_report_is_on ())
    names = plb_names_extend (info->ppEnabledExtensionNames, extended.enabledExtensionCount++, PROPERTIES_2);
  if (names != NULL)
    {
      VkResult result;

      extended.ppEnabledExtensionNames = names;
      link->u.pLayerInfo = below;
      result = create (&extended, allocator, out);
      free (names);
      self->can_calibrate = result == VK_SUCCESS;
      if (result != VK_ERROR_EXTENSION_NOT_PRESENT)
        return result;
    }
  link->u.pLayerInfo = below;
  return create (info, allocator, out);
}

VKAPI_ATTR VkResult VKAPI_CALL
plb_instance_create (const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                     VkInstance *out)
{
  VkLayerInstanceCreateInfo *link = find_link (info->pNext);
  PlbInstance *self;
  VkResult result;

  if (link == NULL)
    return VK_ERROR_INITIALIZATION_FAILED;
  if ((self = calloc (1, sizeof *self)) == NULL)
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  plb_report_set_flush (plb_devices_flush);
  plb_report_announce (PLB_REPORT_VULKAN);

  self->get_address = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  if ((result = create_below (self, link, info, allocator, out)) != VK_SUCCESS)
    {
      free (self);
      return result;
    }
  self->handle = *out;
#define LOAD(member, name) self->member = (PFN_##name) self->get_address (*out, #name)
  LOAD (destroy, vkDestroyInstance);
  LOAD (list_extensions, vkEnumerateDeviceExtensionProperties);
  LOAD (get_properties, vkGetPhysicalDeviceProperties);
  LOAD (get_memory, vkGetPhysicalDeviceMemoryProperties);
  LOAD (list_families, vkGetPhysicalDeviceQueueFamilyProperties);
#undef LOAD
  for (size_t i = 0; i < PLB_N_LATE_FUNCTIONS; i++)
    self->late[i] = self->get_address (*out, late_names[i]);
  if (plb_map_set (&plb_handles, plb_dispatch_key (*out), self))
    return VK_SUCCESS;
  self->destroy (*out, allocator);
  free (self);
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL
plb_instance_destroy (VkInstance handle, const VkAllocationCallbacks *allocator)
{
  PlbInstance *self = handle != NULL ? plb_map_remove (&plb_handles, plb_dispatch_key (handle)) : NULL;

  if (self != NULL)
    self->destroy (handle, allocator);
  free (self);
}
