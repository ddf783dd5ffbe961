/* Frames end at presents, or where a program that shows nothing says that they do. */
#include "layers/vulkan/frames.h"

#include "layers/vulkan/hooks.h"

static _Atomic uint32_t n_streams;

void
plb_frames_note_boundary (PlbDevice *device, const void *chain, int64_t time_ns)
{
  const VkFrameBoundaryEXT *boundary = plb_chain_find (chain, VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT);
  char stream[64] = "Vulkan frame boundaries";

  if (boundary == NULL || !(boundary->flags & VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT))
    return;
  if (device->number > 1)
    snprintf (stream, sizeof stream, "Vulkan frame boundaries of device %u", device->number);
  plb_report_frame (stream, time_ns, 0);
}

static uint32_t
get_stream (PlbDevice *device, PlbObject object)
{
  uint32_t stream = (uint32_t) plb_objects_get_value (&device->objects, object);

  if (stream == 0)
    plb_objects_set_value (&device->objects, object, stream = ++n_streams);
  return stream;
}

/* A window that is resized gets a new swapchain, and its frames stay on one track. */
static VKAPI_ATTR VkResult VKAPI_CALL
hook_CreateSwapchainKHR (VkDevice handle, const VkSwapchainCreateInfoKHR *info,
                         const VkAllocationCallbacks *allocator, VkSwapchainKHR *out)
{
  PlbDevice *device = plb_device_find (handle);
  VkResult result = device->next.CreateSwapchainKHR (handle, info, allocator, out);

  if (result == VK_SUCCESS)
    plb_objects_set_value (&device->objects, PLB_OBJECT (SWAPCHAIN_KHR, *out),
                           get_stream (device, PLB_OBJECT (SURFACE_KHR, info->surface)));
  return result;
}

static void
mark_present (PlbDevice *device, VkSwapchainKHR swapchain, int64_t time_ns)
{
  PlbObject object = PLB_OBJECT (SWAPCHAIN_KHR, swapchain);
  PlbArray text = { 0 };
  uint32_t name = plb_objects_copy_name (&device->objects, object, &text);
  char stream[2 * PLB_MAX_TEXT];

  snprintf (stream, sizeof stream, "%s%sVulkan swapchain %u", name != 0 ? plb_text_get (&text, name) : "",
            name != 0 ? ": " : "", get_stream (device, object));
  plb_report_frame (stream, time_ns, 0);
  plb_array_clear (&text);
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_QueuePresentKHR (VkQueue handle, const VkPresentInfoKHR *info)
{
  PlbDevice *device = plb_device_find (handle);
  PlbReportSlice slice = { "vkQueuePresentKHR" };
  VkResult result;

  if (!plb_report_poll ())
    return device->next.QueuePresentKHR (handle, info);
  slice.start_ns = plb_report_now ();
  result = device->next.QueuePresentKHR (handle, info);
  slice.end_ns = plb_report_now ();
  plb_report_slice (NULL, &slice);
  for (uint32_t i = 0; i < info->swapchainCount; i++)
    if ((info->pResults != NULL ? info->pResults[i] : result) >= VK_SUCCESS)
      mark_present (device, info->pSwapchains[i], slice.start_ns);
  plb_device_flush (device);
  return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_QueueBindSparse (VkQueue handle, uint32_t count, const VkBindSparseInfo *infos, VkFence fence)
{
  PlbDevice *device = plb_device_find (handle);
  int64_t now_ns = plb_report_now ();
  VkResult result = device->next.QueueBindSparse (handle, count, infos, fence);

  for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
    plb_frames_note_boundary (device, infos[i].pNext, now_ns);
  return result;
}

const PlbHook plb_frame_hooks[] = {
  PLB_DORMANT_HOOK (CreateSwapchainKHR),
  PLB_HOOK (QueueBindSparse),
  PLB_DORMANT_HOOK (QueuePresentKHR),
  { 0 },
};
