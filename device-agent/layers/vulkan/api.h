/* Vulkan's declarations, with what the layer needs of extensions that older headers lack. */
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>

#include "layers/libc/libc.h"

#ifndef VK_ARM_data_graph
VK_DEFINE_NON_DISPATCHABLE_HANDLE (VkDataGraphPipelineSessionARM)
#define VK_OBJECT_TYPE_DATA_GRAPH_PIPELINE_SESSION_ARM ((VkObjectType) 1000507000)
#define VK_QUEUE_DATA_GRAPH_BIT_ARM 0x400

typedef struct
{
  VkStructureType sType;
  const void *pNext;
  uint64_t flags;
  VkPipeline dataGraphPipeline;
} VkDataGraphPipelineSessionCreateInfoARM;
typedef struct VkDataGraphPipelineDispatchInfoARM VkDataGraphPipelineDispatchInfoARM;

typedef VkResult (VKAPI_PTR *PFN_vkCreateDataGraphPipelineSessionARM) (
    VkDevice, const VkDataGraphPipelineSessionCreateInfoARM *, const VkAllocationCallbacks *,
    VkDataGraphPipelineSessionARM *);
typedef void (VKAPI_PTR *PFN_vkDestroyDataGraphPipelineSessionARM) (VkDevice, VkDataGraphPipelineSessionARM,
                                                                    const VkAllocationCallbacks *);
typedef void (VKAPI_PTR *PFN_vkCmdDispatchDataGraphARM) (VkCommandBuffer, VkDataGraphPipelineSessionARM,
                                                         const VkDataGraphPipelineDispatchInfoARM *);
#endif

#ifndef VK_ARM_tensors
typedef struct VkCopyTensorInfoARM VkCopyTensorInfoARM;
typedef void (VKAPI_PTR *PFN_vkCmdCopyTensorARM) (VkCommandBuffer, const VkCopyTensorInfoARM *);
#endif

#ifndef VK_EXT_frame_boundary
#define VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT ((VkStructureType) 1000375001)
#define VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT 1

typedef struct
{
  VkStructureType sType;
  const void *pNext;
  VkFlags flags;
  uint64_t frameID;
  uint32_t imageCount;
  const VkImage *pImages;
  uint32_t bufferCount;
  const VkBuffer *pBuffers;
  uint64_t tagName;
  size_t tagSize;
  const void *pTag;
} VkFrameBoundaryEXT;
#endif

#ifndef VK_EXT_shader_object
VK_DEFINE_NON_DISPATCHABLE_HANDLE (VkShaderEXT)
typedef void (VKAPI_PTR *PFN_vkCmdBindShadersEXT) (VkCommandBuffer, uint32_t, const VkShaderStageFlagBits *,
                                                   const VkShaderEXT *);
#endif

#ifndef VK_KHR_maintenance10
typedef struct VkRenderingEndInfoKHR VkRenderingEndInfoKHR;
typedef void (VKAPI_PTR *PFN_vkCmdEndRendering2KHR) (VkCommandBuffer, const VkRenderingEndInfoKHR *);
#endif
#ifndef VK_EXT_fragment_density_map_offset
typedef PFN_vkCmdEndRendering2KHR PFN_vkCmdEndRendering2EXT;
#endif

#define PLB_N_OF(array) (sizeof (array) / sizeof *(array))

/* Handles that are not dispatchable are pointers in 64-bit programs, and integers in others. */
#define PLB_HANDLE(handle) ((uint64_t) (handle))

/* Returns: what an instance shares with its physical devices, and a device with its queues and buffers */
static inline uintptr_t
plb_dispatch_key (const void *handle)
{
  return *(const uintptr_t *) handle;
}

/* Returns: (nullable): the first structure of @type from @chain on */
static inline const void *
plb_chain_find (const void *chain, VkStructureType type)
{
  const VkBaseInStructure *link = chain;

  while (link != NULL && link->sType != type)
    link = link->pNext;
  return link;
}
