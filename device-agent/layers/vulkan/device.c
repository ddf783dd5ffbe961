#include "layers/vulkan/device.h"

#include "layers/vulkan/hooks.h"
#include "layers/vulkan/queue.h"

static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static PlbDevice *devices;
static unsigned n_devices_made;
static _Atomic pid_t devices_pid;

void
plb_device_flush (PlbDevice *self)
{
  for (PlbQueue *queue = self->queues; queue != NULL; queue = queue->older)
    plb_queue_flush (queue);
}

void
plb_devices_flush (void)
{
  pid_t pid = getpid ();

  /* The child of a fork has its parent's locks, perhaps held, but not its GPU memory. */
  if (pid != devices_pid)
    return;
  pthread_mutex_lock (&devices_lock);
  for (PlbDevice *device = devices; device != NULL; device = device->older)
    if (device->pid == pid)
      plb_device_flush (device);
  pthread_mutex_unlock (&devices_lock);
}

static void
enlist (PlbDevice *self)
{
  pthread_mutex_lock (&devices_lock);
  devices_pid = self->pid = getpid ();
  self->number = ++n_devices_made;
  self->older = devices;
  devices = self;
  pthread_mutex_unlock (&devices_lock);
  /* Being later than the driver's own handlers, this runs before them. */
  if (self->number == 1)
    atexit (plb_devices_flush);
}

static void
delist (PlbDevice *self)
{
  PlbDevice **link = &devices;

  pthread_mutex_lock (&devices_lock);
  while (*link != self)
    link = &(*link)->older;
  *link = self->older;
  pthread_mutex_unlock (&devices_lock);
}

static VkLayerDeviceCreateInfo *
find_loader_info (const void *chain, VkLayerFunction function)
{
  const VkLayerDeviceCreateInfo *info;

  while ((info = plb_chain_find (chain, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)) != NULL
         && info->function != function)
    chain = info->pNext;
  return (VkLayerDeviceCreateInfo *) info;
}

static PlbObstacle
find_obstacle (const VkQueueFamilyProperties *family, const VkDeviceCreateInfo *info)
{
  const VkDeviceGroupDeviceCreateInfo *group
      = plb_chain_find (info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);

  if (group != NULL && group->physicalDeviceCount > 1)
    return PLB_OBSTACLE_DEVICE_GROUP;
  /* Other families may write timestamps, but cannot reset or copy them. */
  if (family->timestampValidBits == 0
      || !(family->queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)))
    return PLB_OBSTACLE_FAMILY;
  return PLB_OBSTACLE_NONE;
}

static bool
read_families (PlbDevice *self, PlbInstance *instance, VkPhysicalDevice gpu, const VkDeviceCreateInfo *info)
{
  VkQueueFamilyProperties *listed;

  instance->list_families (gpu, &self->n_families, NULL);
  self->families = calloc (self->n_families, sizeof *self->families);
  if (self->families == NULL || (listed = calloc (self->n_families, sizeof *listed)) == NULL)
    return false;
  instance->list_families (gpu, &self->n_families, listed);
  for (uint32_t i = 0; i < self->n_families; i++)
    self->families[i] = (PlbFamily){ listed[i].timestampValidBits, 0, find_obstacle (&listed[i], info) };
  free (listed);

  for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
    if (info->pQueueCreateInfos[i].queueFamilyIndex < self->n_families)
      self->families[info->pQueueCreateInfos[i].queueFamilyIndex].n_queues
          += info->pQueueCreateInfos[i].queueCount;
  return true;
}

static void
free_device (PlbDevice *self)
{
  free (self->families);
  free (self);
}

static PlbDevice *
new_device (PlbInstance *instance, VkPhysicalDevice gpu, const VkDeviceCreateInfo *info)
{
  PlbDevice *self = calloc (1, sizeof *self);
  VkPhysicalDeviceProperties properties;

  if (self == NULL)
    return NULL;
  if (!read_families (self, instance, gpu, info))
    {
      free_device (self);
      return NULL;
    }
  instance->get_properties (gpu, &properties);
  instance->get_memory (gpu, &self->memory);
  memcpy (self->name, properties.deviceName, sizeof self->name - 1);
  self->calibration.period_ns = properties.limits.timestampPeriod;
  self->is_dormant = !plb_report_poll ();
  self->stranger.device = self;
  return self;
}

/* Some loaders give the functions of an instance's extension, such as the debug labels, only to the instance.
 */
static PFN_vkVoidFunction
load (PlbDevice *self, PlbInstance *instance, const char *name)
{
  PFN_vkVoidFunction function = self->get_address (self->handle, name);

  return function != NULL ? function : plb_instance_get_late (instance, name);
}

static VkResult
create_below (PlbDevice *self, PlbInstance *instance, VkPhysicalDevice gpu, VkDeviceCreateInfo info,
              const VkAllocationCallbacks *allocator, VkDevice *out)
{
  VkLayerDeviceCreateInfo *link = find_loader_info (info.pNext, VK_LAYER_LINK_INFO);
  const char *extension
      = self->is_dormant ? NULL : plb_calibration_choose (&self->calibration, instance, gpu);
  const char **names = NULL;
  PFN_vkCreateDevice create;
  VkResult result;

  if (link == NULL)
    return VK_ERROR_INITIALIZATION_FAILED;
  create = (PFN_vkCreateDevice) link->u.pLayerInfo->pfnNextGetInstanceProcAddr (instance->handle,
                                                                                "vkCreateDevice");
  self->get_address = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;

  if (extension != NULL
      && !plb_names_contain (info.ppEnabledExtensionNames, info.enabledExtensionCount, extension))
    {
      if ((names = plb_names_extend (info.ppEnabledExtensionNames, info.enabledExtensionCount++, extension))
          == NULL)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
      info.ppEnabledExtensionNames = names;
    }
  result = create (gpu, &info, allocator, out);
  free (names);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
plb_device_create (VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
                   const VkAllocationCallbacks *allocator, VkDevice *out)
{
  const VkLayerDeviceCreateInfo *callback = find_loader_info (info->pNext, VK_LOADER_DATA_CALLBACK);
  PlbInstance *instance = plb_instance_find (gpu);
  PlbDevice *self = new_device (instance, gpu, info);
  VkResult result;

  if (self == NULL)
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  if ((result = create_below (self, instance, gpu, *info, allocator, out)) != VK_SUCCESS)
    {
      free_device (self);
      return result;
    }
  self->handle = *out;
  self->set_loader_data = callback != NULL ? callback->u.pfnSetDeviceLoaderData : NULL;
#define LOAD(name) self->next.name = (PFN_vk##name) load (self, instance, "vk" #name);
  PLB_NEXT_FUNCTIONS (LOAD)
#undef LOAD
  plb_calibration_load (&self->calibration, *out, self->get_address);

  if (!plb_map_set (&plb_handles, plb_dispatch_key (*out), self))
    {
      self->next.DestroyDevice (*out, allocator);
      free_device (self);
      return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
  enlist (self);
  return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL
hook_DestroyDevice (VkDevice handle, const VkAllocationCallbacks *allocator)
{
  PlbDevice *self = handle != NULL ? plb_map_remove (&plb_handles, plb_dispatch_key (handle)) : NULL;

  if (self == NULL)
    return;
  delist (self);
  for (PlbQueue *queue; (queue = self->queues) != NULL; plb_queue_free (queue))
    self->queues = queue->older;
  plb_device_forget_pools (self);
  plb_objects_clear (&self->objects);
  plb_stamps_clear (self);
  self->next.DestroyDevice (handle, allocator);
  free_device (self);
}

static void
meet_queue (PlbDevice *self, VkQueue handle, uint32_t family, uint32_t index)
{
  PlbQueue *queue;

  pthread_mutex_lock (&devices_lock);
  if (!self->is_dormant && handle != NULL && family < self->n_families && plb_queue_find (handle) == NULL
      && (queue = plb_queue_new (self, handle, family, index)) != NULL)
    {
      queue->older = self->queues;
      self->queues = queue;
    }
  pthread_mutex_unlock (&devices_lock);
}

static VKAPI_ATTR void VKAPI_CALL
hook_GetDeviceQueue (VkDevice handle, uint32_t family, uint32_t index, VkQueue *out)
{
  PlbDevice *self = plb_device_find (handle);

  self->next.GetDeviceQueue (handle, family, index, out);
  meet_queue (self, *out, family, index);
}

static VKAPI_ATTR void VKAPI_CALL
hook_GetDeviceQueue2 (VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *out)
{
  PlbDevice *self = plb_device_find (handle);

  self->next.GetDeviceQueue2 (handle, info, out);
  meet_queue (self, *out, info->queueFamilyIndex, info->queueIndex);
}

const PlbHook plb_device_hooks[] = {
  PLB_DORMANT_HOOK (DestroyDevice),
  PLB_HOOK (GetDeviceQueue),
  PLB_HOOK (GetDeviceQueue2),
  { 0 },
};
