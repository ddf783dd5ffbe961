/* Little-endian and varint coding. A buffer or cursor remembers its first failure and does nothing after
 * it, so callers check once, at the end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A growing run of bytes. All zeros is a valid, empty buffer. */
typedef struct
{
  uint8_t *data;
  size_t size;
  size_t capacity;
  bool failed; /* memory ran out */
} PlbBuffer;

void plb_buffer_clear (PlbBuffer *self);
/* Empties the buffer and forgets a failure, but keeps its memory. */
void plb_buffer_reset (PlbBuffer *self);
/* Returns: @size new, unset bytes at the end, or NULL on failure */
uint8_t *plb_buffer_grow (PlbBuffer *self, size_t size);
/* Removes the first @size bytes. */
void plb_buffer_consume (PlbBuffer *self, size_t size);
void plb_buffer_put (PlbBuffer *self, const void *data, size_t size);
void plb_buffer_put_varint (PlbBuffer *self, uint64_t value);
void plb_buffer_put_signed (PlbBuffer *self, int64_t value);
void plb_buffer_put_double (PlbBuffer *self, double value);
/* Writes the length of @block, then its bytes. A failed block fails @self. */
void plb_buffer_put_block (PlbBuffer *self, const PlbBuffer *block);

/* A read position in untrusted bytes. After a failure every read gives 0. */
typedef struct
{
  const uint8_t *at;
  size_t left;
  bool failed;
} PlbCursor;

PlbCursor plb_cursor_over (const void *data, size_t size);
/* Returns: the next @size bytes, or NULL on failure */
const uint8_t *plb_cursor_take (PlbCursor *self, uint64_t size);
uint64_t plb_cursor_varint (PlbCursor *self);
int64_t plb_cursor_signed (PlbCursor *self);
double plb_cursor_double (PlbCursor *self);
PlbCursor plb_cursor_block (PlbCursor *self);

void plb_store_le (uint8_t *at, uint64_t value, size_t size);
uint64_t plb_load_le (const uint8_t *at, size_t size);

/* Delta coding wraps around, so that every int64 survives it. */
static inline int64_t
plb_wrapping_add (int64_t a, int64_t b)
{
  return (int64_t) ((uint64_t) a + (uint64_t) b);
}

static inline int64_t
plb_wrapping_sub (int64_t a, int64_t b)
{
  return (int64_t) ((uint64_t) a - (uint64_t) b);
}
