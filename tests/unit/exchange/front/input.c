#include <gio/gunixinputstream.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <lzma.h>
#include <zstd.h>

#include "capture/files.h"
#include "exchange/front/input-private.h"

typedef GString *(*PackFunc) (const GString *text);

static GString *
pack_nothing (const GString *text)
{
  return g_string_new_len (text->str, (gssize) text->len);
}

static GString *
pack_gzip (const GString *text)
{
  g_autoptr (GZlibCompressor) compressor = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
  GString *packed = g_string_sized_new (2 * text->len + 100);
  gsize n_read = 0;

  g_assert_cmpint (g_converter_convert (G_CONVERTER (compressor), text->str, text->len, packed->str,
                                        2 * text->len + 100, G_CONVERTER_INPUT_AT_END, &n_read, &packed->len,
                                        NULL),
                   ==, G_CONVERTER_FINISHED);
  return packed;
}

static GString *
pack_zstd (const GString *text)
{
  GString *packed = g_string_sized_new (ZSTD_compressBound (text->len));

  packed->len = ZSTD_compress (packed->str, ZSTD_compressBound (text->len), text->str, text->len, 1);
  return packed;
}

static GString *
pack_xz (const GString *text)
{
  GString *packed = g_string_sized_new (2 * text->len + 200);

  g_assert_cmpint (lzma_easy_buffer_encode (0, LZMA_CHECK_CRC32, NULL, (const guint8 *) text->str, text->len,
                                            (guint8 *) packed->str, &packed->len, 2 * text->len + 200),
                   ==, LZMA_OK);
  return packed;
}

static const PackFunc packers[] = { pack_nothing, pack_gzip, pack_zstd, pack_xz };

static PlbInput *
input_on (const char *data, gsize size, GCancellable *cancellable)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (data, (gssize) size, NULL);

  return plb_input_new (stream, cancellable);
}

static GString *
read_all (PlbInput *input)
{
  GString *text = g_string_new (NULL);

  for (gsize size = 1; size > 0; plb_input_skip (input, size))
    {
      const guint8 *data = plb_input_peek (input, 1, &size);

      g_string_append_len (text, (const char *) data, (gssize) size);
    }
  return text;
}

static GString *
make_numbers (guint count)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < count; i++)
    g_string_append_printf (text, "%u\n", i * 2654435761u);
  return text;
}

static void
test_lines_match_a_plain_split (void)
{
  static const gsize max_size = 5000;
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GString) text = g_string_new (NULL);
  gsize lengths[400];
  gsize ends[G_N_ELEMENTS (lengths)];

  for (guint i = 0; i < G_N_ELEMENTS (lengths); i++)
    {
      gsize start = text->len;

      lengths[i] = i == 200     ? 700000
                   : i % 4 == 0 ? max_size - 2 + (gsize) g_rand_int_range (rand, 0, 5)
                                : (gsize) g_rand_int_range (rand, 0, 100) * (i % 7);
      memset (g_string_set_size (text, start + lengths[i])->str + start, (int) ('a' + i % 26), lengths[i]);
      ends[i] = g_string_append (text, g_rand_boolean (rand) ? "\r\n" : "\n")->len;
    }

  for (guint p = 0; p < G_N_ELEMENTS (packers); p++)
    {
      g_autoptr (GString) packed = packers[p](text);
      g_autoptr (PlbInput) input = input_on (packed->str, packed->len, NULL);
      gboolean is_cut = FALSE;
      gsize size = 0;

      for (guint i = 0; i < G_N_ELEMENTS (lengths); i++)
        {
          const char *line = plb_input_read_line (input, max_size, &size, &is_cut);

          g_assert_cmpmem (line, size, text->str + (i > 0 ? ends[i - 1] : 0), MIN (lengths[i], max_size));
          g_assert_cmpint (line[size], ==, '\0');
          g_assert_cmpint (is_cut, ==, lengths[i] > max_size);
          g_assert_cmpuint (plb_input_tell (input), ==, ends[i]);
        }
      g_assert_null (plb_input_read_line (input, max_size, &size, &is_cut));
      g_assert_false (plb_input_is_cut (input));
    }
}

static void
test_last_line_without_an_end_is_cut (void)
{
  g_autoptr (PlbInput) input = input_on ("a\nbc", 4, NULL);
  gboolean is_cut = FALSE;
  gsize size = 0;

  g_assert_cmpstr (plb_input_read_line (input, 10, &size, &is_cut), ==, "a");
  g_assert_false (is_cut);
  g_assert_cmpstr (plb_input_read_line (input, 10, &size, &is_cut), ==, "bc");
  g_assert_true (is_cut);
}

static void
test_joined_and_padded_streams_are_one (void)
{
  g_autoptr (GString) part = g_string_new ("one part\n");

  for (guint p = 1; p < G_N_ELEMENTS (packers); p++)
    {
      g_autoptr (GString) packed = packers[p](part);

      g_string_append_len (packed, packed->str, (gssize) packed->len);
      g_string_append_len (packed, "\0\0\0\0", 4);

      g_autoptr (PlbInput) input = input_on (packed->str, packed->len, NULL);
      g_autoptr (GString) text = read_all (input);
      g_assert_cmpstr (text->str, ==, "one part\none part\n");
      g_assert_false (plb_input_is_cut (input));
    }
}

static void
test_cut_stream_gives_its_start (void)
{
  g_autoptr (GString) whole = make_numbers (30000);

  for (guint p = 1; p < G_N_ELEMENTS (packers); p++)
    {
      g_autoptr (GString) packed = packers[p](whole);
      const gsize sizes[] = { 6, packed->len / 2, packed->len - 1 };

      for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
        {
          g_autoptr (PlbInput) input = input_on (packed->str, sizes[i], NULL);
          g_autoptr (GString) text = read_all (input);

          g_assert_true (plb_input_is_cut (input));
          g_assert_true (plb_input_check (input, NULL));
          g_assert_cmpuint (text->len, >=, i * whole->len / 4);
          g_assert_cmpmem (text->str, text->len, whole->str, text->len);
        }
    }
}

static void
test_damage_is_noticed (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  g_autoptr (GString) whole = make_numbers (300);

  for (guint round = 0; round < 200; round++)
    {
      g_autoptr (GString) packed = (round % 2 == 0 ? pack_gzip : pack_xz) (whole);

      packed->str[g_rand_int_range (rand, 10, (int) packed->len)] ^= 0x10;

      g_autoptr (PlbInput) input = input_on (packed->str, packed->len, NULL);
      g_autoptr (GString) text = read_all (input);
      g_assert_true (plb_input_is_cut (input) || g_string_equal (text, whole));
    }
}

static void
test_bomb_is_refused (void)
{
  g_autoptr (GString) zeros = g_string_new (NULL);
  g_autoptr (GString) bomb = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  memset (g_string_set_size (zeros, 4 << 20)->str, 0, 4 << 20);

  g_autoptr (GString) packed = pack_zstd (zeros);
  for (guint i = 0; i < 1000; i++)
    g_string_append_len (bomb, packed->str, (gssize) packed->len);

  g_autoptr (PlbInput) input = input_on (bomb->str, bomb->len, NULL);
  plb_input_skip (input, G_MAXUINT64);
  g_assert_cmpuint (plb_input_tell (input), <, 260u << 20);
  g_assert_false (plb_input_check (input, &error));
  g_assert_nonnull (strstr (error->message, "bomb"));
}

static gpointer
cancel_soon (gpointer cancellable)
{
  g_usleep (20000);
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
test_pipe_gives_what_it_has_until_cancelled (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  gsize size = 0;
  int ends[2];

  g_assert_true (g_unix_open_pipe (ends, FD_CLOEXEC, NULL));

  g_autoptr (GInputStream) stream = g_unix_input_stream_new (ends[0], TRUE);
  g_autoptr (PlbInput) input = plb_input_new (stream, cancellable);
  g_assert_cmpint (write (ends[1], "\n", 1), ==, 1);
  plb_input_peek (input, 1, &size);
  g_assert_cmpuint (size, ==, 1);

  GThread *thread = g_thread_new ("cancel", cancel_soon, cancellable);
  plb_input_peek (input, 2, &size);
  g_thread_join (thread);
  close (ends[1]);
  g_assert_cmpuint (size, ==, 1);
  g_assert_false (plb_input_check (input, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_false (plb_input_is_cut (input));
}

static void
test_descriptor_has_the_unpacked_bytes (void)
{
  g_autoptr (GString) whole = make_numbers (60000);
  g_autoptr (GString) packed = pack_gzip (whole);
  g_autoptr (PlbInput) input = input_on (packed->str, packed->len, NULL);
  g_autofree char *copy = g_malloc (whole->len);
  guint64 size = 0;
  gsize n_peeked = 0;

  plb_input_peek (input, 100, &n_peeked);

  int fd = plb_input_get_fd (input, &size, NULL);
  g_assert_cmpint (plb_read_at (fd, copy, whole->len, 0), ==, (gssize) size);
  g_assert_cmpmem (copy, size, whole->str, whole->len);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/input/lines-match-a-plain-split", test_lines_match_a_plain_split);
  g_test_add_func ("/input/last-line-without-an-end-is-cut", test_last_line_without_an_end_is_cut);
  g_test_add_func ("/input/joined-and-padded-streams-are-one", test_joined_and_padded_streams_are_one);
  g_test_add_func ("/input/cut-stream-gives-its-start", test_cut_stream_gives_its_start);
  g_test_add_func ("/input/damage-is-noticed", test_damage_is_noticed);
  g_test_add_func ("/input/bomb-is-refused", test_bomb_is_refused);
  g_test_add_func ("/input/pipe-gives-what-it-has-until-cancelled",
                   test_pipe_gives_what_it_has_until_cancelled);
  g_test_add_func ("/input/descriptor-has-the-unpacked-bytes", test_descriptor_has_the_unpacked_bytes);
  return g_test_run ();
}
