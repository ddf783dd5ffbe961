#include "layers/vulkan/collectors.h"

#include "layers/vulkan/device.h"

#define ROUND_SIZE 32
#define MAX_ROUNDS 64
#define LAST_FENCE_TIMEOUT_NS 1000000000

struct PlbRound
{
  VkCommandPool pool;
  VkFence fence;
  VkCommandBuffer buffers[ROUND_SIZE];
  unsigned n_made;
  unsigned n_used;
  bool is_fenced;
  PlbRound *newer;
};

static void
free_round (PlbRound *round, PlbDevice *device)
{
  device->next.DestroyCommandPool (device->handle, round->pool, NULL);
  device->next.DestroyFence (device->handle, round->fence, NULL);
  free (round);
}

static PlbRound *
make_round (PlbCollectors *self)
{
  VkCommandPoolCreateInfo pool_info = {
    VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
    .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
    .queueFamilyIndex = self->family,
  };
  VkFenceCreateInfo fence_info = { VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
  PlbDevice *device = self->device;
  PlbRound *round;

  if (self->n_rounds == MAX_ROUNDS || (round = calloc (1, sizeof *round)) == NULL)
    return NULL;
  if (device->next.CreateCommandPool (device->handle, &pool_info, NULL, &round->pool) == VK_SUCCESS)
    {
      if (device->next.CreateFence (device->handle, &fence_info, NULL, &round->fence) == VK_SUCCESS)
        {
          self->n_rounds++;
          return round;
        }
      device->next.DestroyCommandPool (device->handle, round->pool, NULL);
    }
  free (round);
  return NULL;
}

static PlbRound *
reclaim_round (PlbCollectors *self)
{
  PlbDevice *device = self->device;
  PlbRound *round = self->oldest;

  if (round == NULL || !round->is_fenced
      || device->next.GetFenceStatus (device->handle, round->fence) != VK_SUCCESS
      || device->next.ResetCommandPool (device->handle, round->pool, 0) != VK_SUCCESS
      || device->next.ResetFences (device->handle, 1, &round->fence) != VK_SUCCESS)
    return NULL;
  if ((self->oldest = round->newer) == NULL)
    self->newest = NULL;
  round->newer = NULL;
  round->n_used = 0;
  round->is_fenced = false;
  return round;
}

static bool
start_round (PlbCollectors *self)
{
  PlbRound *round = reclaim_round (self);

  if (round == NULL && (round = make_round (self)) == NULL)
    return false;
  if (self->newest == NULL)
    self->oldest = round;
  else
    self->newest->newer = round;
  if (self->unfenced == NULL)
    self->unfenced = round;
  self->newest = round;
  return true;
}

static bool
add_buffer (PlbRound *round, PlbDevice *device)
{
  VkCommandBufferAllocateInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = round->pool, .commandBufferCount = 1 };
  VkCommandBuffer buffer;

  if (device->next.AllocateCommandBuffers (device->handle, &info, &buffer) != VK_SUCCESS)
    return false;
  /* The loader does this for the program's own, and layers below find their state by it. */
  if (device->set_loader_data != NULL)
    device->set_loader_data (device->handle, buffer);
  else
    *(uintptr_t *) buffer = plb_dispatch_key (device->handle);
  round->buffers[round->n_made++] = buffer;
  return true;
}

static VkCommandBuffer
take_buffer (PlbCollectors *self)
{
  PlbRound *round;

  if ((self->newest == NULL || self->newest->n_used == ROUND_SIZE) && !start_round (self))
    return NULL;
  round = self->newest;
  if (round->n_used == round->n_made && !add_buffer (round, self->device))
    return NULL;
  return round->buffers[round->n_used++];
}

static void
finish_transfers (const PlbNext *next, VkCommandBuffer buffer)
{
  static const VkMemoryBarrier barrier = {
    VK_STRUCTURE_TYPE_MEMORY_BARRIER,
    .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
    .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
  };

  next->CmdPipelineBarrier (buffer, VK_PIPELINE_STAGE_TRANSFER_BIT,
                            VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                            NULL, 0, NULL);
}

VkCommandBuffer
plb_collectors_record (PlbCollectors *self, const PlbArray *runs, VkBuffer to, uint32_t mark)
{
  static const VkCommandBufferBeginInfo info
      = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT };
  const PlbNext *next = &self->device->next;
  VkCommandBuffer buffer = take_buffer (self);
  uint32_t first = mark + 1;
  bool are_stashes_ready = false;

  if (buffer == NULL || next->BeginCommandBuffer (buffer, &info) != VK_SUCCESS)
    return NULL;
  for (size_t i = 0; i < PLB_ARRAY_COUNT (runs, PlbRun); i++)
    {
      const PlbRun *run = PLB_ARRAY_BEGIN (runs, PlbRun) + i;

      if (run->is_stashed && !are_stashes_ready)
        finish_transfers (next, buffer);
      are_stashes_ready |= run->is_stashed;
      plb_run_copy (run, self->device, buffer, to, first);
      first += run->count;
    }
  finish_transfers (next, buffer);
  next->CmdFillBuffer (buffer, to, mark * sizeof (uint64_t), sizeof (uint32_t), 1);
  finish_transfers (next, buffer);
  return next->EndCommandBuffer (buffer) == VK_SUCCESS ? buffer : NULL;
}

void
plb_collectors_fence (PlbCollectors *self, VkQueue queue)
{
  for (PlbRound *round; (round = self->unfenced) != NULL && round->n_used == ROUND_SIZE;)
    {
      if (self->device->next.QueueSubmit (queue, 0, NULL, round->fence) != VK_SUCCESS)
        return;
      round->is_fenced = true;
      self->unfenced = round->newer;
    }
}

void
plb_collectors_clear (PlbCollectors *self)
{
  PlbDevice *device = self->device;

  for (PlbRound *round; (round = self->oldest) != NULL; free_round (round, device))
    {
      self->oldest = round->newer;
      /* No work is left, but a fence that followed the program's last may have yet to be signalled. */
      if (round->is_fenced)
        device->next.WaitForFences (device->handle, 1, &round->fence, VK_TRUE, LAST_FENCE_TIMEOUT_NS);
    }
}
