/* Finding packets, and their times. */
#include "exchange/perfetto/perfetto.h"
#include "traces.h"
#include "unit/exchange/perfetto/wire-writer.h"

#define TRACK "1{10:1 60{1:7 2:'t'}} "
#define MARK(time, name) "1{8:" #time " 10:1 11{9:3 11:7 23:'" name "'}} "
#define ID "trace.async.t"
#define EXPECT(imported, slices) assert_text (imported_describe_slices (&(imported), ID), slices)

static gboolean
recognises (const char *text)
{
  return plb_perfetto_importer.recognises ((const guint8 *) text, strlen (text));
}

static void
test_other_files_are_not_recognised (void)
{
  g_autoptr (GByteArray) pprof = trace_encode ("1{1:1 2:2} 2{1:1 2:5}");
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  static const char *const words[]
      = { "time", ",", "\n", "main;f", " 12", "{\"a\":", "# tracer: nop", "0.5", "Z", "R", "*" };

  g_assert_false (plb_perfetto_importer.recognises (pprof->data, pprof->len));
  g_assert_false (recognises (""));
  g_assert_false (
      recognises ("\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n"));
  for (guint round = 0; round < 5000; round++)
    {
      g_autoptr (GString) text = g_string_new ("\n");

      while (text->len < 300)
        g_string_append (text, words[g_rand_int_range (rand, 0, G_N_ELEMENTS (words))]);
      g_assert_false (recognises (text->str));
    }
}

static void
test_large_first_packet_is_recognised (void)
{
  g_autofree char *name = g_strnfill (2 * PLB_SNIFF_SIZE, 'x');
  g_auto (Imported) imported = trace_import ("1{10:1 60{1:7 2:'t' 14:'%s'}}" MARK (5, "a"), name);

  EXPECT (imported, "a@0+0");
}

static void
test_padded_lengths (void)
{
  static const guint8 data[] = "\x0a\x8e\x80\x80\x00"
                               "\x40\x05\x50\x01\x5a\x85\x80\x80\x00\x48\x03\xba\x01\x00";
  g_auto (Imported) imported = imported_from (&plb_perfetto_importer, data, sizeof data - 1);

  g_assert_true (plb_perfetto_importer.recognises (data, sizeof data - 1));
  assert_text (imported_describe_slices (&imported, "trace.async.Events"), "@0+0");
}

static void
test_every_cut_keeps_the_whole_packets (void)
{
  g_autoptr (GByteArray) start = trace_encode (TRACK MARK (5, "a"));
  g_autoptr (GByteArray) whole = trace_encode (TRACK MARK (5, "a") MARK (6, "b"));

  for (guint size = start->len + 1; size < whole->len; size++)
    {
      g_auto (Imported) imported = imported_from (&plb_perfetto_importer, whole->data, size);

      EXPECT (imported, "a@0+0");
      g_assert_false (plb_capture_get_info (imported.capture).complete);
      g_assert_nonnull (strstr (imported_find_warning (&imported, "import-incomplete"), "cut off"));
    }

  g_auto (Imported) empty = imported_from (&plb_perfetto_importer, whole->data, 3);
  g_assert_error (empty.error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
}

static void
test_reading_goes_on_after_damage (void)
{
  g_autoptr (GByteArray) bytes = trace_encode (TRACK "1{8:5 10:1 13:1 12{2{1:1 2:'a'}} 11{9:3 11:7 10:1}}");
  g_autoptr (GByteArray) rest
      = trace_encode (MARK (7, "b") "1{8:8 10:1 13:2 11{9:3 11:7 10:1}}" MARK (9, "c"));

  g_byte_array_append (bytes, (const guint8 *) "\x0a\x7f\xff\x00\x0a\x01", 6);
  g_byte_array_append (bytes, rest->data, rest->len);

  g_auto (Imported) imported = imported_from (&plb_perfetto_importer, bytes->data, bytes->len);
  EXPECT (imported, "a@0+0 b@2+0 c@4+0");
  g_assert_cmpuint (imported_count_skipped (&imported, "track events that depend on lost packets"), ==, 1);
  g_assert_false (plb_capture_get_info (imported.capture).complete);
}

static void
test_compressed_packets (void)
{
  g_auto (Imported) imported
      = trace_import ("1{50z{" TRACK MARK (5, "a") "}} 1{133s{" MARK (6, "b") "1{50z{" MARK (7, "c") "}}}}");
  g_auto (Imported) nested
      = trace_import (TRACK MARK (5, "a") "1{50z{1{50z{1{50z{" MARK (6, "b") "}}}}}}" MARK (7, "c"));

  EXPECT (imported, "a@0+0 b@1+0 c@2+0");
  g_assert_true (plb_capture_get_info (imported.capture).complete);
  EXPECT (nested, "a@0+0 c@2+0");
  g_assert_false (plb_capture_get_info (nested.capture).complete);
}

/* A zstd frame of run-length blocks: each 4 bytes give 128 KiB. */
static void
test_bombs_are_left_out (void)
{
  g_autoptr (GByteArray) bytes = trace_encode (TRACK MARK (5, "a"));
  PlbBuffer frame = { 0 };
  PlbBuffer packet = { 0 };
  PlbBuffer out = { 0 };

  for (guint i = 0; i < 5; i++)
    {
      plb_buffer_put (&frame, "\x28\xb5\x2f\xfd\x00\x38", 6);
      for (guint k = 0; k < 8192; k++)
        plb_buffer_put (&frame, "\x02\x00\x10\x0a", 4);
      plb_wire_move_block (&packet, 133, &frame);
      plb_wire_move_block (&out, 1, &packet);
    }
  g_byte_array_append (bytes, out.data, (guint) out.size);
  plb_buffer_clear (&frame);
  plb_buffer_clear (&packet);
  plb_buffer_clear (&out);

  g_auto (Imported) imported = imported_from (&plb_perfetto_importer, bytes->data, bytes->len);
  EXPECT (imported, "a@0+0");
  g_assert_cmpuint (
      imported_count_skipped (&imported, "compressed packets that are too large or nested too deeply"), ==,
      5);
}

static void
test_other_packets_are_counted_by_name (void)
{
  g_auto (Imported) imported = trace_import (
      TRACK MARK (5, "a") "1{10:1 37{}} 1{10:1 37{}} 1{10:1 777{}} 1{10:1 33{}} 1{98:4 10:1 11{}}");

  g_assert_cmpstr (imported_find_warning (&imported, "import-skipped"), ==,
                   "Some of the trace was left out: heap profiles (2); packets from other machines (1); "
                   "packets of the unknown kind 777 (1).");
}

static void
test_sequence_clocks (void)
{
  g_auto (Imported) imported = trace_import (
      TRACK "1{10:1 13:1 59{58:64} 6{1{1:6 2:1000000} 1{1:64 2:50 3:1 4:1000} 1{1:65 2:7 4:10}}}"
            "1{10:2 6{1{1:6 2:1000000} 1{1:64 2:0}}}" MARK (0, "a") "1{8:2 10:1 60{1:7 2:'t'}}" MARK (
                3, "b") "1{8:9 58:65 10:1 11{9:3 11:7 23:'c'}} 1{8:30 58:64 10:2 11{9:3 11:7 "
                        "23:'d'}}" MARK (1, "e") "1{8:1 58:66 10:1 11{9:3 11:7 23:'f'}}");

  EXPECT (imported, "a@0+0 c@20+0 d@30+0 b@5000+0 e@6000+0");
  g_assert_cmpuint (
      imported_count_skipped (&imported, "track events on a clock that the trace does not describe"), ==, 1);
}

static void
test_packets_before_their_snapshot (void)
{
  g_auto (Imported) imported = trace_import (TRACK MARK (
      1000,
      "a") "1{8:15 58:3 10:1 11{9:3 11:7 23:'b'}} 1{8:2 58:64 10:1 11{9:3 11:7 23:'c'}}"
           "1{8:507 58:200 10:1 11{9:3 11:7 23:'d'}}" MARK (
               1020,
               "e") "1{10:1 6{1{1:200 2:500} 1{1:3 2:20}}} 1{10:1 6{1{1:6 2:1000} 1{1:3 2:10} 1{1:64 2:0}}}");

  EXPECT (imported, "a@0+0 c@2+0 b@5+0 d@17+0 e@20+0");
  g_assert_null (imported_find_warning (&imported, "import-skipped"));
}

static void
test_clocks_without_snapshots (void)
{
  g_auto (Imported) imported
      = trace_import (TRACK MARK (10, "a") "1{8:15 58:3 10:1 11{9:3 11:7 23:'b'}}"
                                           "1{8:1700000000000000000 58:1 10:1 11{9:3 11:7 23:'c'}}");

  EXPECT (imported, "a@0+0 b@5+0");
  g_assert_nonnull (imported_find_warning (&imported, "import-clocks"));
}

/* The boot clock is an hour ahead, and gains 10 s more in a suspend. */
static void
test_joined_times_are_monotonic_across_a_suspend (void)
{
  g_autoptr (GByteArray) bytes = trace_encode (TRACK MARK (
      3601000000100, "a") "1{10:1 6{1{1:6 2:3601000000000} 1{1:3 2:1000000000} 2:6}}"
                          "1{10:1 6{1{1:6 2:3612000000000} 1{1:3 2:2000000000}}}" MARK (3612000000007, "c")
                                                   MARK (3601000000200, "b"));
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (bytes->data, bytes->len, NULL);
  g_autoptr (PlbInput) input = plb_input_new (stream, NULL);
  g_auto (Imported) imported = imported_begin ();

  plb_builder_cover (imported.builder, 1000000000, 3000000000);
  g_assert_true (plb_builder_finish (imported.builder, NULL, NULL, NULL));
  plb_builder_free (imported.builder);
  imported.builder = plb_builder_new (imported.sink, 2, PLB_BUILD_JOINED, NULL);

  g_autoptr (PlbPerfettoReader) reader = plb_perfetto_reader_new (imported.builder, PLB_BUILD_JOINED);
  while (plb_perfetto_reader_step (reader, input))
    continue;
  g_assert_cmpuint (plb_builder_count_events (imported.builder), ==, 3);
  plb_perfetto_reader_finish (reader);
  imported_finish (&imported);
  EXPECT (imported, "a@100+0 b@200+0 c@1000000007+0");
}

static void
test_stray_events_do_not_stretch_the_capture (void)
{
  g_auto (Imported) imported = trace_import (TRACK "1{8:50000000000 10:1 69{2:1}}" MARK (10000000000, "old")
                                                 MARK (50000000005, "a"));

  EXPECT (imported, "old@-40000000000+0 a@5+0");
  g_assert_cmpint (plb_capture_get_info (imported.capture).duration_ns, ==, 6);
  g_assert_nonnull (imported_find_warning (&imported, "import-early"));
}

static void
test_a_cut_compressed_packet_yields_its_start (void)
{
  g_autoptr (GString) text = g_string_new ("1{50z{1{10:1 60{1:2 4{1:10 2:11}}}");

  for (guint i = 0; i < 200; i++)
    g_string_append_printf (text, "1{8:%u 10:1 11{9:3 11:2 23:'%x'}}", i, i * 0x9e3779b1u);

  g_autoptr (GByteArray) bytes = trace_encode (g_string_append (text, "}}")->str);
  g_auto (Imported) cut = imported_from (&plb_perfetto_importer, bytes->data, bytes->len / 4 * 3);

  g_assert_true (plb_perfetto_importer.recognises (bytes->data, bytes->len / 4 * 3));
  g_assert_no_error (cut.error);
  g_assert_false (plb_capture_get_info (cut.capture).complete);
  g_assert_cmpuint (
      plb_capture_count (cut.capture, plb_capture_find_track (cut.capture, "thread.slices[11]")), >, 120);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/perfetto/other-files-are-not-recognised", test_other_files_are_not_recognised);
  g_test_add_func ("/perfetto/large-first-packet-is-recognised", test_large_first_packet_is_recognised);
  g_test_add_func ("/perfetto/padded-lengths", test_padded_lengths);
  g_test_add_func ("/perfetto/every-cut-keeps-the-whole-packets", test_every_cut_keeps_the_whole_packets);
  g_test_add_func ("/perfetto/reading-goes-on-after-damage", test_reading_goes_on_after_damage);
  g_test_add_func ("/perfetto/compressed-packets", test_compressed_packets);
  g_test_add_func ("/perfetto/bombs-are-left-out", test_bombs_are_left_out);
  g_test_add_func ("/perfetto/other-packets-are-counted-by-name", test_other_packets_are_counted_by_name);
  g_test_add_func ("/perfetto/sequence-clocks", test_sequence_clocks);
  g_test_add_func ("/perfetto/packets-before-their-snapshot", test_packets_before_their_snapshot);
  g_test_add_func ("/perfetto/clocks-without-snapshots", test_clocks_without_snapshots);
  g_test_add_func ("/perfetto/joined-times-are-monotonic-across-a-suspend",
                   test_joined_times_are_monotonic_across_a_suspend);
  g_test_add_func ("/perfetto/stray-events-do-not-stretch-the-capture",
                   test_stray_events_do_not_stretch_the_capture);
  g_test_add_func ("/perfetto/a-cut-compressed-packet-yields-its-start",
                   test_a_cut_compressed_packet_yields_its_start);
  return g_test_run ();
}
