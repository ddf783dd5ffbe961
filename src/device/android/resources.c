/* Both files are chunks within chunks. A chunk begins with its type, its header's size and its own size. */

#include "device/android/resources.h"

#define CHUNK_HEADER_SIZE 8
#define MAX_STRING_LENGTH 1024
#define MAX_REFERENCES 8
#define MAX_CHUNKS 100000

enum
{
  CHUNK_STRINGS = 0x0001,
  CHUNK_TABLE = 0x0002,
  CHUNK_XML = 0x0003,
  CHUNK_ELEMENT = 0x0102,
  CHUNK_ELEMENT_END = 0x0103,
  CHUNK_ATTRIBUTE_IDS = 0x0180,
  CHUNK_PACKAGE = 0x0200,
  CHUNK_TYPE = 0x0201,
};

enum
{
  VALUE_REFERENCE = 1,
  VALUE_STRING = 3,
};

#define STRINGS_UTF8 0x100
#define TYPE_SPARSE 1
#define TYPE_OFFSET16 2
#define ENTRY_COMPLEX 1
#define ENTRY_COMPACT 8
#define ATTRIBUTE_LABEL 0x01010001
#define ATTRIBUTE_NAME 0x01010003

/* All zeros is an empty one. */
typedef struct
{
  PlbReadFunc read;
  void *user_data;
  guint64 offset;
  guint64 size;
} Chunk;

typedef struct
{
  guint8 type; /* 0 for none */
  guint32 data;
} Value;

bool
plb_read_bytes (uint64_t offset, void *out, size_t size, void *user_data)
{
  gsize all;
  const guint8 *data = g_bytes_get_data (user_data, &all);

  if (offset > all || size > all - offset)
    return false;
  if (size > 0)
    memcpy (out, data + offset, size);
  return true;
}

static gboolean
get_bytes (Chunk chunk, guint64 at, void *out, gsize size)
{
  return chunk.read != NULL && at + size <= chunk.size
         && chunk.read (chunk.offset + at, out, size, chunk.user_data);
}

/* Returns: 0 for what is not there */
static guint32
get (Chunk chunk, guint64 at, gsize size)
{
  guint8 bytes[4];

  return get_bytes (chunk, at, bytes, size) ? (guint32) plb_load_le (bytes, size) : 0;
}

static guint32
get_type (Chunk chunk)
{
  return get (chunk, 0, 2);
}

static guint32
get_header_size (Chunk chunk)
{
  return get (chunk, 2, 2);
}

/* Begin with an empty @child. Returns: FALSE after the last */
static gboolean
next_child (Chunk parent, Chunk *child)
{
  guint64 at = child->size == 0 ? MAX (get_header_size (parent), CHUNK_HEADER_SIZE)
                                : child->offset - parent.offset + child->size;
  guint32 size = get (parent, at + 4, 4);

  *child = (Chunk){ parent.read, parent.user_data, parent.offset + at, size };
  return size >= CHUNK_HEADER_SIZE && at + size <= parent.size;
}

static Chunk
find_child (Chunk parent, guint32 type)
{
  Chunk child = { 0 };

  for (guint n_seen = 0; n_seen < MAX_CHUNKS && next_child (parent, &child); n_seen++)
    if (get_type (child) == type)
      return child;
  return (Chunk){ 0 };
}

/* A length is one @unit, or two if its top bit is set. */
static guint32
take_length (Chunk strings, guint64 *at, gsize unit)
{
  guint32 top = 1u << (8 * unit - 1);
  guint32 first = get (strings, *at, unit);

  *at += (first & top) != 0 ? 2 * unit : unit;
  return (first & top) != 0 ? (first & ~top) << 8 * unit | get (strings, *at - unit, unit) : first;
}

static char *
dup_string (Chunk strings, guint32 index)
{
  gboolean is_utf8 = (get (strings, 16, 4) & STRINGS_UTF8) != 0;
  gunichar2 text[MAX_STRING_LENGTH];

  if (index >= get (strings, 8, 4))
    return NULL;

  guint64 at
      = (guint64) get (strings, 20, 4) + get (strings, get_header_size (strings) + (guint64) index * 4, 4);
  /* In UTF-8, the length in UTF-16 comes first. */
  if (is_utf8)
    take_length (strings, &at, 1);

  guint32 length = take_length (strings, &at, is_utf8 ? 1 : 2);
  if (length > MAX_STRING_LENGTH || !get_bytes (strings, at, text, is_utf8 ? length : length * 2))
    return NULL;
  if (!is_utf8)
    {
      for (guint32 i = 0; i < length; i++)
        text[i] = GUINT16_FROM_LE (text[i]);
      return g_utf16_to_utf8 (text, length, NULL, NULL, NULL);
    }

  /* aapt2 writes a character beyond 16 bits as two surrogates of three bytes each. */
  g_autoptr (GString) joined = g_string_new (NULL);
  for (const guint8 *byte = (guint8 *) text, *end = byte + length; byte < end; byte++)
    if (end - byte >= 6 && byte[0] == 0xed && (byte[1] & 0xf0) == 0xa0 && byte[3] == 0xed
        && (byte[4] & 0xf0) == 0xb0)
      {
        g_string_append_unichar (joined, 0x10000
                                             + ((byte[1] & 0xf) << 16 | (byte[2] & 0x3f) << 10
                                                | (byte[4] & 0xf) << 6 | (byte[5] & 0x3f)));
        byte += 5;
      }
    else
      g_string_append_c (joined, (char) *byte);
  return g_utf8_make_valid (joined->str, -1);
}

/* Returns: where entry @index is among @type's entries, or G_MAXUINT32 */
static guint32
find_entry (Chunk type, guint32 index)
{
  guint32 flags = get (type, 9, 1);
  guint32 count = get (type, 12, 4);
  guint64 start = get_header_size (type);

  for (guint32 low = 0, high = count; (flags & TYPE_SPARSE) != 0 && low < high;)
    {
      guint32 middle = low + (high - low) / 2;
      guint32 pair = get (type, start + (guint64) middle * 4, 4);

      if ((pair & 0xffff) == index)
        return (pair >> 16) * 4;
      if ((pair & 0xffff) < index)
        low = middle + 1;
      else
        high = middle;
    }
  if ((flags & TYPE_SPARSE) != 0 || index >= count)
    return G_MAXUINT32;
  if ((flags & TYPE_OFFSET16) == 0)
    return get (type, start + index * 4, 4);
  return get (type, start + index * 2, 2) == 0xffff ? G_MAXUINT32 : get (type, start + index * 2, 2) * 4;
}

static Value
get_entry (Chunk type, guint32 index)
{
  guint32 place = find_entry (type, index);
  guint64 at = (guint64) get (type, 16, 4) + place;
  guint32 flags = place != G_MAXUINT32 ? get (type, at + 2, 2) : ENTRY_COMPLEX;

  if ((flags & ENTRY_COMPACT) != 0)
    return (Value){ (guint8) (flags >> 8), get (type, at + 4, 4) };
  if ((flags & ENTRY_COMPLEX) != 0)
    return (Value){ 0 };
  at += get (type, at, 2);
  return (Value){ (guint8) get (type, at + 3, 1), get (type, at + 4, 4) };
}

/* An id is a byte for the package, one for the type, and two for the entry. */
static Value
find_value (Chunk table, guint32 id)
{
  Value first = { 0 };
  guint n_seen = 0;

  for (Chunk package = { 0 }; n_seen++ < MAX_CHUNKS && next_child (table, &package);)
    for (Chunk type = { 0 }; get_type (package) == CHUNK_PACKAGE && get (package, 8, 4) == id >> 24
                             && n_seen++ < MAX_CHUNKS && next_child (package, &type);)
      if (get_type (type) == CHUNK_TYPE && get (type, 8, 1) == (id >> 16 & 0xff))
        {
          gboolean has_language = get (type, 28, 2) != 0;
          Value value = first.type == 0 || !has_language ? get_entry (type, id & 0xffff) : first;

          if (value.type != 0 && !has_language)
            return value;
          first = first.type != 0 ? first : value;
        }
  return first;
}

char *
plb_resources_find_string (PlbReadFunc read, void *user_data, guint64 offset, guint64 size, guint32 id)
{
  Chunk table = { read, user_data, offset, size };
  Value value = { get_type (table) == CHUNK_TABLE ? VALUE_REFERENCE : 0, id };

  for (int i = 0; i < MAX_REFERENCES && value.type == VALUE_REFERENCE; i++)
    value = find_value (table, value.data);
  return value.type == VALUE_STRING ? dup_string (find_child (table, CHUNK_STRINGS), value.data) : NULL;
}

typedef struct
{
  Chunk strings;
  Chunk ids;
} Xml;

/* Android's own attributes go by @id, since their names may be stripped. The others have an @id of 0. */
static Value
find_attribute (const Xml *xml, Chunk element, guint32 id, const char *name)
{
  guint64 body = get_header_size (element);
  guint64 at = body + get (element, body + 8, 2);
  guint32 stride = get (element, body + 10, 2);

  for (guint32 left = get (element, body + 12, 2); left > 0 && stride > 0 && at < element.size;
       left--, at += stride)
    {
      guint32 index = get (element, at + 4, 4);
      g_autofree char *own_name = id == 0 ? dup_string (xml->strings, index) : NULL;

      if (id == 0 ? g_strcmp0 (own_name, name) == 0
                  : get (xml->ids, CHUNK_HEADER_SIZE + (guint64) index * 4, 4) == id)
        return (Value){ (guint8) get (element, at + 15, 1), get (element, at + 16, 4) };
    }
  return (Value){ 0 };
}

static char *
dup_text (const Xml *xml, Value value)
{
  return value.type == VALUE_STRING ? dup_string (xml->strings, value.data) : NULL;
}

static void
add_activity (GStrvBuilder *activities, const char *package, const char *name)
{
  if (package == NULL || name == NULL || *name == '\0')
    return;

  gboolean is_within = g_str_has_prefix (name, package) && name[strlen (package)] == '.';
  g_autofree char *component = g_strconcat (package, strchr (name, '.') == NULL ? "/." : "/",
                                            is_within ? name + strlen (package) : name, NULL);
  g_strv_builder_add (activities, component);
}

PlbManifest *
plb_manifest_parse (GBytes *bytes)
{
  Chunk file = { plb_read_bytes, bytes, 0, g_bytes_get_size (bytes) };
  Xml xml = { find_child (file, CHUNK_STRINGS), find_child (file, CHUNK_ATTRIBUTE_IDS) };
  g_autoptr (GStrvBuilder) activities = g_strv_builder_new ();
  g_autoptr (PlbManifest) self = g_new0 (PlbManifest, 1);
  g_autofree char *package = NULL;
  int depth = 0;

  for (Chunk element = { 0 }; get_type (file) == CHUNK_XML && next_child (file, &element);)
    {
      depth += (get_type (element) == CHUNK_ELEMENT) - (get_type (element) == CHUNK_ELEMENT_END);
      if (get_type (element) != CHUNK_ELEMENT)
        continue;

      g_autofree char *tag = dup_string (xml.strings, get (element, get_header_size (element) + 4, 4));
      if (depth == 1 && package == NULL)
        package = dup_text (&xml, find_attribute (&xml, element, 0, "package"));
      else if (depth == 2 && g_strcmp0 (tag, "application") == 0 && self->label == NULL)
        {
          Value label = find_attribute (&xml, element, ATTRIBUTE_LABEL, NULL);

          self->label = dup_text (&xml, label);
          self->label_id = label.type == VALUE_REFERENCE ? label.data : 0;
        }
      else if (depth == 3 && (g_strcmp0 (tag, "activity") == 0 || g_strcmp0 (tag, "activity-alias") == 0))
        {
          g_autofree char *name = dup_text (&xml, find_attribute (&xml, element, ATTRIBUTE_NAME, NULL));

          add_activity (activities, package, name);
        }
    }
  self->activities = g_strv_builder_end (activities);
  return package != NULL ? g_steal_pointer (&self) : NULL;
}

void
plb_manifest_free (PlbManifest *self)
{
  g_free (self->label);
  g_strfreev (self->activities);
  g_free (self);
}
