/* A layer that makes lavapipe into the drivers that the tests have no hardware for. It gives the first queue
 * family four queues, and adds a family for data graphs alone, with no timestamps, and one for transfers and
 * data graphs, with them. It offers VK_ARM_data_graph, whose graphs do nothing, and protected command pools.
 * It aborts at a command that Vulkan forbids there. STAND_IN in the environment may name more:
 *
 *   no-calibration  no calibrated timestamps
 *   device-clock    they come from the KHR extension, and know only the device's clock
 *   narrow-clock    timestamps have 36 valid bits
 *   wrong-clock     the calibration is ten seconds out
 *   refusal         the third submit with work in it fails
 */
#include "layers/vulkan/api.h"

#define N_FAMILIES 3
#define N_QUEUES 4
#define MAX_DEVICES 4
#define MAX_FORBIDDEN 64
#define NARROW_BITS 36

/* A dispatchable handle begins with the loader's pointer. */
typedef struct
{
  uintptr_t key;
  VkQueue real;
} Queue;

static PFN_vkGetInstanceProcAddr instance_address;
static PFN_vkGetDeviceProcAddr device_address;
static PFN_vkGetPhysicalDeviceQueueFamilyProperties list_families;
static PFN_vkEnumerateDeviceExtensionProperties list_extensions;
static PFN_vkCreateDevice create_device;
static VkDevice device; /* lavapipe's functions are the same for any */
static Queue queues[MAX_DEVICES][N_FAMILIES][N_QUEUES];
static VkDevice devices[MAX_DEVICES];
static unsigned n_devices;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Pools and command buffers that may not have queries. */
static uint64_t forbidden[MAX_FORBIDDEN];

#define DEVICE(name) ((PFN_##name) device_address (device, #name))

static bool
is_set (const char *option)
{
  const char *options = getenv ("STAND_IN");

  return options != NULL && strstr (options, option) != NULL;
}

static void
replace_forbidden (uint64_t old, uint64_t new)
{
  for (size_t i = 0; i < MAX_FORBIDDEN; i++)
    if (forbidden[i] == old)
      {
        forbidden[i] = new;
        return;
      }
}

static bool
is_forbidden (uint64_t handle)
{
  for (size_t i = 0; i < MAX_FORBIDDEN; i++)
    if (forbidden[i] == handle)
      return true;
  return false;
}

static VKAPI_ATTR VkResult VKAPI_CALL
CreateInstance (const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator, VkInstance *out)
{
  VkLayerInstanceCreateInfo *link = (void *) info->pNext;
  VkResult result;

  while (link->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO || link->function != VK_LAYER_LINK_INFO)
    link = (void *) link->pNext;
  instance_address = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  result = ((PFN_vkCreateInstance) instance_address (NULL, "vkCreateInstance")) (info, allocator, out);
#define LOAD(variable, name) variable = (PFN_##name) instance_address (*out, #name)
  LOAD (list_families, vkGetPhysicalDeviceQueueFamilyProperties);
  LOAD (list_extensions, vkEnumerateDeviceExtensionProperties);
  LOAD (create_device, vkCreateDevice);
  return result;
}

static VKAPI_ATTR void VKAPI_CALL
GetPhysicalDeviceQueueFamilyProperties (VkPhysicalDevice gpu, uint32_t *count, VkQueueFamilyProperties *out)
{
  *count = N_FAMILIES;
  if (out == NULL)
    return;
  list_families (gpu, &(uint32_t){ 1 }, out);
  out[0].queueFlags |= VK_QUEUE_DATA_GRAPH_BIT_ARM;
  out[0].queueCount = N_QUEUES;
  out[0].timestampValidBits = is_set ("narrow-clock") ? NARROW_BITS : 64;
  out[1] = (VkQueueFamilyProperties){ VK_QUEUE_DATA_GRAPH_BIT_ARM, 1, 0 };
  out[2] = (VkQueueFamilyProperties){ VK_QUEUE_DATA_GRAPH_BIT_ARM | VK_QUEUE_TRANSFER_BIT, 1, 64 };
}

static VKAPI_ATTR VkResult VKAPI_CALL
EnumerateDeviceExtensionProperties (VkPhysicalDevice gpu, const char *layer, uint32_t *count,
                                    VkExtensionProperties *out)
{
  VkResult result = list_extensions (gpu, layer, count, out);

  for (uint32_t i = 0; out != NULL && i < *count; i++)
    if (strcmp (out[i].extensionName, "VK_EXT_calibrated_timestamps") == 0)
      {
        if (is_set ("no-calibration"))
          out[i] = (VkExtensionProperties){ "VK_ARM_data_graph", 1 };
        else if (is_set ("device-clock"))
          out[i] = (VkExtensionProperties){ "VK_KHR_calibrated_timestamps", 1 };
      }
  return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
GetPhysicalDeviceCalibrateableTimeDomainsKHR (VkPhysicalDevice gpu, uint32_t *count, VkTimeDomainEXT *out)
{
  *count = 1;
  if (out != NULL)
    *out = VK_TIME_DOMAIN_DEVICE_EXT;
  return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL
CreateDevice (VkPhysicalDevice gpu, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
              VkDevice *out)
{
  VkLayerDeviceCreateInfo *link = (void *) info->pNext;
  VkDeviceQueueCreateInfo queue = info->pQueueCreateInfos[0];
  VkDeviceCreateInfo real = *info;
  const char *names[16];
  VkResult result;

  while (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO || link->function != VK_LAYER_LINK_INFO)
    link = (void *) link->pNext;
  device_address = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
    {
      names[i] = info->ppEnabledExtensionNames[i];
      if (strcmp (names[i], "VK_KHR_calibrated_timestamps") == 0)
        names[i] = "VK_EXT_calibrated_timestamps";
    }
  queue.queueCount = real.queueCreateInfoCount = 1;
  real.pQueueCreateInfos = &queue;
  real.ppEnabledExtensionNames = names;
  result = create_device (gpu, &real, allocator, out);
  devices[n_devices++] = *out;
  if (device == NULL)
    device = *out;
  return result;
}

static VKAPI_ATTR void VKAPI_CALL
DestroyDevice (VkDevice handle, const VkAllocationCallbacks *allocator)
{
  DEVICE (vkDestroyDevice) (handle, allocator);
  if (--n_devices == 0)
    device = NULL;
}

static VKAPI_ATTR void VKAPI_CALL
GetDeviceQueue (VkDevice handle, uint32_t family, uint32_t index, VkQueue *out)
{
  Queue *queue = &queues[handle == devices[0] ? 0 : 1][family][index];

  DEVICE (vkGetDeviceQueue) (handle, 0, 0, &queue->real);
  *(uintptr_t *) queue->real = plb_dispatch_key (handle);
  *out = (VkQueue) queue;
}

static VKAPI_ATTR void VKAPI_CALL
GetDeviceQueue2 (VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *out)
{
  GetDeviceQueue (handle, info->queueFamilyIndex, info->queueIndex, out);
}

static VKAPI_ATTR VkResult VKAPI_CALL
QueueSubmit (VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
  static unsigned n_submits;
  VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;

  pthread_mutex_lock (&lock);
  if (count == 0 || ++n_submits != 3 || !is_set ("refusal"))
    result = DEVICE (vkQueueSubmit) (((Queue *) queue)->real, count, infos, fence);
  pthread_mutex_unlock (&lock);
  return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
QueueWaitIdle (VkQueue queue)
{
  VkResult result;

  pthread_mutex_lock (&lock);
  result = DEVICE (vkQueueWaitIdle) (((Queue *) queue)->real);
  pthread_mutex_unlock (&lock);
  return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
SetDebugUtilsObjectNameEXT (VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
  return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL
CreateCommandPool (VkDevice handle, const VkCommandPoolCreateInfo *info,
                   const VkAllocationCallbacks *allocator, VkCommandPool *out)
{
  VkCommandPoolCreateInfo real
      = { info->sType, NULL, info->flags & ~VK_COMMAND_POOL_CREATE_PROTECTED_BIT, 0 };
  VkResult result = DEVICE (vkCreateCommandPool) (handle, &real, allocator, out);

  replace_forbidden (PLB_HANDLE (*out), 0);
  if (info->queueFamilyIndex != 0 || real.flags != info->flags)
    replace_forbidden (0, PLB_HANDLE (*out));
  return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
AllocateCommandBuffers (VkDevice handle, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *out)
{
  VkResult result = DEVICE (vkAllocateCommandBuffers) (handle, info, out);

  replace_forbidden ((uintptr_t) *out, 0);
  if (is_forbidden (PLB_HANDLE (info->commandPool)))
    replace_forbidden (0, (uintptr_t) *out);
  return result;
}

/* A timestamp needs one of these first. */
static VKAPI_ATTR void VKAPI_CALL
CmdResetQueryPool (VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count)
{
  if (is_forbidden ((uintptr_t) commands))
    abort ();
  DEVICE (vkCmdResetQueryPool) (commands, pool, first, count);
}

static VKAPI_ATTR VkResult VKAPI_CALL
GetCalibratedTimestampsEXT (VkDevice handle, uint32_t count, const VkCalibratedTimestampInfoEXT *infos,
                            uint64_t *out, uint64_t *out_deviation)
{
  VkResult result = DEVICE (vkGetCalibratedTimestampsEXT) (handle, count, infos, out, out_deviation);

  if (is_set ("no-calibration") || (is_set ("device-clock") && count > 1))
    abort ();
  /* The queries cannot be changed from here, so this is what has other bits above the valid ones. */
  if (is_set ("narrow-clock"))
    out[0] ^= UINT64_MAX << NARROW_BITS;
  if (is_set ("wrong-clock"))
    out[0] -= 10000000000;
  return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
CreateDataGraphPipelineSessionARM (VkDevice handle, const VkDataGraphPipelineSessionCreateInfoARM *info,
                                   const VkAllocationCallbacks *allocator, VkDataGraphPipelineSessionARM *out)
{
  *out = (VkDataGraphPipelineSessionARM) 1;
  return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL
DestroyDataGraphPipelineSessionARM (VkDevice handle, VkDataGraphPipelineSessionARM session,
                                    const VkAllocationCallbacks *allocator)
{
}

static VKAPI_ATTR void VKAPI_CALL
CmdDispatchDataGraphARM (VkCommandBuffer commands, VkDataGraphPipelineSessionARM session,
                         const VkDataGraphPipelineDispatchInfoARM *info)
{
  printf ("graph %" PRIu64 "\n", PLB_HANDLE (session));
}

PLB_EXPORT VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetInstanceProcAddr (VkInstance handle, const char *name);
PLB_EXPORT VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetDeviceProcAddr (VkDevice handle, const char *name);

static PFN_vkVoidFunction
find (const char *name)
{
#define OFFER(function)                                                                                      \
  if (strcmp (name, "vk" #function) == 0)                                                                    \
  return (PFN_vkVoidFunction) function
#define GetCalibratedTimestampsKHR GetCalibratedTimestampsEXT
  OFFER (AllocateCommandBuffers);
  OFFER (CmdDispatchDataGraphARM);
  OFFER (CmdResetQueryPool);
  OFFER (CreateCommandPool);
  OFFER (CreateDataGraphPipelineSessionARM);
  OFFER (CreateDevice);
  OFFER (CreateInstance);
  OFFER (DestroyDataGraphPipelineSessionARM);
  OFFER (DestroyDevice);
  OFFER (EnumerateDeviceExtensionProperties);
  OFFER (GetCalibratedTimestampsEXT);
  OFFER (GetCalibratedTimestampsKHR);
  OFFER (GetDeviceProcAddr);
  OFFER (GetDeviceQueue);
  OFFER (GetDeviceQueue2);
  OFFER (GetInstanceProcAddr);
  OFFER (GetPhysicalDeviceCalibrateableTimeDomainsKHR);
  OFFER (GetPhysicalDeviceQueueFamilyProperties);
  OFFER (QueueSubmit);
  OFFER (QueueWaitIdle);
  OFFER (SetDebugUtilsObjectNameEXT);
  return NULL;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
GetInstanceProcAddr (VkInstance handle, const char *name)
{
  return find (name) != NULL || handle == NULL ? find (name) : instance_address (handle, name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
GetDeviceProcAddr (VkDevice handle, const char *name)
{
  return find (name) != NULL ? find (name) : device_address (handle, name);
}
