#include "format/intern.h"

#include <stdlib.h>
#include <string.h>

#include "format/crc32c.h"

struct PlbInternSlot
{
  uint32_t number; /* counted from 1; 0 marks a free slot */
  uint32_t hash;
  uint32_t offset;
  uint32_t size;
};

static bool
grow (PlbInternTable *self)
{
  uint32_t n_slots = self->n_slots > 0 ? self->n_slots * 2 : 64;
  PlbInternSlot *slots = calloc (n_slots, sizeof *slots);

  if (slots == NULL)
    return false;

  for (uint32_t i = 0; i < self->n_slots; i++)
    if (self->slots[i].number != 0)
      {
        uint32_t at = self->slots[i].hash;

        while (slots[at % n_slots].number != 0)
          at++;
        slots[at % n_slots] = self->slots[i];
      }

  free (self->slots);
  self->slots = slots;
  self->n_slots = n_slots;
  return true;
}

uint32_t
plb_intern (PlbInternTable *self, const void *data, size_t size)
{
  uint32_t hash = plb_crc32c (data, size);
  PlbInternSlot *slot;

  if (self->count >= self->n_slots / 2 && !grow (self))
    self->entries.failed = true;
  if (self->entries.failed)
    return 0;

  for (uint32_t at = hash; (slot = &self->slots[at & (self->n_slots - 1)])->number != 0; at++)
    if (slot->hash == hash && slot->size == size
        && (size == 0 || memcmp (self->entries.data + slot->offset, data, size) == 0))
      return slot->number - 1;

  plb_buffer_put_varint (&self->entries, size);
  *slot = (PlbInternSlot){ ++self->count, hash, (uint32_t) self->entries.size, (uint32_t) size };
  plb_buffer_put (&self->entries, data, size);
  return slot->number - 1;
}

void
plb_intern_table_reset (PlbInternTable *self)
{
  plb_buffer_reset (&self->entries);
  self->count = 0;
  if (self->slots != NULL)
    memset (self->slots, 0, self->n_slots * sizeof *self->slots);
}

void
plb_intern_table_clear (PlbInternTable *self)
{
  plb_buffer_clear (&self->entries);
  free (self->slots);
  *self = (PlbInternTable){ 0 };
}
