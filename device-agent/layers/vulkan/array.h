/* Growing arrays, measured in bytes. All zeros are an empty one. Running out of memory is never fatal here:
 * the program may well outlive it. */
#pragma once

#include "layers/libc/libc.h"

typedef struct
{
  char *data;
  size_t size;
  size_t capacity;
} PlbArray;

#define PLB_ARRAY_BEGIN(array, Type) ((Type *) (array)->data)
#define PLB_ARRAY_COUNT(array, Type) ((array)->size / sizeof (Type))

/* Makes room for @size more bytes. */
bool plb_array_reserve (PlbArray *self, size_t size);
bool plb_array_append (PlbArray *self, const void *data, size_t size);
void plb_array_clear (PlbArray *self);

/* An array may hold strings, each known by a number; 0 stands for none. Long ones are cut. */
#define PLB_MAX_TEXT 255
uint32_t plb_text_add (PlbArray *self, const char *text);
/* Returns: the length of as many whole characters of @text as fit in @limit bytes */
size_t plb_text_measure (const char *text, size_t limit);

static inline const char *
plb_text_get (const PlbArray *self, uint32_t number)
{
  return number != 0 ? self->data + number - 1 : NULL;
}
