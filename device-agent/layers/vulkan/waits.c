/* The program's own waits for the GPU. Work has finished when one returns, so it is reported at once, and
 * survives even a crash. */
#include "layers/vulkan/device.h"
#include "layers/vulkan/hooks.h"

/* With no timeout a call is a poll, and a program may make millions. */
#define WAIT(name, may_block, parameters, arguments)                                                         \
  static VKAPI_ATTR VkResult VKAPI_CALL hook_##name parameters                                               \
  {                                                                                                          \
    PlbDevice *device = plb_device_find (handle);                                                            \
    int64_t start_ns = (may_block) && plb_report_is_on () ? plb_report_now () : 0;                           \
                                                                                                             \
    return finish_wait (device, "vk" #name, start_ns, device->next.name arguments);                          \
  }
#define WAIT_FOR_SEMAPHORES(name)                                                                            \
  WAIT (name, timeout > 0, (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout),             \
        (handle, info, timeout))

static VkResult
finish_wait (PlbDevice *device, const char *command, int64_t start_ns, VkResult result)
{
  if (start_ns != 0)
    plb_report_slice (NULL, &(PlbReportSlice){ command, start_ns, plb_report_now () });
  if (result == VK_SUCCESS && plb_report_is_on ())
    plb_device_flush (device);
  return result;
}

/* clang-format off */
WAIT (DeviceWaitIdle, true, (VkDevice handle), (handle))
WAIT (GetFenceStatus, false, (VkDevice handle, VkFence fence), (handle, fence))
WAIT (QueueWaitIdle, true, (VkQueue handle), (handle))
WAIT (WaitForFences, timeout > 0,
      (VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 for_all, uint64_t timeout),
      (handle, count, fences, for_all, timeout))
WAIT_FOR_SEMAPHORES (WaitSemaphores)
WAIT_FOR_SEMAPHORES (WaitSemaphoresKHR)
/* clang-format on */

const PlbHook plb_wait_hooks[] = {
  PLB_HOOK (DeviceWaitIdle),
  PLB_HOOK (GetFenceStatus),
  PLB_HOOK (QueueWaitIdle),
  PLB_HOOK (WaitForFences),
  PLB_HOOK (WaitSemaphores),
  PLB_HOOK (WaitSemaphoresKHR),
  { 0 },
};
