/* Little-endian and varint coding. A buffer or cursor remembers its first failure and does nothing after
 * it, so callers check once, at the end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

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
/* Writes each value, signed, less the one before it. */
void plb_buffer_put_deltas (PlbBuffer *self, const uint64_t *values, size_t count);
void plb_buffer_put_double (PlbBuffer *self, double value);
/* Writes the length of @block, then its bytes. A failed block fails @self. */
void plb_buffer_put_block (PlbBuffer *self, const PlbBuffer *block);
/* Writes @text, with its NUL, as a block. */
void plb_buffer_put_string (PlbBuffer *self, const char *text);

/* A read position in untrusted bytes. After a failure every read gives 0. */
typedef struct
{
  const uint8_t *at;
  size_t left;
  bool failed;
} PlbCursor;

static inline PlbCursor
plb_cursor_over (const void *data, size_t size)
{
  return (PlbCursor){ .at = data, .left = size };
}

static inline void
plb_cursor_fail (PlbCursor *self)
{
  self->failed = true;
  self->left = 0;
}

/* Returns: the next @size bytes, or NULL on failure */
static inline const uint8_t *
plb_cursor_take (PlbCursor *self, uint64_t size)
{
  const uint8_t *at = self->at;

  if (self->failed || size > self->left)
    {
      plb_cursor_fail (self);
      return NULL;
    }
  if (size > 0)
    self->at += size;
  self->left -= (size_t) size;
  return at;
}

/* plb_cursor_varint() for any length, and near the end. */
uint64_t plb_cursor_long_varint (PlbCursor *self);

void plb_store_le (uint8_t *at, uint64_t value, size_t size);
uint64_t plb_load_le (const uint8_t *at, size_t size);

static inline uint64_t
plb_load_le64 (const uint8_t *at)
{
  uint64_t value;

  memcpy (&value, at, sizeof value);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  value = __builtin_bswap64 (value);
#endif
  return value;
}

/* Decoding spends most of its time here, and a loop over the bytes mispredicts at every change of length. */
static inline uint64_t
plb_cursor_varint (PlbCursor *self)
{
  uint64_t bits = self->left >= sizeof bits ? plb_load_le64 (self->at) : UINT64_MAX;
  uint64_t ends = ~bits & 0x8080808080808080u;

  if (ends == 0)
    {
      /* A copy, so that the caller's cursor can stay in registers. */
      PlbCursor copy = { self->at, self->left, self->failed };

      bits = plb_cursor_long_varint (&copy);
      self->at = copy.at;
      self->left = copy.left;
      self->failed = copy.failed;
      return bits;
    }

  size_t size = (size_t) (__builtin_ctzll (ends) + 1) / 8;
  self->at += size;
  self->left -= size;
  bits &= ends ^ (ends - 1);
  bits = (bits & 0x007f007f007f007fu) | (bits & 0x7f007f007f007f00u) >> 1;
  bits = (bits & 0x00003fff00003fffu) | (bits & 0x3fff00003fff0000u) >> 2;
  return (bits & 0x000000000fffffffu) | (bits & 0x0fffffff00000000u) >> 4;
}

static inline int64_t
plb_cursor_signed (PlbCursor *self)
{
  uint64_t value = plb_cursor_varint (self);

  return (int64_t) ((value >> 1) ^ (0 - (value & 1)));
}

static inline double
plb_cursor_double (PlbCursor *self)
{
  const uint8_t *at = plb_cursor_take (self, sizeof (double));
  uint64_t bits = at != NULL ? plb_load_le64 (at) : 0;
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

static inline PlbCursor
plb_cursor_block (PlbCursor *self)
{
  uint64_t size = plb_cursor_varint (self);
  const uint8_t *at = plb_cursor_take (self, size);

  return self->failed ? (PlbCursor){ .failed = true } : plb_cursor_over (at, (size_t) size);
}

/* Returns: what plb_buffer_put_string() wrote, in place; "" on failure */
static inline const char *
plb_cursor_string (PlbCursor *self)
{
  PlbCursor text = plb_cursor_block (self);

  if (text.left > 0 && text.at[text.left - 1] == '\0')
    return (const char *) text.at;
  plb_cursor_fail (self);
  return "";
}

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
