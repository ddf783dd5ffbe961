#include "exchange/perfetto/wire.h"

#define BLOCK_SIZE (64u << 10)
#define MAX_UNPACKED (128u << 20)
/* Two bytes can stand for a whole, empty message. */
#define MAX_GROWTH 256

void
plb_pf_arena_clear (PfArena *self)
{
  g_slist_free_full (self->blocks, g_free);
  *self = (PfArena){ 0 };
}

void
plb_pf_arena_reset (PfArena *self)
{
  if (self->used > BLOCK_SIZE)
    plb_pf_arena_clear (self);
  else if (self->blocks != NULL)
    *self = (PfArena){ self->blocks, self->blocks->data, BLOCK_SIZE };
}

gpointer
plb_pf_arena_alloc (PfArena *self, gsize size)
{
  size = (size | 7) + 1;
  if (size > self->left)
    {
      self->left = MAX (size, BLOCK_SIZE);
      self->at = g_malloc (self->left);
      self->blocks = g_slist_prepend (self->blocks, self->at);
    }
  self->at += size;
  self->left -= size;
  self->used += size;
  return self->at - size;
}

char *
plb_pf_arena_printf (PfArena *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  gsize size = strlen (text) + 1;
  return memcpy (plb_pf_arena_alloc (self, size), text, size);
}

static void *
allocate (void *data, size_t size)
{
  PfArena *self = data;

  return self->used + size <= self->allowed ? plb_pf_arena_alloc (self, size) : NULL;
}

static void
keep (void *data, void *pointer)
{
}

gpointer
plb_pf_arena_unpack (PfArena *self, const ProtobufCMessageDescriptor *type, PlbCursor bytes)
{
  self->allowed
      = MIN (self->used + 4096 + MIN (bytes.left, MAX_UNPACKED / MAX_GROWTH) * MAX_GROWTH, MAX_UNPACKED);
  return protobuf_c_message_unpack (type, &(ProtobufCAllocator){ allocate, keep, self }, bytes.left,
                                    bytes.at);
}
