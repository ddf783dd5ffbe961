/* The lives of command pools and command buffers. Vulkan lets one thread at a time use a pool. */
#include "layers/vulkan/device.h"
#include "layers/vulkan/hooks.h"

typedef struct PlbPool
{
  const PlbFamily *family;
  bool is_protected;
  PlbRecording *recordings;
  struct PlbPool *older;
} PlbPool;

static pthread_mutex_t pools_lock = PTHREAD_MUTEX_INITIALIZER;

static PlbPool *
find_pool (PlbDevice *device, VkCommandPool handle)
{
  return (PlbPool *) (uintptr_t) plb_objects_get_value (&device->objects, PLB_OBJECT (COMMAND_POOL, handle));
}

static void
add_recording (PlbDevice *device, PlbPool *pool, VkCommandBuffer handle, bool is_secondary)
{
  PlbRecording *self = malloc (sizeof *self);

  if (self == NULL || !plb_map_set (&plb_handles, (uintptr_t) handle, self))
    {
      free (self);
      return;
    }
  *self = (PlbRecording){
    .device = device,
    .handle = handle,
    .is_secondary = is_secondary,
    .pool = pool,
    .next = pool->recordings,
    .link = &pool->recordings,
  };
  if (self->next != NULL)
    self->next->link = &self->next;
  pool->recordings = self;
}

static void
remove_recording (PlbDevice *device, VkCommandBuffer handle)
{
  PlbRecording *self = handle != NULL ? plb_map_remove (&plb_handles, (uintptr_t) handle) : NULL;

  if (self == NULL)
    return;
  plb_objects_forget (&device->objects, PLB_DISPATCHABLE (COMMAND_BUFFER, handle));
  *self->link = self->next;
  if (self->next != NULL)
    self->next->link = self->link;
  plb_recording_clear (self);
  free (self);
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_CreateCommandPool (VkDevice handle, const VkCommandPoolCreateInfo *info,
                        const VkAllocationCallbacks *allocator, VkCommandPool *out)
{
  PlbDevice *device = plb_device_find (handle);
  VkResult result = device->next.CreateCommandPool (handle, info, allocator, out);
  PlbPool *pool;

  if (result != VK_SUCCESS || device->is_dormant || info->queueFamilyIndex >= device->n_families
      || (pool = calloc (1, sizeof *pool)) == NULL)
    return result;
  pool->family = &device->families[info->queueFamilyIndex];
  pool->is_protected = info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT;
  if (!plb_objects_set_value (&device->objects, PLB_OBJECT (COMMAND_POOL, *out), (uintptr_t) pool))
    {
      free (pool);
      return result;
    }
  pthread_mutex_lock (&pools_lock);
  pool->older = device->pools;
  device->pools = pool;
  pthread_mutex_unlock (&pools_lock);
  return result;
}

static void
remove_pool (PlbDevice *device, PlbPool *pool)
{
  PlbPool **link = &device->pools;

  pthread_mutex_lock (&pools_lock);
  while (*link != pool)
    link = &(*link)->older;
  *link = pool->older;
  pthread_mutex_unlock (&pools_lock);
  while (pool->recordings != NULL)
    remove_recording (device, pool->recordings->handle);
  free (pool);
}

void
plb_device_forget_pools (PlbDevice *self)
{
  while (self->pools != NULL)
    remove_pool (self, self->pools);
}

static VKAPI_ATTR void VKAPI_CALL
hook_DestroyCommandPool (VkDevice handle, VkCommandPool pool_handle, const VkAllocationCallbacks *allocator)
{
  PlbDevice *device = plb_device_find (handle);
  PlbPool *pool = find_pool (device, pool_handle);

  if (pool != NULL)
    remove_pool (device, pool);
  plb_objects_forget (&device->objects, PLB_OBJECT (COMMAND_POOL, pool_handle));
  device->next.DestroyCommandPool (handle, pool_handle, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_ResetCommandPool (VkDevice handle, VkCommandPool pool_handle, VkCommandPoolResetFlags flags)
{
  PlbDevice *device = plb_device_find (handle);
  PlbPool *pool = find_pool (device, pool_handle);

  for (PlbRecording *self = pool != NULL ? pool->recordings : NULL; self != NULL; self = self->next)
    plb_recording_reset (self);
  return device->next.ResetCommandPool (handle, pool_handle, flags);
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_AllocateCommandBuffers (VkDevice handle, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *out)
{
  PlbDevice *device = plb_device_find (handle);
  PlbPool *pool = find_pool (device, info->commandPool);
  VkResult result = device->next.AllocateCommandBuffers (handle, info, out);

  for (uint32_t i = 0; result == VK_SUCCESS && pool != NULL && i < info->commandBufferCount; i++)
    add_recording (device, pool, out[i], info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  return result;
}

static VKAPI_ATTR void VKAPI_CALL
hook_FreeCommandBuffers (VkDevice handle, VkCommandPool pool, uint32_t count, const VkCommandBuffer *buffers)
{
  PlbDevice *device = plb_device_find (handle);

  for (uint32_t i = 0; i < count; i++)
    remove_recording (device, buffers[i]);
  device->next.FreeCommandBuffers (handle, pool, count, buffers);
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_ResetCommandBuffer (VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
  PlbRecording *self = plb_recording_find (handle);

  if (self->is_on)
    plb_recording_reset (self);
  return self->device->next.ResetCommandBuffer (handle, flags);
}

static PlbObstacle
find_obstacle (const PlbPool *pool, bool is_shared)
{
  if (pool->is_protected)
    return PLB_OBSTACLE_PROTECTED;
  if (pool->family->obstacle == PLB_OBSTACLE_NONE && is_shared && pool->family->n_queues > 1)
    return PLB_OBSTACLE_SHARED;
  return pool->family->obstacle;
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_BeginCommandBuffer (VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
  PlbRecording *self = plb_recording_find (handle);

  if (self->is_on)
    plb_recording_reset (self);
  if (self->pool != NULL && plb_report_is_on ())
    {
      self->is_on = true;
      self->is_in_pass = self->is_secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
      self->is_shared = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
      self->obstacle = find_obstacle (self->pool, self->is_shared);
    }
  return self->device->next.BeginCommandBuffer (handle, info);
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdExecuteCommands (VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *buffers)
{
  PlbRecording *self = plb_recording_find (handle);
  uint32_t n_passed = 0;

  for (uint32_t i = 0; self->is_on && i < count; i++)
    {
      const PlbRecording *secondary = plb_recording_find (buffers[i]);

      /* Including it may save the times of an earlier run, which must have been recorded by then. */
      if (i > n_passed && secondary->is_shared && secondary->runs.size > 0)
        {
          self->device->next.CmdExecuteCommands (handle, i - n_passed, buffers + n_passed);
          n_passed = i;
        }
      plb_recording_include (self, secondary);
    }
  self->device->next.CmdExecuteCommands (handle, count - n_passed, buffers + n_passed);
}

const PlbHook plb_buffer_hooks[] = {
  PLB_HOOK (AllocateCommandBuffers), PLB_HOOK (BeginCommandBuffer), PLB_HOOK (CmdExecuteCommands),
  PLB_HOOK (CreateCommandPool),      PLB_HOOK (DestroyCommandPool), PLB_HOOK (FreeCommandBuffers),
  PLB_HOOK (ResetCommandBuffer),     PLB_HOOK (ResetCommandPool),   { 0 },
};
