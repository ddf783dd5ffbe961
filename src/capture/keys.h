/* Keys for hash tables. */
#pragma once

#include "capture/images.h"

/* For 64-bit numbers. GLib's own looks at the low half alone, which streams share. */
static inline guint
plb_hash_key (gconstpointer key)
{
  guint64 value = *(const guint64 *) key;

  return (guint) (value ^ (value >> 32) * 0x9e3779b1u);
}

static inline guint
plb_frame_hash (gconstpointer key)
{
  const PlbFrame *frame = key;

  return plb_hash_key (&frame->offset) + g_direct_hash (frame->image) * 0x9e3779b1u;
}

static inline gboolean
plb_frame_equal (gconstpointer a, gconstpointer b)
{
  const PlbFrame *first = a;
  const PlbFrame *second = b;

  return first->image == second->image && first->offset == second->offset;
}
