/* tests/system/test_apk.py has what aapt writes. These are the layouts that Debian's cannot, and damage. */

#include "device/android/resources.h"

enum
{
  PLAIN,
  SPARSE,
  OFFSET16_COMPACT,
  N_LAYOUTS,
};

static void
put (GByteArray *out, const guint32 *words, gsize size)
{
  for (gsize i = 0; i < size / sizeof *words; i++)
    g_byte_array_append (out, (const guint8 *) &(guint32){ GUINT32_TO_LE (words[i]) }, sizeof *words);
}

#define PUT(out, ...) put (out, (const guint32[]){ __VA_ARGS__ }, sizeof ((const guint32[]){ __VA_ARGS__ }))

static guint
begin (GByteArray *out, guint32 type, guint32 header_size)
{
  PUT (out, header_size << 16 | type, 0);
  return out->len - 8;
}

static void
end (GByteArray *out, guint start)
{
  plb_store_le (out->data + start + 4, out->len - start, 4);
}

static void
put_strings (GByteArray *out, const char *const *strings, guint32 count)
{
  guint start = begin (out, 0x0001, 28);

  PUT (out, count, 0, 0x100, 28 + 4 * count, 0);
  for (guint32 i = 0; i < count; i++)
    PUT (out, 32 * i);
  for (guint32 i = 0; i < count; i++)
    {
      char slot[32] = { (char) strlen (strings[i]), (char) strlen (strings[i]) };

      g_strlcpy (slot + 2, strings[i], sizeof slot - 2);
      g_byte_array_append (out, (guint8 *) slot, sizeof slot);
    }
  end (out, start);
}

/* Entry 0 is absent, 1 refers to 2, 2 is string @string, and 3 refers to itself. */
static void
put_type (GByteArray *out, int layout, guint32 language, guint32 string)
{
  const guint32 values[][2] = { { 1, 0x7f020002 }, { 3, string }, { 1, 0x7f020003 } };
  guint start = begin (out, 0x0201, 36);

  PUT (out, (guint32) layout << 8 | 2, layout == SPARSE ? 3 : 4, 52, 16, 0, language, 0);
  if (layout == PLAIN)
    PUT (out, G_MAXUINT32, 0, 16, 32);
  else if (layout == SPARSE)
    PUT (out, 1, 4 << 16 | 2, 8 << 16 | 3, 0);
  else
    PUT (out, 0xffff, 4 << 16 | 2, 0, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    if (layout == OFFSET16_COMPACT)
      PUT (out, values[i][0] << 24 | 8 << 16, values[i][1]);
    else
      PUT (out, 8, 0, values[i][0] << 24 | 8, values[i][1]);
  end (out, start);
}

static GByteArray *
make_table (int layout)
{
  GByteArray *out = g_byte_array_new ();

  begin (out, 0x0002, 12);
  PUT (out, 1);
  put_strings (out, (const char *[]){ "Renner", "Racer \xed\xa0\xbc\xed\xbf\x81" }, 2);

  guint package = begin (out, 0x0200, 12);
  PUT (out, 0x7f);
  put_type (out, layout, 'd' | 'e' << 8, 0);
  put_type (out, layout, 0, 1);
  end (out, package);
  end (out, 0);
  return out;
}

static GByteArray *
make_manifest (void)
{
  static const char *const strings[]
      = { "", "package", "manifest", "application", "activity", "com.acme", "Main" };
  static const guint32 elements[][3] = { { 2, 1, 5 }, { 3, 1, 5 }, { 4, 0, 6 } };
  GByteArray *out = g_byte_array_new ();

  begin (out, 0x0003, 8);
  put_strings (out, strings, G_N_ELEMENTS (strings));
  PUT (out, 8 << 16 | 0x0180, 12, 0x01010003);
  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++)
    PUT (out, 16 << 16 | 0x0102, 56, 1, 0, 0, elements[i][0], 20 << 16 | 20, 1, 0, 0, elements[i][1], 0,
         3 << 24 | 8, elements[i][2]);
  end (out, 0);
  return out;
}

static char *
find (GByteArray *table, guint32 id)
{
  g_autoptr (GBytes) bytes = g_bytes_new (table->data, table->len);

  return plb_resources_find_string (plb_read_bytes, bytes, 0, table->len, id);
}

static void
test_layouts (void)
{
  for (int layout = 0; layout < N_LAYOUTS; layout++)
    {
      g_autoptr (GByteArray) table = make_table (layout);
      g_autofree char *label = find (table, 0x7f020001);

      g_assert_cmpstr (label, ==, "Racer 🏁");
      g_assert_null (find (table, 0x7f020000));
      g_assert_null (find (table, 0x7f020003));
      g_assert_null (find (table, 0x7f020004));
      g_assert_null (find (table, 0x01020002));
    }
}

static void
damage (GByteArray *bytes, GRand *rand)
{
  for (int i = g_rand_int_range (rand, 1, 4); i > 0; i--)
    bytes->data[g_rand_int_range (rand, 0, (int) bytes->len)]
        = g_rand_boolean (rand) ? 0xff : (guint8) g_rand_int (rand);
  if (g_rand_int_range (rand, 0, 8) == 0)
    g_byte_array_set_size (bytes, g_rand_int_range (rand, 0, (int) bytes->len));
}

static void
test_damage (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int round = 0; round < 5000; round++)
    {
      g_autoptr (GByteArray) table = make_table (round % N_LAYOUTS);
      GByteArray *xml = make_manifest ();

      damage (table, rand);
      if (round > 0)
        damage (xml, rand);

      g_autofree char *label = find (table, 0x7f020001);
      g_autoptr (GBytes) bytes = g_byte_array_free_to_bytes (xml);
      g_autoptr (PlbManifest) manifest = plb_manifest_parse (bytes);
      g_assert_true (label == NULL || g_utf8_validate (label, -1, NULL));
      if (round == 0)
        g_assert_cmpstr (manifest->activities[0], ==, "com.acme/.Main");
      else if (manifest != NULL && manifest->activities[0] != NULL)
        g_assert_true (g_utf8_validate (manifest->activities[0], -1, NULL)
                       && strchr (manifest->activities[0], '/') != NULL);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/resources/layouts", test_layouts);
  g_test_add_func ("/resources/damage", test_damage);
  return g_test_run ();
}
