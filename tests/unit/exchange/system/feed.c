#include "feed.h"

#include "exchange/perfetto/wire.h"

static void
put_tag (PlbBuffer *out, guint64 number, ProtobufCWireType type)
{
  plb_buffer_put_varint (out, number << 3 | type);
}

/* Returns: what follows the value */
static const char *
encode_value (PlbBuffer *out, guint64 number, const char *text)
{
  PlbBuffer block = { 0 };
  char *end = (char *) text + 1;

  if (*text == 'd')
    {
      put_tag (out, number, PROTOBUF_C_WIRE_TYPE_64BIT);
      plb_buffer_put_double (out, g_ascii_strtod (text + 1, &end));
    }
  else if (*text == 'f')
    {
      put_tag (out, number, PROTOBUF_C_WIRE_TYPE_32BIT);
      plb_buffer_put (out, &(float){ (float) g_ascii_strtod (text + 1, &end) }, sizeof (float));
    }
  else if (*text == '\'' || *text == '[')
    {
      while (*text == '[' && *end != ']')
        plb_buffer_put_varint (&block, (guint64) g_ascii_strtoll (end, &end, 0));
      while (*text == '\'' && *end != '\'')
        plb_buffer_put (&block, end++, 1);
      end++;
      put_tag (out, number, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
      plb_buffer_put_block (out, &block);
    }
  else
    {
      put_tag (out, number, PROTOBUF_C_WIRE_TYPE_VARINT);
      plb_buffer_put_varint (out, (guint64) g_ascii_strtoll (text, &end, 0));
    }
  plb_buffer_clear (&block);
  return end;
}

/* Returns: where the message ends */
static const char *
encode_fields (PlbBuffer *out, const char *text)
{
  while (*(text += strspn (text, " ")) != '\0' && *text != '}')
    {
      char *end;
      guint64 number = g_ascii_strtoull (text, &end, 10);
      PlbBuffer inner = { 0 };

      g_assert_true (*end == ':' || *end == '{');
      text = *end == ':' ? encode_value (out, number, end + 1) : encode_fields (&inner, end + 1) + 1;
      if (*end == '{')
        {
          put_tag (out, number, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
          plb_buffer_put_block (out, &inner);
        }
      plb_buffer_clear (&inner);
    }
  return text;
}

GBytes *
encode (const char *text)
{
  PlbBuffer out = { 0 };

  g_assert_cmpstr (encode_fields (&out, text), ==, "");
  return g_bytes_new_with_free_func (out.data, out.size, free, out.data);
}

static gint64
convert (guint clock_id, gint64 time_ns, gpointer user_data)
{
  g_assert_true (clock_id == 5 || clock_id == 6);
  return plb_wrapping_add (time_ns, clock_id == 5 ? RAW_OFFSET_NS : 0);
}

PlbSystemReader *
reader_new (PlbBuilder *builder)
{
  return plb_system_reader_new (builder, convert, NULL);
}

static PlbSystemPacket
decode_packet (PlbCursor in)
{
  PlbSystemPacket packet = { 0 };
  PfField field;

  while (plb_pf_next_field (&in, &field))
    if (field.number == 8)
      {
        packet.has_time = TRUE;
        packet.time_ns = (gint64) field.value;
      }
    else if (field.number == 10)
      packet.sequence = (guint32) field.value;
    else if (field.number == 13)
      packet.clears_state = (field.value & 1) != 0;
    else if (field.number == 12)
      {
        packet.interned = field.bytes.at;
        packet.interned_size = field.bytes.left;
      }
    else if (plb_system_reader_wants (field.number))
      {
        packet.field = field.number;
        packet.payload = field.bytes.at;
        packet.payload_size = field.bytes.left;
      }
  return packet;
}

guint
feed (PlbSystemReader *reader, GBytes *trace)
{
  PlbCursor in = plb_cursor_over (g_bytes_get_data (trace, NULL), g_bytes_get_size (trace));
  guint n_malformed = 0;
  PfField field;

  while (plb_pf_next_field (&in, &field))
    {
      PlbSystemPacket packet = decode_packet (field.bytes);

      n_malformed += !plb_system_reader_take (reader, &packet);
    }
  return n_malformed;
}

static guint
read_trace (PlbBuilder *builder, GBytes *trace)
{
  PlbSystemReader *reader = reader_new (builder);
  guint n_malformed = feed (reader, trace);

  plb_system_reader_finish (reader);
  plb_system_reader_free (reader);
  return n_malformed;
}

Imported
import_packets (const char *text)
{
  g_autoptr (GBytes) trace = encode (text);
  Imported imported = imported_begin ();

  plb_builder_cover (imported.builder, 0, 0);
  g_assert_cmpuint (read_trace (imported.builder, trace), ==, 0);
  imported_finish (&imported);
  return imported;
}

static gboolean
recognises (const guint8 *head, gsize size)
{
  return TRUE;
}

static gboolean
read_input (PlbInput *input, PlbBuilder *builder, GError **error)
{
  gsize size;
  const guint8 *data = plb_input_peek (input, 1 << 20, &size);
  g_autoptr (GBytes) trace = g_bytes_new (data, size);

  plb_builder_cover (builder, 0, 0);
  plb_builder_skip (builder, "malformed packets", read_trace (builder, trace));
  return TRUE;
}

const PlbImporter packets_importer = { "packets", "", recognises, read_input };
