/* Exports with more different stacks than one batch holds. */
#include "exchange/export.h"
#include "exchange/stacks/pprof.pb-c.h"
#include "exchange/stacks/tally.h"
#include "unit/exchange/imported.h"

#define N_STACKS 100
#define N_ROUNDS 3

/* The stack "main;fN" has N + 1 samples in each round. */
static Imported
import_rounds (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < N_ROUNDS * N_STACKS; i++)
    g_string_append_printf (text, "main;f%u %u\n", i % N_STACKS, i % N_STACKS + 1);
  return imported_from (&plb_folded_importer, text->str, text->len);
}

static GBytes *
export_in_batches (gboolean (*write) (const PlbExport *export, GError **error), gboolean is_gzipped)
{
  g_auto (Imported) it = import_rounds ();
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  g_autoptr (GZlibDecompressor) gunzip = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autoptr (GOutputStream) stream
      = is_gzipped ? g_converter_output_stream_new (memory, G_CONVERTER (gunzip)) : g_object_ref (memory);

  plb_tally_batch_size = 1000;
  g_assert_true (write (&(PlbExport){ it.capture, { G_MININT64, G_MAXINT64 }, .stream = stream }, NULL));
  g_assert_true (g_output_stream_close (stream, NULL, NULL));
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory));
}

static void
assert_totals (const guint64 *totals, gsize n_rows)
{
  g_assert_cmpuint (n_rows, >, N_STACKS);
  for (guint i = 0; i < N_STACKS; i++)
    g_assert_cmpuint (totals[i], ==, (guint64) N_ROUNDS * (i + 1));
}

static void
test_folded (void)
{
  g_autoptr (GBytes) file = export_in_batches (plb_folded_export, FALSE);
  g_autofree char *text = g_strndup (g_bytes_get_data (file, NULL), g_bytes_get_size (file));
  g_auto (GStrv) lines = g_strsplit (g_strchomp (text), "\n", -1);
  guint64 totals[N_STACKS] = { 0 };

  for (char **line = lines; *line != NULL; line++)
    {
      char *count = NULL;

      g_assert_true (g_str_has_prefix (*line, "main;f"));
      guint64 stack = g_ascii_strtoull (*line + strlen ("main;f"), &count, 10);
      totals[stack] += g_ascii_strtoull (count, NULL, 10);
    }
  assert_totals (totals, g_strv_length (lines));
}

static const char *
get_name (const Pprof__Profile *profile, guint64 location)
{
  guint64 function = profile->location[location - 1]->line[0]->function_id;

  g_assert_cmpuint (profile->location[location - 1]->id, ==, location);
  g_assert_cmpuint (profile->function[function - 1]->id, ==, function);
  return profile->string_table[profile->function[function - 1]->name];
}

static void
test_pprof (void)
{
  g_autoptr (GBytes) file = export_in_batches (plb_pprof_export, TRUE);
  Pprof__Profile *profile
      = pprof__profile__unpack (NULL, g_bytes_get_size (file), g_bytes_get_data (file, NULL));
  guint64 totals[N_STACKS] = { 0 };

  g_assert_cmpuint (profile->n_location, ==, N_STACKS + 1);
  for (gsize i = 0; i < profile->n_sample; i++)
    {
      const Pprof__Sample *sample = profile->sample[i];

      g_assert_cmpuint (sample->n_location_id, ==, 2);
      g_assert_cmpstr (get_name (profile, sample->location_id[1]), ==, "main");
      totals[g_ascii_strtoull (get_name (profile, sample->location_id[0]) + 1, NULL, 10)] += sample->value[0];
    }
  assert_totals (totals, profile->n_sample);
  pprof__profile__free_unpacked (profile, NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/batches/folded", test_folded);
  g_test_add_func ("/batches/pprof", test_pprof);
  return g_test_run ();
}
