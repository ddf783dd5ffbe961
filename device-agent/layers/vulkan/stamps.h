/* A device's timestamp queries, lent to command buffers in blocks. Any thread may call these.
 *
 * The GPU copies the results to mapped memory. vkGetQueryPoolResults would not do: the next run of a command
 * buffer overwrites them, and some drivers, lavapipe for one, wait in it for the device to go idle. */
#pragma once

#include "layers/vulkan/next.h"

#define PLB_BLOCK_STAMPS 32

typedef struct PlbDevice PlbDevice;
typedef struct PlbShelf PlbShelf;

/* A buffer of timestamps that the CPU can read. */
typedef struct
{
  VkBuffer buffer;
  VkDeviceMemory memory;
  uint64_t *values;
} PlbReadout;

typedef struct PlbBlock
{
  VkQueryPool pool;
  uint32_t first; /* query; and value in the shelf's stash */
  PlbShelf *shelf;
  struct PlbBlock *next;
} PlbBlock;

/* The first stamps of a block. */
typedef struct
{
  const PlbBlock *block;
  uint32_t count;
  bool is_stashed; /* they have been copied to the block's memory, and its queries are unused */
} PlbRun;

typedef struct
{
  pthread_mutex_t lock;
  PlbShelf *shelves;
  unsigned n_shelves;
  PlbBlock *spare;
} PlbStamps;

bool plb_readout_init (PlbReadout *self, PlbDevice *device, uint32_t n_values);
void plb_readout_clear (PlbReadout *self, PlbDevice *device);

/* Adds a block to the list @owned. Returns: (nullable): that block */
PlbBlock *plb_stamps_take (PlbDevice *device, PlbBlock **owned);
void plb_stamps_give_back (PlbDevice *device, PlbBlock **owned);
void plb_stamps_clear (PlbDevice *device);

/* These record commands, outside any render pass. */
void plb_run_copy (const PlbRun *self, PlbDevice *device, VkCommandBuffer commands, VkBuffer to,
                   uint32_t first);
/* Saves the values in a new block of @owned, so that the queries can be written again. */
bool plb_run_stash (PlbRun *self, PlbDevice *device, VkCommandBuffer commands, PlbBlock **owned);
