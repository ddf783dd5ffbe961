/* Samples whose stacks are yet to be unwound, and the real mappings that the unwinder needs for them. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/builder/builder-private.h"

#define CHUNK_SIZE (1u << 20)
#define MAX_MAPPINGS (1u << 20)

void
plb_builder_map_code (PlbBuilder *self, const PlbMappingRecord *mapping)
{
  PlbMappingRecord kept = *mapping;

  if (self->mappings == NULL)
    self->mappings = g_array_new (FALSE, FALSE, sizeof kept);
  if (self->mappings->len >= MAX_MAPPINGS)
    {
      plb_builder_skip (self, _ ("mappings of code past the limit"), 1);
      return;
    }
  kept.path = plb_builder_keep (self, mapping->path);
  kept.build_id = plb_builder_keep (self, mapping->build_id);
  g_array_append_val (self->mappings, kept);
}

void
plb_copy_pack (PlbBuffer *out, const PlbStackCopy *copy)
{
  gsize size = MIN (copy->size, PLB_MAX_COPY_SIZE);

  plb_buffer_put_varint (out, copy->n_kernel_frames);
  plb_buffer_put_varint (out, copy->machine);
  plb_buffer_put (out, copy->registers, sizeof copy->registers);
  plb_buffer_put_varint (out, size);
  plb_buffer_put (out, copy->data, size);
}

static void
write_mappings (PlbBuilder *self)
{
  for (guint i = 0; self->mappings != NULL && i < self->mappings->len; i++)
    {
      PlbMappingRecord mapping = g_array_index (self->mappings, PlbMappingRecord, i);

      mapping.start_ns = plb_builder_shift (self, mapping.start_ns);
      plb_builder_write_record (self, &(PlbRecord){ PLB_RECORD_MAPPING, .mapping = mapping });
    }
  g_clear_pointer (&self->mappings, g_array_unref);
}

void
plb_builder_write_copy (PlbBuilder *self, PlbSample sample, PlbCursor packed)
{
  PlbStackCopy copy = { sample };

  copy.sample.time_ns = plb_builder_shift (self, sample.time_ns);
  copy.n_kernel_frames = plb_cursor_varint (&packed);
  copy.machine = (PlbMachine) plb_cursor_varint (&packed);

  const guint8 *registers = plb_cursor_take (&packed, sizeof copy.registers);
  PlbCursor data = plb_cursor_block (&packed);

  if (registers == NULL || copy.n_kernel_frames > sample.stack.depth)
    return;
  memcpy (copy.registers, registers, sizeof copy.registers);
  copy.data = data.at;
  copy.size = data.left;

  write_mappings (self);
  if (self->copies == NULL && (self->copies = plb_copy_encoder_new ()) == NULL)
    g_error ("out of memory");
  plb_copy_encoder_add (self->copies, &copy);
  if (plb_copy_encoder_get_size (self->copies) >= CHUNK_SIZE)
    plb_builder_send_copies (self);
}

void
plb_builder_send_copies (PlbBuilder *self)
{
  if (self->copies != NULL && plb_copy_encoder_get_size (self->copies) > 0)
    plb_builder_send (self, PLB_CHUNK_COPIES, plb_copy_encoder_finish (self->copies, &self->payload));
}
