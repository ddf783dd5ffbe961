/* A builder's chunks. */
#include "capture/block-codec.h"
#include "exchange/builder/builder-private.h"
#include "exchange/chunks.h"

/* Reading one slice or line decodes its whole chunk. */
#define CHUNK_SIZE (128u << 10)
/* In the format a time of 0 means none, and the time since 1970 is too large. */
#define ZERO_NS 1000000000
#define MAX_UNSHIFTED_NS (G_GINT64_CONSTANT (1) << 59)

gint64
plb_builder_shift (PlbBuilder *self, gint64 time_ns)
{
  return plb_wrapping_add (CLAMP (time_ns, -PLB_BUILDER_MAX_NS, PLB_BUILDER_MAX_NS), self->shift_ns);
}

static void
send_buffer (PlbBuilder *self, PlbChunkType type, PlbBuffer *payload, PlbExtent extent)
{
  PlbChunk chunk = plb_chunk_over (type, self->stream, self->sequence++, payload, extent);

  if (self->error == NULL)
    plb_sink_add_chunk (self->sink, &chunk, &self->error);
  plb_buffer_reset (payload);
}

static void
send_records (PlbBuilder *self)
{
  if (self->records.size > 0)
    send_buffer (self, PLB_CHUNK_RECORDS, &self->records, (PlbExtent){ 0 });
}

void
plb_builder_send (PlbBuilder *self, PlbChunkType type, PlbExtent extent)
{
  send_records (self);
  send_buffer (self, type, &self->payload, extent);
}

void
plb_builder_write_record (PlbBuilder *self, const PlbRecord *record)
{
  plb_record_encode (&self->records, record);
  if (self->records.size >= CHUNK_SIZE)
    send_records (self);
}

void
plb_builder_begin_stream (PlbBuilder *self)
{
  if (self->has_begun || self->mode == PLB_BUILD_JOINED)
    return;

  if (self->span.start_ns > self->span.end_ns)
    self->span = (PlbRange){ 0 };
  plb_builder_choose_era (self);
  self->span.start_ns = CLAMP (self->limit.start_ns, self->span.start_ns, self->span.end_ns);
  if (self->span.start_ns <= 0 || self->span.end_ns > MAX_UNSHIFTED_NS)
    self->shift_ns = ZERO_NS - self->span.start_ns;
  self->start.time_ns = plb_builder_shift (self, self->span.start_ns);
  self->has_begun = TRUE;
  plb_builder_write_record (self, &(PlbRecord){ PLB_RECORD_START, .start = self->start });
}

static void
send_events (PlbBuilder *self, PlbChunkType type, PlbEventEncoder *encoder, gsize min_size)
{
  if (plb_event_encoder_get_size (encoder) >= min_size)
    plb_builder_send (self, type, plb_event_encoder_finish (encoder, &self->payload));
}

void
plb_builder_write_slice (PlbBuilder *self, PlbSlice slice)
{
  gint64 end_ns = MIN (slice.time_ns + slice.duration_ns, self->limit.end_ns);

  if (slice.phase == PLB_SLICE_WHOLE && slice.time_ns < self->limit.start_ns
      && end_ns <= self->limit.start_ns)
    return;
  slice.time_ns = MAX (slice.time_ns, self->limit.start_ns);
  slice.duration_ns = MAX (end_ns - slice.time_ns, 0);
  slice.time_ns = plb_builder_shift (self, slice.time_ns);
  if (self->by_track == NULL)
    {
      plb_event_encoder_add_slice (self->slices, &slice);
      send_events (self, PLB_CHUNK_SLICES, self->slices, CHUNK_SIZE);
      return;
    }
  plb_buffer_reset (&self->row);
  plb_buffer_put_signed (&self->row, slice.time_ns);
  plb_slice_pack (&self->row, &slice);
  self->n_by_track++;
  if (self->error == NULL)
    plb_sorter_add (self->by_track, slice.track, &self->row, &self->error);
}

typedef struct
{
  PlbBuilder *builder;
  PlbProgressFunc progress;
  gpointer user_data;
  GArray *tracks; /* guint32: those in the next chunk */
  guint64 n_sent;
} ByTrack;

/* The last track may go on in the next chunk, unless @n_unfinished is 0. */
static void
send_tracks (ByTrack *drain, guint n_unfinished)
{
  PlbBuilder *self = drain->builder;
  guint count = drain->tracks->len - n_unfinished;

  send_events (self, PLB_CHUNK_SLICES, self->slices, 1);
  for (guint i = 0; i < count && self->error == NULL; i++)
    plb_sink_end_slices (self->sink, self->stream, g_array_index (drain->tracks, guint32, i), &self->error);
  g_array_remove_range (drain->tracks, 0, count);
}

static gboolean
take_sorted (gint64 track, PlbCursor row, gpointer user_data)
{
  ByTrack *drain = user_data;
  PlbBuilder *self = drain->builder;
  gint64 time_ns = plb_cursor_signed (&row);
  PlbSlice slice = plb_builder_unpack_slice (self, time_ns, row);

  if (drain->tracks->len == 0 || g_array_index (drain->tracks, guint32, drain->tracks->len - 1) != track)
    g_array_append_val (drain->tracks, slice.track);
  plb_event_encoder_add_slice (self->slices, &slice);
  drain->n_sent++;
  if (plb_event_encoder_get_size (self->slices) < CHUNK_SIZE)
    return TRUE;
  send_tracks (drain, 1);
  if (drain->progress != NULL)
    drain->progress (PLB_BUILDER_SORTING_SHARE
                         + (1 - PLB_BUILDER_SORTING_SHARE) * (double) drain->n_sent
                               / (double) self->n_by_track,
                     drain->user_data);
  return plb_builder_check (self, NULL);
}

/* A capture keeps about 200 KB for each track that is growing, and a system trace has thousands. One track
 * after another takes no more than one does, and also compresses better. */
void
plb_builder_send_by_track (PlbBuilder *self, PlbProgressFunc progress, gpointer user_data)
{
  g_autoptr (GArray) tracks = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GError) error = NULL;
  ByTrack drain = { self, progress, user_data, tracks };

  if (self->by_track == NULL || self->error != NULL)
    return;
  if (!plb_sorter_drain (self->by_track, G_MAXINT64, take_sorted, &drain, &error) && self->error == NULL)
    self->error = g_steal_pointer (&error);
  if (tracks->len > 0)
    send_tracks (&drain, 0);
}

void
plb_builder_write_line (PlbBuilder *self, PlbLogLine line)
{
  line.time_ns = plb_builder_shift (self, line.time_ns);
  plb_event_encoder_add_log (self->lines, &line);
  send_events (self, PLB_CHUNK_LOGS, self->lines, CHUNK_SIZE);
}

static void
send_block (const PlbSampleBlock *block, gpointer user_data)
{
  PlbBuilder *self = user_data;

  plb_builder_send (self, PLB_CHUNK_SAMPLE_BLOCK, plb_sample_block_encode (block, &self->payload));
}

void
plb_builder_write_sample (PlbBuilder *self, PlbSample sample)
{
  /* The capture resolves the frames, so it must have the mappings. */
  send_records (self);
  if (self->blocks == NULL)
    self->blocks = plb_block_builder_new (plb_sink_get_capture (self->sink), self->stream, send_block, self);
  sample.time_ns = plb_builder_shift (self, sample.time_ns);
  plb_block_builder_add (&sample, self->blocks);
}

void
plb_builder_send_all (PlbBuilder *self)
{
  plb_builder_send_points (self);
  plb_builder_send_copies (self);
  send_events (self, PLB_CHUNK_SLICES, self->slices, 1);
  send_events (self, PLB_CHUNK_LOGS, self->lines, 1);
  if (self->blocks != NULL)
    plb_block_builder_flush (self->blocks);
  send_records (self);
}
