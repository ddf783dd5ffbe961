/* Finds the layer's state for a handle. Every draw does, from any thread, so a lookup takes no lock: entries
 * are emptied and used again, but never unlinked. All zeros are an empty map. */
#pragma once

#include "layers/libc/libc.h"

#define PLB_MAP_BITS 12

typedef struct PlbMapEntry
{
  _Atomic uint64_t key; /* 0 when empty */
  void *value;
  struct PlbMapEntry *next;
} PlbMapEntry;

typedef struct
{
  pthread_mutex_t lock;
  PlbMapEntry *_Atomic buckets[1 << PLB_MAP_BITS];
} PlbMap;

/* Instances and devices by their dispatch keys; queues and command buffers by their handles. */
extern __attribute__ ((visibility ("hidden"))) PlbMap plb_handles;

static inline size_t
plb_map_hash (uint64_t key)
{
  return key * 0x9e3779b97f4a7c15 >> (64 - PLB_MAP_BITS);
}

/* No other thread may be adding or removing the same @key. */
static inline void *
plb_map_get (PlbMap *self, uint64_t key)
{
  PlbMapEntry *entry = atomic_load_explicit (&self->buckets[plb_map_hash (key)], memory_order_acquire);

  for (; entry != NULL; entry = entry->next)
    if (atomic_load_explicit (&entry->key, memory_order_relaxed) == key)
      return entry->value;
  return NULL;
}

/* Returns: false when out of memory */
bool plb_map_set (PlbMap *self, uint64_t key, void *value);
/* Returns: (nullable): the value that @key had */
void *plb_map_remove (PlbMap *self, uint64_t key);
void plb_map_clear (PlbMap *self, void (*free_value) (void *));
