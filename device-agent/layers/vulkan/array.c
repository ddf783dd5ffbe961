#include "layers/vulkan/array.h"

#define MAX_SIZE ((size_t) 64 << 20)

bool
plb_array_reserve (PlbArray *self, size_t size)
{
  size_t capacity;
  char *data;

  if (size <= self->capacity - self->size)
    return true;
  if (size > MAX_SIZE - self->size)
    return false;
  for (capacity = 256; capacity < self->size + size;)
    capacity *= 2;
  if ((data = realloc (self->data, capacity)) == NULL)
    return false;
  self->data = data;
  self->capacity = capacity;
  return true;
}

bool
plb_array_append (PlbArray *self, const void *data, size_t size)
{
  if (!plb_array_reserve (self, size))
    return false;
  if (size > 0)
    memcpy (self->data + self->size, data, size);
  self->size += size;
  return true;
}

void
plb_array_clear (PlbArray *self)
{
  free (self->data);
  *self = (PlbArray){ 0 };
}

size_t
plb_text_measure (const char *text, size_t limit)
{
  size_t length = strnlen (text, limit);

  while (length > 0 && (text[length] & 0xc0) == 0x80)
    length--;
  return length;
}

uint32_t
plb_text_add (PlbArray *self, const char *text)
{
  size_t start = self->size;
  size_t length = text != NULL ? plb_text_measure (text, PLB_MAX_TEXT) : 0;

  if (length == 0 || !plb_array_reserve (self, length + 1))
    return 0;
  memcpy (self->data + start, text, length);
  self->data[start + length] = '\0';
  self->size += length + 1;
  return (uint32_t) start + 1;
}
