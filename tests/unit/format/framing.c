#include <glib.h>

#include "format/chunk.h"
#include "format/crc32c.h"

static void
test_crc_matches_published_values (void)
{
  guint8 zeros[32] = { 0 };

  g_assert_cmphex (plb_crc32c ("123456789", 9), ==, 0xe3069283);
  g_assert_cmphex (plb_crc32c (zeros, sizeof zeros), ==, 0x8a9136aa);
  g_assert_cmphex (plb_crc32c ("", 0), ==, 0);
}

static void
test_numbers_round_trip (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  gint64 numbers[2000] = { 0, -1, 1, 63, 64, G_MININT64, G_MAXINT64 };
  PlbBuffer buffer = { 0 };

  for (guint i = 7; i < G_N_ELEMENTS (numbers); i++)
    numbers[i] = (gint64) ((guint64) g_rand_int (rand) << 32 | g_rand_int (rand)) >> (i % 64);
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    {
      plb_buffer_put_signed (&buffer, numbers[i]);
      plb_buffer_put_varint (&buffer, (guint64) numbers[i]);
    }

  PlbCursor cursor = plb_cursor_over (buffer.data, buffer.size);
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    {
      g_assert_cmpint (plb_cursor_signed (&cursor), ==, numbers[i]);
      g_assert_cmpuint (plb_cursor_varint (&cursor), ==, (guint64) numbers[i]);
    }
  g_assert_false (cursor.failed);
  g_assert_cmpuint (plb_cursor_varint (&cursor), ==, 0);
  g_assert_true (cursor.failed);
  plb_buffer_clear (&buffer);
}

static PlbBuffer
write_example (void)
{
  PlbBuffer buffer = { 0 };

  plb_chunk_write (&buffer, &(PlbChunk){ .type = 2,
                                         .flags = 1,
                                         .stream = 3,
                                         .sequence = 0x0405,
                                         .size = 9,
                                         .start_ns = 0x0607,
                                         .end_ns = -2,
                                         .payload = (const guint8 *) "123456789" });
  return buffer;
}

static void
test_chunk_has_the_documented_layout (void)
{
  static const char expected[] = "\xf5PLC\x02\0\x01\0\x03\0\0\0\x05\x04\0\0\x09\0\0\0\x09\0\0\0"
                                 "\x07\x06\0\0\0\0\0\0\xfe\xff\xff\xff\xff\xff\xff\xff\x83\x92\x06\xe3";
  PlbBuffer buffer = write_example ();

  g_assert_cmpuint (buffer.size, ==, PLB_CHUNK_HEADER_SIZE + 9);
  g_assert_cmpmem (buffer.data, 44, expected, sizeof expected - 1);
  g_assert_cmphex (plb_load_le (buffer.data + 44, 4), ==, plb_crc32c (expected, 44));
  plb_buffer_clear (&buffer);
}

static void
test_short_differs_from_corrupt (void)
{
  PlbBuffer buffer = write_example ();
  PlbChunk chunk;

  for (gsize size = 0; size < buffer.size; size++)
    g_assert_cmpint (plb_chunk_parse (buffer.data, size, &chunk), ==, PLB_PARSE_SHORT);
  for (gsize bit = 0; bit < buffer.size * 8; bit++)
    {
      buffer.data[bit / 8] ^= 1 << bit % 8;
      g_assert_cmpint (plb_chunk_parse (buffer.data, buffer.size, &chunk), ==, PLB_PARSE_BAD);
      buffer.data[bit / 8] ^= 1 << bit % 8;
    }
  g_assert_cmpint (plb_chunk_parse (buffer.data, buffer.size, &chunk), ==, PLB_PARSE_OK);
  g_assert_cmpint (chunk.end_ns, ==, -2);
  plb_buffer_clear (&buffer);
}

static void
test_resync_finds_whole_and_cut_markers (void)
{
  g_assert_cmpuint (plb_chunk_resync ((const guint8 *) "\xf5PLC..\xf5PLC", 10), ==, 6);
  g_assert_cmpuint (plb_chunk_resync ((const guint8 *) "..\xf5X..\xf5P", 8), ==, 6);
  g_assert_cmpuint (plb_chunk_resync ((const guint8 *) "........", 8), ==, 8);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/format/crc/matches-published-values", test_crc_matches_published_values);
  g_test_add_func ("/format/numbers/round-trip", test_numbers_round_trip);
  g_test_add_func ("/format/chunk/has-the-documented-layout", test_chunk_has_the_documented_layout);
  g_test_add_func ("/format/chunk/short-differs-from-corrupt", test_short_differs_from_corrupt);
  g_test_add_func ("/format/chunk/resync-finds-whole-and-cut-markers",
                   test_resync_finds_whole_and_cut_markers);
  return g_test_run ();
}
