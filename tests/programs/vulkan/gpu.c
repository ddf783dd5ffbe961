#include "programs/vulkan/gpu.h"

#include "comp.h"
#include "frag.h"
#include "vert.h"

#define FORMAT VK_FORMAT_R8G8B8A8_UNORM

static const VkImageSubresourceRange whole_image = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, GPU_LAYERS };

void
gpu_check (VkResult result, const char *call)
{
  if (result == VK_SUCCESS)
    return;
  fprintf (stderr, "%s gave %d\n", call, result);
  exit (1);
}

int64_t
gpu_now (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * (int64_t) 1000000000 + now.tv_nsec;
}

static void
make_instance (Gpu *self)
{
  const char *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  VkApplicationInfo application = { VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3 };
  VkInstanceCreateInfo info = {
    VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
    .pApplicationInfo = self->options.is_first_version ? NULL : &application,
    .enabledExtensionCount = 1,
    .ppEnabledExtensionNames = &extension,
  };

  CHECK (vkCreateInstance (&info, NULL, &self->instance));
  CHECK (vkEnumeratePhysicalDevices (self->instance, &(uint32_t){ 1 }, &self->physical));
}

static void
make_device (Gpu *self)
{
  static const char *const extensions[] = {
    "VK_KHR_create_renderpass2", "VK_KHR_dynamic_rendering", "VK_KHR_copy_commands2",
    "VK_KHR_synchronization2",   "VK_EXT_multi_draw",
  };
  static const float priorities[8];
  VkPhysicalDeviceMultiDrawFeaturesEXT multi
      = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT, .multiDraw = true };
  VkPhysicalDeviceVulkan11Features first
      = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &multi, .multiview = true };
  VkPhysicalDeviceVulkan12Features second
      = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &first, .timelineSemaphore = true };
  VkPhysicalDeviceVulkan13Features third = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &second,
                                             .synchronization2 = true, .dynamicRendering = true };
  VkDeviceQueueCreateInfo queues[GPU_MAX_FAMILIES];
  VkDeviceCreateInfo info = {
    VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
    self->options.is_first_version ? NULL : &third,
    .queueCreateInfoCount = self->options.n_families,
    .pQueueCreateInfos = queues,
    .enabledExtensionCount = self->options.is_first_version ? 0 : PLB_N_OF (extensions),
    .ppEnabledExtensionNames = extensions,
  };

  for (uint32_t i = 0; i < GPU_MAX_FAMILIES; i++)
    queues[i] = (VkDeviceQueueCreateInfo){ VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = i,
                                           .queueCount = i == 0 ? self->options.n_queues : 1,
                                           .pQueuePriorities = priorities };
  CHECK (vkCreateDevice (self->physical, &info, NULL, &self->device));
  vkGetDeviceQueue (self->device, 0, 0, &self->queue);
  self->pool = gpu_make_pool (self, 0, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT);
  CHECK (vkCreateFence (self->device, &(VkFenceCreateInfo){ VK_STRUCTURE_TYPE_FENCE_CREATE_INFO }, NULL,
                        &self->fence));
}

/* lavapipe has one type of memory, which the CPU can map. */
static VkDeviceMemory
allocate (Gpu *self, VkDeviceSize size)
{
  VkMemoryAllocateInfo info = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = size };

  CHECK (vkAllocateMemory (self->device, &info, NULL, &self->memories[self->n_memories]));
  return self->memories[self->n_memories++];
}

static VkBuffer
make_buffer (Gpu *self)
{
  VkBufferCreateInfo info = {
    VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
    .size = GPU_BUFFER_SIZE,
    .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT
             | VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT
             | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
  };
  VkMemoryRequirements needs;
  VkBuffer buffer;

  CHECK (vkCreateBuffer (self->device, &info, NULL, &buffer));
  vkGetBufferMemoryRequirements (self->device, buffer, &needs);
  CHECK (vkBindBufferMemory (self->device, buffer, allocate (self, needs.size), 0));
  return buffer;
}

static VkImage
make_image (Gpu *self, VkSampleCountFlagBits samples)
{
  VkImageCreateInfo info = {
    VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
    .imageType = VK_IMAGE_TYPE_2D,
    .format = FORMAT,
    .extent = { self->options.side, self->options.side, 1 },
    .mipLevels = 1,
    .arrayLayers = GPU_LAYERS,
    .samples = samples,
    .usage
    = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
  };
  VkMemoryRequirements needs;
  VkImage image;

  CHECK (vkCreateImage (self->device, &info, NULL, &image));
  vkGetImageMemoryRequirements (self->device, image, &needs);
  CHECK (vkBindImageMemory (self->device, image, allocate (self, needs.size), 0));
  return image;
}

static void
make_pass (Gpu *self)
{
  VkImageViewCreateInfo view
      = { VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = self->image,
          .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .format = FORMAT, .subresourceRange = whole_image };
  VkAttachmentDescription attachment = { .format = FORMAT,
                                         .samples = 1,
                                         .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                         .finalLayout = VK_IMAGE_LAYOUT_GENERAL };
  VkAttachmentReference reference = { 0, VK_IMAGE_LAYOUT_GENERAL };
  VkSubpassDescription subpass = { .colorAttachmentCount = 1, .pColorAttachments = &reference };
  VkRenderPassCreateInfo pass = { VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .attachmentCount = 1,
                                  .pAttachments = &attachment, .subpassCount = 1, .pSubpasses = &subpass };
  VkFramebufferCreateInfo framebuffer = { VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                          .attachmentCount = 1,
                                          .pAttachments = &self->view,
                                          .width = self->options.side,
                                          .height = self->options.side,
                                          .layers = 1 };

  CHECK (vkCreateImageView (self->device, &view, NULL, &self->view));
  CHECK (vkCreateRenderPass (self->device, &pass, NULL, &self->pass));
  framebuffer.renderPass = self->pass;
  CHECK (vkCreateFramebuffer (self->device, &framebuffer, NULL, &self->framebuffer));
}

static void
make_layout (Gpu *self)
{
  const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  VkDescriptorSetLayoutBinding binding = { 0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT };
  VkDescriptorSetLayoutCreateInfo set_layout
      = { VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding };
  VkPipelineLayoutCreateInfo layout = { VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                        .pSetLayouts = &self->set_layout };
  VkDescriptorPoolCreateInfo pool = { VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                      .poolSizeCount = 1, .pPoolSizes = &(VkDescriptorPoolSize){ type, 1 } };
  VkDescriptorSetAllocateInfo set = { VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorSetCount = 1,
                                      .pSetLayouts = &self->set_layout };
  VkWriteDescriptorSet update
      = { VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .descriptorCount = 1, .descriptorType = type,
          .pBufferInfo = &(VkDescriptorBufferInfo){ self->buffer, 0, VK_WHOLE_SIZE } };

  CHECK (vkCreateDescriptorSetLayout (self->device, &set_layout, NULL, &self->set_layout));
  CHECK (vkCreatePipelineLayout (self->device, &layout, NULL, &self->layout));
  CHECK (vkCreateDescriptorPool (self->device, &pool, NULL, &self->set_pool));
  set.descriptorPool = self->set_pool;
  CHECK (vkAllocateDescriptorSets (self->device, &set, &self->set));
  update.dstSet = self->set;
  vkUpdateDescriptorSets (self->device, 1, &update, 0, NULL);
}

static VkPipelineShaderStageCreateInfo
make_stage (Gpu *self, VkShaderStageFlagBits bit, const uint32_t *code, size_t size)
{
  VkShaderModuleCreateInfo info
      = { VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code };
  VkPipelineShaderStageCreateInfo stage
      = { VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = bit, .pName = "main" };

  CHECK (vkCreateShaderModule (self->device, &info, NULL, &stage.module));
  return stage;
}

static void
make_graphics (Gpu *self, GpuPipeline which, const VkPipelineShaderStageCreateInfo *stages)
{
  const uint32_t side = self->options.side;
  VkPipelineRenderingCreateInfo rendering
      = { VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .viewMask = which == GPU_IN_MULTIVIEW ? 3 : 0,
          .colorAttachmentCount = 1, .pColorAttachmentFormats = &(VkFormat){ FORMAT } };
  VkPipelineVertexInputStateCreateInfo input = { VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO };
  VkPipelineInputAssemblyStateCreateInfo assembly
      = { VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
          .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST };
  VkPipelineViewportStateCreateInfo viewport
      = { VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
          .pViewports = &(VkViewport){ 0, 0, side, side, 0, 1 }, .scissorCount = 1,
          .pScissors = &(VkRect2D){ .extent = { side, side } } };
  VkPipelineRasterizationStateCreateInfo raster
      = { VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1 };
  VkPipelineMultisampleStateCreateInfo samples
      = { VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = 1 };
  VkPipelineColorBlendAttachmentState add
      = { true, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, .colorWriteMask = 0xf };
  VkPipelineColorBlendStateCreateInfo blend = { VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                .attachmentCount = 1, .pAttachments = &add };
  VkGraphicsPipelineCreateInfo info = {
    VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
    which == GPU_IN_PASS ? NULL : &rendering,
    .stageCount = 2,
    .pStages = stages,
    .pVertexInputState = &input,
    .pInputAssemblyState = &assembly,
    .pViewportState = &viewport,
    .pRasterizationState = &raster,
    .pMultisampleState = &samples,
    .pColorBlendState = &blend,
    .layout = self->layout,
    .renderPass = which == GPU_IN_PASS ? self->pass : VK_NULL_HANDLE,
  };

  CHECK (vkCreateGraphicsPipelines (self->device, VK_NULL_HANDLE, 1, &info, NULL, &self->graphics[which]));
}

static void
make_pipelines (Gpu *self)
{
  VkPipelineShaderStageCreateInfo stages[] = {
    make_stage (self, VK_SHADER_STAGE_VERTEX_BIT, vert_code, sizeof vert_code),
    make_stage (self, VK_SHADER_STAGE_FRAGMENT_BIT, frag_code, sizeof frag_code),
    make_stage (self, VK_SHADER_STAGE_COMPUTE_BIT, comp_code, sizeof comp_code),
  };
  VkComputePipelineCreateInfo info
      = { VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stages[2], .layout = self->layout };

  CHECK (vkCreateComputePipelines (self->device, VK_NULL_HANDLE, 1, &info, NULL, &self->compute));
  for (int i = 0; i < (self->options.is_first_version ? 1 : GPU_N_PIPELINES); i++)
    make_graphics (self, i, stages);
  for (size_t i = 0; i < PLB_N_OF (stages); i++)
    vkDestroyShaderModule (self->device, stages[i].module, NULL);
}

static void
clear_image (VkCommandBuffer commands, VkImage image)
{
  VkImageMemoryBarrier barrier = {
    VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
    .newLayout = VK_IMAGE_LAYOUT_GENERAL,   .image = image,
    .subresourceRange = whole_image,
  };

  vkCmdPipelineBarrier (commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0,
                        NULL, 0, NULL, 1, &barrier);
  vkCmdClearColorImage (commands, image, VK_IMAGE_LAYOUT_GENERAL, &(VkClearColorValue){ 0 }, 1, &whole_image);
}

static VkCommandBuffer
begin_aside (Gpu *self)
{
  VkCommandBuffer commands = gpu_begin (self, 0);

  gpu_push (self, commands, "aside");
  return commands;
}

static void
run_aside (Gpu *self, VkCommandBuffer commands)
{
  gpu_barrier (commands);
  gpu_pop (self, commands);
  gpu_run (self, 1, (VkCommandBuffer[]){ gpu_end (commands) });
}

void
gpu_open (Gpu *self, GpuOptions options)
{
  VkCommandBuffer commands;

  options.side = options.side != 0 ? options.side : 64;
  options.n_queues += options.n_queues == 0;
  options.n_families += options.n_families == 0;
  *self = (Gpu){ options };
  make_instance (self);
  make_device (self);
  self->buffer = make_buffer (self);
  self->spare = make_buffer (self);
  self->image = make_image (self, 1);
  self->copy = make_image (self, 1);
  self->multisampled = make_image (self, 4);
  make_pass (self);
  make_layout (self);
  make_pipelines (self);

  commands = begin_aside (self);
  clear_image (commands, self->image);
  clear_image (commands, self->copy);
  clear_image (commands, self->multisampled);
  vkCmdFillBuffer (commands, self->buffer, 0, VK_WHOLE_SIZE, 0);
  vkCmdFillBuffer (commands, self->spare, 0, VK_WHOLE_SIZE, 0);
  run_aside (self, commands);
}

void
gpu_print_digest (Gpu *self)
{
  VkBufferImageCopy region = {
    GPU_BUFFER_SIZE / 2,
    .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, GPU_LAYERS },
    .imageExtent = { 64, 64, 1 },
  };
  VkCommandBuffer commands = begin_aside (self);
  uint64_t digest = 0;

  gpu_barrier (commands);
  vkCmdCopyImageToBuffer (commands, self->image, VK_IMAGE_LAYOUT_GENERAL, self->buffer, 1, &region);
  vkCmdCopyImageToBuffer (commands, self->copy, VK_IMAGE_LAYOUT_GENERAL, self->spare, 1, &region);
  run_aside (self, commands);
  for (int i = 0; i < 2; i++)
    {
      void *bytes;

      CHECK (vkMapMemory (self->device, self->memories[i], 0, VK_WHOLE_SIZE, 0, &bytes));
      for (size_t at = 0; at < GPU_BUFFER_SIZE; at++)
        digest = (digest ^ ((uint8_t *) bytes)[at]) * 0x100000001b3;
      vkUnmapMemory (self->device, self->memories[i]);
    }
  printf ("digest %" PRIx64 "\n", digest);
}

void
gpu_close (Gpu *self)
{
  VkDevice device = self->device;

  vkDestroyCommandPool (device, self->pool, NULL);
  vkDestroyFence (device, self->fence, NULL);
  vkDestroyPipeline (device, self->compute, NULL);
  for (int i = 0; i < GPU_N_PIPELINES; i++)
    vkDestroyPipeline (device, self->graphics[i], NULL);
  vkDestroyPipelineLayout (device, self->layout, NULL);
  vkDestroyDescriptorPool (device, self->set_pool, NULL);
  vkDestroyDescriptorSetLayout (device, self->set_layout, NULL);
  vkDestroyFramebuffer (device, self->framebuffer, NULL);
  vkDestroyRenderPass (device, self->pass, NULL);
  vkDestroyImageView (device, self->view, NULL);
  vkDestroyImage (device, self->image, NULL);
  vkDestroyImage (device, self->copy, NULL);
  vkDestroyImage (device, self->multisampled, NULL);
  vkDestroyBuffer (device, self->buffer, NULL);
  vkDestroyBuffer (device, self->spare, NULL);
  for (unsigned i = 0; i < self->n_memories; i++)
    vkFreeMemory (device, self->memories[i], NULL);
  vkDestroyDevice (device, NULL);
  vkDestroyInstance (self->instance, NULL);
}

void
gpu_name (Gpu *self, VkObjectType type, uint64_t handle, const char *name)
{
  VkDebugUtilsObjectNameInfoEXT info
      = { VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL, type, handle, name };

  CHECK (GET (self, vkSetDebugUtilsObjectNameEXT) (self->device, &info));
}

void
gpu_push (Gpu *self, VkCommandBuffer commands, const char *label)
{
  VkDebugUtilsLabelEXT info = { VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, label };

  GET (self, vkCmdBeginDebugUtilsLabelEXT) (commands, &info);
}

void
gpu_pop (Gpu *self, VkCommandBuffer commands)
{
  GET (self, vkCmdEndDebugUtilsLabelEXT) (commands);
}

VkCommandPool
gpu_make_pool (Gpu *self, uint32_t family, VkCommandPoolCreateFlags flags)
{
  VkCommandPoolCreateInfo info = { VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, flags, family };
  VkCommandPool pool;

  CHECK (vkCreateCommandPool (self->device, &info, NULL, &pool));
  return pool;
}

VkCommandBuffer
gpu_allocate (Gpu *self, VkCommandPool pool, VkCommandBufferLevel level)
{
  VkCommandBufferAllocateInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool, level, 1 };
  VkCommandBuffer commands;

  CHECK (vkAllocateCommandBuffers (self->device, &info, &commands));
  return commands;
}

VkCommandBuffer
gpu_restart (VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
  VkCommandBufferBeginInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage };

  CHECK (vkBeginCommandBuffer (commands, &info));
  return commands;
}

VkCommandBuffer
gpu_begin (Gpu *self, VkCommandBufferUsageFlags usage)
{
  return gpu_restart (gpu_allocate (self, self->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY), usage);
}

VkCommandBuffer
gpu_begin_secondary (Gpu *self, VkCommandBufferUsageFlags usage)
{
  VkCommandBuffer commands = gpu_allocate (self, self->pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  VkCommandBufferInheritanceInfo inherited = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO };
  VkCommandBufferBeginInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage, &inherited };

  if (usage & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)
    inherited.renderPass = self->pass;
  CHECK (vkBeginCommandBuffer (commands, &info));
  return commands;
}

VkCommandBuffer
gpu_end (VkCommandBuffer commands)
{
  CHECK (vkEndCommandBuffer (commands));
  return commands;
}

void
gpu_barrier (VkCommandBuffer commands)
{
  VkMemoryBarrier barrier = { VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT };

  vkCmdPipelineBarrier (commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                        1, &barrier, 0, NULL, 0, NULL);
}

void
gpu_bind_compute (Gpu *self, VkCommandBuffer commands)
{
  vkCmdBindPipeline (commands, VK_PIPELINE_BIND_POINT_COMPUTE, self->compute);
  vkCmdBindDescriptorSets (commands, VK_PIPELINE_BIND_POINT_COMPUTE, self->layout, 0, 1, &self->set, 0, NULL);
}

void
gpu_dispatch (Gpu *self, VkCommandBuffer commands, uint32_t n_groups)
{
  gpu_bind_compute (self, commands);
  vkCmdDispatch (commands, n_groups, 1, 1);
  gpu_barrier (commands);
}

VkRenderPassBeginInfo
gpu_describe_pass (Gpu *self)
{
  return (VkRenderPassBeginInfo){ VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, NULL, self->pass,
                                  self->framebuffer,
                                  .renderArea.extent = { self->options.side, self->options.side } };
}

void
gpu_begin_rendering (Gpu *self, VkCommandBuffer commands, VkRenderingFlags flags, uint32_t view_mask)
{
  VkRenderingAttachmentInfo color
      = { VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL, self->view, VK_IMAGE_LAYOUT_GENERAL };
  VkRenderingInfo info = { VK_STRUCTURE_TYPE_RENDERING_INFO,
                           NULL,
                           flags,
                           gpu_describe_pass (self).renderArea,
                           1,
                           view_mask,
                           1,
                           &color };

  (view_mask != 0 ? GET (self, vkCmdBeginRenderingKHR) : vkCmdBeginRendering) (commands, &info);
}

void
gpu_draw (Gpu *self, VkCommandBuffer commands, GpuPipeline pipeline, int n_draws)
{
  vkCmdBindPipeline (commands, VK_PIPELINE_BIND_POINT_GRAPHICS, self->graphics[pipeline]);
  for (int i = 0; i < n_draws; i++)
    vkCmdDraw (commands, 3, 1, 0, 0);
}

void
gpu_submit (VkQueue queue, uint32_t count, const VkCommandBuffer *buffers, VkFence fence)
{
  VkSubmitInfo info
      = { VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = count, .pCommandBuffers = buffers };

  CHECK (vkQueueSubmit (queue, 1, &info, fence));
}

void
gpu_wait (Gpu *self)
{
  CHECK (vkWaitForFences (self->device, 1, &self->fence, true, UINT64_MAX));
  CHECK (vkResetFences (self->device, 1, &self->fence));
}

void
gpu_run (Gpu *self, uint32_t count, const VkCommandBuffer *buffers)
{
  gpu_submit (self->queue, count, buffers, self->fence);
  gpu_wait (self);
}
