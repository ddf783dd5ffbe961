#include "core/table.h"

#include <stdlib.h>

struct PlbTableSlot
{
  uint64_t key;
  void *value; /* NULL marks a free slot */
};

static PlbTableSlot *
find_slot (const PlbNumberTable *self, uint64_t key)
{
  for (size_t at = (size_t) (key * 0x9e3779b97f4a7c15u >> 32);; at++)
    {
      PlbTableSlot *slot = &self->slots[at & (self->n_slots - 1)];

      if (slot->value == NULL || slot->key == key)
        return slot;
    }
}

void *
plb_table_get (const PlbNumberTable *self, uint64_t key)
{
  return self->count > 0 ? find_slot (self, key)->value : NULL;
}

static void
rebuild (PlbNumberTable *self, size_t n_slots, PlbKeepFunc keep, void *user_data)
{
  PlbNumberTable fresh = { .n_slots = n_slots, .slots = plb_alloc (n_slots * sizeof *fresh.slots) };

  for (size_t i = 0; i < self->n_slots; i++)
    if (self->slots[i].value != NULL && (keep == NULL || keep (self->slots[i].value, user_data)))
      {
        *find_slot (&fresh, self->slots[i].key) = self->slots[i];
        fresh.count++;
      }
  free (self->slots);
  *self = fresh;
}

void
plb_table_set (PlbNumberTable *self, uint64_t key, void *value)
{
  if (self->count >= self->n_slots / 2)
    rebuild (self, PLB_MAX (16, 2 * self->n_slots), NULL, NULL);

  PlbTableSlot *slot = find_slot (self, key);
  self->count += slot->value == NULL;
  *slot = (PlbTableSlot){ key, value };
}

void
plb_table_sift (PlbNumberTable *self, PlbKeepFunc keep, void *user_data)
{
  rebuild (self, self->n_slots, keep, user_data);
}

void
plb_table_clear (PlbNumberTable *self, void (*free_value) (void *value))
{
  for (size_t i = 0; i < self->n_slots; i++)
    if (self->slots[i].value != NULL)
      free_value (self->slots[i].value);
  free (self->slots);
  *self = (PlbNumberTable){ 0 };
}
