#include "capture/images.h"
#include "format/crc32c.h"
#include "unit/capture/example.h"

typedef struct
{
  guint8 *data;
  gsize size;
  GError *error;
} Fixture;

static void
set_up (Fixture *file, gconstpointer unused)
{
  file->data = g_bytes_unref_to_data (example_make (), &file->size);
}

static void
tear_down (Fixture *file, gconstpointer unused)
{
  g_free (file->data);
  g_clear_error (&file->error);
}

/* Returns: the offset of the first stream's @index-th chunk of @type */
static gsize
find_chunk (Fixture *file, PlbChunkType type, guint index, PlbChunk *chunk)
{
  for (gsize at = PLB_FILE_HEADER_SIZE;; at += PLB_CHUNK_HEADER_SIZE + chunk->size)
    {
      g_assert_cmpint (plb_chunk_parse (file->data + at, file->size - at, chunk), ==, PLB_PARSE_OK);
      if (chunk->stream == 1 && chunk->type == type && index-- == 0)
        return at;
    }
}

static PlbStats
measure_faults (PlbCapture *capture, gint64 from_ns, gint64 to_ns)
{
  const PlbTrack *track = plb_capture_find_track (capture, "process.page_faults");

  return track != NULL ? plb_capture_measure (capture, track, from_ns, to_ns) : (PlbStats){ 0 };
}

static void
test_cut_at_any_byte (Fixture *file, gconstpointer unused)
{
  gsize ends[EXAMPLE_N_CHUNKS];
  PlbChunk chunk;

  for (guint i = 0; i < EXAMPLE_N_CHUNKS; i++)
    {
      ends[i] = find_chunk (file, PLB_CHUNK_COUNTERS, i, &chunk);
      ends[i] += PLB_CHUNK_HEADER_SIZE + chunk.size;
    }

  for (gsize size = 0, n_whole = 0; size < file->size; size++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (PlbCapture) capture = example_open (file->data, size, PLB_OPEN_ALL, &error);

      if (size < PLB_FILE_HEADER_SIZE)
        {
          g_assert_error (error, PLB_CAPTURE_ERROR, PLB_CAPTURE_ERROR_NOT_A_CAPTURE);
          continue;
        }
      n_whole += n_whole < EXAMPLE_N_CHUNKS && size == ends[n_whole];
      g_assert_no_error (error);
      g_assert_false (plb_capture_get_info (capture).complete);
      g_assert_true (example_has_warning (capture, "capture-incomplete"));
      g_assert_false (example_has_warning (capture, "capture-damaged"));
      g_assert_cmpfloat (measure_faults (capture, G_MININT64, G_MAXINT64).total, ==, 70.0 * (double) n_whole);
    }
}

static void
test_any_changed_byte_costs_one_chunk (Fixture *file, gconstpointer unused)
{
  for (gsize at = 0; at < file->size; at++)
    {
      file->data[at] ^= 0x5a;
      g_autoptr (PlbCapture) capture = example_open (file->data, file->size, PLB_OPEN_ALL, &file->error);
      file->data[at] ^= 0x5a;

      g_assert_no_error (file->error);
      g_assert_false (plb_capture_get_info (capture).complete);
      g_assert_true (example_has_warning (capture, "capture-damaged"));

      double total = measure_faults (capture, G_MININT64, G_MAXINT64).total;
      g_assert_true (total == 350 || total == 280);
    }
}

static void
test_removed_chunk_is_a_marked_gap (Fixture *file, gconstpointer unused)
{
  PlbChunk chunk;
  gsize at = find_chunk (file, PLB_CHUNK_COUNTERS, 3, &chunk);
  gsize length = PLB_CHUNK_HEADER_SIZE + chunk.size;

  memmove (file->data + at, file->data + at + length, file->size - at - length);

  g_autoptr (PlbCapture) capture = example_open (file->data, file->size - length, PLB_OPEN_ALL, NULL);
  g_autoptr (GArray) losses = plb_capture_dup_losses (capture, plb_capture_find_track (capture, "cpu.usage"));

  g_assert_false (plb_capture_get_info (capture).complete);
  g_assert_cmpint (measure_faults (capture, 300 * MS, 400 * MS).covered_ns, ==, 0);
  g_assert_cmpfloat (measure_faults (capture, 400 * MS, 500 * MS).total, ==, 70);
  g_assert_cmpuint (losses->len, ==, 1);
  g_assert_cmpint (g_array_index (losses, PlbRange, 0).start_ns, ==, 300 * MS);
  g_assert_cmpint (g_array_index (losses, PlbRange, 0).end_ns, ==, 400 * MS);
}

static void
use_everything (PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  g_autoptr (GArray) log = plb_capture_dup_log (capture, 0);
  PlbStats columns[3];

  g_assert_cmpint (plb_capture_get_info (capture).duration_ns, >=, 0);
  for (guint i = 0; i < log->len; i++)
    g_assert_true (g_utf8_validate (g_array_index (log, PlbLogLine, i).text, -1, NULL));
  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      PlbRange span = plb_capture_get_span (capture, track);

      g_assert_true (g_utf8_validate (track->id, -1, NULL));
      g_assert_cmpint (span.start_ns, <=, span.end_ns);
      plb_capture_measure_columns (capture, track, G_MININT64, G_MAXINT64, G_N_ELEMENTS (columns), columns);
      g_array_unref (plb_capture_dup_slices (capture, track));
      g_array_unref (plb_capture_dup_losses (capture, track));
    }
  g_array_unref (plb_capture_dup_image_uses (capture, NULL));
}

/* As from a faulty producer: the bytes are wrong, but the checksums hold. */
static void
test_wrong_payloads_are_survived (Fixture *file, gconstpointer unused)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (6);

  for (guint round = 0; round < 500; round++)
    {
      PlbBuffer copy = { 0 };
      PlbChunk chunk;

      plb_file_header_write (&copy);
      for (gsize at = PLB_FILE_HEADER_SIZE; at < file->size; at += PLB_CHUNK_HEADER_SIZE + chunk.size)
        {
          plb_chunk_parse (file->data + at, file->size - at, &chunk);

          g_autofree guint8 *payload = g_memdup2 (chunk.payload, chunk.size);
          if (g_rand_int_range (rand, 0, 3) == 0)
            payload[g_rand_int_range (rand, 0, (int) chunk.size)] = (guint8) g_rand_int (rand);
          if (g_rand_int_range (rand, 0, 20) == 0)
            *(g_rand_boolean (rand) ? &chunk.start_ns : &chunk.end_ns)
                = g_rand_boolean (rand) ? G_MININT64 : G_MAXINT64;
          chunk.payload = payload;
          plb_chunk_write (&copy, &chunk);
        }

      g_autoptr (PlbCapture) capture = example_open (copy.data, copy.size, PLB_OPEN_ALL, &file->error);
      g_assert_no_error (file->error);
      use_everything (capture);
      plb_buffer_clear (&copy);
    }
}

static PlbCapture *
open_with_new_chunk (Fixture *file, guint8 flags)
{
  PlbBuffer copy = { 0 };

  plb_buffer_put (&copy, file->data, file->size);
  plb_chunk_write (&copy, &(PlbChunk){ 999, flags, .stream = 0, .sequence = 2, .size = 3,
                                       .payload = (const guint8 *) "new" });

  PlbCapture *capture = example_open (copy.data, copy.size, PLB_OPEN_ALL, &file->error);
  plb_buffer_clear (&copy);
  return capture;
}

static void
test_newer_chunks_are_skipped_or_refused (Fixture *file, gconstpointer unused)
{
  g_autoptr (PlbCapture) capture = open_with_new_chunk (file, 0);

  g_assert_true (plb_capture_get_info (capture).complete);
  g_assert_null (open_with_new_chunk (file, PLB_CHUNK_MUST_UNDERSTAND));
  g_assert_error (file->error, PLB_CAPTURE_ERROR, PLB_CAPTURE_ERROR_TOO_NEW);
}

static void
test_newer_version_is_refused (Fixture *file, gconstpointer unused)
{
  plb_store_le (file->data + 8, PLB_FORMAT_VERSION + 1, 4);
  plb_store_le (file->data + 12, plb_crc32c (file->data, 12), 4);
  g_assert_null (example_open (file->data, file->size, PLB_OPEN_ALL, &file->error));
  g_assert_error (file->error, PLB_CAPTURE_ERROR, PLB_CAPTURE_ERROR_TOO_NEW);
}

static void
test_outline_has_the_facts_alone (Fixture *file, gconstpointer unused)
{
  g_autoptr (PlbCapture) whole = example_open (file->data, file->size, PLB_OPEN_OUTLINE, NULL);
  g_autoptr (PlbCapture) cut = example_open (file->data, file->size / 2, PLB_OPEN_OUTLINE, NULL);

  g_assert_true (plb_capture_get_info (whole).complete);
  g_assert_cmpint (plb_capture_get_info (whole).duration_ns, ==, 500 * MS);
  g_assert_cmpuint (measure_faults (whole, G_MININT64, G_MAXINT64).count, ==, 0);
  g_assert_false (plb_capture_get_info (cut).complete);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
#define ADD(path, test) g_test_add ("/capture/recovery/" path, Fixture, NULL, set_up, test, tear_down)
  ADD ("cut-at-any-byte", test_cut_at_any_byte);
  ADD ("any-changed-byte-costs-one-chunk", test_any_changed_byte_costs_one_chunk);
  ADD ("removed-chunk-is-a-marked-gap", test_removed_chunk_is_a_marked_gap);
  ADD ("wrong-payloads-are-survived", test_wrong_payloads_are_survived);
  ADD ("newer-chunks-are-skipped-or-refused", test_newer_chunks_are_skipped_or_refused);
  ADD ("newer-version-is-refused", test_newer_version_is_refused);
  ADD ("outline-has-the-facts-alone", test_outline_has_the_facts_alone);
  return g_test_run ();
}
