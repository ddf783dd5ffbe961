/* Protobuf's wire format: fields in place, and whole messages in an arena. */
#pragma once

#include <glib.h>
#include <protobuf-c/protobuf-c.h>

#include "format/bytes.h"

typedef struct
{
  guint number;
  ProtobufCWireType type;
  guint64 value; /* a number's, or the length */
  PlbCursor bytes;
} PfField;

/* Returns: FALSE at the end, or having failed @in */
static inline gboolean
plb_pf_next_field (PlbCursor *in, PfField *out)
{
  if (in->left == 0)
    return FALSE;

  guint64 tag = plb_cursor_varint (in);
  *out = (PfField){ (guint) (tag >> 3), (ProtobufCWireType) (tag & 7) };
  if (out->number == 0 || tag > G_MAXUINT32)
    plb_cursor_fail (in);
  if (out->type == PROTOBUF_C_WIRE_TYPE_VARINT)
    out->value = plb_cursor_varint (in);
  else if (out->type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
    {
      out->value = plb_cursor_varint (in);
      out->bytes = plb_cursor_over (plb_cursor_take (in, out->value), (size_t) out->value);
    }
  else if (out->type == PROTOBUF_C_WIRE_TYPE_64BIT || out->type == PROTOBUF_C_WIRE_TYPE_32BIT)
    plb_cursor_take (in, out->type == PROTOBUF_C_WIRE_TYPE_64BIT ? 8 : 4);
  else
    plb_cursor_fail (in);
  return !in->failed;
}

/* Memory that is given back all at once. All zeros is an empty one. */
typedef struct
{
  GSList *blocks; /* the latest first */
  guint8 *at;
  gsize left;
  gsize used;
  gsize allowed; /* while unpacking */
} PfArena;

void plb_pf_arena_clear (PfArena *self);
/* Keeps one block. */
void plb_pf_arena_reset (PfArena *self);
gpointer plb_pf_arena_alloc (PfArena *self, gsize size);
char *plb_pf_arena_printf (PfArena *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Returns: (nullable): NULL if it is malformed, or would take far more memory than a real one of its size */
gpointer plb_pf_arena_unpack (PfArena *self, const ProtobufCMessageDescriptor *type, PlbCursor bytes);

/* Sets an optional number of a message. */
#define PF_SET(message, field, number) ((message).has_##field = TRUE, (message).field = (number))
