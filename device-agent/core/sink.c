#include "core/sink.h"

#include "format/crc32c.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* The backlogs at which data is dropped. Log lines and samples go first, so that they cannot crowd out the
 * counters. */
#define COUNTERS_BACKLOG (2560u << 10)
#define LOGS_BACKLOG (2048u << 10)
#define SLICES_BACKLOG (1536u << 10)
#define LOG_CHUNK_SIZE (64u << 10)
#define SAMPLES_BACKLOG LOGS_BACKLOG
#define EVENT_CHUNK_SIZE (256u << 10)
#define USUAL_RECORDS_SIZE (64u << 10)
#define MAX_WARNINGS 64

typedef struct
{
  PlbEventEncoder *lines;
  PlbBuffer held; /* the newest chunk of lines, until there is room for it */
  PlbExtent held_extent;
  PlbLossRecord loss;
} Log;

struct PlbSinkTrack
{
  PlbSeries series; /* first, so that the sink's array of series is also its array of tracks */
  PlbSink *sink;
  int64_t last_ns;
  int64_t total;
  bool has_value; /* the last thing put was not a gap */
  bool has_had_value;
  bool has_moved;
  bool retired;
  Log *log; /* NULL for other kinds, of which there may be thousands */
};

struct PlbSink
{
  PlbLink *link;
  PlbSeries **series;
  size_t n_tracks;
  int64_t last_track;
  int64_t last_owner;
  PlbBuffer records;
  PlbBuffer new_definitions; /* those in `records` */
  PlbBuffer repeats;         /* those sent once */
  PlbBuffer payload;
  PlbLossRecord loss; /* of counter points */
  PlbEventEncoder *slices;
  PlbEventEncoder *samples;
  PlbCopyEncoder *copies;
  PlbLossRecord sample_loss;
  uint32_t warnings[MAX_WARNINGS];
  size_t n_warnings;
};

PlbSink *
plb_sink_new (PlbLink *link)
{
  PlbSink *self = plb_alloc (sizeof *self);

  self->link = link;
  self->slices = plb_checked (plb_event_encoder_new ());
  self->samples = plb_checked (plb_event_encoder_new ());
  self->copies = plb_checked (plb_copy_encoder_new ());
  return self;
}

static PlbSinkTrack *
track_at (const PlbSink *self, size_t index)
{
  return (PlbSinkTrack *) self->series[index];
}

static void
track_free (PlbSinkTrack *track)
{
  plb_series_clear (&track->series);
  if (track->log != NULL)
    {
      plb_buffer_clear (&track->log->held);
      plb_event_encoder_free (track->log->lines);
    }
  free (track->log);
  free (track);
}

void
plb_sink_free (PlbSink *self)
{
  for (size_t i = 0; i < self->n_tracks; i++)
    track_free (track_at (self, i));
  free (self->series);
  plb_event_encoder_free (self->slices);
  plb_event_encoder_free (self->samples);
  plb_copy_encoder_free (self->copies);
  plb_buffer_clear (&self->records);
  plb_buffer_clear (&self->new_definitions);
  plb_buffer_clear (&self->repeats);
  plb_buffer_clear (&self->payload);
  free (self);
}

bool
plb_sink_is_congested (const PlbSink *self)
{
  return plb_link_get_backlog (self->link) > COUNTERS_BACKLOG;
}

bool
plb_sink_is_crowded (const PlbSink *self)
{
  return plb_link_get_backlog (self->link) > SLICES_BACKLOG;
}

/* A target with a thousand threads begins with a burst of definitions, whose room is not needed again. */
static void
empty_records (PlbBuffer *records)
{
  (records->capacity > USUAL_RECORDS_SIZE ? plb_buffer_clear : plb_buffer_reset) (records);
}

static void
send_records (PlbSink *self)
{
  if (self->records.size > 0)
    plb_link_send (self->link, PLB_CHUNK_RECORDS, &self->records, 0, 0);
  empty_records (&self->records);
}

void
plb_sink_record (PlbSink *self, const PlbRecord *record)
{
  plb_record_encode (&self->records, record);
  /* Notes can be large, and a chunk has its limit. */
  if (self->records.size >= PLB_CHUNK_MAX_SIZE / 4)
    send_records (self);
}

bool
plb_sink_warn (PlbSink *self, const char *code, const char *fix, const char *format, ...)
{
  char message[1024];
  va_list arguments;

  va_start (arguments, format);
  int length = vsnprintf (message, sizeof message, format, arguments);
  va_end (arguments);

  uint32_t digest = plb_crc32c (message, PLB_MIN ((size_t) length, sizeof message));
  for (size_t i = 0; i < self->n_warnings; i++)
    if (self->warnings[i] == digest)
      return false;
  if (self->n_warnings == MAX_WARNINGS)
    return false;

  self->warnings[self->n_warnings++] = digest;
  plb_sink_record (self, &(PlbRecord){ .kind = PLB_RECORD_WARNING, .warning = { code, message, fix } });
  return true;
}

int64_t
plb_sink_new_owner (PlbSink *self)
{
  return ++self->last_owner;
}

PlbSinkTrack *
plb_sink_add_track (PlbSink *self, const PlbTrackRecord *definition)
{
  PlbSinkTrack *track = plb_alloc (sizeof *track);
  PlbRecord record = { .kind = PLB_RECORD_TRACK, .track = *definition };

  record.track.id = ++self->last_track;
  plb_sink_record (self, &record);
  plb_record_encode (&self->new_definitions, &record);

  track->sink = self;
  track->series.track = (uint32_t) record.track.id;
  track->last_ns = INT64_MIN;
  if (definition->kind == PLB_TRACK_LOG)
    {
      track->log = plb_alloc (sizeof *track->log);
      *track->log = (Log){ plb_checked (plb_event_encoder_new ()), .loss.track = record.track.id };
    }

  self->series = plb_resize (self->series, self->n_tracks + 1, sizeof *self->series);
  self->series[self->n_tracks++] = &track->series;
  return track;
}

/* Data chunks */

static void
widen_loss (PlbLossRecord *loss, PlbExtent extent)
{
  if (loss->end_ns == 0)
    loss->start_ns = extent.start_ns;
  loss->start_ns = PLB_MIN (loss->start_ns, extent.start_ns);
  /* Ranges are half-open, and the last item is lost too. */
  loss->end_ns = PLB_MAX (loss->end_ns, extent.end_ns + 1);
}

static void
report_loss (PlbSink *self, PlbLossRecord *loss)
{
  if (loss->end_ns == 0)
    return;
  plb_link_send_record (self->link, &(PlbRecord){ .kind = PLB_RECORD_LOSS, .loss = *loss });
  *loss = (PlbLossRecord){ .track = loss->track };
}

static void
send_held (PlbSink *self, PlbSinkTrack *track)
{
  if (track->log->held.size == 0)
    return;
  report_loss (self, &track->log->loss);
  plb_link_send (self->link, PLB_CHUNK_LOGS, &track->log->held, track->log->held_extent.start_ns,
                 track->log->held_extent.end_ns);
  plb_buffer_reset (&track->log->held);
}

/* The end of a log is the part most worth having, so it is older lines that give way to newer ones. */
static void
send_lines (PlbSink *self, PlbSinkTrack *track, bool is_last)
{
  bool has_room = is_last || plb_link_get_backlog (self->link) <= LOGS_BACKLOG;
  size_t size = plb_event_encoder_get_size (track->log->lines);

  if (has_room)
    send_held (self, track);
  if (size == 0 || (!has_room && size < LOG_CHUNK_SIZE))
    return;

  if (track->log->held.size > 0)
    {
      widen_loss (&track->log->loss, track->log->held_extent);
      track->log->loss.lines += (int64_t) track->log->held_extent.count;
      plb_buffer_reset (&track->log->held);
    }
  track->log->held_extent = plb_event_encoder_finish (track->log->lines, &track->log->held);
  if (has_room)
    send_held (self, track);
}

/* Returns: the time of the last point sent, or 0 */
static int64_t
send_points (PlbSink *self, bool is_last)
{
  plb_buffer_reset (&self->payload);

  PlbExtent extent = plb_counters_encode (&self->payload, self->series, self->n_tracks);
  if (self->payload.size == 0)
    return 0;
  if (plb_sink_is_congested (self) && !is_last)
    {
      widen_loss (&self->loss, extent);
      self->loss.points += (int64_t) extent.count;
      return 0;
    }
  report_loss (self, &self->loss);
  plb_link_send (self->link, PLB_CHUNK_COUNTERS, &self->payload, extent.start_ns, extent.end_ns);
  return extent.end_ns;
}

static void
send_slices (PlbSink *self)
{
  if (plb_event_encoder_get_size (self->slices) == 0)
    return;
  plb_buffer_reset (&self->payload);

  PlbExtent extent = plb_event_encoder_finish (self->slices, &self->payload);
  plb_link_send (self->link, PLB_CHUNK_SLICES, &self->payload, extent.start_ns, extent.end_ns);
}

static void
send_samples (PlbSink *self, PlbChunkType type, bool is_last)
{
  bool are_copies = type == PLB_CHUNK_COPIES;

  if ((are_copies ? plb_copy_encoder_get_size (self->copies) : plb_event_encoder_get_size (self->samples))
      == 0)
    return;
  plb_buffer_reset (&self->payload);

  PlbExtent extent = are_copies ? plb_copy_encoder_finish (self->copies, &self->payload)
                                : plb_event_encoder_finish (self->samples, &self->payload);
  if (plb_link_get_backlog (self->link) > SAMPLES_BACKLOG && !is_last)
    {
      widen_loss (&self->sample_loss, extent);
      self->sample_loss.samples += (int64_t) extent.count;
      return;
    }
  report_loss (self, &self->sample_loss);
  plb_link_send (self->link, type, &self->payload, extent.start_ns, extent.end_ns);
}

static void
repeat_definitions (PlbSink *self)
{
  PlbBuffer sent = self->repeats;

  if (sent.size > 0)
    plb_link_send (self->link, PLB_CHUNK_RECORDS, &sent, 0, 0);
  empty_records (&sent);
  self->repeats = self->new_definitions;
  self->new_definitions = sent;
}

void
plb_sink_flush (PlbSink *self, int64_t now_ns, bool is_last)
{
  size_t kept = 0;

  send_records (self);
  int64_t sent_ns = send_points (self, is_last);
  send_slices (self);
  send_samples (self, PLB_CHUNK_SAMPLES, is_last);
  send_samples (self, PLB_CHUNK_COPIES, is_last);

  for (size_t i = 0; i < self->n_tracks; i++)
    {
      PlbSinkTrack *track = track_at (self, i);

      if (track->log != NULL)
        send_lines (self, track, is_last);
      if (track->retired)
        track_free (track);
      else
        self->series[kept++] = &track->series;
    }
  self->n_tracks = kept;

  repeat_definitions (self);
  if (is_last)
    {
      repeat_definitions (self);
      report_loss (self, &self->loss);
      report_loss (self, &self->sample_loss);
    }

  /* The host takes the capture's length from the chunks' times, and silence for a stall. */
  if (sent_ns < now_ns && !plb_sink_is_congested (self))
    plb_link_send (self->link, PLB_CHUNK_RECORDS, &(PlbBuffer){ 0 }, now_ns, now_ns);
  plb_link_write (self->link);
}

/* Tracks */

int64_t
plb_track_get_id (const PlbSinkTrack *self)
{
  return self->series.track;
}

bool
plb_track_is_empty (const PlbSinkTrack *self)
{
  return !self->has_had_value;
}

bool
plb_track_has_moved (const PlbSinkTrack *self)
{
  return self->has_moved;
}

void
plb_track_retire (PlbSinkTrack *self)
{
  self->retired = true;
}

static bool
advance (PlbSinkTrack *self, int64_t time_ns, bool is_value)
{
  if (self == NULL || time_ns <= self->last_ns)
    return false;
  self->last_ns = time_ns;
  self->has_value = true;
  self->has_had_value |= is_value;
  return true;
}

void
plb_track_put_int (PlbSinkTrack *self, int64_t time_ns, int64_t value)
{
  if (!advance (self, time_ns, true))
    return;
  self->has_moved |= value != 0;
  plb_series_add_int (&self->series, time_ns, value);
}

void
plb_track_put_double (PlbSinkTrack *self, int64_t time_ns, double value)
{
  if (!advance (self, time_ns, true))
    return;
  self->has_moved |= value != 0;
  plb_series_add_double (&self->series, time_ns, value);
}

void
plb_track_put_gap (PlbSinkTrack *self, int64_t time_ns)
{
  if (!advance (self, time_ns, false))
    return;
  plb_series_add_gap (&self->series, time_ns);
  self->has_value = false;
}

void
plb_track_put_total (PlbSinkTrack *self, int64_t time_ns, int64_t total)
{
  bool continues = self != NULL && self->has_value && total >= self->total;

  if (!advance (self, time_ns, continues))
    return;
  if (continues)
    plb_series_add_int (&self->series, time_ns, total - self->total);
  else
    plb_series_add_gap (&self->series, time_ns);
  self->has_moved |= continues && total != self->total;
  self->total = total;
}

void
plb_track_put_line (PlbSinkTrack *self, PlbLogLine *line)
{
  if (self == NULL || self->log == NULL)
    return;

  line->track = self->series.track;
  plb_event_encoder_add_log (self->log->lines, line);
  if (plb_event_encoder_get_size (self->log->lines) >= LOG_CHUNK_SIZE)
    {
      send_records (self->sink);
      send_lines (self->sink, self, false);
      plb_link_write (self->sink->link);
    }
}

void
plb_track_put_slice (PlbSinkTrack *self, PlbSlice *slice)
{
  if (self == NULL)
    return;

  slice->track = self->series.track;
  self->has_had_value = self->has_moved = true;
  plb_event_encoder_add_slice (self->sink->slices, slice);
  if (plb_event_encoder_get_size (self->sink->slices) >= EVENT_CHUNK_SIZE)
    {
      send_records (self->sink);
      send_slices (self->sink);
      plb_link_write (self->sink->link);
    }
}

static void
claim_sample (PlbSinkTrack *self, PlbSample *sample)
{
  sample->track = self->series.track;
  self->sink->sample_loss.track = sample->track;
  self->has_had_value = true;
}

static void
send_samples_early (PlbSink *self, PlbChunkType type)
{
  send_records (self);
  send_samples (self, type, false);
  plb_link_write (self->link);
}

void
plb_track_put_sample (PlbSinkTrack *self, PlbSample *sample)
{
  claim_sample (self, sample);
  plb_event_encoder_add_sample (self->sink->samples, sample);
  if (plb_event_encoder_get_size (self->sink->samples) >= EVENT_CHUNK_SIZE)
    send_samples_early (self->sink, PLB_CHUNK_SAMPLES);
}

void
plb_track_put_copy (PlbSinkTrack *self, PlbStackCopy *copy)
{
  claim_sample (self, &copy->sample);
  plb_copy_encoder_add (self->sink->copies, copy);
  if (plb_copy_encoder_get_size (self->sink->copies) >= EVENT_CHUNK_SIZE)
    send_samples_early (self->sink, PLB_CHUNK_COPIES);
}
