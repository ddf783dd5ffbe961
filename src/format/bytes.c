#include "format/bytes.h"

#include <stdlib.h>
#include <string.h>

#define VARINT_MAX_SIZE 10
#define COPY_STEP 16
#define MAX_SHORT_COPY 1024

void
plb_buffer_clear (PlbBuffer *self)
{
  free (self->data);
  *self = (PlbBuffer){ 0 };
}

void
plb_buffer_reset (PlbBuffer *self)
{
  self->size = 0;
  self->failed = false;
}

static bool
reserve (PlbBuffer *self, size_t size)
{
  if (self->failed)
    return false;
  if (self->data != NULL && size <= self->capacity - self->size)
    return true;

  size_t capacity = self->capacity > 0 ? self->capacity : 32;
  while (capacity - self->size < size && capacity <= SIZE_MAX / 2)
    capacity *= 2;

  uint8_t *data = capacity - self->size >= size ? realloc (self->data, capacity) : NULL;
  if (data == NULL)
    {
      self->failed = true;
      return false;
    }
  self->data = data;
  self->capacity = capacity;
  return true;
}

uint8_t *
plb_buffer_grow (PlbBuffer *self, size_t size)
{
  if (!reserve (self, size))
    return NULL;
  self->size += size;
  return self->data + self->size - size;
}

void
plb_buffer_consume (PlbBuffer *self, size_t size)
{
  if (size >= self->size)
    self->size = 0;
  else
    {
      self->size -= size;
      memmove (self->data, self->data + size, self->size);
    }
}

void
plb_buffer_put (PlbBuffer *self, const void *data, size_t size)
{
  uint8_t *at = size > 0 ? plb_buffer_grow (self, size) : NULL;

  if (at == NULL)
    return;
  if (size < COPY_STEP || size > MAX_SHORT_COPY)
    {
      memcpy (at, data, size);
      return;
    }

  /* musl's memcpy takes longer to get going than a stack takes to copy. */
  for (size_t done = 0; done + COPY_STEP < size; done += COPY_STEP)
    memcpy (at + done, (const uint8_t *) data + done, COPY_STEP);
  memcpy (at + size - COPY_STEP, (const uint8_t *) data + size - COPY_STEP, COPY_STEP);
}

/* Writes up to VARINT_MAX_SIZE bytes, whatever the length. As in decoding, a loop would mispredict.
 * Returns: the end of the varint */
static inline uint8_t *
store_varint (uint8_t *at, uint64_t value)
{
  if (value >> 56 != 0)
    {
      for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t) (value | 0x80);
      *at = (uint8_t) value;
      return at + 1;
    }

  unsigned last = (unsigned) (63 - __builtin_clzll (value | 1)) / 7;
  uint64_t bits = (value & 0x000000000fffffffu) | (value & 0x00fffffff0000000u) << 4;

  bits = (bits & 0x00003fff00003fffu) | (bits & 0x0fffc0000fffc000u) << 2;
  bits = (bits & 0x007f007f007f007fu) | (bits & 0x3f803f803f803f80u) << 1;
  bits |= 0x8080808080808080u & ((UINT64_C (1) << 8 * last) - 1);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  bits = __builtin_bswap64 (bits);
#endif
  memcpy (at, &bits, sizeof bits);
  return at + last + 1;
}

static inline uint64_t
zigzag (uint64_t value)
{
  return value << 1 ^ (0 - (value >> 63));
}

void
plb_buffer_put_varint (PlbBuffer *self, uint64_t value)
{
  if ((self->failed || self->capacity - self->size < VARINT_MAX_SIZE) && !reserve (self, VARINT_MAX_SIZE))
    return;
  if (value < 0x80)
    self->data[self->size++] = (uint8_t) value;
  else
    self->size = (size_t) (store_varint (self->data + self->size, value) - self->data);
}

void
plb_buffer_put_signed (PlbBuffer *self, int64_t value)
{
  plb_buffer_put_varint (self, zigzag ((uint64_t) value));
}

void
plb_buffer_put_deltas (PlbBuffer *self, const uint64_t *values, size_t count)
{
  if (!reserve (self, count * VARINT_MAX_SIZE))
    return;

  uint8_t *at = self->data + self->size;
  uint64_t last = 0;

  for (size_t i = 0; i < count; last = values[i++])
    at = store_varint (at, zigzag (values[i] - last));
  self->size = (size_t) (at - self->data);
}

void
plb_buffer_put_double (PlbBuffer *self, double value)
{
  uint8_t *at = plb_buffer_grow (self, sizeof value);
  uint64_t bits;

  memcpy (&bits, &value, sizeof bits);
  if (at != NULL)
    plb_store_le (at, bits, sizeof bits);
}

void
plb_buffer_put_string (PlbBuffer *self, const char *text)
{
  size_t size = strlen (text) + 1;

  plb_buffer_put_varint (self, size);
  plb_buffer_put (self, text, size);
}

void
plb_buffer_put_block (PlbBuffer *self, const PlbBuffer *block)
{
  self->failed |= block->failed;
  plb_buffer_put_varint (self, block->size);
  plb_buffer_put (self, block->data, block->size);
}

uint64_t
plb_cursor_long_varint (PlbCursor *self)
{
  uint64_t value = 0;

  for (unsigned shift = 0; shift < 64 && self->left > 0; shift += 7)
    {
      uint8_t byte = *self->at++;

      self->left--;
      value |= (uint64_t) (byte & 0x7f) << shift;
      if (byte < 0x80)
        return value;
    }
  plb_cursor_fail (self);
  return 0;
}

void
plb_store_le (uint8_t *at, uint64_t value, size_t size)
{
  for (size_t i = 0; i < size; i++)
    at[i] = (uint8_t) (value >> (8 * i));
}

uint64_t
plb_load_le (const uint8_t *at, size_t size)
{
  uint64_t value = 0;

  for (size_t i = 0; i < size; i++)
    value |= (uint64_t) at[i] << (8 * i);
  return value;
}
