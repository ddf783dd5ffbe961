/* Render passes and their draws. The stamps stay outside a pass: inside, queries cannot be reset, multiview
 * writes one for each view, and a tiler would run them for each tile. */
#include "layers/vulkan/device.h"
#include "layers/vulkan/hooks.h"

static PlbRecording *
begin_pass (VkCommandBuffer handle, const char *command, const VkRenderPassBeginInfo *info)
{
  PlbRecording *self = plb_recording_find (handle);
  const VkExtent2D *size = &info->renderArea.extent;

  if (!self->is_on)
    return self;
  plb_recording_begin (self, &(PlbWork){ command, PLB_WORK_RENDER_PASS, { size->width, size->height } },
                       PLB_OBJECT (RENDER_PASS, info->renderPass),
                       PLB_OBJECT (FRAMEBUFFER, info->framebuffer));
  self->is_in_pass = true;
  self->will_suspend = false;
  return self;
}

static PlbObject
get_view (const VkRenderingAttachmentInfo *attachment)
{
  return attachment != NULL ? PLB_OBJECT (IMAGE_VIEW, attachment->imageView) : PLB_NO_OBJECT;
}

static PlbRecording *
begin_rendering (VkCommandBuffer handle, const char *command, const VkRenderingInfo *info)
{
  PlbRecording *self = plb_recording_find (handle);
  const VkExtent2D *size = &info->renderArea.extent;

  if (!self->is_on)
    return self;
  if (!(info->flags & VK_RENDERING_RESUMING_BIT))
    {
      uint32_t n_layers = info->viewMask == 0 && info->layerCount > 1 ? info->layerCount : 0;
      PlbWork work = { command, PLB_WORK_RENDER_PASS, { size->width, size->height, n_layers } };

      work.n_views = (uint32_t) __builtin_popcount (info->viewMask);
      plb_recording_begin (self, &work,
                           get_view (info->colorAttachmentCount > 0 ? info->pColorAttachments : NULL),
                           get_view (info->pDepthAttachment));
    }
  self->is_in_pass = true;
  self->will_suspend = info->flags & VK_RENDERING_SUSPENDING_BIT;
  return self;
}

#define BEGIN(name, begin, parameters, arguments)                                                            \
  static VKAPI_ATTR void VKAPI_CALL hook_##name (VkCommandBuffer handle, PLB_LIST parameters)                \
  {                                                                                                          \
    begin (handle, "vk" #name, info)->device->next.name (handle, PLB_LIST arguments);                        \
  }
#define BEGIN_2(name)                                                                                        \
  BEGIN (name, begin_pass, (const VkRenderPassBeginInfo *info, const VkSubpassBeginInfo *subpass),           \
         (info, subpass))

#define END(name, parameters, arguments)                                                                     \
  static VKAPI_ATTR void VKAPI_CALL hook_##name parameters                                                   \
  {                                                                                                          \
    PlbRecording *self = plb_recording_find (handle);                                                        \
                                                                                                             \
    self->device->next.name arguments;                                                                       \
    if (self->is_on)                                                                                         \
      plb_recording_end (self, self->will_suspend ? PLB_EVENT_SUSPEND : PLB_EVENT_END);                      \
  }
#define END_1(name) END (name, (VkCommandBuffer handle), (handle))
#define END_2(name, Info) END (name, (VkCommandBuffer handle, const Info *info), (handle, info))

#define DRAW(name, counter, amount, parameters, arguments)                                                   \
  static VKAPI_ATTR void VKAPI_CALL hook_##name (VkCommandBuffer handle, PLB_LIST parameters)                \
  {                                                                                                          \
    PlbRecording *self = plb_recording_find (handle);                                                        \
                                                                                                             \
    if (self->is_on)                                                                                         \
      self->draws.counter += (amount);                                                                       \
    self->device->next.name (handle, PLB_LIST arguments);                                                    \
  }
#define DRAW_INDIRECT(name)                                                                                  \
  DRAW (name, indirect, 1, (VkBuffer buffer, VkDeviceSize offset, uint32_t count, uint32_t stride),          \
        (buffer, offset, count, stride))
#define DRAW_COUNT(name)                                                                                     \
  DRAW (name, indirect, 1,                                                                                   \
        (VkBuffer buffer, VkDeviceSize offset, VkBuffer counts, VkDeviceSize at, uint32_t most,              \
         uint32_t stride),                                                                                   \
        (buffer, offset, counts, at, most, stride))

/* clang-format off */
BEGIN (CmdBeginRenderPass, begin_pass, (const VkRenderPassBeginInfo *info, VkSubpassContents contents),
       (info, contents))
BEGIN_2 (CmdBeginRenderPass2)
BEGIN_2 (CmdBeginRenderPass2KHR)
BEGIN (CmdBeginRendering, begin_rendering, (const VkRenderingInfo *info), (info))
BEGIN (CmdBeginRenderingKHR, begin_rendering, (const VkRenderingInfo *info), (info))

END_1 (CmdEndRenderPass)
END_2 (CmdEndRenderPass2, VkSubpassEndInfo)
END_2 (CmdEndRenderPass2KHR, VkSubpassEndInfo)
END_1 (CmdEndRendering)
END_1 (CmdEndRenderingKHR)
END_2 (CmdEndRendering2EXT, VkRenderingEndInfoKHR)
END_2 (CmdEndRendering2KHR, VkRenderingEndInfoKHR)

DRAW (CmdDraw, direct, 1, (uint32_t vertices, uint32_t instances, uint32_t vertex, uint32_t instance),
      (vertices, instances, vertex, instance))
DRAW (CmdDrawIndexed, direct, 1,
      (uint32_t indices, uint32_t instances, uint32_t index, int32_t offset, uint32_t instance),
      (indices, instances, index, offset, instance))
DRAW (CmdDrawMultiEXT, direct, count,
      (uint32_t count, const VkMultiDrawInfoEXT *draws, uint32_t instances, uint32_t instance, uint32_t stride),
      (count, draws, instances, instance, stride))
DRAW (CmdDrawMultiIndexedEXT, direct, count,
      (uint32_t count, const VkMultiDrawIndexedInfoEXT *draws, uint32_t instances, uint32_t instance,
       uint32_t stride, const int32_t *offset),
      (count, draws, instances, instance, stride, offset))
DRAW (CmdDrawMeshTasksEXT, direct, 1, (uint32_t x, uint32_t y, uint32_t z), (x, y, z))
DRAW (CmdDrawMeshTasksNV, direct, 1, (uint32_t count, uint32_t first), (count, first))
DRAW (CmdDrawIndirectByteCountEXT, indirect, 1,
      (uint32_t instances, uint32_t instance, VkBuffer counter, VkDeviceSize at, uint32_t offset,
       uint32_t stride),
      (instances, instance, counter, at, offset, stride))
DRAW_INDIRECT (CmdDrawIndirect)
DRAW_INDIRECT (CmdDrawIndexedIndirect)
DRAW_INDIRECT (CmdDrawMeshTasksIndirectEXT)
DRAW_INDIRECT (CmdDrawMeshTasksIndirectNV)
DRAW_COUNT (CmdDrawIndirectCount)
DRAW_COUNT (CmdDrawIndirectCountAMD)
DRAW_COUNT (CmdDrawIndirectCountKHR)
DRAW_COUNT (CmdDrawIndexedIndirectCount)
DRAW_COUNT (CmdDrawIndexedIndirectCountAMD)
DRAW_COUNT (CmdDrawIndexedIndirectCountKHR)
DRAW_COUNT (CmdDrawMeshTasksIndirectCountEXT)
DRAW_COUNT (CmdDrawMeshTasksIndirectCountNV)
/* clang-format on */

const PlbHook plb_pass_hooks[] = {
  PLB_HOOK (CmdBeginRenderPass),
  PLB_HOOK (CmdBeginRenderPass2),
  PLB_HOOK (CmdBeginRenderPass2KHR),
  PLB_HOOK (CmdBeginRendering),
  PLB_HOOK (CmdBeginRenderingKHR),
  PLB_HOOK (CmdDraw),
  PLB_HOOK (CmdDrawIndexed),
  PLB_HOOK (CmdDrawIndexedIndirect),
  PLB_HOOK (CmdDrawIndexedIndirectCount),
  PLB_HOOK (CmdDrawIndexedIndirectCountAMD),
  PLB_HOOK (CmdDrawIndexedIndirectCountKHR),
  PLB_HOOK (CmdDrawIndirect),
  PLB_HOOK (CmdDrawIndirectByteCountEXT),
  PLB_HOOK (CmdDrawIndirectCount),
  PLB_HOOK (CmdDrawIndirectCountAMD),
  PLB_HOOK (CmdDrawIndirectCountKHR),
  PLB_HOOK (CmdDrawMeshTasksEXT),
  PLB_HOOK (CmdDrawMeshTasksIndirectCountEXT),
  PLB_HOOK (CmdDrawMeshTasksIndirectCountNV),
  PLB_HOOK (CmdDrawMeshTasksIndirectEXT),
  PLB_HOOK (CmdDrawMeshTasksIndirectNV),
  PLB_HOOK (CmdDrawMeshTasksNV),
  PLB_HOOK (CmdDrawMultiEXT),
  PLB_HOOK (CmdDrawMultiIndexedEXT),
  PLB_HOOK (CmdEndRenderPass),
  PLB_HOOK (CmdEndRenderPass2),
  PLB_HOOK (CmdEndRenderPass2KHR),
  PLB_HOOK (CmdEndRendering),
  PLB_HOOK (CmdEndRendering2EXT),
  PLB_HOOK (CmdEndRendering2KHR),
  PLB_HOOK (CmdEndRenderingKHR),
  { 0 },
};
