#include <glib/gstdio.h>

#include "capture/edits.h"
#include "symbols/symbolize.h"
#include "unit/capture/tape.h"

static void
stop_at_second_image (const char *step, double fraction, gpointer cancellable)
{
  if (g_str_equal (step, "Reading [second]"))
    g_cancellable_cancel (cancellable);
}

static void
assert_codes (Tape *tape, const char *expected)
{
  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (capture);
  g_autoptr (GString) codes = g_string_new (NULL);

  for (guint i = 0; i < warnings->len; i++)
    g_string_append_printf (codes, "%s ", g_array_index (warnings, PlbWarning, i).code);
  g_assert_cmpstr (codes->str, ==, expected);
}

static void
test_half_done_work_says_so (void)
{
  g_autoptr (Tape) tape = tape_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  const guint64 frames[] = { 0x1000, 0x2000 };

  tape_define (tape, 1, PLB_TRACK_SAMPLES, PLB_SAMPLES_ID);
  tape_add_record (tape,
                   (PlbRecord){ PLB_RECORD_MAPPING, .mapping = { 0, 0, 0, 0x1000, 16, 0, "[first]", "" } });
  tape_add_record (tape,
                   (PlbRecord){ PLB_RECORD_MAPPING, .mapping = { 0, 0, 0, 0x2000, 16, 0, "[second]", "" } });
  plb_event_encoder_add_sample (tape->events,
                                &(PlbSample){ 1, 0, 0, TAPE_ZERO_NS, "cycles", 1, { frames, 2 } });
  tape_add_events (tape, PLB_CHUNK_SAMPLES);
  tape_close (tape, 1);

  g_assert_false (
      plb_symbolize (tape->path, &(PlbSearch){ 0 }, stop_at_second_image, cancellable, cancellable, NULL));
  assert_codes (tape, "image-not-a-file symbols-unfinished ");
  g_assert_true (plb_symbolize (tape->path, &(PlbSearch){ 0 }, NULL, NULL, NULL, NULL));
  assert_codes (tape, "image-not-a-file image-not-a-file ");
}

static void
test_names_outside_samples_are_kept (void)
{
  g_autoptr (Tape) tape = tape_new ();
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *map = g_build_filename (folder, "perf-7.map", NULL);
  const char *const names[] = { "before", "sampled", "after" };
  const guint64 sampled = 0x1001;

  tape_define (tape, 1, PLB_TRACK_SAMPLES, PLB_SAMPLES_ID);
  tape_add_record (tape, (PlbRecord){ PLB_RECORD_MAPPING,
                                      .mapping = { 0, 0, 0, 0x1000, 16, 0x1000, "/tmp/perf-7.map", "" } });
  plb_event_encoder_add_sample (tape->events,
                                &(PlbSample){ 1, 0, 0, TAPE_ZERO_NS, "cycles", 1, { &sampled, 1 } });
  tape_add_events (tape, PLB_CHUNK_SAMPLES);
  tape_close (tape, 1);

  g_autoptr (PlbCapture) before = tape_get (tape, TAPE_INDEXED);
  g_autoptr (PlbSymbolTable) brought = plb_symbol_table_new ();
  for (guint i = 0; i <= 2; i += 2)
    plb_symbol_table_add (
        brought, &(PlbSymbol){ 0x1000 + i, .frames = &(PlbSourceFrame){ names[i], "" }, .n_frames = 1 });
  plb_capture_set_symbols (
      before,
      &(PlbImageState){ plb_capture_resolve_frame (before, (guint64) 1 << 32, 0, sampled).image,
                        PLB_DETAIL_NAMES,
                        { "", "", "" },
                        "" },
      brought);
  g_assert_true (plb_capture_save_edits (before, tape->path, NULL));
  g_assert_true (g_file_set_contents (map, "1001 1 sampled\n", -1, NULL));
  g_assert_true (
      plb_symbolize (tape->path, &(PlbSearch){ (const char *[]){ map, NULL } }, NULL, NULL, NULL, NULL));

  g_autoptr (PlbCapture) after = tape_get (tape, TAPE_INDEXED);
  g_autoptr (PlbSymbolTable) table = plb_capture_read_symbols (
      after, plb_capture_resolve_frame (after, (guint64) 1 << 32, 0, sampled).image);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      PlbSymbol symbol;

      g_assert_true (plb_symbol_table_find (table, 0x1000 + i, &symbol));
      g_assert_cmpstr (symbol.frames[0].function, ==, names[i]);
    }
  g_unlink (map);
  g_rmdir (folder);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/stopping/half-done-work-says-so", test_half_done_work_says_so);
  g_test_add_func ("/stopping/names-outside-samples-are-kept", test_names_outside_samples_are_kept);
  return g_test_run ();
}
