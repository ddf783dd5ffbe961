/* The memory through which the kernel hands over a perf event's records. */
#pragma once

#include "core/base.h"

#include <linux/perf_event.h>

/* All zeros is an unmapped ring, which is always empty. */
typedef struct
{
  /*< private >*/
  struct perf_event_mmap_page *control;
  const uint8_t *data;
  size_t size; /* of `data`: a power of two */
  uint64_t head;
  uint64_t tail;
  uint8_t *joined; /* a record that wraps around */
} PlbRing;

/* @size is a power of two, and at least a page. Returns: 0, or an errno; EPERM when the user may not lock
 * that much memory */
int plb_ring_map (PlbRing *self, int fd, size_t size);
void plb_ring_unmap (PlbRing *self);

/* Takes in what the kernel has written so far. Returns: how many bytes are still free */
size_t plb_ring_refresh (PlbRing *self);
/* Returns: (nullable): the oldest record taken in, whole and aligned, valid until it is popped */
const struct perf_event_header *plb_ring_peek (PlbRing *self);
void plb_ring_pop (PlbRing *self, const struct perf_event_header *record);
/* Lets the kernel reuse the room of the records popped. */
void plb_ring_release (PlbRing *self);
