/* Compute, ray tracing and data-graph dispatches, named after their pipelines. */
#include "layers/vulkan/device.h"
#include "layers/vulkan/hooks.h"

typedef const VkStridedDeviceAddressRegionKHR *Table;

static VKAPI_ATTR void VKAPI_CALL
hook_CmdBindPipeline (VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
  PlbRecording *self = plb_recording_find (handle);

  if (self->is_on && point == VK_PIPELINE_BIND_POINT_COMPUTE)
    self->compute_pipeline = pipeline;
  else if (self->is_on && point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
    self->ray_pipeline = pipeline;
  self->device->next.CmdBindPipeline (handle, point, pipeline);
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdBindShadersEXT (VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits *stages,
                        const VkShaderEXT *shaders)
{
  PlbRecording *self = plb_recording_find (handle);

  for (uint32_t i = 0; self->is_on && i < count; i++)
    if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT)
      self->compute_pipeline = VK_NULL_HANDLE;
  self->device->next.CmdBindShadersEXT (handle, count, stages, shaders);
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_CreateDataGraphPipelineSessionARM (VkDevice handle, const VkDataGraphPipelineSessionCreateInfoARM *info,
                                        const VkAllocationCallbacks *allocator,
                                        VkDataGraphPipelineSessionARM *out)
{
  PlbDevice *device = plb_device_find (handle);
  VkResult result = device->next.CreateDataGraphPipelineSessionARM (handle, info, allocator, out);

  if (result == VK_SUCCESS && !device->is_dormant)
    plb_objects_set_value (&device->objects, PLB_OBJECT (DATA_GRAPH_PIPELINE_SESSION_ARM, *out),
                           PLB_HANDLE (info->dataGraphPipeline));
  return result;
}

static PlbObject
describe (PlbWork *work, PlbRecording *self, bool is_rays, uint32_t x, uint32_t y, uint32_t z)
{
  work->size[0] = x;
  work->size[1] = y;
  work->size[2] = z;
  work->is_rays = is_rays;
  return PLB_OBJECT (PIPELINE, is_rays ? self->ray_pipeline : self->compute_pipeline);
}

#define DISPATCH(name, parameters, arguments, ...)                                                           \
  PLB_WORK_HOOK (name, PLB_WORK_DISPATCH, parameters, arguments,                                             \
                 (object = describe (&work, self, __VA_ARGS__)))
#define DISPATCH_BASE(name)                                                                                  \
  DISPATCH (name, (uint32_t x0, uint32_t y0, uint32_t z0, uint32_t x, uint32_t y, uint32_t z),               \
            (x0, y0, z0, x, y, z), false, x, y, z)

/* clang-format off */
DISPATCH (CmdDispatch, (uint32_t x, uint32_t y, uint32_t z), (x, y, z), false, x, y, z)
DISPATCH_BASE (CmdDispatchBase)
DISPATCH_BASE (CmdDispatchBaseKHR)
DISPATCH (CmdDispatchIndirect, (VkBuffer buffer, VkDeviceSize offset), (buffer, offset), false, 0, 0, 0)
DISPATCH (CmdTraceRaysKHR, (Table rays, Table misses, Table hits, Table calls, uint32_t x, uint32_t y, uint32_t z),
          (rays, misses, hits, calls, x, y, z), true, x, y, z)
DISPATCH (CmdTraceRaysIndirectKHR, (Table rays, Table misses, Table hits, Table calls, VkDeviceAddress size),
          (rays, misses, hits, calls, size), true, 0, 0, 0)
PLB_WORK_HOOK (CmdDispatchDataGraphARM, PLB_WORK_DATA_GRAPH,
               (VkDataGraphPipelineSessionARM session, const VkDataGraphPipelineDispatchInfoARM *info),
               (session, info),
               (object = PLB_OBJECT (DATA_GRAPH_PIPELINE_SESSION_ARM, session),
                other = PLB_OBJECT (PIPELINE, plb_objects_get_value (&self->device->objects, object))))
/* clang-format on */

const PlbHook plb_dispatch_hooks[] = {
  PLB_HOOK (CmdBindPipeline),
  PLB_HOOK (CmdBindShadersEXT),
  PLB_HOOK (CmdDispatch),
  PLB_HOOK (CmdDispatchBase),
  PLB_HOOK (CmdDispatchBaseKHR),
  PLB_HOOK (CmdDispatchDataGraphARM),
  PLB_HOOK (CmdDispatchIndirect),
  PLB_HOOK (CmdTraceRaysIndirectKHR),
  PLB_HOOK (CmdTraceRaysKHR),
  PLB_HOOK (CreateDataGraphPipelineSessionARM),
  { 0 },
};
