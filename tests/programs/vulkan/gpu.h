/* A Vulkan device with enough on it to draw, compute and copy. Any failure ends the program. */
#pragma once

#include <vulkan/vulkan.h>

#include "layers/vulkan/api.h"

#define CHECK(call) gpu_check (call, #call)
#define NAME(gpu, TYPE, handle, name) gpu_name (gpu, VK_OBJECT_TYPE_##TYPE, (uint64_t) (handle), name)
#define GET(gpu, name) ((PFN_##name) vkGetDeviceProcAddr ((gpu)->device, #name))

#define GPU_BUFFER_SIZE (1 << 18)
#define GPU_LAYERS 2
#define GPU_MAX_FAMILIES 3

typedef struct
{
  uint32_t side;       /* of the images; 64 unless set */
  uint32_t n_queues;   /* of the first family; 1 unless set */
  uint32_t n_families; /* likewise */
  bool is_first_version;
} GpuOptions;

typedef enum
{
  GPU_IN_PASS,
  GPU_IN_RENDERING,
  GPU_IN_MULTIVIEW,
  GPU_N_PIPELINES,
} GpuPipeline;

typedef struct
{
  GpuOptions options;
  VkInstance instance;
  VkPhysicalDevice physical;
  VkDevice device;
  VkQueue queue;
  VkCommandPool pool;
  VkFence fence;

  VkBuffer buffer, spare;            /* the shader writes to the first */
  VkImage image, copy, multisampled; /* passes draw to the first */
  VkDeviceMemory memories[5];
  unsigned n_memories;
  VkImageView view;
  VkRenderPass pass;
  VkFramebuffer framebuffer;
  VkDescriptorSetLayout set_layout;
  VkDescriptorPool set_pool;
  VkDescriptorSet set;
  VkPipelineLayout layout;
  VkPipeline compute, graphics[GPU_N_PIPELINES];
} Gpu;

void gpu_check (VkResult result, const char *call);
int64_t gpu_now (void);

/* The work of these two is labelled "aside". */
void gpu_open (Gpu *self, GpuOptions options);
void gpu_print_digest (Gpu *self);
void gpu_close (Gpu *self);

void gpu_name (Gpu *self, VkObjectType type, uint64_t handle, const char *name);
void gpu_push (Gpu *self, VkCommandBuffer commands, const char *label);
void gpu_pop (Gpu *self, VkCommandBuffer commands);

VkCommandPool gpu_make_pool (Gpu *self, uint32_t family, VkCommandPoolCreateFlags flags);
VkCommandBuffer gpu_allocate (Gpu *self, VkCommandPool pool, VkCommandBufferLevel level);
VkCommandBuffer gpu_restart (VkCommandBuffer commands, VkCommandBufferUsageFlags usage);
/* Allocates and begins. */
VkCommandBuffer gpu_begin (Gpu *self, VkCommandBufferUsageFlags usage);
VkCommandBuffer gpu_begin_secondary (Gpu *self, VkCommandBufferUsageFlags usage);
VkCommandBuffer gpu_end (VkCommandBuffer commands);

void gpu_barrier (VkCommandBuffer commands);
void gpu_bind_compute (Gpu *self, VkCommandBuffer commands);
/* Binds, dispatches and adds a barrier. */
void gpu_dispatch (Gpu *self, VkCommandBuffer commands, uint32_t n_groups);
VkRenderPassBeginInfo gpu_describe_pass (Gpu *self);
void gpu_begin_rendering (Gpu *self, VkCommandBuffer commands, VkRenderingFlags flags, uint32_t view_mask);
void gpu_draw (Gpu *self, VkCommandBuffer commands, GpuPipeline pipeline, int n_draws);

void gpu_submit (VkQueue queue, uint32_t count, const VkCommandBuffer *buffers, VkFence fence);
void gpu_wait (Gpu *self);
/* Submits and waits. */
void gpu_run (Gpu *self, uint32_t count, const VkCommandBuffer *buffers);
