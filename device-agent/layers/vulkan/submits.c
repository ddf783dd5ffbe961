/* Submits: a slice on the calling thread, and a collector added to each batch that has timed work. It must
 * be in the batch, since once that signals the program may run or reset its command buffers again. */
#include "layers/vulkan/frames.h"
#include "layers/vulkan/hooks.h"
#include "layers/vulkan/queue.h"

typedef struct
{
  const char *command;
  PFN_vkQueueSubmit first; /* the driver's function is one of these two */
  PFN_vkQueueSubmit2 second;
  VkQueue queue;
  uint32_t n_batches;
  const void *batches;
  VkFence fence;
} Submit;

/* A batch of either form. */
typedef struct
{
  const void *chain;
  uint32_t n_buffers;
  const char *buffers; /* handles, or VkCommandBufferSubmitInfo */
} Batch;

static size_t
get_batch_size (const Submit *submit)
{
  return submit->first != NULL ? sizeof (VkSubmitInfo) : sizeof (VkSubmitInfo2);
}

static size_t
get_buffer_size (const Submit *submit)
{
  return submit->first != NULL ? sizeof (VkCommandBuffer) : sizeof (VkCommandBufferSubmitInfo);
}

static Batch
get_batch (const Submit *submit, uint32_t index)
{
  const void *info = (const char *) submit->batches + index * get_batch_size (submit);
  const VkSubmitInfo *first = info;
  const VkSubmitInfo2 *second = info;

  if (submit->first != NULL)
    return (Batch){ first->pNext, first->commandBufferCount, (const char *) first->pCommandBuffers };
  return (Batch){ second->pNext, second->commandBufferInfoCount, (const char *) second->pCommandBufferInfos };
}

static void
set_buffers (const Submit *submit, void *info, const void *buffers, uint32_t count)
{
  VkSubmitInfo *first = info;
  VkSubmitInfo2 *second = info;

  if (submit->first != NULL)
    {
      first->pCommandBuffers = buffers;
      first->commandBufferCount = count;
    }
  else
    {
      second->pCommandBufferInfos = buffers;
      second->commandBufferInfoCount = count;
    }
}

static const PlbRecording *
get_recording (const Submit *submit, const void *buffer)
{
  return plb_recording_find (submit->first != NULL
                                 ? *(const VkCommandBuffer *) buffer
                                 : ((const VkCommandBufferSubmitInfo *) buffer)->commandBuffer);
}

static void
add_collector (PlbQueue *queue, const Submit *submit, const Batch *batch, PlbTally *tally)
{
  VkCommandBufferSubmitInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO };

  /* That has a mask for each command buffer, and lies in a chain that the layer cannot copy. */
  if (plb_chain_find (batch->chain, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO) != NULL)
    queue->builder.spoiler = PLB_OBSTACLE_DEVICE_GROUP;
  if ((info.commandBuffer = plb_queue_collect (queue, tally)) != NULL)
    plb_array_append (&queue->buffers, submit->first != NULL ? (void *) &info.commandBuffer : &info,
                      get_buffer_size (submit));
}

static void
extend_batch (PlbQueue *queue, const Submit *submit, uint32_t index, PlbTally *tally)
{
  Batch batch = get_batch (submit, index);
  size_t size = get_buffer_size (submit);
  size_t start = queue->buffers.size;

  if (batch.n_buffers == 0)
    return;
  for (uint32_t i = 0; i < batch.n_buffers; i++)
    {
      const PlbRecording *recording = get_recording (submit, batch.buffers + i * size);

      plb_array_append (&queue->buffers, batch.buffers + i * size, size);
      plb_haul_builder_add (&queue->builder, recording, &queue->labels, tally);
      /* What is shared may come again in this batch, and overwrite its stamps. */
      if (i + 1 == batch.n_buffers
          || (queue->builder.has_shared && recording->has_work && !recording->is_suspended))
        add_collector (queue, submit, &batch, tally);
    }
  set_buffers (submit, queue->batches.data + index * get_batch_size (submit), queue->buffers.data + start,
               (uint32_t) ((queue->buffers.size - start) / size));
}

/* Returns: the batches to give the driver */
static const void *
extend (PlbQueue *queue, const Submit *submit, PlbTally *tally)
{
  size_t n_buffers = 0;

  for (uint32_t i = 0; i < submit->n_batches; i++)
    n_buffers += get_batch (submit, i).n_buffers;
  if (n_buffers == 0)
    return submit->batches;

  /* There is room for a collector after each, so that nothing moves once a batch points at it. */
  queue->batches.size = queue->buffers.size = 0;
  if (!plb_array_append (&queue->batches, submit->batches, submit->n_batches * get_batch_size (submit))
      || !plb_array_reserve (&queue->buffers, 2 * n_buffers * get_buffer_size (submit)))
    {
      plb_obstacle_report (PLB_OBSTACLE_NO_ROOM);
      return submit->batches;
    }
  for (uint32_t i = 0; i < submit->n_batches; i++)
    extend_batch (queue, submit, i, tally);
  return queue->batches.data;
}

static VkResult
call_driver (const Submit *submit, const void *batches)
{
  if (submit->first != NULL)
    return submit->first (submit->queue, submit->n_batches, batches, submit->fence);
  return submit->second (submit->queue, submit->n_batches, batches, submit->fence);
}

static VkResult
submit_timed (PlbQueue *queue, const Submit *submit, int64_t start_ns, PlbTally *tally, uint64_t *out_flow)
{
  const void *batches;
  VkResult result;

  pthread_mutex_lock (&queue->submit_lock);
  batches = extend (queue, submit, tally);
  if (queue->new_hauls != NULL)
    {
      *out_flow = plb_report_new_flow ();
      plb_calibration_refresh (&queue->device->calibration, queue->device->handle, start_ns,
                               &queue->calibrated);
    }
  result = call_driver (submit, batches);
  plb_queue_launch (queue, *out_flow, start_ns, result == VK_SUCCESS);
  pthread_mutex_unlock (&queue->submit_lock);
  return result;
}

static void
report_submit (const Submit *submit, int64_t start_ns, const PlbTally *tally, uint64_t flow, VkResult result)
{
  static const char *const kinds[PLB_N_WORK_KINDS]
      = { "render_passes", "dispatches", "transfers", "data_graphs" };
  PlbReportArgument arguments[PLB_N_WORK_KINDS + 2];
  PlbReportSlice slice = { submit->command, start_ns, plb_report_now (), arguments, 0, &flow, flow != 0 };

  for (int kind = 0; kind < PLB_N_WORK_KINDS; kind++)
    if (tally->by_kind[kind] > 0)
      arguments[slice.n_arguments++] = plb_report_int (kinds[kind], tally->by_kind[kind]);
  if (tally->n_untimed > 0)
    arguments[slice.n_arguments++] = plb_report_int ("untimed", tally->n_untimed);
  if (result != VK_SUCCESS)
    arguments[slice.n_arguments++] = plb_report_int ("result", result);
  plb_report_slice (NULL, &slice);
}

/* Between captures the layer does not see labels close. */
static void
forget_labels (PlbQueue *queue)
{
  pthread_mutex_lock (&queue->submit_lock);
  queue->labels.of_commands.depth = 0;
  pthread_mutex_unlock (&queue->submit_lock);
}

static VkResult
submit_work (PlbDevice *device, const Submit *submit)
{
  PlbQueue *queue = device->is_dormant ? NULL : plb_queue_find (submit->queue);
  PlbTally tally = { 0 };
  uint64_t flow = 0;
  int64_t start_ns;
  VkResult result;

  if (!plb_report_poll ())
    {
      if (queue != NULL)
        forget_labels (queue);
      return call_driver (submit, submit->batches);
    }
  start_ns = plb_report_now ();
  if (queue != NULL)
    result = submit_timed (queue, submit, start_ns, &tally, &flow);
  else
    {
      plb_obstacle_report (device->is_dormant ? PLB_OBSTACLE_EARLY : PLB_OBSTACLE_NO_ROOM);
      result = call_driver (submit, submit->batches);
    }
  report_submit (submit, start_ns, &tally, flow, result);
  for (uint32_t i = 0; result == VK_SUCCESS && i < submit->n_batches; i++)
    plb_frames_note_boundary (device, get_batch (submit, i).chain, start_ns);
  plb_device_flush (device);
  return result;
}

#define SUBMIT(name, Info, form)                                                                             \
  static VKAPI_ATTR VkResult VKAPI_CALL hook_##name (VkQueue queue, uint32_t count, const Info *infos,       \
                                                     VkFence fence)                                          \
  {                                                                                                          \
    PlbDevice *device = plb_device_find (queue);                                                             \
    Submit submit = { "vk" #name, .queue = queue, .n_batches = count, .batches = infos, .fence = fence };    \
                                                                                                             \
    submit.form = device->next.name;                                                                         \
    return submit_work (device, &submit);                                                                    \
  }

SUBMIT (QueueSubmit, VkSubmitInfo, first)
SUBMIT (QueueSubmit2, VkSubmitInfo2, second)
SUBMIT (QueueSubmit2KHR, VkSubmitInfo2, second)

const PlbHook plb_submit_hooks[] = {
  PLB_DORMANT_HOOK (QueueSubmit),
  PLB_DORMANT_HOOK (QueueSubmit2),
  PLB_DORMANT_HOOK (QueueSubmit2KHR),
  { 0 },
};
