/* What the loaders call. Linux's finds the layer through a manifest and negotiates; Android's has no
 * manifests, and asks the library itself what it holds. */
#include "format/layer-names.h"
#include "layers/vulkan/device.h"
#include "layers/vulkan/hooks.h"

#define INTERFACE_VERSION 2

#define ENTRY(type, name, ...)                                                                               \
  PLB_EXPORT VKAPI_ATTR type VKAPI_CALL name (__VA_ARGS__);                                                  \
  VKAPI_ATTR type VKAPI_CALL name (__VA_ARGS__)

static const PlbHook *const device_hooks[] = {
  plb_buffer_hooks, plb_device_hooks, plb_dispatch_hooks, plb_frame_hooks,    plb_label_hooks,
  plb_object_hooks, plb_pass_hooks,   plb_submit_hooks,   plb_transfer_hooks, plb_wait_hooks,
};

static const PlbHook *
find_in (const PlbHook *hook, const char *name)
{
  while (hook->name != NULL && strcmp (hook->name, name) != 0)
    hook++;
  return hook->name != NULL ? hook : NULL;
}

static const PlbHook *
find_device_hook (const char *name)
{
  const PlbHook *hook = NULL;

  for (size_t i = 0; i < PLB_N_OF (device_hooks) && hook == NULL; i++)
    hook = find_in (device_hooks[i], name);
  return hook;
}

static bool
is_ours (const char *layer)
{
  return layer != NULL && strcmp (layer, PLB_VULKAN_LAYER_NAME) == 0;
}

ENTRY (VkResult, vkEnumerateInstanceLayerProperties, uint32_t *count, VkLayerProperties *out)
{
  static const VkLayerProperties properties
      = { PLB_VULKAN_LAYER_NAME, VK_MAKE_API_VERSION (0, 1, 4, 0), 1, "Plumbline's GPU timeline" };

  if (out != NULL && *count == 0)
    return VK_INCOMPLETE;
  if (out != NULL)
    *out = properties;
  *count = 1;
  return VK_SUCCESS;
}

ENTRY (VkResult, vkEnumerateDeviceLayerProperties, VkPhysicalDevice gpu, uint32_t *count,
       VkLayerProperties *out)
{
  return vkEnumerateInstanceLayerProperties (count, out);
}

ENTRY (VkResult, vkEnumerateInstanceExtensionProperties, const char *layer, uint32_t *count,
       VkExtensionProperties *out)
{
  if (!is_ours (layer))
    return VK_ERROR_LAYER_NOT_PRESENT;
  *count = 0;
  return VK_SUCCESS;
}

/* Android asks about the layer's own extensions with no physical device. */
ENTRY (VkResult, vkEnumerateDeviceExtensionProperties, VkPhysicalDevice gpu, const char *layer,
       uint32_t *count, VkExtensionProperties *out)
{
  PlbInstance *instance = is_ours (layer) ? NULL : plb_instance_find (gpu);

  if (instance == NULL)
    return vkEnumerateInstanceExtensionProperties (layer, count, out);
  return instance->list_extensions (gpu, layer, count, out);
}

ENTRY (PFN_vkVoidFunction, vkGetDeviceProcAddr, VkDevice handle, const char *name)
{
  PlbDevice *device = handle != NULL ? plb_device_find (handle) : NULL;
  PFN_vkVoidFunction below;
  const PlbHook *hook;

  if (strcmp (name, "vkGetDeviceProcAddr") == 0)
    return (PFN_vkVoidFunction) vkGetDeviceProcAddr;
  if (device == NULL || (below = device->get_address (handle, name)) == NULL)
    return NULL;
  hook = find_device_hook (name);
  return hook != NULL && (hook->is_for_dormant || !device->is_dormant) ? hook->function : below;
}

/* What this returns must serve devices yet to be made, so every hook also copes with a dormant one. */
ENTRY (PFN_vkVoidFunction, vkGetInstanceProcAddr, VkInstance handle, const char *name)
{
  static const PlbHook own[] = {
    { "vkCreateDevice", (PFN_vkVoidFunction) plb_device_create },
    { "vkCreateInstance", (PFN_vkVoidFunction) plb_instance_create },
    { "vkDestroyInstance", (PFN_vkVoidFunction) plb_instance_destroy },
    { "vkEnumerateDeviceExtensionProperties", (PFN_vkVoidFunction) vkEnumerateDeviceExtensionProperties },
    { "vkEnumerateDeviceLayerProperties", (PFN_vkVoidFunction) vkEnumerateDeviceLayerProperties },
    { "vkEnumerateInstanceExtensionProperties", (PFN_vkVoidFunction) vkEnumerateInstanceExtensionProperties },
    { "vkEnumerateInstanceLayerProperties", (PFN_vkVoidFunction) vkEnumerateInstanceLayerProperties },
    { "vkGetDeviceProcAddr", (PFN_vkVoidFunction) vkGetDeviceProcAddr },
    { "vkGetInstanceProcAddr", (PFN_vkVoidFunction) vkGetInstanceProcAddr },
    { 0 },
  };
  const PlbHook *hook = find_in (own, name);
  PFN_vkVoidFunction below;
  PlbInstance *instance;

  if (hook != NULL)
    return hook->function;
  if ((instance = plb_instance_find (handle)) == NULL
      || (below = instance->get_address (handle, name)) == NULL)
    return NULL;
  hook = find_device_hook (name);
  return hook != NULL ? hook->function : below;
}

PLB_EXPORT VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion (VkNegotiateLayerInterface *pVersionStruct)
{
  if (pVersionStruct->loaderLayerInterfaceVersion < INTERFACE_VERSION)
    return VK_SUCCESS;
  pVersionStruct->loaderLayerInterfaceVersion = INTERFACE_VERSION;
  pVersionStruct->pfnGetInstanceProcAddr = vkGetInstanceProcAddr;
  pVersionStruct->pfnGetDeviceProcAddr = vkGetDeviceProcAddr;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
  return VK_SUCCESS;
}
