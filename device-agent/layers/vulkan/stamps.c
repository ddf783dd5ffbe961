#include "layers/vulkan/stamps.h"

#include "layers/vulkan/device.h"

#define SHELF_BLOCKS 64
#define SHELF_STAMPS (SHELF_BLOCKS * PLB_BLOCK_STAMPS)
#define MAX_SHELVES 128

struct PlbShelf
{
  PlbBlock blocks[SHELF_BLOCKS];
  PlbReadout stash; /* made when first needed, which few programs ever do */
  PlbShelf *older;
};

static bool
allocate (PlbReadout *self, PlbDevice *device, const VkMemoryRequirements *needs, VkMemoryPropertyFlags flags)
{
  /* Types with these need a feature to have been enabled. */
  const VkMemoryPropertyFlags unwanted = VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
  VkMemoryAllocateInfo info = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs->size };
  VkDeviceMemory memory;

  for (; info.memoryTypeIndex < device->memory.memoryTypeCount; info.memoryTypeIndex++)
    if (needs->memoryTypeBits >> info.memoryTypeIndex & 1
        && (device->memory.memoryTypes[info.memoryTypeIndex].propertyFlags & (flags | unwanted)) == flags
        && device->next.AllocateMemory (device->handle, &info, NULL, &memory) == VK_SUCCESS)
      {
        self->memory = memory;
        return true;
      }
  return false;
}

bool
plb_readout_init (PlbReadout *self, PlbDevice *device, uint32_t n_values)
{
  const VkMemoryPropertyFlags flags
      = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkBufferCreateInfo info = {
    VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
    .size = n_values * sizeof (uint64_t),
    .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
  };
  VkMemoryRequirements needs;
  VkBuffer buffer;
  void *values;

  if (device->next.CreateBuffer (device->handle, &info, NULL, &buffer) != VK_SUCCESS)
    return false;
  self->buffer = buffer;
  device->next.GetBufferMemoryRequirements (device->handle, buffer, &needs);
  if ((allocate (self, device, &needs, flags | VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
       || allocate (self, device, &needs, flags))
      && device->next.BindBufferMemory (device->handle, buffer, self->memory, 0) == VK_SUCCESS
      && device->next.MapMemory (device->handle, self->memory, 0, VK_WHOLE_SIZE, 0, &values) == VK_SUCCESS)
    self->values = values;
  else
    plb_readout_clear (self, device);
  return self->values != NULL;
}

void
plb_readout_clear (PlbReadout *self, PlbDevice *device)
{
  if (self->buffer == VK_NULL_HANDLE)
    return;
  device->next.DestroyBuffer (device->handle, self->buffer, NULL);
  device->next.FreeMemory (device->handle, self->memory, NULL);
  *self = (PlbReadout){ 0 };
}

static void
add_shelf (PlbDevice *device)
{
  static const VkQueryPoolCreateInfo info = {
    VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
    .queryType = VK_QUERY_TYPE_TIMESTAMP,
    .queryCount = SHELF_STAMPS,
  };
  PlbStamps *self = &device->stamps;
  PlbShelf *shelf;
  VkQueryPool pool;

  if (self->n_shelves == MAX_SHELVES || (shelf = calloc (1, sizeof *shelf)) == NULL)
    return;
  if (device->next.CreateQueryPool (device->handle, &info, NULL, &pool) != VK_SUCCESS)
    {
      free (shelf);
      return;
    }
  for (uint32_t i = SHELF_BLOCKS; i-- > 0;)
    {
      shelf->blocks[i] = (PlbBlock){ pool, i * PLB_BLOCK_STAMPS, shelf, self->spare };
      self->spare = &shelf->blocks[i];
    }
  shelf->older = self->shelves;
  self->shelves = shelf;
  self->n_shelves++;
}

static PlbBlock *
move_block (PlbBlock **from, PlbBlock **to)
{
  PlbBlock *block = *from;

  if (block != NULL)
    {
      *from = block->next;
      block->next = *to;
      *to = block;
    }
  return block;
}

PlbBlock *
plb_stamps_take (PlbDevice *device, PlbBlock **owned)
{
  PlbStamps *self = &device->stamps;
  PlbBlock *block;

  pthread_mutex_lock (&self->lock);
  if (self->spare == NULL)
    add_shelf (device);
  block = move_block (&self->spare, owned);
  pthread_mutex_unlock (&self->lock);
  return block;
}

void
plb_stamps_give_back (PlbDevice *device, PlbBlock **owned)
{
  if (*owned == NULL)
    return;
  pthread_mutex_lock (&device->stamps.lock);
  while (*owned != NULL)
    move_block (owned, &device->stamps.spare);
  pthread_mutex_unlock (&device->stamps.lock);
}

void
plb_stamps_clear (PlbDevice *device)
{
  for (PlbShelf *shelf; (shelf = device->stamps.shelves) != NULL; free (shelf))
    {
      device->stamps.shelves = shelf->older;
      plb_readout_clear (&shelf->stash, device);
      device->next.DestroyQueryPool (device->handle, shelf->blocks[0].pool, NULL);
    }
}

void
plb_run_copy (const PlbRun *self, PlbDevice *device, VkCommandBuffer commands, VkBuffer to, uint32_t first)
{
  const VkDeviceSize size = sizeof (uint64_t);
  VkBufferCopy region = { self->block->first * size, first * size, self->count * size };

  /* The wait is the GPU's own, for timestamps that precede this on the same queue. */
  if (self->is_stashed)
    device->next.CmdCopyBuffer (commands, self->block->shelf->stash.buffer, to, 1, &region);
  else
    device->next.CmdCopyQueryPoolResults (commands, self->block->pool, self->block->first, self->count, to,
                                          region.dstOffset, size,
                                          VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

bool
plb_run_stash (PlbRun *self, PlbDevice *device, VkCommandBuffer commands, PlbBlock **owned)
{
  PlbBlock *block = self->is_stashed ? NULL : plb_stamps_take (device, owned);
  PlbReadout *stash;
  bool has_memory;

  if (block == NULL)
    return false;
  stash = &block->shelf->stash;
  pthread_mutex_lock (&device->stamps.lock);
  has_memory = stash->values != NULL || plb_readout_init (stash, device, SHELF_STAMPS);
  pthread_mutex_unlock (&device->stamps.lock);
  if (!has_memory)
    return false;
  plb_run_copy (self, device, commands, stash->buffer, block->first);
  self->block = block;
  self->is_stashed = true;
  return true;
}
