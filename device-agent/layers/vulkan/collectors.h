/* A collector is a command buffer of the layer's own, which follows the program's in a batch and copies their
 * stamps. They come in rounds with a pool and a fence each, so that few submits need a fence added. One
 * thread at a time may use a queue's collectors. */
#pragma once

#include "layers/vulkan/array.h"
#include "layers/vulkan/stamps.h"

typedef struct PlbRound PlbRound;

typedef struct
{
  PlbDevice *device;
  uint32_t family;
  PlbRound *oldest, *newest;
  PlbRound *unfenced; /* the oldest whose fence has not been submitted */
  unsigned n_rounds;
} PlbCollectors;

/* Records the copying of @runs to the values after number @mark, and then the setting of that one.
 * Returns: (nullable): a command buffer to submit once */
VkCommandBuffer plb_collectors_record (PlbCollectors *self, const PlbArray *runs, VkBuffer to, uint32_t mark);
/* Call it after submitting them. */
void plb_collectors_fence (PlbCollectors *self, VkQueue queue);
/* The program's work must have finished. */
void plb_collectors_clear (PlbCollectors *self);
