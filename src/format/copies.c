/* The payload is a block that holds the samples, as in PLB_CHUNK_SAMPLES, and then the rest of each row:
 *
 *   slot, kernel frames, machine, size        varints
 *   each of the machine's registers           signed, less that register in the slot's last row
 *   runs, until they make up `size`           a count of bytes kept, a count of new bytes, the new bytes
 *
 * A kept byte is the one at the same address in the slot's last row. A thread stays in one slot, and the
 * outer part of its stack seldom changes, so most bytes are kept. */
#include "format/copies.h"

#include <stdlib.h>

#define N_SLOTS 32
/* Bytes are compared this many at a time. */
#define GRAIN 32

static const struct
{
  size_t n_registers;
  size_t stack_pointer;
} machines[] = {
  [PLB_MACHINE_X86_64] = { 17, 7 },
  [PLB_MACHINE_AARCH64] = { 33, 31 },
  [PLB_MACHINE_ARM] = { 16, 13 },
};

typedef struct
{
  uint32_t owner;
  uint64_t registers[PLB_MAX_REGISTERS];
  uint64_t address;
  PlbBuffer bytes;
} Slot;

struct PlbCopyEncoder
{
  PlbEventEncoder *samples;
  PlbBuffer rest;
  PlbBuffer scratch;
  size_t n_claims;
  Slot slots[N_SLOTS];
};

PlbCopyEncoder *
plb_copy_encoder_new (void)
{
  PlbCopyEncoder *self = calloc (1, sizeof *self);

  if (self != NULL && (self->samples = plb_event_encoder_new ()) == NULL)
    {
      free (self);
      return NULL;
    }
  return self;
}

void
plb_copy_encoder_free (PlbCopyEncoder *self)
{
  if (self == NULL)
    return;
  plb_event_encoder_free (self->samples);
  plb_buffer_clear (&self->rest);
  plb_buffer_clear (&self->scratch);
  for (size_t i = 0; i < N_SLOTS; i++)
    plb_buffer_clear (&self->slots[i].bytes);
  free (self);
}

static Slot *
claim_slot (PlbCopyEncoder *self, uint32_t owner)
{
  for (size_t i = 0; i < self->n_claims && i < N_SLOTS; i++)
    if (self->slots[i].owner == owner)
      return &self->slots[i];

  Slot *slot = &self->slots[self->n_claims++ % N_SLOTS];
  slot->owner = owner;
  return slot;
}

/* Returns: (nullable): the slot's @size bytes at @address */
static const uint8_t *
find_kept (const Slot *slot, uint64_t address, uint64_t size)
{
  uint64_t offset = address - slot->address;

  return offset < slot->bytes.size && size <= slot->bytes.size - offset ? slot->bytes.data + offset : NULL;
}

static inline bool
is_kept (const Slot *slot, uint64_t address, const uint8_t *data)
{
  const uint8_t *old = find_kept (slot, address, GRAIN);
  uint64_t difference = 0;

  if (old == NULL)
    return false;
  for (size_t i = 0; i < GRAIN; i += sizeof difference)
    difference |= plb_load_le64 (old + i) ^ plb_load_le64 (data + i);
  return difference == 0;
}

static void
put_runs (PlbBuffer *out, const Slot *slot, uint64_t address, const uint8_t *data, size_t size)
{
  for (size_t at = 0; at < size;)
    {
      size_t start = at;

      while (size - at >= GRAIN && is_kept (slot, address + at, data + at))
        at += GRAIN;
      plb_buffer_put_varint (out, at - start);

      start = at;
      while (size - at >= GRAIN && !is_kept (slot, address + at, data + at))
        at += GRAIN;
      if (size - at < GRAIN)
        at = size;
      plb_buffer_put_varint (out, at - start);
      plb_buffer_put (out, data + start, at - start);
    }
}

void
plb_copy_encoder_add (PlbCopyEncoder *self, const PlbStackCopy *copy)
{
  Slot *slot = claim_slot (self, copy->sample.owner);
  uint64_t address = copy->registers[machines[copy->machine].stack_pointer];
  size_t size = copy->size < PLB_MAX_COPY_SIZE ? copy->size : PLB_MAX_COPY_SIZE;

  plb_event_encoder_add_sample (self->samples, &copy->sample);
  plb_buffer_put_varint (&self->rest, (size_t) (slot - self->slots));
  plb_buffer_put_varint (&self->rest, copy->n_kernel_frames);
  plb_buffer_put_varint (&self->rest, copy->machine);
  plb_buffer_put_varint (&self->rest, size);
  for (size_t i = 0; i < machines[copy->machine].n_registers; i++)
    {
      plb_buffer_put_signed (&self->rest, (int64_t) (copy->registers[i] - slot->registers[i]));
      slot->registers[i] = copy->registers[i];
    }
  put_runs (&self->rest, slot, address, copy->data, size);

  slot->address = address;
  plb_buffer_reset (&slot->bytes);
  plb_buffer_put (&slot->bytes, copy->data, size);
}

size_t
plb_copy_encoder_get_size (const PlbCopyEncoder *self)
{
  return plb_event_encoder_get_size (self->samples) + self->rest.size;
}

PlbExtent
plb_copy_encoder_finish (PlbCopyEncoder *self, PlbBuffer *out)
{
  PlbExtent extent = plb_event_encoder_finish (self->samples, &self->scratch);

  plb_buffer_put_block (out, &self->scratch);
  plb_buffer_put_block (out, &self->rest);
  plb_buffer_reset (&self->scratch);
  plb_buffer_reset (&self->rest);
  for (size_t i = 0; i < N_SLOTS; i++)
    {
      plb_buffer_reset (&self->slots[i].bytes);
      memset (self->slots[i].registers, 0, sizeof self->slots[i].registers);
    }
  self->n_claims = 0;
  return extent;
}

typedef struct
{
  PlbCursor rest;
  PlbBuffer spare;
  Slot slots[N_SLOTS];
  PlbCopyFunc func;
  void *user_data;
} Decoder;

static void
get_runs (Decoder *self, Slot *slot, uint64_t address, size_t size)
{
  PlbBuffer bytes = self->spare;

  plb_buffer_reset (&bytes);
  while (bytes.size < size && !self->rest.failed)
    {
      uint64_t n_kept = plb_cursor_varint (&self->rest);
      const uint8_t *kept = find_kept (slot, address + bytes.size, n_kept);
      PlbCursor fresh = plb_cursor_block (&self->rest);

      if (kept != NULL)
        plb_buffer_put (&bytes, kept, (size_t) n_kept);
      plb_buffer_put (&bytes, fresh.at, fresh.left);
      if ((kept == NULL && n_kept > 0) || bytes.size > size || bytes.failed)
        plb_cursor_fail (&self->rest);
    }
  self->spare = slot->bytes;
  slot->bytes = bytes;
  slot->address = address;
}

static void
on_sample (const PlbSample *sample, void *user_data)
{
  Decoder *self = user_data;
  uint64_t index = plb_cursor_varint (&self->rest);
  uint64_t n_kernel_frames = plb_cursor_varint (&self->rest);
  uint64_t machine = plb_cursor_varint (&self->rest);
  uint64_t size = plb_cursor_varint (&self->rest);

  if (index >= N_SLOTS || n_kernel_frames > sample->stack.depth || machine > PLB_MACHINE_ARM
      || size > PLB_MAX_COPY_SIZE)
    {
      plb_cursor_fail (&self->rest);
      return;
    }

  Slot *slot = &self->slots[index];
  PlbStackCopy copy = {
    .sample = *sample,
    .n_kernel_frames = (size_t) n_kernel_frames,
    .machine = (PlbMachine) machine,
    .size = (size_t) size,
  };

  for (size_t i = 0; i < machines[machine].n_registers; i++)
    copy.registers[i] = slot->registers[i] += (uint64_t) plb_cursor_signed (&self->rest);
  get_runs (self, slot, copy.registers[machines[machine].stack_pointer], copy.size);
  copy.data = slot->bytes.data;
  if (!self->rest.failed)
    self->func (&copy, self->user_data);
}

bool
plb_copies_decode (const uint8_t *data, size_t size, PlbCopyFunc func, void *user_data)
{
  PlbCursor in = plb_cursor_over (data, size);
  PlbCursor samples = plb_cursor_block (&in);
  Decoder self = { .rest = plb_cursor_block (&in), .func = func, .user_data = user_data };
  bool is_whole = !in.failed && plb_samples_decode (samples.at, samples.left, on_sample, &self);

  plb_buffer_clear (&self.spare);
  for (size_t i = 0; i < N_SLOTS; i++)
    plb_buffer_clear (&self.slots[i].bytes);
  return is_whole && !self.rest.failed;
}

bool
plb_copies_decode_samples (const uint8_t *data, size_t size, PlbSampleFunc func, void *user_data)
{
  PlbCursor in = plb_cursor_over (data, size);
  PlbCursor samples = plb_cursor_block (&in);

  return !in.failed && plb_samples_decode (samples.at, samples.left, func, user_data);
}
