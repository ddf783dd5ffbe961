/* Symbol tables, as a capture stores them. */
#include "capture/symbol-table.h"

#include <string.h>

static PlbSymbol
make_symbol (GRand *rand, guint index, PlbSourceFrame *frames, GStringChunk *strings)
{
  PlbSymbol symbol = { 3 * (guint64) index,
                       (guint64) g_rand_int (rand) << 32,
                       g_rand_int (rand),
                       (PlbReturnPlace) (index % 3),
                       frames,
                       index % 4 };

  for (guint i = 0; i < symbol.n_frames; i++)
    {
      g_autofree char *name = g_strdup_printf ("%*u", index < 50 ? 1 : 4000,
                                               (guint) g_rand_int_range (rand, 0, 1 + (int) index * 4));

      frames[i]
          = (PlbSourceFrame){ g_string_chunk_insert (strings, name), i % 2 ? "" : "x.c", g_rand_int (rand) };
    }
  return symbol;
}

static void
test_symbols_round_trip (void)
{
  const guint count = 1000;
  g_autoptr (GRand) rand = g_rand_new_with_seed (5);
  g_autoptr (GStringChunk) strings = g_string_chunk_new (4096);
  g_autoptr (PlbSymbolTable) table = plb_symbol_table_new ();
  g_autoptr (PlbSymbolTable) read = plb_symbol_table_new ();
  PlbSourceFrame frames[3];
  PlbSymbolPart part;

  for (guint i = 0; i < count; i++)
    plb_symbol_table_add (table, (PlbSymbol[]){ make_symbol (rand, i, frames, strings) });

  g_autoptr (GPtrArray) payloads = plb_symbol_table_encode (table, &(PlbImage){ "/a", "ff" });
  g_assert_cmpuint (payloads->len, ==, 2);
  for (guint i = 0; i < payloads->len; i++)
    g_assert_true (plb_symbol_table_decode (read, g_bytes_get_data (payloads->pdata[i], NULL),
                                            g_bytes_get_size (payloads->pdata[i]), &part));

  g_rand_set_seed (rand, 5);
  for (guint i = 0; i < count; i++)
    {
      PlbSymbol expected = make_symbol (rand, i, frames, strings);
      PlbSymbol found;

      g_assert_false (plb_symbol_table_find (read, expected.offset + 1, &found));
      g_assert_true (plb_symbol_table_find (read, expected.offset, &found));
      g_assert_true (found.start == expected.start && found.size == expected.size
                     && found.return_place == expected.return_place);
      g_assert_cmpuint (found.n_frames, ==, expected.n_frames);
      for (guint k = 0; k < found.n_frames; k++)
        g_assert_true (g_str_equal (found.frames[k].function, frames[k].function)
                       && g_str_equal (found.frames[k].file, frames[k].file)
                       && found.frames[k].line == frames[k].line);
    }
}

static void
test_wrong_symbols_are_survived (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (6);
  g_autoptr (GStringChunk) strings = g_string_chunk_new (4096);
  g_autoptr (PlbSymbolTable) table = plb_symbol_table_new ();
  PlbSourceFrame frames[3];
  guint n_refused = 0;

  for (guint i = 0; i < 8; i++)
    plb_symbol_table_add (table, (PlbSymbol[]){ make_symbol (rand, i, frames, strings) });

  g_autoptr (GPtrArray) payloads = plb_symbol_table_encode (table, &(PlbImage){ "/a", "ff" });
  gsize size = g_bytes_get_size (payloads->pdata[0]);
  for (guint round = 0; round < 1000; round++)
    {
      g_autofree guint8 *copy = g_memdup2 (g_bytes_get_data (payloads->pdata[0], NULL), size);
      g_autoptr (PlbSymbolTable) read = plb_symbol_table_new ();
      PlbSymbol symbol;

      copy[round % size] = (guint8) g_rand_int (rand);
      n_refused += !plb_symbol_table_decode (read, copy, size, &(PlbSymbolPart){ 0 });
      for (guint64 offset = 0; offset < 24; offset++)
        for (guint k = 0; plb_symbol_table_find (read, offset, &symbol) && k < symbol.n_frames; k++)
          g_assert_true (g_utf8_validate (symbol.frames[k].function, -1, NULL));
    }
  g_assert_cmpuint (n_refused, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/symbol-table/round-trip", test_symbols_round_trip);
  g_test_add_func ("/symbol-table/wrong-bytes-are-survived", test_wrong_symbols_are_survived);
  return g_test_run ();
}
