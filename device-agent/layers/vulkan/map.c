#include "layers/vulkan/map.h"

PlbMap plb_handles;

static PlbMapEntry *
find (PlbMapEntry *entry, uint64_t key)
{
  while (entry != NULL && entry->key != key)
    entry = entry->next;
  return entry;
}

bool
plb_map_set (PlbMap *self, uint64_t key, void *value)
{
  PlbMapEntry *_Atomic *bucket = &self->buckets[plb_map_hash (key)];
  PlbMapEntry *entry;

  pthread_mutex_lock (&self->lock);
  if ((entry = find (*bucket, key)) == NULL && (entry = find (*bucket, 0)) == NULL
      && (entry = calloc (1, sizeof *entry)) != NULL)
    {
      entry->next = *bucket;
      *bucket = entry;
    }
  if (entry != NULL)
    {
      entry->value = value;
      entry->key = key;
    }
  pthread_mutex_unlock (&self->lock);
  return entry != NULL;
}

void *
plb_map_remove (PlbMap *self, uint64_t key)
{
  PlbMapEntry *entry;
  void *value = NULL;

  pthread_mutex_lock (&self->lock);
  if ((entry = find (self->buckets[plb_map_hash (key)], key)) != NULL)
    {
      value = entry->value;
      entry->key = 0;
      entry->value = NULL;
    }
  pthread_mutex_unlock (&self->lock);
  return value;
}

void
plb_map_clear (PlbMap *self, void (*free_value) (void *))
{
  for (size_t i = 0; i < 1 << PLB_MAP_BITS; i++)
    for (PlbMapEntry *entry; (entry = self->buckets[i]) != NULL; free (entry))
      {
        self->buckets[i] = entry->next;
        if (entry->value != NULL)
          free_value (entry->value);
      }
}
