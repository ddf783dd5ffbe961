#include "analysis/profile.h"
#include "exchange/export.h"
#include "unit/exchange/imported.h"

static const PlbRange everything = { G_MININT64, G_MAXINT64 };

static gboolean
recognises (const char *text)
{
  return plb_folded_importer.recognises ((const guint8 *) text, strlen (text));
}

static Imported
import (const char *text)
{
  return imported_from (&plb_folded_importer, text, strlen (text));
}

static char *export(const Imported *it)
{
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
  GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM (stream);

  g_assert_no_error (it->error);
  g_assert_true (plb_folded_export (&(PlbExport){ it->capture, everything, .stream = stream }, NULL));
  return g_strndup (g_memory_output_stream_get_data (memory), g_memory_output_stream_get_data_size (memory));
}

static void
assert_function (PlbProfile *profile, const char *name, const char *image, guint64 self, guint64 total)
{
  const PlbFunction *function
      = plb_profile_get_function (profile, plb_profile_find_function (profile, name, NULL));

  g_assert_cmpstr (function->image->name, ==, image);
  g_assert_cmpuint (function->self.samples, ==, self);
  g_assert_cmpuint (function->total.samples, ==, total);
}

static void
test_counts_are_samples (void)
{
  g_auto (Imported) it
      = import ("main;f;f 3\nmain 2\nmain;run_[j];get_[i];read_[k] 4\nmain;f;f 1\nnever 0\n");
  g_autoptr (PlbProfile) profile = plb_profile_new (it.capture, everything, NULL, NULL);

  assert_function (profile, "main", PLB_IMAGE_NAMES, 2, 10);
  assert_function (profile, "f", PLB_IMAGE_NAMES, 4, 4);
  assert_function (profile, "get", "[jit]", 0, 4);
  assert_function (profile, "read", PLB_IMAGE_KERNEL, 4, 4);
  g_assert_nonnull (imported_find_warning (&it, "import-no-times"));
  g_assert_true (plb_capture_get_info (it.capture).complete);
  assert_text (export(&it), "main 2\nmain;f;f 4\nmain;run_[j];get_[j];read_[k] 4\n");
}

static void
test_reads_what_people_save (void)
{
  static const char *const texts[] = {
    "a;é 2 3\nb 1\n",
    "a;é 2 3\r\nb 1\r\n",
    "a;é 2 3\rb 1",
    ("\xef\xbb\xbf"
     "a;é 2 3\nb 1\n"),
    "# by hand, in 2024\n\n  a ; é 2\t3  \n\nb; 1.0\n\n",
    "a;é 2 3e0\nb 1\n",
  };
  gsize size = 0;
  g_autofree char *wide = g_convert (texts[1], -1, "UTF-16", "UTF-8", NULL, &size, NULL);
  g_auto (Imported) from_wide = imported_from (&plb_folded_importer, wide, size);

  g_assert_true (plb_folded_importer.recognises ((const guint8 *) wide, size));
  assert_text (export(&from_wide), texts[0]);
  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_auto (Imported) it = import (texts[i]);

      assert_text (export(&it), texts[0]);
      g_assert_null (imported_find_warning (&it, "import-skipped"));
    }
}

static void
test_weighs_what_cannot_be_samples (void)
{
  static const char *const texts[] = { "a;b 1000000000000\nc 7\n", "a;b 0.250000\nc 7.000000\n" };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_auto (Imported) it = import (texts[i]);
      g_autoptr (PlbProfile) profile = plb_profile_new (it.capture, everything, NULL, NULL);

      g_assert_cmpuint (plb_profile_get_total (profile).samples, ==, 2);
      g_assert_cmpuint (plb_profile_get_total (profile).weight, ==, i == 0 ? 1000000000007 : 7250000);
      g_assert_nonnull (imported_find_warning (&it, "import-counts-weighed"));
      assert_text (export(&it), texts[i]);
    }
}

static void
test_names_what_is_wrong (void)
{
  static const char *const refusals[][2] = {
    { "a;b 1 2\na;c 0 7\n", "differential" },
    { "a;b 1e30\n", "too large" },
    { "a 1\r\na;b 1,5\r\na;c 2,5\r\n", "Line 2," },
  };
  g_auto (Imported) cut = import ("a;b 2\nwhat?\na;c -1\na;d 1\na;e 1\na;");

  for (guint i = 0; i < G_N_ELEMENTS (refusals); i++)
    {
      g_auto (Imported) it = import (refusals[i][0]);

      g_assert_true (recognises (refusals[i][0]));
      g_assert_nonnull (strstr (it.error->message, refusals[i][1]));
    }
  assert_text (export(&cut), "a;b 2\na;d 1\na;e 1\n");
  g_assert_false (plb_capture_get_info (cut.capture).complete);
  g_assert_cmpuint (imported_count_skipped (&cut, "lines"), ==, 2);
}

static void
test_leaves_other_text_alone (void)
{
  static const char *const others[] = {
    "",
    "time;a;b\n0,5; 1; 2\n1,5; 1; 2\n2,5; 1; 2\n",
    "time;Frame 1\n0;5\n1;6\n",
    "time\ta\n0\t1\n1\t2\n2\t3\n",
    "time, a\n0, 1\n1, 2\n",
    "0.5 1\n1.5 2\n",
    "int a = 1;\nint b = 2;\n",
    "Chapter 1\nIt was late; too late.\n",
  };

  for (guint i = 0; i < G_N_ELEMENTS (others); i++)
    g_assert_false (recognises (others[i]));
  g_assert_true (recognises ("main 1"));
  g_assert_true (recognises ("0x7f00;f(int, char) 1\n 4\nmain;cut o"));
  g_assert_true (recognises ("1234;main 5\n1234;main;f 2\n"));
}

static void
test_names_cannot_break_a_line (void)
{
  g_auto (Imported) it = imported_begin ();
  const char *names[] = { "end 12 ", "Lfoo;.bar\n x\t9\r", " ", "# root" };
  guint64 frames[G_N_ELEMENTS (names)];

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    frames[i] = plb_builder_get_named_frame (it.builder, NULL, &(PlbSourceFrame){ names[i] });
  plb_builder_add_sample (it.builder, &(PlbSample){ .stack = { frames, G_N_ELEMENTS (frames) } });
  imported_finish (&it);

  g_autofree char *text = export(&it);
  g_auto (Imported) again = import (text);
  g_assert_cmpstr (text, ==, "#_root;[unknown];Lfoo:.bar  x 9;end 12 1\n");
  assert_text (export(&again), text);
}

static void
test_a_deep_stack_is_cut_off (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < 20000; i++)
    g_string_append (text, "outer;");
  g_string_append (text, "inner 2\n");
  g_assert_true (plb_folded_importer.recognises ((const guint8 *) text->str, PLB_SNIFF_SIZE));

  g_auto (Imported) it = import (text->str);
  g_autofree char *exported = export(&it);
  g_assert_true (g_str_has_prefix (exported, PLB_CUT_OFF_FUNCTION ";outer;"));
  g_assert_true (g_str_has_suffix (exported, ";outer;inner 2\n"));
}

static void
test_survives_damage (void)
{
  static const char text[] = "main;a_[j];b_[i] 12\r\n# note\nmain;c_[k] 3\n 4\nmain;é 1.5\n";

  imported_try_damage (&plb_folded_importer, text, strlen (text), 150);
}

static void
test_formats_go_by_suffix (void)
{
  static const char *const paths[][3] = {
    { "a.pftrace", "perfetto", "a" }, { "x.y/a.b.Perfetto-Trace.GZ", "perfetto", "x.y/a.b" },
    { "a.json.gz", "json", "a" },     { "a.pb.gz", "pprof", "a" },
    { "a.pprof", "pprof", "a" },      { "a.plumb", "plumb", "a" },
    { "a.gz", NULL, "a.gz" },         { "a.pb", NULL, "a.pb" },
    { "json", NULL, "json" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      const PlbExporter *exporter = plb_exporter_find_for_path (paths[i][0]);

      g_assert_cmpstr (exporter != NULL ? exporter->name : NULL, ==, paths[i][1]);
      assert_text (plb_export_dup_stem (paths[i][0]), paths[i][2]);
    }
  for (guint i = 0; i < PLB_N_EXPORT_FORMATS; i++)
    g_assert_cmpuint (plb_exporter_find (plb_exporters[i].name)->format, ==, i);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/folded/counts-are-samples", test_counts_are_samples);
  g_test_add_func ("/folded/reads-what-people-save", test_reads_what_people_save);
  g_test_add_func ("/folded/weighs-what-cannot-be-samples", test_weighs_what_cannot_be_samples);
  g_test_add_func ("/folded/names-what-is-wrong", test_names_what_is_wrong);
  g_test_add_func ("/folded/leaves-other-text-alone", test_leaves_other_text_alone);
  g_test_add_func ("/folded/names-cannot-break-a-line", test_names_cannot_break_a_line);
  g_test_add_func ("/folded/a-deep-stack-is-cut-off", test_a_deep_stack_is_cut_off);
  g_test_add_func ("/folded/survives-damage", test_survives_damage);
  g_test_add_func ("/export/formats-go-by-suffix", test_formats_go_by_suffix);
  return g_test_run ();
}
