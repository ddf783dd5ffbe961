#include "sample.h"

#include "format/counters.h"

#define ZERO (100 * SECOND)

static void
add_chunk (Sample *self, PlbChunkType type, PlbBuffer *payload, PlbExtent extent)
{
  PlbChunk chunk = {
    .type = type,
    .stream = 1,
    .sequence = self->sequence++,
    .size = (guint32) payload->size,
    .start_ns = extent.start_ns,
    .end_ns = extent.end_ns,
    .payload = payload->data,
  };

  g_assert_true (plb_sink_add_chunk (self->sink, &chunk, NULL));
  plb_buffer_clear (payload);
}

static void
add_record (Sample *self, PlbRecord record)
{
  PlbBuffer payload = { 0 };

  plb_record_encode (&payload, &record);
  add_chunk (self, PLB_CHUNK_RECORDS, &payload, (PlbExtent){ 0 });
}

void
sample_add_track (Sample *self, PlbTrackRecord track)
{
  add_record (self, (PlbRecord){ PLB_RECORD_TRACK, .track = track });
}

/* @values: one for each second from 0 to 4; -1 is a gap point, and -2 no point */
static void
add_counter (Sample *self, PlbTrackRecord track, const int *values)
{
  PlbSeries series = { (guint32) track.id };
  PlbBuffer payload = { 0 };

  sample_add_track (self, track);
  for (int i = 0; i <= 4; i++)
    if (values[i] >= 0)
      plb_series_add_int (&series, ZERO + i * SECOND, values[i]);
    else if (values[i] == -1)
      plb_series_add_gap (&series, ZERO + i * SECOND);

  PlbExtent extent = plb_counters_encode (&payload, (PlbSeries *[]){ &series }, 1);
  add_chunk (self, PLB_CHUNK_COUNTERS, &payload, extent);
  plb_series_clear (&series);
}

Sample
sample_new (void)
{
  Sample self = { plb_sink_new () };

  self.capture = plb_sink_get_capture (self.sink);
  add_record (&self, (PlbRecord){ PLB_RECORD_START, .start.time_ns = ZERO });
  add_counter (&self, (PlbTrackRecord){ 1, .kind = PLB_TRACK_ACCUMULATING, .name = "hits" },
               (int[]){ -1, 90, 0, 10, 100 });
  add_counter (&self, (PlbTrackRecord){ 2, .kind = PLB_TRACK_ACCUMULATING, .name = "misses" },
               (int[]){ -1, 10, 0, 30, 0 });
  add_counter (&self, (PlbTrackRecord){ 3, .name = "depth", .unit = "bytes" }, (int[]){ 2, -2, -1, 5, -2 });
  add_counter (&self, (PlbTrackRecord){ 4, .name = "core", .has_instance = TRUE },
               (int[]){ 1, -2, -2, -2, -2 });
  return self;
}

void
sample_clear (Sample *self)
{
  plb_sink_free (self->sink);
}
