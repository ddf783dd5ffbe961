/* Writing protobuf by field number, for made-up traces. */
#pragma once

#include <glib.h>

#include "format/bytes.h"

static inline void
plb_wire_put_number (PlbBuffer *out, guint number, gint64 value)
{
  plb_buffer_put_varint (out, number << 3);
  plb_buffer_put_varint (out, (guint64) value);
}

static inline void
plb_wire_put_text (PlbBuffer *out, guint number, const char *text)
{
  plb_buffer_put_varint (out, number << 3 | 2);
  plb_buffer_put_varint (out, strlen (text));
  plb_buffer_put (out, text, strlen (text));
}

/* Leaves @block empty. */
static inline void
plb_wire_move_block (PlbBuffer *out, guint number, PlbBuffer *block)
{
  plb_buffer_put_varint (out, number << 3 | 2);
  plb_buffer_put_block (out, block);
  plb_buffer_reset (block);
}
