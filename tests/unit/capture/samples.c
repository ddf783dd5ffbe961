/* Stack samples as they are stored: blocks, and the compaction that makes them. */
#include <fcntl.h>
#include <unistd.h>

#include "capture/block-codec.h"
#include "capture/compact.h"
#include "capture/edits.h"
#include "unit/capture/tape.h"

#define ALL ((PlbRange){ G_MININT64, G_MAXINT64 })
#define THREAD (G_GUINT64_CONSTANT (1) << 32 | 2)

static Tape *
begin_tape (void)
{
  Tape *tape = tape_new ();

  tape_define (tape, 1, PLB_TRACK_SAMPLES, PLB_SAMPLES_ID);
  tape_add_record (tape, (PlbRecord){ PLB_RECORD_OWNER, .owner = { 1, 0, 7, 0, "game" } });
  tape_add_record (tape, (PlbRecord){ PLB_RECORD_OWNER, .owner = { 2, 1, 7, 7, "main" } });
  tape_add_record (tape, (PlbRecord){ PLB_RECORD_OWNER, .owner = { 3, 1, 7, 8, "audio" } });
  tape_add_record (
      tape, (PlbRecord){ PLB_RECORD_MAPPING, .mapping = { 1, 0, 0, 0x1000, 0x1000, 0, "/a/game", "01" } });
  tape_add_record (
      tape, (PlbRecord){ PLB_RECORD_MAPPING, .mapping = { 1, 0, 0, 0x2000, 0x1000, 0x500, "/libc.so" } });
  return tape;
}

static void
describe_frame (GString *text, PlbFrame frame)
{
  g_string_append_printf (text, " %s+%" G_GINT64_MODIFIER "x", frame.image != NULL ? frame.image->name : "",
                          frame.offset);
}

static void
describe_block (const PlbSampleBlock *block, gpointer lines)
{
  const guint16 *depths = (const guint16 *) block->node_depths->data;
  g_autofree guint *parents = g_new0 (guint, block->node_depths->len);
  guint open[PLB_MAX_STACK_DEPTH + 1] = { 0 };

  for (guint node = 1; node < block->node_depths->len; node++)
    {
      parents[node] = open[depths[node] - 1];
      open[depths[node]] = node;
    }
  for (guint i = 0; i < block->samples->len; i++)
    {
      const PlbBlockSample *sample = &g_array_index (block->samples, PlbBlockSample, i);
      const PlbSampleOrigin *origin = &g_array_index (block->origins, PlbSampleOrigin, sample->origin);
      GString *text = g_string_new (NULL);

      g_string_printf (text, "%" G_GINT64_FORMAT " %u %d %s %" G_GUINT64_FORMAT,
                       sample->time_ns - block->zero_ns, origin->owner, origin->core, origin->event,
                       sample->weight);
      for (guint node = sample->node; node != 0; node = parents[node])
        {
          PlbBlockFrame frame = g_array_index (block->frames, PlbBlockFrame,
                                               g_array_index (block->node_frames, guint32, node));

          describe_frame (text, frame.frame);
          if (frame.link.image != NULL)
            describe_frame (g_string_append (text, frame.link_is_caller ? " again" : " link"), frame.link);
        }
      g_ptr_array_add (lines, g_string_free (text, FALSE));
    }
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* Returns: (transfer full): a line for each sample */
static char *
describe (PlbCapture *capture)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);

  plb_capture_read_samples (capture, ALL, describe_block, lines, NULL);
  g_ptr_array_sort (lines, compare_lines);
  g_ptr_array_add (lines, NULL);
  return g_strjoinv ("\n", (char **) lines->pdata);
}

static void
assert_samples (Tape *tape, TapeWay way, const char *expected)
{
  g_autoptr (PlbCapture) capture = tape_get (tape, way);
  g_autofree char *found = describe (capture);

  g_assert_cmpstr (found, ==, expected);
}

static guint64
random_number (GRand *rand)
{
  return ((guint64) g_rand_int (rand) << 32 | g_rand_int (rand)) >> g_rand_int_range (rand, 0, 64);
}

static Tape *
record_at_random (guint seed, guint n_samples)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  Tape *tape = begin_tape ();

  for (guint i = 0; i < n_samples; i++)
    {
      guint64 frames[12];
      gsize depth = (gsize) g_rand_int_range (rand, 0, G_N_ELEMENTS (frames));

      for (gsize k = 0; k < depth; k++)
        frames[k] = g_rand_int_range (rand, 0, 40) == 0 ? random_number (rand)
                                                        : 0x1ffa + (guint64) g_rand_int_range (rand, 0, 12);
      if (depth > 2 && g_rand_boolean (rand))
        frames[1] = PLB_FRAME_LINK;
      plb_event_encoder_add_sample (tape->events,
                                    &(PlbSample){ 1,
                                                  (guint32) g_rand_int_range (rand, 2, 4),
                                                  g_rand_int_range (rand, -1, 3),
                                                  TAPE_ZERO_NS + (gint64) (random_number (rand) >> 24),
                                                  i % 7 == 0 ? "cycles" : "cpu-clock",
                                                  random_number (rand),
                                                  { frames, depth } });
      if (i % 50 == 49 || i + 1 == n_samples)
        tape_add_events (tape, PLB_CHUNK_SAMPLES);
    }
  return tape;
}

static void
compact (Tape *tape, PlbUnwindFunc unwind, gpointer user_data)
{
  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  g_autoptr (GError) error = NULL;

  g_assert_true (plb_capture_can_compact (capture));
  plb_capture_compact (capture, tape->path, unwind, NULL, user_data, NULL, &error);
  g_assert_no_error (error);
}

static void
test_compaction_changes_no_sample (void)
{
  for (guint seed = 0; seed < 12; seed++)
    {
      g_autoptr (Tape) tape = record_at_random (seed, 1 + 5 * seed * seed);

      tape_close (tape, 0);

      g_autofree char *before = describe (plb_sink_get_capture (tape->sink));
      PlbCaptureInfo old = plb_capture_get_info (plb_sink_get_capture (tape->sink));
      compact (tape, NULL, NULL);
      for (TapeWay way = TAPE_INDEXED; way < TAPE_N_WAYS; way++)
        {
          g_autoptr (PlbCapture) capture = tape_get (tape, way);

          assert_samples (tape, way, before);
          g_assert_false (plb_capture_can_compact (capture));
          g_assert_true (plb_capture_get_info (capture).complete);
          g_assert_cmpuint (plb_capture_get_info (capture).samples, ==, old.samples);
          g_assert_cmpint (plb_capture_get_info (capture).duration_ns, ==, old.duration_ns);
        }
    }
}

static void
count_block (const PlbSampleBlock *block, gpointer counts)
{
  g_array_append_val (counts, block->samples->len);
}

static void
test_a_range_skips_blocks (void)
{
  g_autoptr (Tape) tape = begin_tape ();
  g_autoptr (GArray) counts = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < PLB_BLOCK_SAMPLES + 5; i++)
    plb_event_encoder_add_sample (tape->events, &(PlbSample){ 1, 2, 0, TAPE_ZERO_NS + i, "cycles", 1 });
  tape_add_events (tape, PLB_CHUNK_SAMPLES);
  tape_close (tape, 0);
  compact (tape, NULL, NULL);

  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  plb_capture_read_samples (capture, (PlbRange){ PLB_BLOCK_SAMPLES, G_MAXINT64 }, count_block, counts, NULL);
  plb_capture_read_samples (capture, (PlbRange){ 0, PLB_BLOCK_SAMPLES }, count_block, counts, NULL);
  g_assert_cmpmem (counts->data, counts->len * sizeof (guint), ((guint[]){ 5, PLB_BLOCK_SAMPLES }),
                   2 * sizeof (guint));
}

static void
test_endless_stack_is_cut_off (void)
{
  g_autoptr (Tape) tape = begin_tape ();
  guint64 frames[PLB_MAX_STACK_DEPTH + 9];
  g_autoptr (GString) expected = g_string_new ("0 2 0 cycles 1");

  for (guint i = 0; i < G_N_ELEMENTS (frames); i++)
    {
      frames[i] = 0x1001;
      g_string_append (expected, i + 1 < PLB_MAX_STACK_DEPTH ? " game+1" : "");
    }
  plb_event_encoder_add_sample (
      tape->events, &(PlbSample){ 1, 2, 0, TAPE_ZERO_NS, "cycles", 1, { frames, G_N_ELEMENTS (frames) } });
  tape_add_events (tape, PLB_CHUNK_SAMPLES);
  tape_close (tape, 0);
  compact (tape, NULL, NULL);
  assert_samples (tape, TAPE_INDEXED, g_string_append (expected, " +ffffffffffffffff")->str);
}

/* A copy's bytes are its frames, less 0x1000. Without the library, those from 0x80 up stop it. */
static gboolean
unwind_bytes (const PlbStackCopy *copy, guint64 owner, gint64 time_ns, GArray *frames, gpointer has_library)
{
  g_assert_cmpuint (owner, ==, THREAD);
  g_assert_cmpint (time_ns, ==, copy->sample.time_ns - TAPE_ZERO_NS);
  for (gsize i = 0; i < copy->size; i += 8)
    {
      g_array_append_vals (frames, &(guint64){ 0x1000u + copy->data[i] }, 1);
      if (copy->data[i] >= 0x80 && has_library == NULL)
        return FALSE;
    }
  return TRUE;
}

#define HALF_UNWOUND                                                                                         \
  "0 2 0 cycles 9 libc.so+500 game+1 game+2 game+3\n"                                                        \
  "1 2 0 cycles 9 libc.so+500 game+1 game+80 +fffffffffffffffe"
#define UNWOUND                                                                                              \
  "0 2 0 cycles 9 libc.so+500 game+1 game+2 game+3\n"                                                        \
  "1 2 0 cycles 9 libc.so+500 game+1 game+80 game+3"

static Tape *
record_copies (void)
{
  static const guint8 stacks[][24] = { { 1, [8] = 2, [16] = 3 }, { 1, [8] = 0x80, [16] = 3 } };
  const guint64 known[] = { 0x2000, 0x1001, PLB_FRAME_NOT_UNWOUND };
  Tape *tape = begin_tape ();
  PlbCopyEncoder *encoder = plb_copy_encoder_new ();

  for (guint i = 0; i < G_N_ELEMENTS (stacks); i++)
    plb_copy_encoder_add (encoder, &(PlbStackCopy){ { 1, 2, 0, TAPE_ZERO_NS + i, "cycles", 9, { known, 3 } },
                                                    1,
                                                    .data = stacks[i],
                                                    .size = sizeof stacks[i] });
  tape_send (tape, PLB_CHUNK_COPIES, plb_copy_encoder_finish (encoder, &tape->payload));
  plb_copy_encoder_free (encoder);
  tape_close (tape, 2);
  return tape;
}

static void
test_copies_wait_for_their_images (void)
{
  g_autoptr (Tape) tape = record_copies ();

  assert_samples (tape, TAPE_REBUILT,
                  "0 2 0 cycles 9 libc.so+500 game+1 +fffffffffffffffe\n"
                  "1 2 0 cycles 9 libc.so+500 game+1 +fffffffffffffffe");
  compact (tape, unwind_bytes, NULL);
  assert_samples (tape, TAPE_INDEXED, HALF_UNWOUND);
  compact (tape, unwind_bytes, tape);
  assert_samples (tape, TAPE_REBUILT, UNWOUND);

  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  g_autoptr (GArray) uses = plb_capture_dup_image_uses (capture, NULL);
  const PlbImageUse *game = &g_array_index (uses, PlbImageUse, 0);
  g_assert_false (plb_capture_can_compact (capture));
  g_assert_cmpuint (uses->len, ==, 2);
  g_assert_cmpuint (game->samples, ==, 2);
  g_assert_cmpmem (game->offsets->data, game->offsets->len * sizeof (guint64), ((guint64[]){ 1, 2, 3, 0x80 }),
                   4 * sizeof (guint64));
}

static const PlbImage *
find_game (PlbCapture *capture)
{
  return plb_capture_resolve_frame (capture, THREAD, 0, 0x1000).image;
}

static void
name_game (PlbCapture *capture, const char *name, const char *problem)
{
  g_autoptr (PlbSymbolTable) table = plb_symbol_table_new ();

  plb_symbol_table_add (
      table, &(PlbSymbol){ 0xffa, 0xff0, 32, PLB_RETURN_SAVED, &(PlbSourceFrame){ name, "a.c", 3 }, 1 });
  plb_capture_set_symbols (
      capture, &(PlbImageState){ find_game (capture), PLB_DETAIL_LINES, { problem, "m", "f" }, "here" },
      table);
}

static void
assert_named (PlbCapture *capture, const char *name, guint n_warnings)
{
  g_autoptr (PlbSymbolTable) table = plb_capture_read_symbols (capture, find_game (capture));
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (capture);
  PlbSymbol symbol;

  g_assert_true (plb_symbol_table_find (table, 0xffa, &symbol));
  g_assert_cmpstr (symbol.frames[0].function, ==, name);
  g_assert_cmpstr (plb_capture_get_image_state (capture, find_game (capture)).origin, ==, "here");
  g_assert_cmpuint (warnings->len, ==, n_warnings);
}

static void
test_edits_outlast_compaction (void)
{
  g_autoptr (Tape) tape = record_at_random (1, 20);

  tape_close (tape, 0);

  g_autoptr (PlbCapture) old = tape_get (tape, TAPE_INDEXED);
  g_autoptr (PlbCapture) other = tape_get (tape, TAPE_INDEXED);
  name_game (old, "first", "image-stripped");
  assert_named (old, "first", 1);
  g_assert_true (plb_capture_save_edits (old, tape->path, NULL));
  name_game (other, "sec\xffond", "");
  plb_capture_set_bookmark (other, 0, 1, "from another window");
  g_assert_true (plb_capture_save_edits (other, tape->path, NULL));
  plb_capture_set_bookmark (old, 0, 2, "unsaved");
  g_assert_true (plb_capture_compact (old, tape->path, NULL, NULL, NULL, NULL, NULL));
  g_assert_false (plb_capture_has_unsaved_edits (old));
  plb_capture_set_bookmark (old, 0, 3, "afterwards");
  g_assert_true (plb_capture_save_edits (old, tape->path, NULL));

  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (capture);
  g_assert_cmpuint (bookmarks->len, ==, 3);
  assert_named (capture, "sec\uFFFDond", 0);
}

static void
test_many_problems_are_summed_up (void)
{
  g_autoptr (Tape) tape = tape_new ();

  for (char name[] = "a"; *name < 'h'; name[0]++)
    tape_add_record (tape,
                     (PlbRecord){ PLB_RECORD_IMAGE,
                                  .image = { name, .problem = { *name < 'g' ? "common" : "rare", name } } });

  g_autoptr (GArray) warnings = plb_capture_dup_warnings (plb_sink_get_capture (tape->sink));
  g_assert_cmpuint (warnings->len, ==, 5);
  g_assert_cmpstr (g_array_index (warnings, PlbWarning, 3).code, ==, "rare");
  g_assert_true (g_str_has_prefix (g_array_index (warnings, PlbWarning, 4).message, "3 more images"));
}

static void
assert_left_alone (Tape *tape, PlbCapture *capture, GCancellable *cancellable, int code)
{
  g_autoptr (GByteArray) before = tape_read (tape);
  g_autoptr (GError) error = NULL;

  g_assert_false (plb_capture_compact (capture, tape->path, NULL, NULL, NULL, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, code);

  g_autoptr (GByteArray) after = tape_read (tape);
  g_assert_cmpmem (after->data, after->len, before->data, before->len);
}

static void
test_failure_leaves_the_file (void)
{
  g_autoptr (Tape) tape = record_at_random (2, 200);
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();

  tape_close (tape, 0);
  g_cancellable_cancel (cancelled);
  assert_left_alone (tape, plb_sink_get_capture (tape->sink), cancelled, G_IO_ERROR_CANCELLED);

  g_autoptr (GByteArray) bytes = tape_read (tape);
  bytes->data[bytes->len / 2] ^= 1;
  tape_write (tape, bytes->data, bytes->len);

  g_autoptr (PlbCapture) unchecked = tape_get (tape, TAPE_INDEXED);
  assert_left_alone (tape, unchecked, NULL, G_IO_ERROR_INVALID_DATA);
}

static void
count_files (double fraction, gpointer tape)
{
  g_autoptr (GDir) folder = g_dir_open (((Tape *) tape)->folder, 0, NULL);

  g_assert_cmpstr (g_dir_read_name (folder), ==, "tape.plumb");
  g_assert_null (g_dir_read_name (folder));
}

static void
test_a_crash_would_leave_nothing (void)
{
  g_autoptr (Tape) tape = record_at_random (2, 200);
  int probe = open (tape->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

  tape_close (tape, 0);
  if (probe < 0 || close (probe) != 0)
    g_test_skip ("this file system has no nameless files");
  else
    g_assert_true (plb_capture_compact (plb_sink_get_capture (tape->sink), tape->path, NULL, count_files,
                                        tape, NULL, NULL));
}

static void
test_cut_file_stays_incomplete (void)
{
  g_autoptr (Tape) tape = record_at_random (3, 200);
  g_autoptr (GByteArray) bytes = tape_read (tape);

  tape_write (tape, bytes->data, bytes->len - 9);

  g_autoptr (PlbCapture) cut = tape_get (tape, TAPE_INDEXED);
  g_autofree char *before = describe (cut);
  name_game (cut, "kept", "");
  g_assert_true (plb_capture_save_edits (cut, tape->path, NULL));
  compact (tape, NULL, NULL);
  assert_samples (tape, TAPE_INDEXED, before);

  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);
  g_assert_cmpuint (plb_capture_get_info (capture).samples, ==, 150);
  g_assert_false (plb_capture_get_info (capture).complete);
  assert_named (capture, "kept", 1);
}

static void
encode_block (const PlbSampleBlock *block, gpointer payload)
{
  plb_sample_block_encode (block, payload);
}

static void
test_wrong_blocks_are_survived (void)
{
  g_autoptr (Tape) tape = record_at_random (4, 12);
  g_autoptr (GRand) rand = g_rand_new_with_seed (4);
  PlbCapture *capture = plb_sink_get_capture (tape->sink);
  PlbBuffer payload = { 0 };
  guint n_refused = 0;

  plb_capture_read_samples (capture, ALL, encode_block, &payload, NULL);
  for (guint round = 0; round < 1500; round++)
    {
      g_autofree guint8 *copy = g_memdup2 (payload.data, payload.size);
      g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
      g_auto (PlbBlockDecoder) decoder = { 0 };

      copy[round % payload.size] ^= (guint8) (1 << g_rand_int_range (rand, 0, 8));
      if (plb_block_decoder_begin (&decoder, capture, 1, copy, payload.size)
          && plb_block_decoder_read_samples (&decoder) && plb_block_decoder_read_stacks (&decoder))
        describe_block (decoder.block, lines);
      else
        n_refused++;
    }
  g_assert_cmpuint (n_refused, >, 0);
  g_assert_cmpuint (n_refused, <, 1500);
  plb_buffer_clear (&payload);
}

static void
test_stored_file_opens_whole (void)
{
  g_autoptr (Tape) tape = tape_new ();
  g_autofree char *data = NULL;
  gsize size = 0;

  g_assert_true (g_file_get_contents (
      g_test_get_filename (G_TEST_DIST, "captures", "format-1-samples.plumb", NULL), &data, &size, NULL));
  tape_write (tape, (const guint8 *) data, size);
  for (TapeWay way = TAPE_INDEXED; way < TAPE_N_WAYS; way++)
    {
      g_autoptr (PlbCapture) capture = tape_get (tape, way);

      g_assert_true (plb_capture_get_info (capture).complete);
      assert_named (capture, "stored", 0);
      assert_samples (tape, way, HALF_UNWOUND);
    }
  compact (tape, unwind_bytes, tape);
  assert_samples (tape, TAPE_INDEXED, UNWOUND);
}

static gboolean
write_example (const char *path)
{
  g_autoptr (Tape) tape = record_copies ();

  name_game (plb_sink_get_capture (tape->sink), "stored", "");
  g_assert_true (plb_capture_save_edits (plb_sink_get_capture (tape->sink), tape->path, NULL));
  compact (tape, unwind_bytes, NULL);

  g_autoptr (GByteArray) bytes = tape_read (tape);
  return g_file_set_contents (path, (const char *) bytes->data, bytes->len, NULL);
}

int
main (int argc, char **argv)
{
  if (argc == 3 && g_str_equal (argv[1], "--write"))
    return !write_example (argv[2]);

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/samples/compaction-changes-no-sample", test_compaction_changes_no_sample);
  g_test_add_func ("/samples/a-range-skips-blocks", test_a_range_skips_blocks);
  g_test_add_func ("/samples/endless-stack-is-cut-off", test_endless_stack_is_cut_off);
  g_test_add_func ("/samples/copies-wait-for-their-images", test_copies_wait_for_their_images);
  g_test_add_func ("/samples/edits-outlast-compaction", test_edits_outlast_compaction);
  g_test_add_func ("/samples/failure-leaves-the-file", test_failure_leaves_the_file);
  g_test_add_func ("/samples/a-crash-would-leave-nothing", test_a_crash_would_leave_nothing);
  g_test_add_func ("/samples/cut-file-stays-incomplete", test_cut_file_stays_incomplete);
  g_test_add_func ("/samples/wrong-blocks-are-survived", test_wrong_blocks_are_survived);
  g_test_add_func ("/samples/stored-file-opens-whole", test_stored_file_opens_whole);
  g_test_add_func ("/samples/many-problems-are-summed-up", test_many_problems_are_summed_up);
  return g_test_run ();
}
