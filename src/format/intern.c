#include "format/intern.h"

#include <stdlib.h>
#include <string.h>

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

/* The agent interns a stack for each sample, and its libc compares a byte at a time. So these go by words,
 * the last of which may overlap the one before. */
static uint32_t
hash_bytes (const uint8_t *data, size_t size)
{
  const uint64_t multiplier = 0x9e3779b97f4a7c15u;
  uint64_t hash = size;

  for (size_t at = 0; at + 8 < size; at += 8)
    hash = (hash << 23 | hash >> 41) + plb_load_le64 (data + at) * multiplier;
  hash = (hash ^ (size >= 8 ? plb_load_le64 (data + size - 8) : plb_load_le (data, size) << 8)) * multiplier;
  return (uint32_t) ((hash ^ hash >> 32) * multiplier >> 32);
}

static bool
are_equal (const uint8_t *a, const uint8_t *b, size_t size)
{
  if (size < 8)
    return size == 0 || memcmp (a, b, size) == 0;

  uint64_t difference = plb_load_le64 (a + size - 8) ^ plb_load_le64 (b + size - 8);
  for (size_t at = 0; at + 8 < size; at += 8)
    difference |= plb_load_le64 (a + at) ^ plb_load_le64 (b + at);
  return difference == 0;
}

uint32_t
plb_intern (PlbInternTable *self, const void *data, size_t size)
{
  uint32_t hash = hash_bytes (data, size);
  PlbInternSlot *slot;

  if (self->count >= self->n_slots / 2 && !grow (self))
    self->entries.failed = true;
  if (self->entries.failed)
    return 0;

  for (uint32_t at = hash; (slot = &self->slots[at & (self->n_slots - 1)])->number != 0; at++)
    if (slot->hash == hash && slot->size == size && are_equal (self->entries.data + slot->offset, data, size))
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
