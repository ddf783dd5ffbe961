/* The device functions of the layer below. An alias has a place of its own, since a device may have one name
 * of a function and not the other. */
#pragma once

#include "layers/vulkan/api.h"

/* clang-format off */
#define PLB_NEXT_FUNCTIONS(X) \
  X (AllocateCommandBuffers) X (AllocateMemory) X (BeginCommandBuffer) X (BindBufferMemory) \
  X (CmdBeginDebugUtilsLabelEXT) X (CmdBeginRenderPass) X (CmdBeginRenderPass2) X (CmdBeginRenderPass2KHR) \
  X (CmdBeginRendering) X (CmdBeginRenderingKHR) X (CmdBindPipeline) X (CmdBindShadersEXT) \
  X (CmdBlitImage) X (CmdBlitImage2) X (CmdBlitImage2KHR) X (CmdClearColorImage) \
  X (CmdClearDepthStencilImage) X (CmdCopyBuffer) X (CmdCopyBuffer2) X (CmdCopyBuffer2KHR) \
  X (CmdCopyBufferToImage) X (CmdCopyBufferToImage2) X (CmdCopyBufferToImage2KHR) X (CmdCopyImage) \
  X (CmdCopyImage2) X (CmdCopyImage2KHR) X (CmdCopyImageToBuffer) X (CmdCopyImageToBuffer2) \
  X (CmdCopyImageToBuffer2KHR) X (CmdCopyQueryPoolResults) X (CmdCopyTensorARM) X (CmdDebugMarkerBeginEXT) \
  X (CmdDebugMarkerEndEXT) X (CmdDispatch) X (CmdDispatchBase) X (CmdDispatchBaseKHR) \
  X (CmdDispatchDataGraphARM) X (CmdDispatchIndirect) X (CmdDraw) X (CmdDrawIndexed) \
  X (CmdDrawIndexedIndirect) X (CmdDrawIndexedIndirectCount) X (CmdDrawIndexedIndirectCountAMD) \
  X (CmdDrawIndexedIndirectCountKHR) X (CmdDrawIndirect) X (CmdDrawIndirectByteCountEXT) \
  X (CmdDrawIndirectCount) X (CmdDrawIndirectCountAMD) X (CmdDrawIndirectCountKHR) X (CmdDrawMeshTasksEXT) \
  X (CmdDrawMeshTasksIndirectCountEXT) X (CmdDrawMeshTasksIndirectCountNV) X (CmdDrawMeshTasksIndirectEXT) \
  X (CmdDrawMeshTasksIndirectNV) X (CmdDrawMeshTasksNV) X (CmdDrawMultiEXT) X (CmdDrawMultiIndexedEXT) \
  X (CmdEndDebugUtilsLabelEXT) X (CmdEndRenderPass) X (CmdEndRenderPass2) X (CmdEndRenderPass2KHR) \
  X (CmdEndRendering) X (CmdEndRendering2EXT) X (CmdEndRendering2KHR) X (CmdEndRenderingKHR) \
  X (CmdExecuteCommands) X (CmdFillBuffer) X (CmdPipelineBarrier) X (CmdResetQueryPool) \
  X (CmdResolveImage) X (CmdResolveImage2) X (CmdResolveImage2KHR) X (CmdTraceRaysIndirectKHR) \
  X (CmdTraceRaysKHR) X (CmdUpdateBuffer) X (CmdWriteTimestamp) X (CreateBuffer) X (CreateCommandPool) \
  X (CreateDataGraphPipelineSessionARM) X (CreateFence) X (CreateImage) X (CreateQueryPool) \
  X (CreateSwapchainKHR) X (DebugMarkerSetObjectNameEXT) X (DestroyBuffer) X (DestroyCommandPool) \
  X (DestroyDataGraphPipelineSessionARM) X (DestroyDevice) X (DestroyFence) X (DestroyFramebuffer) \
  X (DestroyImage) X (DestroyImageView) X (DestroyPipeline) X (DestroyQueryPool) X (DestroyRenderPass) \
  X (DestroySwapchainKHR) X (DeviceWaitIdle) X (EndCommandBuffer) X (FreeCommandBuffers) X (FreeMemory) \
  X (GetBufferMemoryRequirements) X (GetDeviceQueue) X (GetDeviceQueue2) X (GetFenceStatus) X (MapMemory) \
  X (QueueBeginDebugUtilsLabelEXT) X (QueueBindSparse) X (QueueEndDebugUtilsLabelEXT) X (QueuePresentKHR) \
  X (QueueSubmit) X (QueueSubmit2) X (QueueSubmit2KHR) X (QueueWaitIdle) X (ResetCommandBuffer) \
  X (ResetCommandPool) X (ResetFences) X (SetDebugUtilsObjectNameEXT) X (WaitForFences) X (WaitSemaphores) \
  X (WaitSemaphoresKHR)
/* clang-format on */

typedef struct
{
#define PLB_NEXT_MEMBER(name) PFN_vk##name name;
  PLB_NEXT_FUNCTIONS (PLB_NEXT_MEMBER)
#undef PLB_NEXT_MEMBER
} PlbNext;
