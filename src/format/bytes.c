#include "format/bytes.h"

#include <stdlib.h>
#include <string.h>

#define VARINT_MAX_SIZE 10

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

  if (at != NULL)
    memcpy (at, data, size);
}

void
plb_buffer_put_varint (PlbBuffer *self, uint64_t value)
{
  if (!reserve (self, VARINT_MAX_SIZE))
    return;

  uint8_t *at = self->data + self->size;
  for (; value >= 0x80; value >>= 7)
    *at++ = (uint8_t) (value | 0x80);
  *at++ = (uint8_t) value;
  self->size = (size_t) (at - self->data);
}

void
plb_buffer_put_signed (PlbBuffer *self, int64_t value)
{
  plb_buffer_put_varint (self, ((uint64_t) value << 1) ^ (value < 0 ? UINT64_MAX : 0));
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
plb_buffer_put_block (PlbBuffer *self, const PlbBuffer *block)
{
  self->failed |= block->failed;
  plb_buffer_put_varint (self, block->size);
  plb_buffer_put (self, block->data, block->size);
}

PlbCursor
plb_cursor_over (const void *data, size_t size)
{
  return (PlbCursor){ .at = data, .left = size };
}

static void
fail (PlbCursor *self)
{
  self->failed = true;
  self->left = 0;
}

const uint8_t *
plb_cursor_take (PlbCursor *self, uint64_t size)
{
  const uint8_t *at = self->at;

  if (self->failed || size > self->left)
    {
      fail (self);
      return NULL;
    }
  if (size > 0)
    self->at += size;
  self->left -= (size_t) size;
  return at;
}

uint64_t
plb_cursor_varint (PlbCursor *self)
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
  fail (self);
  return 0;
}

int64_t
plb_cursor_signed (PlbCursor *self)
{
  uint64_t value = plb_cursor_varint (self);

  return (int64_t) ((value >> 1) ^ ((value & 1) != 0 ? UINT64_MAX : 0));
}

double
plb_cursor_double (PlbCursor *self)
{
  const uint8_t *at = plb_cursor_take (self, sizeof (double));
  uint64_t bits = at != NULL ? plb_load_le (at, sizeof bits) : 0;
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

PlbCursor
plb_cursor_block (PlbCursor *self)
{
  uint64_t size = plb_cursor_varint (self);
  const uint8_t *at = plb_cursor_take (self, size);

  return self->failed ? (PlbCursor){ .failed = true } : plb_cursor_over (at, (size_t) size);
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
