/* A file with an index: what opening reads, what damage to it costs, and edits that are appended to it. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>

#include "capture/edits.h"
#include "capture/lanes.h"
#include "capture/packing.h"
#include "unit/capture/example.h"
#include "unit/capture/tape.h"

#define N_CHUNKS 50
#define PER_CHUNK 100
#define TOTAL (3.0 * N_CHUNKS * PER_CHUNK)
#define END_NS (N_CHUNKS * PER_CHUNK * 10)

static Tape *
record_some (guint n_chunks)
{
  Tape *tape = tape_new ();
  PlbSeries series = { 1 };

  tape_define (tape, 1, PLB_TRACK_ACCUMULATING, "count");
  tape_define (tape, 2, PLB_TRACK_SLICES, "work");
  tape_define (tape, 3, PLB_TRACK_LOG, "log");
  plb_series_add_gap (&series, TAPE_ZERO_NS);
  for (gint64 i = 1; i <= n_chunks * PER_CHUNK; i++)
    {
      plb_series_add_int (&series, TAPE_ZERO_NS + 10 * i, 2 + i % 2 * 2);
      if (i % 4 == 0)
        plb_event_encoder_add_slice (tape->events, &(PlbSlice){ 2, .time_ns = TAPE_ZERO_NS + 10 * i - 9,
                                                                .duration_ns = 5, .name = "a" });
      if (i % PER_CHUNK != 0)
        continue;
      tape_add_series (tape, (PlbSeries *[]){ &series }, 1);
      tape_add_events (tape, PLB_CHUNK_SLICES);
      plb_event_encoder_add_log (tape->events, &(PlbLogLine){ 3, TAPE_ZERO_NS + 10 * i, .text = "tick" });
      tape_add_events (tape, PLB_CHUNK_LOGS);
    }
  plb_series_clear (&series);
  return tape;
}

static Tape *
record (void)
{
  Tape *tape = record_some (N_CHUNKS);

  tape_close (tape, END_NS);
  return tape;
}

static double
count_between (PlbCapture *capture, gint64 from_ns, gint64 to_ns)
{
  const PlbTrack *track = plb_capture_find_track (capture, "count");

  return track != NULL ? plb_capture_measure (capture, track, from_ns, to_ns).total : 0;
}

static GArray *
list_chunks (const GByteArray *bytes)
{
  GArray *chunks = g_array_new (FALSE, FALSE, sizeof (PlbChunk));
  PlbChunk chunk;

  for (gsize at = PLB_FILE_HEADER_SIZE; at < bytes->len; at += PLB_CHUNK_HEADER_SIZE + chunk.size)
    {
      g_assert_cmpint (plb_chunk_parse (bytes->data + at, bytes->len - at, &chunk), ==, PLB_PARSE_OK);
      g_array_append_val (chunks, chunk);
    }
  return chunks;
}

static void
test_opening_reads_no_data_until_it_is_needed (void)
{
  g_autoptr (Tape) tape = record ();
  g_autoptr (GByteArray) bytes = tape_read (tape);
  g_autoptr (GArray) chunks = list_chunks (bytes);

  for (const PlbChunk *chunk = (PlbChunk *) chunks->data; chunk < (PlbChunk *) chunks->data + chunks->len;
       chunk++)
    if (chunk->type == PLB_CHUNK_COUNTERS && chunk->start_ns == TAPE_ZERO_NS + 3010)
      *(guint8 *) chunk->payload ^= 1;

  g_autoptr (PlbCapture) quick = example_open (bytes->data, bytes->len, PLB_OPEN_QUICK, NULL);
  g_autoptr (PlbCapture) verified = example_open (bytes->data, bytes->len, PLB_OPEN_QUICK, NULL);
  g_autoptr (PlbCapture) whole = example_open (bytes->data, bytes->len, PLB_OPEN_ALL, NULL);
  PlbSketch column;

  g_assert_cmpfloat (count_between (quick, 0, END_NS), ==, TOTAL);
  g_assert_false (plb_capture_needs_rereading (quick));
  plb_capture_sketch (quick, plb_capture_find_track (quick, "count"), 3500, 3510, 1, PLB_SHARP, &column);
  g_assert_true (column.has_gap && column.covered_ns == 0);
  g_assert_true (plb_capture_needs_rereading (quick) && example_has_warning (quick, "capture-damaged"));

  plb_capture_verify (verified, NULL);
  g_assert_true (plb_capture_needs_rereading (verified));

  g_assert_false (plb_capture_get_info (whole).complete || plb_capture_needs_rereading (whole));
  g_assert_cmpfloat (count_between (whole, 0, END_NS), ==, TOTAL - 3 * PER_CHUNK);
}

static void
test_damage_to_the_cache_costs_no_data (void)
{
  g_autoptr (Tape) tape = record ();
  g_autoptr (GByteArray) bytes = tape_read (tape);
  g_autoptr (GArray) chunks = list_chunks (bytes);
  guint n_tried = 0;

  for (const PlbChunk *chunk = (PlbChunk *) chunks->data; chunk < (PlbChunk *) chunks->data + chunks->len;
       chunk++)
    {
      if (chunk->stream != PLB_INDEX_STREAM)
        continue;

      *(guint8 *) chunk->payload ^= 1;
      g_autoptr (PlbCapture) flipped = example_open (bytes->data, bytes->len, PLB_OPEN_ALL, NULL);
      *(guint8 *) chunk->payload ^= 1;
      g_autoptr (PlbCapture) cut
          = example_open (bytes->data, (gsize) (chunk->payload - bytes->data), PLB_OPEN_QUICK, NULL);

      g_assert_cmpfloat (count_between (flipped, 5, END_NS), ==, TOTAL - 2);
      g_assert_false (plb_capture_get_info (flipped).complete || plb_capture_get_info (cut).complete);
      if (chunk->type != PLB_CHUNK_PAGE)
        g_assert_cmpfloat (count_between (cut, 0, END_NS), ==, TOTAL);
      n_tried++;
    }
  g_assert_cmpuint (n_tried, >, 10);
}

static void
count_run (const PlbRun *run, gpointer count)
{
  g_assert_true (run->start_ns <= run->end_ns && g_utf8_validate (run->name, -1, NULL));
  *(guint64 *) count += run->count;
}

static void
use_everything (PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  PlbCounterPoint points[50];
  PlbSketch columns[300];
  guint64 count = 0;

  g_array_unref (plb_capture_find_lines (capture, 0, END_NS));
  g_array_unref (plb_capture_dup_lines (capture, 3, 3));
  for (guint i = 0; i < tracks->len; i++)
    {
      PlbRange span = plb_capture_get_span (capture, tracks->pdata[i]);

      g_assert_cmpint (span.start_ns, <=, span.end_ns);
      plb_capture_measure (capture, tracks->pdata[i], 15, END_NS - 15);
      plb_capture_sketch (capture, tracks->pdata[i], G_MININT64, G_MAXINT64, 1, PLB_SHARP, columns);
      plb_capture_sketch (capture, tracks->pdata[i], 0, END_NS, G_N_ELEMENTS (columns), PLB_SHARP, columns);
      plb_capture_read_points (capture, tracks->pdata[i], 20400, G_N_ELEMENTS (points), points);
      plb_capture_fold (capture, tracks->pdata[i], 0, 0, END_NS, 900, PLB_SHARP, count_run, &count);
      g_ptr_array_unref (plb_capture_total_slices (capture, tracks->pdata[i], 15, END_NS, NULL));
    }
}

/* As from a faulty writer: the bytes are wrong, but the checksums hold and the chunks stay in their places.
 */
static void
test_wrong_pages_are_survived (void)
{
  g_autoptr (Tape) tape = record ();
  g_autoptr (GByteArray) bytes = tape_read (tape);
  g_autoptr (GArray) chunks = list_chunks (bytes);
  g_autoptr (GRand) rand = g_rand_new_with_seed (31);
  PlbPacker unpacker = { 0 };
  PlbPacker packer = { 0 };

  for (guint n_tried = 0; n_tried < (g_test_thorough () ? 30000 : 400);)
    {
      PlbChunk chunk = g_array_index (chunks, PlbChunk, g_rand_int_range (rand, 0, (int) chunks->len));
      gsize at = (gsize) (chunk.payload - bytes->data) - PLB_CHUNK_HEADER_SIZE;
      gsize room = PLB_CHUNK_HEADER_SIZE + chunk.size;
      PlbBuffer wrong = { 0 };
      gsize size = 0;

      if (chunk.stream != PLB_INDEX_STREAM)
        continue;

      const guint8 *unpacked = plb_packer_unpack (&unpacker, &chunk, &size);
      g_autofree guint8 *payload = g_memdup2 (unpacked, size);
      g_autofree guint8 *copy = g_memdup2 (bytes->data, bytes->len);

      /* Runs of one byte compress well, which leaves room, and make huge numbers. */
      int first = g_rand_int_range (rand, 0, (int) (g_rand_boolean (rand) ? MIN (size, 12) : size));
      gsize length = g_rand_boolean (rand) ? 1 : (gsize) g_rand_int_range (rand, 1, 300);
      memset (payload + first, g_rand_int_range (rand, 0, 256), MIN (length, size - (gsize) first));
      chunk.codec = PLB_CODEC_NONE;
      chunk.size = (guint32) size;
      chunk.payload = payload;
      plb_packer_write (&packer, &wrong, &chunk);
      if (wrong.size <= room)
        {
          memcpy (copy + at, wrong.data, wrong.size);

          g_autoptr (PlbCapture) capture = example_open (copy, bytes->len, PLB_OPEN_QUICK, NULL);
          use_everything (capture);
          n_tried++;
        }
      plb_buffer_clear (&wrong);
    }
  plb_packer_clear (&unpacker);
  plb_packer_clear (&packer);
}

static char *
describe_bookmarks (PlbCapture *capture)
{
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (capture);
  GString *text = g_string_new ("");

  for (guint i = 0; i < bookmarks->len; i++)
    {
      const PlbBookmark *each = &g_array_index (bookmarks, PlbBookmark, i);

      g_string_append_printf (text, "%s@%d-%d;", each->name, (int) each->time_ns, (int) each->end_ns);
    }
  return g_string_free (text, FALSE);
}

static void
assert_file_has (Tape *tape, const char *expected, gboolean complete)
{
  for (int quick = 0; quick < 2; quick++)
    {
      g_autoptr (PlbCapture) capture
          = plb_capture_open (tape->path, quick ? PLB_OPEN_QUICK : PLB_OPEN_ALL, NULL, NULL, NULL, NULL);
      g_autofree char *bookmarks = describe_bookmarks (capture);

      g_assert_cmpstr (bookmarks, ==, expected);
      g_assert_cmpint (plb_capture_get_info (capture).complete, ==, complete);
      g_assert_false (example_has_warning (capture, "capture-damaged"));
    }
}

static void
save (PlbCapture *capture, Tape *tape)
{
  g_autoptr (GError) error = NULL;

  plb_capture_save_edits (capture, tape->path, &error);
  g_assert_no_error (error);
  g_assert_false (plb_capture_has_unsaved_edits (capture));
}

static void
test_edits_are_saved_during_and_after_a_recording (void)
{
  g_autoptr (Tape) tape = record_some (2);
  g_autoptr (PlbCapture) live = tape_get (tape, TAPE_LIVE);
  guint64 id = plb_capture_set_bookmark (live, 0, 50, "live");

  for (gint64 start_ns = 100; start_ns < 400; start_ns += start_ns)
    tape_add_record (tape, (PlbRecord){ PLB_RECORD_LOSS,
                                        .loss = { TAPE_ZERO_NS + start_ns, TAPE_ZERO_NS + 2 * start_ns } });
  assert_file_has (tape, "live@50-50;Data lost@100-400;", FALSE);
  plb_capture_set_bookmark (live, id, 60, "renamed");
  tape_close (tape, END_NS);
  assert_file_has (tape, "renamed@60-60;Data lost@100-400;", TRUE);

  /* Two windows on one file. */
  g_autoptr (PlbCapture) other = tape_get (tape, TAPE_INDEXED);
  plb_capture_set_bookmark (live, 0, 900, "after");
  plb_capture_remove_bookmark (other, id);
  plb_capture_set_note (other, PLB_NOTE_LAYOUT, "{}");
  save (live, tape);
  save (other, tape);
  assert_file_has (tape, "Data lost@100-400;after@900-900;", TRUE);

  g_autoptr (PlbCapture) again = tape_get (tape, TAPE_INDEXED);
  g_assert_cmpstr (plb_capture_get_note (again, PLB_NOTE_LAYOUT), ==, "{}");
  plb_capture_set_note (again, PLB_NOTE_LAYOUT, "{}");
  g_assert_false (plb_capture_has_unsaved_edits (again));
}

static void
test_bookmarks_at_one_instant_keep_their_order (void)
{
  g_autoptr (Tape) tape = record ();
  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);

  for (char name[] = "a"; *name <= 'h'; (*name)++)
    plb_capture_set_bookmark (capture, 0, 1, name);
  save (capture, tape);
  assert_file_has (tape, "a@1-1;b@1-1;c@1-1;d@1-1;e@1-1;f@1-1;g@1-1;h@1-1;", TRUE);
}

static void
test_a_file_cut_anywhere_takes_edits (void)
{
  g_autoptr (Tape) tape = record ();
  g_autoptr (GByteArray) bytes = tape_read (tape);

  for (gsize size = bytes->len / 2; size < bytes->len / 2 + 160; size += 7)
    {
      tape_write (tape, bytes->data, size);

      g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
      plb_capture_set_bookmark (capture, 0, 1, "one");
      save (capture, tape);
      plb_capture_set_bookmark (capture, 0, 2, "two");
      save (capture, tape);
      assert_file_has (tape, "one@1-1;two@2-2;", FALSE);
    }
}

static void
test_a_first_release_file_takes_edits (void)
{
  g_autoptr (Tape) tape = record ();
  g_autoptr (GBytes) old = example_make ();

  tape_write (tape, g_bytes_get_data (old, NULL), g_bytes_get_size (old));

  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  plb_capture_set_bookmark (capture, 0, 1, "one");
  save (capture, tape);
  assert_file_has (tape, "one@1-1;Data lost@310000000-320000000;", TRUE);
}

static void
assert_refused (PlbCapture *capture, Tape *tape, const char *words)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (plb_capture_save_edits (capture, tape->path, &error));
  g_assert_nonnull (strstr (error->message, words));
  g_assert_true (plb_capture_has_unsaved_edits (capture));
}

static void
test_a_failed_save_loses_nothing (void)
{
  g_autoptr (Tape) tape = record ();
  g_autoptr (Tape) other = tape_new ();
  g_autoptr (GByteArray) bytes = tape_read (tape);
  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  struct rlimit usual;

  plb_capture_set_bookmark (capture, 0, 1, "one");
  assert_refused (capture, other, "still being recorded");
  for (guint i = 0; i < bytes->len / PLB_CHUNK_HEADER_SIZE; i++)
    plb_sink_log (other->sink, "another capture, and a larger one");
  tape_close (other, END_NS);
  assert_refused (capture, other, "has changed");

  getrlimit (RLIMIT_FSIZE, &usual);
  signal (SIGXFSZ, SIG_IGN);
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ bytes->len + 20, usual.rlim_max });
  assert_refused (capture, tape, "");
  setrlimit (RLIMIT_FSIZE, &usual);
  assert_file_has (tape, "", TRUE);

  g_unlink (tape->path);
  assert_refused (capture, tape, "moved or deleted");
  tape_write (tape, bytes->data, bytes->len);
  save (capture, tape);
  assert_file_has (tape, "one@1-1;", TRUE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
#define ADD(path, test) g_test_add_func ("/capture/index/" path, test)
  ADD ("opening-reads-no-data-until-it-is-needed", test_opening_reads_no_data_until_it_is_needed);
  ADD ("damage-to-the-cache-costs-no-data", test_damage_to_the_cache_costs_no_data);
  ADD ("wrong-pages-are-survived", test_wrong_pages_are_survived);
  ADD ("edits-are-saved-during-and-after-a-recording", test_edits_are_saved_during_and_after_a_recording);
  ADD ("bookmarks-at-one-instant-keep-their-order", test_bookmarks_at_one_instant_keep_their_order);
  ADD ("a-file-cut-anywhere-takes-edits", test_a_file_cut_anywhere_takes_edits);
  ADD ("a-first-release-file-takes-edits", test_a_first_release_file_takes_edits);
  ADD ("a-failed-save-loses-nothing", test_a_failed_save_loses_nothing);
  return g_test_run ();
}
