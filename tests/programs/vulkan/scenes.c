/* vk-work SCENE...: gives the GPU work that the tests know, and prints a digest of each scene's results. */
#include <sys/wait.h>

#include "programs/vulkan/gpu.h"

#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define SHARED VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
#define PRIMARY VK_COMMAND_BUFFER_LEVEL_PRIMARY
#define N_THREADS 3

#define RUN(gpu, ...)                                                                                        \
  gpu_run (gpu, sizeof ((VkCommandBuffer[]){ __VA_ARGS__ }) / sizeof (VkCommandBuffer),                      \
           (VkCommandBuffer[]){ __VA_ARGS__ })

static const VkImageSubresourceLayers both_layers = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, GPU_LAYERS };

static VkCommandBuffer
record_dispatch (Gpu *gpu, VkCommandBuffer commands, uint32_t n_groups)
{
  gpu_dispatch (gpu, commands, n_groups);
  return gpu_end (commands);
}

static void
add_pass (Gpu *gpu, VkCommandBuffer commands, int n_draws)
{
  VkRenderPassBeginInfo info = gpu_describe_pass (gpu);

  vkCmdBeginRenderPass (commands, &info, VK_SUBPASS_CONTENTS_INLINE);
  gpu_draw (gpu, commands, GPU_IN_PASS, n_draws);
  vkCmdEndRenderPass (commands);
  gpu_barrier (commands);
}

static void
add_rendering (Gpu *gpu, VkCommandBuffer commands, VkRenderingFlags flags, int n_draws)
{
  gpu_begin_rendering (gpu, commands, flags, 0);
  gpu_draw (gpu, commands, GPU_IN_RENDERING, n_draws);
  vkCmdEndRendering (commands);
  if (!(flags & VK_RENDERING_SUSPENDING_BIT))
    gpu_barrier (commands);
}

static void
play_simple (Gpu *gpu)
{
  for (int i = 0; i < 5; i++)
    {
      VkCommandBuffer commands = gpu_begin (gpu, 0);

      add_pass (gpu, commands, 2);
      RUN (gpu, record_dispatch (gpu, commands, 4));
    }
}

static void
play_passes (Gpu *gpu)
{
  VkCommandBuffer commands = gpu_begin (gpu, 0);
  VkRenderPassBeginInfo info = gpu_describe_pass (gpu);
  VkSubpassBeginInfo begin = { VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO };
  VkSubpassEndInfo end = { VK_STRUCTURE_TYPE_SUBPASS_END_INFO };
  VkMultiDrawInfoEXT draws[] = { { 0, 3 }, { 0, 3 }, { 0, 3 } };

  add_pass (gpu, commands, 0);
  info.renderArea.extent.height = 48;
  vkCmdBeginRenderPass2 (commands, &info, &begin);
  gpu_draw (gpu, commands, GPU_IN_PASS, 1);
  vkCmdBindIndexBuffer (commands, gpu->spare, 0, VK_INDEX_TYPE_UINT16);
  vkCmdDrawIndexed (commands, 3, 1, 0, 0, 0);
  vkCmdDrawIndirect (commands, gpu->spare, 0, 1, 16);
  vkCmdDrawIndexedIndirect (commands, gpu->spare, 0, 1, 20);
  GET (gpu, vkCmdDrawMultiEXT) (commands, 3, draws, 1, 0, sizeof *draws);
  vkCmdEndRenderPass2 (commands, &end);
  gpu_barrier (commands);
  GET (gpu, vkCmdBeginRenderPass2KHR) (commands, &info, &begin);
  gpu_draw (gpu, commands, GPU_IN_PASS, 2);
  GET (gpu, vkCmdEndRenderPass2KHR) (commands, &end);
  gpu_barrier (commands);
  add_rendering (gpu, commands, 0, 3);
  gpu_begin_rendering (gpu, commands, 0, 3);
  gpu_draw (gpu, commands, GPU_IN_MULTIVIEW, 4);
  GET (gpu, vkCmdEndRenderingKHR) (commands);
  RUN (gpu, gpu_end (commands));
}

#define THEN(call) (call, gpu_barrier (commands))

static void
play_dispatches (Gpu *gpu)
{
  VkCommandBuffer commands = gpu_begin (gpu, 0);

  THEN (vkCmdUpdateBuffer (commands, gpu->spare, 0, 12, (uint32_t[]){ 2, 1, 1 }));
  gpu_bind_compute (gpu, commands);
  THEN (vkCmdDispatch (commands, 5, 3, 1));
  THEN (vkCmdDispatchBase (commands, 0, 0, 0, 7, 2, 1));
  THEN (vkCmdDispatchIndirect (commands, gpu->spare, 0));
  RUN (gpu, gpu_end (commands));
}

static void
add_first_transfers (Gpu *gpu, VkCommandBuffer commands)
{
  VkBufferCopy ranges[] = { { 0, 0, 100 }, { 256, 512, 28 } };
  VkBufferImageCopy texels = { .imageSubresource = both_layers, .imageExtent = { 16, 8, 1 } };
  VkImageCopy copy = { both_layers, .dstSubresource = both_layers, .extent = { 10, 10, 1 } };
  VkImageResolve resolve = { both_layers, .dstSubresource = both_layers, .extent = { 4, 4, 1 } };
  VkImageBlit blit = { both_layers, { { 0 }, { 8, 8, 1 } }, both_layers, { { 40, 20, 0 }, { 20, 30, 1 } } };

  THEN (vkCmdCopyBuffer (commands, gpu->buffer, gpu->spare, 2, ranges));
  THEN (vkCmdCopyBufferToImage (commands, gpu->buffer, gpu->image, GENERAL, 1, &texels));
  THEN (vkCmdCopyImageToBuffer (commands, gpu->image, GENERAL, gpu->spare, 1, &texels));
  THEN (vkCmdCopyImage (commands, gpu->image, GENERAL, gpu->copy, GENERAL, 1, &copy));
  THEN (vkCmdResolveImage (commands, gpu->multisampled, GENERAL, gpu->copy, GENERAL, 1, &resolve));
  THEN (vkCmdBlitImage (commands, gpu->image, GENERAL, gpu->copy, GENERAL, 1, &blit, VK_FILTER_NEAREST));
}

/* The same again, in the commands' second forms. */
static void
add_second_transfers (Gpu *gpu, VkCommandBuffer commands)
{
#define OF(TYPE) VK_STRUCTURE_TYPE_##TYPE##_2, NULL
  VkBufferCopy2 ranges[] = { { OF (BUFFER_COPY), 0, 0, 100 }, { OF (BUFFER_COPY), 256, 512, 28 } };
  VkBufferImageCopy2 texels
      = { OF (BUFFER_IMAGE_COPY), .imageSubresource = both_layers, .imageExtent = { 16, 8, 1 } };
  VkImageCopy2 copy
      = { OF (IMAGE_COPY), both_layers, .dstSubresource = both_layers, .extent = { 10, 10, 1 } };
  VkImageResolve2 resolve
      = { OF (IMAGE_RESOLVE), both_layers, .dstSubresource = both_layers, .extent = { 4, 4, 1 } };
  VkImageBlit2 blit = {
    OF (IMAGE_BLIT), both_layers, { { 0 }, { 8, 8, 1 } }, both_layers, { { 40, 20, 0 }, { 20, 30, 1 } }
  };
  VkCopyBufferInfo2 buffers = { OF (COPY_BUFFER_INFO), gpu->buffer, gpu->spare, 2, ranges };
  VkCopyBufferToImageInfo2 up
      = { OF (COPY_BUFFER_TO_IMAGE_INFO), gpu->buffer, gpu->image, GENERAL, 1, &texels };
  VkCopyImageToBufferInfo2 down
      = { OF (COPY_IMAGE_TO_BUFFER_INFO), gpu->image, GENERAL, gpu->spare, 1, &texels };
  VkCopyImageInfo2 images = { OF (COPY_IMAGE_INFO), gpu->image, GENERAL, gpu->copy, GENERAL, 1, &copy };
  VkResolveImageInfo2 samples
      = { OF (RESOLVE_IMAGE_INFO), gpu->multisampled, GENERAL, gpu->copy, GENERAL, 1, &resolve };
  VkBlitImageInfo2 scaled = { OF (BLIT_IMAGE_INFO), gpu->image, GENERAL, gpu->copy, GENERAL, 1, &blit };
#undef OF

  THEN (vkCmdCopyBuffer2 (commands, &buffers));
  THEN (vkCmdCopyBufferToImage2 (commands, &up));
  THEN (vkCmdCopyImageToBuffer2 (commands, &down));
  THEN (vkCmdCopyImage2 (commands, &images));
  THEN (vkCmdResolveImage2 (commands, &samples));
  THEN (vkCmdBlitImage2 (commands, &scaled));
  THEN (GET (gpu, vkCmdCopyBuffer2KHR) (commands, &buffers));
}

static void
play_transfers (Gpu *gpu)
{
  VkCommandBuffer commands = gpu_begin (gpu, 0);

  THEN (vkCmdFillBuffer (commands, gpu->buffer, 0, VK_WHOLE_SIZE, 0x01020304));
  THEN (vkCmdFillBuffer (commands, gpu->buffer, 16, 64, 7));
  add_first_transfers (gpu, commands);
  add_second_transfers (gpu, commands);
  RUN (gpu, gpu_end (commands));
}

/* Dispatches are told apart by their sizes. */
static void
play_labels (Gpu *gpu)
{
  VkDebugUtilsLabelEXT level = { VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, "Level <1> \"%s\"" };
  VkCommandBuffer opening = gpu_begin (gpu, 0), closing = gpu_begin (gpu, 0), deep = gpu_begin (gpu, 0);
  VkCommandBuffer plain = record_dispatch (gpu, gpu_begin (gpu, 0), 1);
  char long_label[601] = "";

  gpu_push (gpu, opening, "Frame");
  gpu_push (gpu, opening, "Shadows");
  gpu_dispatch (gpu, opening, 2);
  gpu_pop (gpu, opening);
  gpu_pop (gpu, closing);
  RUN (gpu, plain, gpu_end (opening));
  RUN (gpu, plain);
  GET (gpu, vkQueueBeginDebugUtilsLabelEXT) (gpu->queue, &level);
  RUN (gpu, plain, record_dispatch (gpu, closing, 3));
  GET (gpu, vkQueueEndDebugUtilsLabelEXT) (gpu->queue);

  for (size_t i = 0; i < 300; i++)
    memcpy (long_label + 2 * i, "é", sizeof "é");
  for (int i = 0; i < 40; i++)
    gpu_push (gpu, deep, long_label);
  gpu_dispatch (gpu, deep, 4);
  for (int i = 0; i < 40; i++)
    gpu_pop (gpu, deep);
  RUN (gpu, gpu_end (deep), plain);
}

static void
play_names (Gpu *gpu)
{
  VkCommandBuffer commands = gpu_begin (gpu, 0);

  NAME (gpu, PIPELINE, gpu->compute, "Mix");
  NAME (gpu, FRAMEBUFFER, gpu->framebuffer, "Screen");
  NAME (gpu, IMAGE_VIEW, gpu->view, "Colour");
  NAME (gpu, BUFFER, gpu->spare, "Spare");
  NAME (gpu, COMMAND_BUFFER, commands, "Main");
  add_pass (gpu, commands, 1);
  NAME (gpu, RENDER_PASS, gpu->pass, "Opaque");
  add_pass (gpu, commands, 1);
  add_rendering (gpu, commands, 0, 1);
  vkCmdFillBuffer (commands, gpu->spare, 0, 4, 1);
  gpu_dispatch (gpu, commands, 1);
  gpu_push (gpu, commands, "Bloom");
  gpu_dispatch (gpu, commands, 1);
  gpu_pop (gpu, commands);
  RUN (gpu, gpu_end (commands));

  /* The next is likely to have the same handle. */
  vkFreeCommandBuffers (gpu->device, gpu->pool, 1, &commands);
  NAME (gpu, PIPELINE, gpu->compute, "");
  RUN (gpu, record_dispatch (gpu, gpu_begin (gpu, 0), 1));
}

static void
submit_second_form (Gpu *gpu, PFN_vkQueueSubmit2 submit, VkCommandBuffer commands, VkFence fence)
{
  VkCommandBufferSubmitInfo one = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL, commands };
  VkCommandBufferSubmitInfo two[] = { one, one };
  VkSubmitInfo2 batches[] = {
    { VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .commandBufferInfoCount = 2, .pCommandBufferInfos = two },
    { VK_STRUCTURE_TYPE_SUBMIT_INFO_2 },
    { VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .commandBufferInfoCount = 1, .pCommandBufferInfos = two },
  };

  CHECK (submit (gpu->queue, 3, batches, fence));
}

static void
play_reuse (Gpu *gpu)
{
  VkCommandBuffer commands = record_dispatch (gpu, gpu_begin (gpu, 0), 1);
  VkCommandBuffer shared = record_dispatch (gpu, gpu_begin (gpu, SHARED), 2);

  for (int i = 0; i < 100; i++)
    RUN (gpu, commands);

  for (int i = 0; i < 20; i++)
    gpu_submit (gpu->queue, 3, (VkCommandBuffer[]){ shared, shared, shared }, VK_NULL_HANDLE);
  submit_second_form (gpu, vkQueueSubmit2, shared, VK_NULL_HANDLE);
  submit_second_form (gpu, GET (gpu, vkQueueSubmit2KHR), shared, gpu->fence);
  gpu_wait (gpu);

  record_dispatch (gpu, gpu_restart (commands, 0), 9); /* and never submitted */
  CHECK (vkResetCommandBuffer (commands, 0));
  gpu_restart (commands, 0);
  for (int i = 0; i < 70; i++)
    gpu_dispatch (gpu, commands, 3);
  RUN (gpu, gpu_end (commands));
  CHECK (vkResetCommandPool (gpu->device, gpu->pool, 0));
  RUN (gpu, record_dispatch (gpu, gpu_restart (shared, 0), 4), gpu_end (gpu_restart (commands, 0)));
}

static void
play_secondaries (Gpu *gpu)
{
  VkCommandBuffer draws
      = gpu_begin_secondary (gpu, SHARED | VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
  VkCommandBuffer once = record_dispatch (gpu, gpu_begin_secondary (gpu, 0), 1);
  VkCommandBuffer often = gpu_begin_secondary (gpu, SHARED);
  VkCommandBuffer first = gpu_begin (gpu, 0), second = gpu_begin (gpu, 0);
  VkRenderPassBeginInfo info = gpu_describe_pass (gpu);

  gpu_draw (gpu, draws, GPU_IN_PASS, 3);
  gpu_end (draws);
  gpu_push (gpu, often, "Inner");
  gpu_dispatch (gpu, often, 2);
  gpu_pop (gpu, often);
  gpu_end (often);

  vkCmdBeginRenderPass (first, &info, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
  vkCmdExecuteCommands (first, 2, (VkCommandBuffer[]){ draws, draws });
  vkCmdEndRenderPass (first);
  gpu_push (gpu, first, "Outer");
  vkCmdExecuteCommands (first, 3, (VkCommandBuffer[]){ often, once, often });
  gpu_pop (gpu, first);
  gpu_dispatch (gpu, first, 3);
  vkCmdExecuteCommands (first, 1, &often);
  vkCmdExecuteCommands (second, 1, &often);
  gpu_end (first);
  gpu_end (second);
  for (int i = 0; i < 3; i++)
    RUN (gpu, first, second);
}

static void
play_suspended (Gpu *gpu)
{
  const VkRenderingFlags suspend = VK_RENDERING_SUSPENDING_BIT, resume = VK_RENDERING_RESUMING_BIT;
  VkCommandBuffer first = gpu_begin (gpu, SHARED), middle = gpu_begin (gpu, SHARED),
                  last = gpu_begin (gpu, SHARED);

  add_rendering (gpu, first, suspend, 1);
  add_rendering (gpu, first, resume, 2);
  add_rendering (gpu, first, suspend, 4);
  add_rendering (gpu, middle, resume | suspend, 8);
  add_rendering (gpu, last, resume, 16);
  RUN (gpu, gpu_end (first), gpu_end (middle), gpu_end (last), first, last);
}

/* The same command buffer ends one pass and leaves the next suspended, twice over. */
static void
play_tangle (Gpu *gpu)
{
  VkCommandBuffer first = gpu_begin (gpu, 0), middle = gpu_begin (gpu, SHARED), last = gpu_begin (gpu, 0);

  add_rendering (gpu, first, VK_RENDERING_SUSPENDING_BIT, 1);
  add_rendering (gpu, middle, VK_RENDERING_RESUMING_BIT, 1);
  add_rendering (gpu, middle, VK_RENDERING_SUSPENDING_BIT, 1);
  add_rendering (gpu, last, VK_RENDERING_RESUMING_BIT, 1);
  RUN (gpu, gpu_end (first), gpu_end (middle), middle, gpu_end (last));
}

static VkSemaphore
make_timeline (Gpu *gpu)
{
  VkSemaphoreTypeCreateInfo type
      = { VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL, VK_SEMAPHORE_TYPE_TIMELINE };
  VkSemaphore semaphore;

  CHECK (vkCreateSemaphore (gpu->device,
                            &(VkSemaphoreCreateInfo){ VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type }, NULL,
                            &semaphore));
  return semaphore;
}

/* None of the work can start until all is submitted, so a layer that waited would hang. Then the program
 * learns that it is over in a way that the layer does not see. */
static void
run_behind_gate (Gpu *gpu, int n_submits)
{
  VkSemaphore gate = make_timeline (gpu);
  VkSemaphoreSubmitInfo wait
      = { VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, gate, 1, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT };
  VkSemaphoreSubmitInfo signal = wait;
  VkCommandBufferSubmitInfo commands = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL,
                                         record_dispatch (gpu, gpu_begin (gpu, SHARED), 1) };
  VkSubmitInfo2 info = { VK_STRUCTURE_TYPE_SUBMIT_INFO_2, NULL, 0, 1, &wait, 1, &commands, 0, &signal };

  signal.value = 2;
  for (int i = 1; i <= n_submits; i++)
    {
      info.signalSemaphoreInfoCount = i == n_submits;
      CHECK (vkQueueSubmit2 (gpu->queue, 1, &info, VK_NULL_HANDLE));
    }
  CHECK (vkSignalSemaphore (
      gpu->device, &(VkSemaphoreSignalInfo){ VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, gate, 1 }));
  for (uint64_t value = 0; value < signal.value; usleep (1000))
    CHECK (vkGetSemaphoreCounterValue (gpu->device, gate, &value));
}

static void
play_flood (Gpu *gpu)
{
  run_behind_gate (gpu, 2500);
  CHECK (vkQueueWaitIdle (gpu->queue));
  RUN (gpu, record_dispatch (gpu, gpu_begin (gpu, 0), 2));
}

static void
play_exit (Gpu *gpu)
{
  run_behind_gate (gpu, 50);
  fflush (stdout);
  /* A child must not report its parent's work too. */
  if (fork () > 0)
    wait (NULL);
  exit (0);
}

static void
play_destroy (Gpu *gpu)
{
  run_behind_gate (gpu, 50);
  gpu_close (gpu);
  fflush (stdout);
  _exit (0);
}

static void
play_crash (Gpu *gpu)
{
  run_behind_gate (gpu, 50);
  CHECK (vkDeviceWaitIdle (gpu->device));
  fflush (stdout);
  _exit (0);
}

/* Says @word, and waits for the test to answer. */
static void
pause_at (const char *word)
{
  printf ("%s\n", word);
  fflush (stdout);
  if (getchar () == EOF)
    exit (0);
}

static void
play_linger (Gpu *gpu)
{
  run_behind_gate (gpu, 50);
  pause_at ("done");
}

/* The test starts and stops captures at the pauses. */
static void
play_stages (Gpu *gpu)
{
  for (VkCommandBuffer earlier = NULL;;)
    {
      /* The layer looks for a new capture ten times a second, at a submit. */
      usleep (110000);
      gpu_run (gpu, 0, NULL);
      if (earlier != NULL)
        RUN (gpu, earlier);
      RUN (gpu, earlier = record_dispatch (gpu, gpu_begin (gpu, 0), 1));
      pause_at ("done");
    }
}

typedef struct
{
  Gpu *gpu;
  uint32_t index;
  pthread_t thread;
} Worker;

static void *
work_on_own_queue (void *data)
{
  Worker *self = data;
  Gpu *gpu = self->gpu;
  VkCommandPool pool = gpu_make_pool (gpu, 0, 0);
  VkDeviceQueueInfo2 info = { VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, .queueIndex = self->index };
  VkQueue queue;

  vkGetDeviceQueue2 (gpu->device, &info, &queue);
  if (self->index == 1)
    NAME (gpu, QUEUE, queue, "Uploads");
  for (int i = 0; i < 100; i++)
    {
      VkCommandBuffer commands = gpu_restart (gpu_allocate (gpu, pool, PRIMARY), 0);

      vkCmdFillBuffer (commands, gpu->spare, 256 * self->index, 4 * (self->index + 1), (uint32_t) i);
      gpu_submit (queue, 1, (VkCommandBuffer[]){ gpu_end (commands) }, VK_NULL_HANDLE);
      CHECK (vkQueueWaitIdle (queue));
      vkFreeCommandBuffers (gpu->device, pool, 1, &commands);
    }
  vkDestroyCommandPool (gpu->device, pool, NULL);
  return NULL;
}

static void
play_threads (Gpu *gpu)
{
  Worker workers[2 * N_THREADS];
  Gpu other;

  gpu_open (&other, gpu->options);
  for (uint32_t i = 0; i < PLB_N_OF (workers); i++)
    {
      workers[i] = (Worker){ i < N_THREADS ? gpu : &other, i % N_THREADS };
      pthread_create (&workers[i].thread, NULL, work_on_own_queue, &workers[i]);
    }
  for (size_t i = 0; i < PLB_N_OF (workers); i++)
    pthread_join (workers[i].thread, NULL);
  gpu_make_pool (&other, 0, 0); /* which it leaves behind, as careless programs do */
  gpu_close (&other);
}

static void
play_shared (Gpu *gpu)
{
  RUN (gpu, record_dispatch (gpu, gpu_begin (gpu, SHARED), 1), record_dispatch (gpu, gpu_begin (gpu, 0), 2));
}

/* Runs a graph twice, on a queue of @family. */
static void
run_graphs (Gpu *gpu, uint32_t family)
{
  VkDataGraphPipelineSessionCreateInfoARM info = { .dataGraphPipeline = gpu->compute };
  VkCommandPool pool = gpu_make_pool (gpu, family, 0);
  VkCommandBuffer commands = gpu_restart (gpu_allocate (gpu, pool, PRIMARY), 0);
  VkDataGraphPipelineSessionARM session;
  VkQueue queue;

  NAME (gpu, PIPELINE, gpu->compute, "Upscaler");
  CHECK (GET (gpu, vkCreateDataGraphPipelineSessionARM) (gpu->device, &info, NULL, &session));
  GET (gpu, vkCmdDispatchDataGraphARM) (commands, session, NULL);
  gpu_push (gpu, commands, "Denoise");
  GET (gpu, vkCmdDispatchDataGraphARM) (commands, session, NULL);
  gpu_pop (gpu, commands);
  vkGetDeviceQueue (gpu->device, family, 0, &queue);
  gpu_submit (queue, 1, (VkCommandBuffer[]){ gpu_end (commands) }, gpu->fence);
  gpu_wait (gpu);
  GET (gpu, vkDestroyDataGraphPipelineSessionARM) (gpu->device, session, NULL);
  vkDestroyCommandPool (gpu->device, pool, NULL);
}

static void
play_graphs (Gpu *gpu)
{
  for (uint32_t family = 0; family < gpu->options.n_families; family++)
    run_graphs (gpu, family);
}

static void
play_protected (Gpu *gpu)
{
  VkCommandPool pool = gpu_make_pool (gpu, 0, VK_COMMAND_POOL_CREATE_PROTECTED_BIT);

  RUN (gpu, record_dispatch (gpu, gpu_restart (gpu_allocate (gpu, pool, PRIMARY), 0), 1));
  vkDestroyCommandPool (gpu->device, pool, NULL);
}

static VkResult
run_with_chain (Gpu *gpu, const void *chain)
{
  VkCommandBuffer commands = record_dispatch (gpu, gpu_begin (gpu, 0), 1);
  VkSubmitInfo info
      = { VK_STRUCTURE_TYPE_SUBMIT_INFO, chain, .commandBufferCount = 1, .pCommandBuffers = &commands };
  VkResult result = vkQueueSubmit (gpu->queue, 1, &info, gpu->fence);

  if (result == VK_SUCCESS)
    gpu_wait (gpu);
  return result;
}

static void
play_group (Gpu *gpu)
{
  VkDeviceGroupSubmitInfo group = { VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO, .commandBufferCount = 1,
                                    .pCommandBufferDeviceMasks = &(uint32_t){ 1 } };

  CHECK (run_with_chain (gpu, &group));
}

/* Every second submit ends a frame. */
static void
play_boundaries (Gpu *gpu)
{
  for (uint32_t i = 0; i < 12; i++)
    CHECK (run_with_chain (
        gpu, &(VkFrameBoundaryEXT){ VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT, NULL, i % 2, i / 2 }));
}

static void
play_refusal (Gpu *gpu)
{
  for (int i = 0; i < 3; i++)
    printf ("result %d\n", run_with_chain (gpu, NULL));
}

static void
play_owners (Gpu *gpu)
{
  static const char *const names[] = { "vkCmdDraw",       "vkCmdDispatch",    "vkBeginCommandBuffer",
                                       "vkWaitForFences", "vkCmdSetViewport", "vkCmdDispatchDataGraphARM" };

  for (size_t i = 0; i < PLB_N_OF (names); i++)
    {
      Dl_info info = { "none" };

      dladdr ((void *) vkGetDeviceProcAddr (gpu->device, names[i]), &info);
      printf ("owner %s %s\n", names[i], info.dli_fname);
    }
}

static const struct
{
  const char *name;
  void (*play) (Gpu *gpu);
  GpuOptions options;
} scenes[] = {
  { "boundaries", play_boundaries },
  { "crash", play_crash },
  { "destroy", play_destroy },
  { "dispatches", play_dispatches },
  { "exit", play_exit },
  { "first-version", play_simple, { .is_first_version = true } },
  { "flood", play_flood },
  { "graphs", play_graphs, { .n_families = 3 } },
  { "group", play_group },
  { "labels", play_labels },
  { "linger", play_linger },
  { "names", play_names },
  { "owners", play_owners },
  { "passes", play_passes },
  { "protected", play_protected },
  { "refusal", play_refusal },
  { "reuse", play_reuse },
  { "secondaries", play_secondaries },
  { "shared", play_shared, { .n_queues = 2 } },
  { "simple", play_simple },
  { "stages", play_stages },
  { "suspended", play_suspended },
  { "tangle", play_tangle },
  { "threads", play_threads, { .n_queues = N_THREADS } },
  { "transfers", play_transfers },
};

int
main (int argc, char **argv)
{
  for (int i = 1; i < argc; i++)
    {
      size_t scene = 0;
      Gpu gpu;

      while (strcmp (scenes[scene].name, argv[i]) != 0)
        if (++scene == PLB_N_OF (scenes))
          return 2;
      gpu_open (&gpu, scenes[scene].options);
      scenes[scene].play (&gpu);
      gpu_print_digest (&gpu);
      gpu_close (&gpu);
    }
  return 0;
}
