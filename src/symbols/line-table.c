#include "symbols/line-table.h"

#include <dwarf.h>

#include "format/bytes.h"

typedef struct
{
  guint instruction_size;
  int line_base;
  guint line_range;
  guint opcode_base;
  const guint8 *n_operands; /* of each standard opcode, from 1 */
} Header;

typedef struct
{
  GArray *rows;
  guint first; /* the row that the sequence began with */
  gboolean is_dropped;
  guint64 address;
  guint file;
  guint line;
} Machine;

static guint64
take_fixed (PlbCursor *in, gsize size)
{
  const guint8 *at = plb_cursor_take (in, size);

  return at != NULL && size <= 8 ? plb_load_le (at, size) : 0;
}

static guint
take_signed (PlbCursor *in)
{
  gsize before = in->left;
  guint value = 0;

  for (guint shift = 0, byte = 0x80; (byte & 0x80) != 0 && before > 0; shift += 7)
    {
      byte = (guint) take_fixed (in, 1);
      if (shift < 32)
        value |= ((byte & 0xc0) == 0x40 ? byte | ~0x7fu : byte & 0x7f) << shift;
    }
  return value;
}

/* Leaves @in over the program alone. */
static gboolean
read_header (PlbCursor *in, Header *out)
{
  guint64 length = take_fixed (in, 4);
  gsize offset_size = length == G_MAXUINT32 ? 8 : 4;

  length = offset_size == 8 ? take_fixed (in, 8) : length;
  in->left = MIN (in->left, length);

  guint64 version = take_fixed (in, 2);
  plb_cursor_take (in, version >= 5 ? 2 : 0);
  length = take_fixed (in, offset_size);

  const guint8 *start = plb_cursor_take (in, length);
  PlbCursor fields = plb_cursor_over (start, in->failed ? 0 : length);
  out->instruction_size = (guint) take_fixed (&fields, 1);
  plb_cursor_take (&fields, version >= 4 ? 2 : 1);
  out->line_base = (int) (take_fixed (&fields, 1) ^ 0x80) - 0x80;
  out->line_range = (guint) take_fixed (&fields, 1);
  out->opcode_base = (guint) take_fixed (&fields, 1);
  out->n_operands = plb_cursor_take (&fields, out->opcode_base - 1);
  return !fields.failed && version >= 2 && version <= 5 && out->line_range != 0;
}

/* A row lasts until the next. Of several at one address, the last counts. */
static void
end_row (Machine *self)
{
  PlbLineRow *last
      = self->rows->len > self->first ? &g_array_index (self->rows, PlbLineRow, self->rows->len - 1) : NULL;

  if (last != NULL && last->span.start < self->address)
    last->span.end = self->address;
  else if (last != NULL)
    g_array_set_size (self->rows, self->rows->len - 1);
}

static void
add_row (Machine *self)
{
  if (self->is_dropped)
    return;
  end_row (self);
  g_array_append_vals (self->rows, &(PlbLineRow){ { self->address, self->address }, self->file, self->line },
                       1);
}

static void
run_extended (Machine *self, PlbCursor operation)
{
  guint64 opcode = take_fixed (&operation, 1);

  if (opcode == DW_LNE_end_sequence)
    {
      end_row (self);
      *self = (Machine){ self->rows, self->rows->len, .file = 1, .line = 1 };
    }
  else if (opcode == DW_LNE_set_address)
    {
      self->address = take_fixed (&operation, operation.left);
      self->is_dropped |= self->address == 0;
    }
}

static void
run_standard (Machine *self, const Header *header, guint opcode, PlbCursor *in)
{
  switch (opcode)
    {
    case DW_LNS_copy:
      add_row (self);
      break;
    case DW_LNS_advance_pc:
      self->address += plb_cursor_varint (in) * header->instruction_size;
      break;
    case DW_LNS_advance_line:
      self->line += take_signed (in);
      break;
    case DW_LNS_set_file:
      self->file = (guint) plb_cursor_varint (in);
      break;
    case DW_LNS_const_add_pc:
      self->address
          += (guint64) ((255 - header->opcode_base) / header->line_range) * header->instruction_size;
      break;
    case DW_LNS_fixed_advance_pc:
      self->address += take_fixed (in, 2);
      break;
    default:
      for (guint i = 0; i < header->n_operands[opcode - 1]; i++)
        plb_cursor_varint (in);
      break;
    }
}

GArray *
plb_line_table_read (const guint8 *section, gsize size, guint64 offset)
{
  Machine machine = { g_array_new (FALSE, FALSE, sizeof (PlbLineRow)), .file = 1, .line = 1 };
  PlbCursor in = plb_cursor_over (section, size);
  Header header;

  plb_cursor_take (&in, offset);
  for (gboolean is_sound = read_header (&in, &header); is_sound && in.left > 0;)
    {
      guint opcode = *plb_cursor_take (&in, 1);

      if (opcode >= header.opcode_base)
        {
          guint step = opcode - header.opcode_base;

          machine.address += (guint64) (step / header.line_range) * header.instruction_size;
          machine.line += (guint) header.line_base + step % header.line_range;
          add_row (&machine);
        }
      else if (opcode == 0)
        run_extended (&machine, plb_cursor_block (&in));
      else
        run_standard (&machine, &header, opcode, &in);
    }
  plb_spans_sort (machine.rows);
  return machine.rows;
}
