#include "exchange/walk/excerpt.h"

#include <glib/gstdio.h>

#include "capture/compact.h"
#include "capture/edits.h"
#include "capture/lanes.h"
#include "exchange/walk/walk.h"
#include "unit/exchange/walk/random-capture.h"

static const PlbRange everything = { G_MININT64, G_MAXINT64 };

static PlbCapture *
cut (Tape *tape, PlbCapture *capture, PlbRange range, PlbOpenMode mode)
{
  g_autofree char *path = g_build_filename (tape->folder, "part.plumb", NULL);
  g_autoptr (GError) error = NULL;

  plb_excerpt_save (&(PlbExport){ capture, range }, path, FALSE, &error);
  g_assert_no_error (error);

  PlbCapture *part = plb_capture_open (path, mode, NULL, NULL, NULL, &error);
  g_assert_no_error (error);
  g_unlink (path);
  return part;
}

static void
check_counter (PlbCapture *capture, PlbCapture *part, const char *id, PlbRange range)
{
  PlbStats expected
      = plb_capture_measure (capture, plb_capture_find_track (capture, id), range.start_ns, range.end_ns);
  PlbStats stats = plb_capture_measure (part, plb_capture_find_track (part, id), G_MININT64, G_MAXINT64);

  g_assert_cmpint (stats.covered_ns, ==, expected.covered_ns);
  g_assert_cmpfloat_with_epsilon (stats.total, expected.total, 1e-9 * (expected.total + 1));
  g_assert_cmpfloat_with_epsilon (stats.min, expected.min, 1e-9 * (expected.min + 1));
  g_assert_cmpfloat_with_epsilon (stats.mean, expected.mean, 1e-9 * (expected.mean + 1));
  g_assert_cmpfloat_with_epsilon (stats.max, expected.max, 1e-9 * (expected.max + 1));
  g_assert_cmpint (ABS ((gint64) stats.count - (gint64) expected.count), <=, 1);
}

typedef struct
{
  GString *text;
  gint64 zero_ns;
} Listing;

static gboolean
list_slice (const PlbSlice *slice, gpointer user_data)
{
  Listing *listing = user_data;
  g_autofree char *line = describe_slice (slice, listing->zero_ns);

  g_string_append_printf (listing->text, "%s\n", line);
  return TRUE;
}

static gboolean
list_line (const PlbTrack *track, const PlbLogLine *line, gpointer user_data)
{
  Listing *listing = user_data;

  g_string_append_printf (listing->text, "%d %d %s\n", (int) (line->time_ns - listing->zero_ns), line->tid,
                          line->text);
  return TRUE;
}

static gboolean
list_sample (const PlbWalkSample *sample, gpointer user_data)
{
  Listing *listing = user_data;

  g_string_append_printf (listing->text, "%d %u %u", (int) (sample->time_ns - listing->zero_ns),
                          (guint) sample->owner, (guint) sample->weight);
  for (guint i = 0; i < sample->n_frames; i++)
    g_string_append_printf (listing->text, " %s+%u", sample->frames[i]->function,
                            (guint) sample->frames[i]->place.offset);
  g_string_append_c (listing->text, '\n');
  return TRUE;
}

static char *
list_events (PlbCapture *capture, PlbRange range)
{
  g_autoptr (PlbSliceWalk) walk = plb_slice_walk_new (capture, range, NULL, NULL);
  Listing listing = { g_string_new (NULL), MAX (range.start_ns, 0) };

  plb_walk_slices (walk, plb_capture_find_track (capture, "work"), list_slice, &listing, NULL);
  plb_walk_slices (walk, plb_capture_find_track (capture, "other"), list_slice, &listing, NULL);
  plb_walk_log (capture, range, list_line, &listing, NULL, NULL);
  plb_walk_samples (capture, range, NULL, list_sample, &listing, NULL, NULL);
  return g_string_free (listing.text, FALSE);
}

static gboolean
unwind_nothing (const PlbStackCopy *copy, guint64 owner, gint64 time_ns, GArray *frames, gpointer user_data)
{
  g_array_append_vals (frames, copy->sample.stack.frames, 1);
  return TRUE;
}

/* Names one offset of each image, and leaves the other. */
static void
add_symbols (PlbCapture *capture)
{
  g_autoptr (GArray) uses = plb_capture_dup_image_uses (capture, NULL);

  for (guint i = 0; i < uses->len; i++)
    {
      const PlbImage *image = g_array_index (uses, PlbImageUse, i).image;
      g_autoptr (PlbSymbolTable) table = plb_symbol_table_new ();
      const PlbSourceFrame frames[] = { { "inner", "a.h", 1 }, { image->name, "a.c", 2 } };

      plb_symbol_table_add (table, &(PlbSymbol){ 1, .frames = frames, .n_frames = 2 });
      plb_capture_set_symbols (capture, &(PlbImageState){ image, PLB_DETAIL_LINES, { "", "", "" }, "" },
                               table);
    }
}

static void
test_has_the_ranges_numbers (gconstpointer is_compacted)
{
  g_autoptr (Tape) tape = random_capture_new ();
  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  g_autoptr (GRand) rand = g_rand_new_with_seed (is_compacted != NULL);

  if (is_compacted != NULL)
    {
      g_assert_true (plb_capture_compact (capture, tape->path, unwind_nothing, NULL, NULL, NULL, NULL));
      g_object_unref (capture);
      capture = tape_get (tape, TAPE_INDEXED);
    }
  add_symbols (capture);

  for (guint round = 0; round < (g_test_thorough () ? 2000 : 16); round++)
    {
      PlbRange range = random_range (rand, round);
      g_autoptr (PlbCapture) part = cut (tape, capture, range, round % 2 ? PLB_OPEN_ALL : PLB_OPEN_QUICK);
      g_autofree char *expected = list_events (capture, range);
      g_autofree char *events = list_events (part, everything);

      g_assert_true (plb_capture_get_info (part).complete);
      g_assert_cmpint (plb_capture_get_info (part).duration_ns, ==,
                       MIN (range.end_ns, RANDOM_END_NS) - MAX (range.start_ns, 0));
      check_counter (capture, part, "gauge", range);
      check_counter (capture, part, "count", range);
      g_assert_cmpstr (events, ==, expected);
    }
}

static char *
list_warnings (PlbCapture *capture)
{
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (capture);
  GString *codes = g_string_new (NULL);

  for (guint i = 0; i < warnings->len; i++)
    g_string_append_printf (codes, "%s ", g_array_index (warnings, PlbWarning, i).code);
  return g_string_free (codes, FALSE);
}

static void
test_keeps_the_rest (void)
{
  g_autoptr (Tape) tape = random_capture_new ();
  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  PlbClocksRecord clocks;
  PlbOwner owner;

  plb_capture_set_note (capture, PLB_NOTE_LAYOUT, "{}");
  plb_capture_set_note (capture, PLB_NOTE_TIME_ORIGIN, "100.000000000");
  plb_capture_set_bookmark (capture, 0, 1500, "unsaved");
  plb_capture_set_bookmark (capture, 0, 2500, "outside");

  g_autoptr (PlbCapture) part = cut (tape, capture, (PlbRange){ 1040, 2000 }, PLB_OPEN_QUICK);
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (part);
  g_autofree char *warnings = list_warnings (part);
  g_assert_cmpstr (plb_capture_get_note (part, PLB_NOTE_LAYOUT), ==, "{}");
  g_assert_cmpstr (plb_capture_get_note (part, PLB_NOTE_TIME_ORIGIN), ==, "100.000001040");
  g_assert_cmpstr (warnings, ==, "samples-lost odd ");
  g_assert_cmpuint (plb_capture_get_info (part).lost_samples, ==, 30);
  g_assert_false (plb_capture_get_info (part).target_ended);
  g_assert_true (plb_capture_can_compact (part));
  g_assert_cmpuint (bookmarks->len, ==, 3);
  g_assert_cmpint (g_array_index (bookmarks, PlbBookmark, 0).end_ns, ==, 60);
  g_assert_cmpint (g_array_index (bookmarks, PlbBookmark, 1).time_ns, ==, 10);
  g_assert_cmpstr (g_array_index (bookmarks, PlbBookmark, 2).name, ==, "unsaved");
  g_assert_true (plb_capture_get_owner (part, G_GUINT64_CONSTANT (1) << 32 | 3, &owner));
  g_assert_cmpstr (owner.name, ==, "render");
  g_assert_true (plb_capture_read_clocks (part, &clocks));
  g_assert_cmpint (plb_capture_get_zero (part) - clocks.monotonic_ns, ==, 1040);

  g_autoptr (PlbCapture) end = cut (tape, capture, (PlbRange){ 2000, G_MAXINT64 }, PLB_OPEN_ALL);
  g_autofree char *end_warnings = list_warnings (end);
  g_assert_cmpstr (end_warnings, ==, "odd ");
  g_assert_cmpint (plb_capture_get_info (end).exit_status, ==, 3);
  g_assert_cmpint (plb_capture_get_info (end).target_end_ns, ==, 900);
}

static void
name_run (const PlbRun *run, gpointer names)
{
  g_string_append (names, run->name);
}

static void
test_keeps_the_nesting_of_cut_slices (void)
{
  g_autoptr (Tape) tape = tape_new ();
  g_autoptr (GString) names = g_string_new (NULL);

  tape_define (tape, 1, PLB_TRACK_SLICES, "work");
  for (int i = 0; i < 3; i++)
    plb_event_encoder_add_slice (tape->events,
                                 &(PlbSlice){ 1, .time_ns = TAPE_ZERO_NS + i, .duration_ns = 100 - 2 * i,
                                              .name = (const char *[]){ "a", "b", "c" }[i] });
  tape_add_events (tape, PLB_CHUNK_SLICES);
  tape_close (tape, 100);

  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_LIVE);
  g_autoptr (PlbCapture) part = cut (tape, capture, (PlbRange){ 40, 60 }, PLB_OPEN_QUICK);
  for (guint lane = 0; lane < 3; lane++)
    plb_capture_fold (part, plb_capture_find_track (part, "work"), lane, 0, 20, 0, PLB_SHARP, name_run,
                      names);
  g_assert_cmpstr (names->str, ==, "abc");
}

/* Freeing the tape shows that no file was left. */
static void
test_failures_leave_nothing (void)
{
  g_autoptr (Tape) tape = random_capture_new ();
  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autofree char *path = g_build_filename (tape->folder, "part.plumb", NULL);
  PlbExport export = { capture, everything, .cancellable = cancellable };
  g_autoptr (GError) error = NULL;

  g_assert_false (plb_excerpt_save (&export, tape->path, TRUE, &error));
  g_assert_nonnull (strstr (error->message, "being exported"));
  g_clear_error (&error);
  g_cancellable_cancel (cancellable);
  g_assert_false (plb_excerpt_save (&export, path, FALSE, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_of_a_cut_file_is_incomplete (void)
{
  g_autoptr (Tape) tape = random_capture_new ();
  g_autoptr (GByteArray) bytes = tape_read (tape);

  for (guint i = 1; i < 8; i++)
    {
      tape_write (tape, bytes->data, bytes->len * i / 12);

      g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
      g_autoptr (PlbCapture) part = cut (tape, capture, everything, PLB_OPEN_ALL);
      g_assert_false (plb_capture_get_info (part).complete);
      g_assert_cmpuint (plb_capture_get_info (part).samples, ==, plb_capture_get_info (capture).samples);
      if (plb_capture_find_track (capture, "gauge") != NULL)
        check_counter (capture, part, "gauge", everything);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/excerpt/has-the-ranges-numbers/as-recorded", NULL, test_has_the_ranges_numbers);
  g_test_add_data_func ("/excerpt/has-the-ranges-numbers/compacted", "", test_has_the_ranges_numbers);
  g_test_add_func ("/excerpt/keeps-the-rest", test_keeps_the_rest);
  g_test_add_func ("/excerpt/keeps-the-nesting-of-cut-slices", test_keeps_the_nesting_of_cut_slices);
  g_test_add_func ("/excerpt/failures-leave-nothing", test_failures_leave_nothing);
  g_test_add_func ("/excerpt/of-a-cut-file-is-incomplete", test_of_a_cut_file_is_incomplete);
  return g_test_run ();
}
