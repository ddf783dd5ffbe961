/* Finding the packets in a file, and in compressed packets. */
#include "config.h"

#include <glib/gi18n.h>
#include <zstd.h>

#include "exchange/perfetto/reader-private.h"

#define MAX_HEADER_SIZE 11
#define MAX_FIELDS 64
#define MAX_NESTING 2
/* All compressed packets together may give one of the largest size, and this many times the file. */
#define MAX_INFLATION 200
#define INFLATE_STEP (256u << 10)
/* Text or damage passes for one packet now and then, but not for this many in a row. */
#define PACKETS_TO_TRUST 3
#define MAX_TRUSTED_SIZE (1u << 20)
#define PACKETS_PER_CHECK 4096

static gboolean
is_number_field (guint number)
{
  return number == PF_TIMESTAMP || number == PF_SEQUENCE || number == PF_SEQUENCE_FLAGS
         || number == PF_STATE_CLEARED || number == PF_PREVIOUS_DROPPED || number == PF_CLOCK_ID
         || number == PF_MACHINE;
}

static gboolean
take_number (PfPacket *packet, const PfField *field)
{
  if (field->number == PF_TIMESTAMP)
    {
      packet->has_timestamp = TRUE;
      packet->timestamp = field->value;
    }
  else if (field->number == PF_SEQUENCE)
    packet->sequence = (guint32) field->value;
  else if (field->number == PF_SEQUENCE_FLAGS)
    packet->flags |= (guint) field->value;
  else if (field->number == PF_STATE_CLEARED)
    packet->flags |= field->value != 0 ? PF_CLEARS_STATE : 0;
  else if (field->number == PF_PREVIOUS_DROPPED)
    packet->follows_loss = field->value != 0;
  else if (field->number == PF_CLOCK_ID)
    packet->clock = (guint) field->value;
  else if (field->number == PF_MACHINE)
    packet->machine = (guint32) field->value;
  else
    return plb_pf_name_payload (field->number) == NULL;
  return TRUE;
}

static gboolean
take_bytes (PfPacket *packet, const PfField *field)
{
  if (field->number == PF_INTERNED_DATA)
    packet->interned = field->bytes;
  else if (field->number == PF_DEFAULTS)
    packet->defaults = field->bytes;
  else if (field->number == PF_EXTRA)
    packet->extra = field->bytes;
  else if (packet->field == 0 || plb_pf_name_payload (field->number) != NULL)
    {
      packet->field = field->number;
      packet->payload = field->bytes;
    }
  return !is_number_field (field->number);
}

/* Returns: FALSE if it is no packet */
static gboolean
parse (PlbCursor in, PfPacket *packet)
{
  PfField field;

  *packet = (PfPacket){ 0 };
  for (guint count = 0; plb_pf_next_field (&in, &field); count++)
    if (count == MAX_FIELDS
        || !(field.type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED ? take_bytes : take_number) (packet, &field))
      return FALSE;
  return !in.failed;
}

/* Returns: the size of the packet at @in, which moves past its header; or G_MAXUINT64 */
static guint64
read_header (PlbCursor *in)
{
  const guint8 *tag = plb_cursor_take (in, 1);
  guint64 size = plb_cursor_varint (in);

  return in->failed || *tag != PF_PACKET_TAG ? G_MAXUINT64 : size;
}

/* Whether the start of a packet leads up to a payload that it has no room for. */
static gboolean
begins_packet (PlbCursor in)
{
  PfField field = { 0 };

  while (plb_pf_next_field (&in, &field))
    continue;
  return field.type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED
         && (plb_pf_name_payload (field.number) != NULL || field.number == PF_INTERNED_DATA);
}

/* Returns: whether @in, which ends before its packet does, ends among compressed packets. One holds hundreds
 * of kilobytes, and those before the cut can be read. */
static gboolean
parse_cut (PlbCursor in, PfPacket *packet)
{
  guint64 length = read_header (&in);
  PlbCursor last = in;

  if (length == G_MAXUINT64 || length <= in.left)
    return FALSE;
  for (PfField field; plb_pf_next_field (&in, &field);)
    last = in;

  guint64 tag = plb_cursor_varint (&last);
  guint64 size = plb_cursor_varint (&last);

  *packet = (PfPacket){ .field = (guint) (tag >> 3), .payload = last };
  return !last.failed && size < length && (tag & 7) == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED
         && (tag >> 3 == PF_ZLIB_PACKETS || tag >> 3 == PF_ZSTD_PACKETS);
}

static gboolean
recognises (const guint8 *head, gsize size)
{
  PlbCursor in = plb_cursor_over (head, size);
  guint n_known = 0;

  while (in.left > 0 && n_known < PACKETS_TO_TRUST)
    {
      guint64 length = read_header (&in);
      PfPacket packet;

      if (length == G_MAXUINT64)
        return n_known > 0;
      if (length > in.left)
        return n_known > 0 || (size == PLB_SNIFF_SIZE && begins_packet (in))
               || parse_cut (plb_cursor_over (head, size), &packet);
      if (!parse (plb_cursor_over (plb_cursor_take (&in, length), (size_t) length), &packet))
        return n_known > 1;
      n_known += packet.extra.at != NULL
                 || (plb_pf_name_payload (packet.field) != NULL
                     && (packet.sequence != 0 || packet.has_timestamp || in.left == 0
                         || *in.at == PF_PACKET_TAG));
    }
  return n_known > 0;
}

/* Returns: the size of the packet that lies @offset ahead, with its header; 0 if there is none */
static gsize
peek_packet (PlbInput *input, gsize offset, gsize max_size, PfPacket *packet, PlbCursor *out_bytes)
{
  for (gsize wanted = 2, size;;)
    {
      const guint8 *data = plb_input_peek (input, offset + wanted, &size);

      if (size < offset + wanted || data[offset] != PF_PACKET_TAG)
        return 0;

      PlbCursor in = plb_cursor_over (data + offset, size - offset);
      guint64 length = read_header (&in);
      gsize header_size = size - offset - in.left;

      /* A live stream must not be asked for more than the packet. */
      if (in.failed && size - offset < MAX_HEADER_SIZE)
        wanted = size - offset + 1;
      else if (length > max_size - MAX_HEADER_SIZE)
        return 0;
      else if (length > in.left)
        wanted = header_size + (gsize) length;
      else
        {
          *out_bytes = plb_cursor_over (in.at, (size_t) length);
          return parse (*out_bytes, packet) ? header_size + (gsize) length : 0;
        }
    }
}

static gboolean
is_trusted (PlbInput *input)
{
  gsize offset = 0;

  for (guint i = 0; i < PACKETS_TO_TRUST; i++)
    {
      PfPacket packet;
      PlbCursor bytes;
      gsize size = peek_packet (input, offset, MAX_TRUSTED_SIZE, &packet, &bytes);

      if (size == 0)
        return i > 0 && plb_input_peek (input, offset + 1, &size) != NULL && size == offset;
      if (packet.sequence == 0 && packet.field != PF_ZLIB_PACKETS && packet.field != PF_ZSTD_PACKETS
          && (plb_pf_name_payload (packet.field) == NULL
              || (!packet.has_timestamp && packet.field != PF_FTRACE)))
        return FALSE;
      offset += size;
    }
  return TRUE;
}

/* Returns: FALSE if no packets follow */
static gboolean
find_packets (PlbInput *input)
{
  for (gsize step = 1, size; plb_input_skip (input, step);)
    {
      const guint8 *data = plb_input_peek (input, 1, &size);
      const guint8 *tag = memchr (data, PF_PACKET_TAG, size);

      if (size == 0)
        return FALSE;
      if (tag == data && is_trusted (input))
        return TRUE;
      step = tag == NULL ? size : MAX ((gsize) (tag - data), 1);
    }
  return FALSE;
}

static void
mark_damage (PlbPerfettoReader *self, guint64 offset, gboolean goes_on)
{
  if (self->damage++ > 0)
    return;

  g_autofree char *message = g_strdup_printf (
      goes_on
          ? _ ("The trace is damaged at byte %llu, or has a packet of over 64 MB there. The packets after "
               "that were read.")
          : _ ("The trace is cut off or damaged at byte %llu."),
      (unsigned long long) offset);
  plb_builder_mark_cut (self->builder, message);
}

/* These two return FALSE if the data is damaged, or gives more than @limit. */

static gboolean
inflate_zlib (PlbCursor in, PlbBuffer *out, gsize limit)
{
  g_autoptr (GZlibDecompressor) zlib = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB);
  GConverterResult result = G_CONVERTER_CONVERTED;

  for (guint8 *room; result == G_CONVERTER_CONVERTED && out->size <= limit
                     && (room = plb_buffer_grow (out, INFLATE_STEP)) != NULL;)
    {
      gsize n_read = 0;
      gsize n_written = 0;

      result = g_converter_convert (G_CONVERTER (zlib), in.at, in.left, room, INFLATE_STEP,
                                    G_CONVERTER_INPUT_AT_END, &n_read, &n_written, NULL);
      plb_cursor_take (&in, n_read);
      out->size -= INFLATE_STEP - n_written;
    }
  return result == G_CONVERTER_FINISHED;
}

static gboolean
inflate_zstd (PlbCursor in, PlbBuffer *out, gsize limit)
{
  ZSTD_DCtx *zstd = ZSTD_createDCtx ();
  ZSTD_inBuffer source = { in.at, in.left, 0 };
  gsize result = 1;

  for (gboolean goes_on = zstd != NULL; goes_on && out->size <= limit;)
    {
      ZSTD_outBuffer room = { plb_buffer_grow (out, INFLATE_STEP), INFLATE_STEP, 0 };

      if (room.dst == NULL)
        break;
      result = ZSTD_decompressStream (zstd, &room, &source);
      out->size -= INFLATE_STEP - room.pos;
      goes_on
          = !ZSTD_isError (result) && (source.pos < source.size || (result != 0 && room.pos == room.size));
    }
  ZSTD_freeDCtx (zstd);
  return result == 0 && source.pos == source.size;
}

static void take (PlbPerfettoReader *self, PfPacket *packet, PlbCursor bytes, guint depth);

/* Returns: FALSE if some of them could not be read */
static gboolean
take_compressed (PlbPerfettoReader *self, const PfPacket *outer, guint depth)
{
  guint64 allowed = PLB_INPUT_MAX_RECORD + MAX_INFLATION * (self->n_read + outer->payload.left);
  gsize limit = (gsize) MIN (allowed - MIN (allowed, self->n_inflated), PLB_INPUT_MAX_RECORD);
  PlbBuffer inflated = { 0 };
  gboolean is_whole
      = depth < MAX_NESTING && limit > 0
        && (outer->field == PF_ZLIB_PACKETS ? inflate_zlib : inflate_zstd) (outer->payload, &inflated, limit);
  gboolean is_bomb = depth >= MAX_NESTING || inflated.size >= limit;
  PlbCursor in = plb_cursor_over (inflated.data, is_bomb ? 0 : inflated.size);

  self->n_inflated += inflated.size;
  for (guint count = 1;
       in.left > 0 && (count % PACKETS_PER_CHECK != 0 || plb_builder_check (self->builder, NULL)); count++)
    {
      guint64 length = read_header (&in);
      PlbCursor bytes = plb_cursor_over (plb_cursor_take (&in, length), (size_t) length);
      PfPacket packet;

      if (!in.failed && parse (bytes, &packet))
        take (self, &packet, bytes, depth + 1);
      else
        plb_cursor_fail (&in);
    }
  plb_buffer_clear (&inflated);
  if (is_bomb)
    plb_builder_skip (self->builder, _ ("compressed packets that are too large or nested too deeply"), 1);
  return !is_bomb && is_whole && !in.failed;
}

static void
take (PlbPerfettoReader *self, PfPacket *packet, PlbCursor bytes, guint depth)
{
  packet->damage = self->damage;
  if (packet->field != PF_ZLIB_PACKETS && packet->field != PF_ZSTD_PACKETS)
    plb_pf_take_packet (self, packet, bytes);
  else if (!take_compressed (self, packet, depth))
    mark_damage (self, self->n_read, TRUE);
}

gboolean
plb_perfetto_reader_step (PlbPerfettoReader *self, PlbInput *input)
{
  PfPacket packet;
  PlbCursor bytes;
  gsize size = peek_packet (input, 0, PLB_INPUT_MAX_RECORD, &packet, &bytes);

  self->n_read = plb_input_tell (input);
  if (size > 0)
    {
      take (self, &packet, bytes, 0);
      return plb_input_skip (input, size);
    }

  const guint8 *rest = plb_input_peek (input, 1, &size);
  if (size > 0 && parse_cut (plb_cursor_over (rest, size), &packet))
    {
      take_compressed (self, &packet, 0);
      self->n_read += size;
    }

  gboolean goes_on = size > 0 && find_packets (input);
  if ((size > 0 || plb_input_is_cut (input)) && plb_input_check (input, NULL))
    mark_damage (self, self->n_read, goes_on);
  return goes_on;
}

static gboolean
read_trace (PlbInput *input, PlbBuilder *builder, GError **error)
{
  g_autoptr (PlbPerfettoReader) self = plb_perfetto_reader_new (builder, PLB_BUILD_WHOLE);

  for (guint count = 1; plb_perfetto_reader_step (self, input); count++)
    if (count % 64 == 0 && !plb_builder_check (builder, error))
      return FALSE;
  if (!plb_input_check (input, error))
    return FALSE;
  if (self->n_packets == 0)
    {
      g_set_error_literal (
          error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
          _ ("It begins as a Perfetto trace, but has no whole packet. Copy the file again."));
      return FALSE;
    }
  plb_perfetto_reader_finish (self);
  return plb_builder_check (builder, error);
}

const PlbImporter plb_perfetto_importer = { "perfetto", N_ ("Perfetto trace"), recognises, read_trace };
