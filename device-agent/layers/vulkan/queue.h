/* A queue, and the hauls that are in flight on it. */
#pragma once

#include "layers/vulkan/collectors.h"
#include "layers/vulkan/device.h"
#include "layers/vulkan/haul.h"

struct PlbQueue
{
  PlbDevice *device;
  VkQueue handle;
  uint32_t index;
  PlbScale scale;
  PlbQueue *older;

  /* Held through a submit, which may block in the driver. Only other users of the queue take it. */
  pthread_mutex_t submit_lock;
  PlbLabels labels;
  PlbHaulBuilder builder;
  PlbCollectors collectors;
  PlbAnchor calibrated;
  PlbArray batches, buffers; /* the submit, with the collectors added */
  PlbHaul *new_hauls, **new_hauls_end;

  /* Never held while the driver runs. */
  pthread_mutex_t lock;
  PlbReportTrack track;
  PlbReadout readout;
  uint32_t n_reserved, n_released; /* values of the readout, which is a ring */
  PlbHaul *hauls, **hauls_end;
  PlbAnchor estimate;
};

/* Returns: (nullable): no queue of a dormant device is known */
static inline PlbQueue *
plb_queue_find (VkQueue handle)
{
  return plb_map_get (&plb_handles, (uintptr_t) handle);
}

PlbQueue *plb_queue_new (PlbDevice *device, VkQueue handle, uint32_t family, uint32_t index);
void plb_queue_free (PlbQueue *self);

/* These two need the submit lock. The first makes a haul of what the builder has.
 * Returns: (nullable): the collector to run after that work */
VkCommandBuffer plb_queue_collect (PlbQueue *self, PlbTally *tally);
/* Sets the new hauls going, once the driver has answered. */
void plb_queue_launch (PlbQueue *self, uint64_t flow, int64_t submit_ns, bool has_succeeded);

/* Reports the hauls that have arrived. */
void plb_queue_flush (PlbQueue *self);
