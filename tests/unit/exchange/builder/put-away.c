/* A track that was put away still reads, and can grow again. */
#include "capture/lanes.h"
#include "unit/exchange/imported.h"

static void
add_slices (PlbSink *sink, guint32 sequence, guint first, guint count)
{
  PlbEventEncoder *encoder = plb_event_encoder_new ();
  PlbBuffer payload = { 0 };

  for (guint i = first; i < first + count; i++)
    plb_event_encoder_add_slice (encoder,
                                 &(PlbSlice){ 1, .time_ns = 1000 + i * 10, .duration_ns = 3, .name = "a" });

  PlbExtent extent = plb_event_encoder_finish (encoder, &payload);
  g_assert_true (plb_sink_add_chunk (sink,
                                     &(PlbChunk){ .type = PLB_CHUNK_SLICES,
                                                  .stream = 1,
                                                  .sequence = sequence,
                                                  .size = (guint32) payload.size,
                                                  .raw_size = (guint32) payload.size,
                                                  .start_ns = extent.start_ns,
                                                  .end_ns = extent.end_ns,
                                                  .payload = payload.data },
                                     NULL));
  plb_buffer_clear (&payload);
  plb_event_encoder_free (encoder);
}

static void
test_totals_stay_right (void)
{
  g_auto (Imported) made = imported_begin ();
  PlbBuffer bytes = { 0 };
  PlbChunk chunk;

  plb_record_write_chunk (
      &bytes, 1, 0, &(PlbRecord){ PLB_RECORD_TRACK, .track = { 1, .kind = PLB_TRACK_SLICES, .name = "t" } });
  g_assert_cmpint (plb_chunk_parse (bytes.data, bytes.size, &chunk), ==, PLB_PARSE_OK);
  g_assert_true (plb_sink_add_chunk (made.sink, &chunk, NULL));
  plb_buffer_clear (&bytes);
  for (guint round = 1; round <= 3; round++)
    {
      add_slices (made.sink, round, (round - 1) * 2500, 2500);
      g_assert_true (plb_sink_end_slices (made.sink, 1, 1, NULL));

      g_autoptr (GPtrArray) totals = plb_capture_total_slices (
          made.capture, plb_capture_find_track (made.capture, "t"), 0, G_MAXINT64, NULL);
      g_assert_cmpuint (totals->len, ==, 1);
      g_assert_cmpint (((PlbSliceTotal *) totals->pdata[0])->total_ns, ==, round * 2500 * 3);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/put-away/totals-stay-right", test_totals_stay_right);
  return g_test_run ();
}
