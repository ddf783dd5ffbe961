#include "unit/analysis/sample.h"

#include <math.h>

#include "capture/feed.h"
#include "format/counters.h"

#define ZERO_NS G_GINT64_CONSTANT (5000000000)
#define FIRST_SLICE_TRACK 10
#define FIRST_LOG_TRACK 20

static const char *const slice_tracks[] = { "work", "gpu" };
static const char *const log_tracks[] = { "log.a", "log.b" };

static gint64
draw (Sample *self, gint64 from, gint64 to)
{
  return from + (gint64) (g_rand_double (self->random) * (double) (to - from));
}

static void
feed (Sample *self, PlbChunkType type, PlbBuffer *payload, PlbExtent extent)
{
  g_autoptr (GError) error = NULL;
  PlbChunk chunk = {
    .type = type,
    .stream = 1,
    .sequence = self->sequence++,
    .size = payload->size,
    .raw_size = payload->size,
    .start_ns = extent.start_ns,
    .end_ns = extent.end_ns,
    .payload = payload->data,
  };

  plb_capture_feed (self->capture, &chunk, &error);
  g_assert_no_error (error);
  plb_buffer_clear (payload);
}

static void
add_record (Sample *self, PlbRecord record)
{
  PlbBuffer payload = { 0 };

  plb_record_encode (&payload, &record);
  feed (self, PLB_CHUNK_RECORDS, &payload, (PlbExtent){ 0 });
}

static void
add_track (Sample *self, PlbTrackRecord track)
{
  add_record (self, (PlbRecord){ PLB_RECORD_TRACK, .track = track });
}

/* The first point of a thread, and a few others, are gaps. */
static void
add_points (Sample *self, guint index, PlbRange life)
{
  GArray *points = self->points[index] = g_array_new (FALSE, FALSE, sizeof (PlbCounterPoint));
  PlbSeries series = { .track = index + 1 };
  PlbBuffer payload = { 0 };

  for (gint64 time_ns = life.start_ns; time_ns < life.end_ns; time_ns += draw (self, 1, 4000000))
    {
      gboolean is_gap = (points->len == 0 && index != SAMPLE_GAUGE) || draw (self, 0, 50) == 0;
      PlbCounterPoint point = { time_ns, is_gap ? NAN : (double) draw (self, -1000, 1000000) + 1000 };

      if (is_gap)
        plb_series_add_gap (&series, ZERO_NS + time_ns);
      else
        plb_series_add_int (&series, ZERO_NS + time_ns, (gint64) point.value);
      g_array_append_val (points, point);
    }
  plb_series_add_gap (&series, ZERO_NS + life.end_ns);
  g_array_append_vals (points, &(PlbCounterPoint){ life.end_ns, NAN }, 1);
  feed (self, PLB_CHUNK_COUNTERS, &payload, plb_counters_encode (&payload, (PlbSeries *[]){ &series }, 1));
  plb_series_clear (&series);
}

static void
add_thread (Sample *self, guint index)
{
  PlbRange life = { draw (self, 1, SAMPLE_END_NS / 2), draw (self, SAMPLE_END_NS / 2, SAMPLE_END_NS) };

  add_record (self,
              (PlbRecord){ PLB_RECORD_OWNER, .owner = { index + 1, 0, 100, 100 + index, "worker",
                                                        ZERO_NS + life.start_ns, ZERO_NS + life.end_ns } });
  add_track (self, (PlbTrackRecord){ index + 1, .owner = index + 1, .kind = PLB_TRACK_ACCUMULATING,
                                     .name = "thread.cpu_time", .has_instance = TRUE, .instance = 100 + index,
                                     .unit = "ns" });
  add_points (self, index, life);
}

static void
add_slices (Sample *self)
{
  PlbEventEncoder *encoder = plb_event_encoder_new ();
  PlbBuffer payload = { 0 };

  for (gint64 time_ns = 0; time_ns < SAMPLE_END_NS * 9 / 10; time_ns += draw (self, 0, 2000000))
    {
      guint track = (guint) draw (self, 0, 2);
      SampleEvent slice
          = { slice_tracks[track], time_ns, draw (self, 0, 9) == 0 ? 0 : draw (self, 1, 9000000) };

      g_snprintf (slice.text, sizeof slice.text, "step %d", (int) draw (self, 0, 20));
      plb_event_encoder_add_slice (encoder,
                                   &(PlbSlice){ FIRST_SLICE_TRACK + track, .time_ns = ZERO_NS + time_ns,
                                                .duration_ns = slice.duration_ns, .name = slice.text });
      g_array_append_val (self->slices, slice);
    }
  feed (self, PLB_CHUNK_SLICES, &payload, plb_event_encoder_finish (encoder, &payload));
  plb_event_encoder_free (encoder);
}

void
sample_add_lines (Sample *self, guint n_lines, PlbRange range)
{
  static const char *const words[] = { "Frame", "frame", "ÉCLAIR", "éclair", "=load", "" };
  PlbEventEncoder *encoder = plb_event_encoder_new ();
  PlbBuffer payload = { 0 };

  for (guint i = 1; i <= n_lines; i++)
    {
      guint track = (guint) draw (self, 0, 2);
      SampleEvent line = { log_tracks[track], draw (self, range.start_ns, range.end_ns) / 100000 * 100000,
                           .level = (PlbLogLevel) draw (self, PLB_LOG_VERBOSE, PLB_LOG_FATAL + 1) };

      /* Some agree for longer than one pass of a sort reads. */
      g_snprintf (line.text, sizeof line.text, "%*s%s %d", draw (self, 0, 4) == 0 ? 300 : 0, "",
                  words[draw (self, 0, G_N_ELEMENTS (words))], (int) draw (self, 0, 120));
      plb_event_encoder_add_log (encoder,
                                 &(PlbLogLine){ FIRST_LOG_TRACK + track, ZERO_NS + line.time_ns, line.level,
                                                100, (int) draw (self, 0, 3), "Tag", line.text });
      g_array_append_val (self->lines, line);
      if (i % 200 == 0 || i == n_lines)
        feed (self, PLB_CHUNK_LOGS, &payload, plb_event_encoder_finish (encoder, &payload));
    }
  plb_event_encoder_free (encoder);
}

Sample *
sample_new (guint32 seed)
{
  Sample *self = g_new0 (Sample, 1);

  self->capture = plb_capture_new ();
  self->random = g_rand_new_with_seed (seed);
  self->slices = g_array_new (FALSE, FALSE, sizeof (SampleEvent));
  self->lines = g_array_new (FALSE, FALSE, sizeof (SampleEvent));
  add_record (self, (PlbRecord){ PLB_RECORD_START, .start = { ZERO_NS } });
  for (guint i = 0; i < SAMPLE_N_THREADS; i++)
    add_thread (self, i);
  add_track (self, (PlbTrackRecord){ SAMPLE_GAUGE + 1, .kind = PLB_TRACK_GAUGE, .name = "level" });
  add_points (self, SAMPLE_GAUGE, (PlbRange){ 0, SAMPLE_END_NS });
  for (guint i = 0; i < 2; i++)
    {
      add_track (
          self, (PlbTrackRecord){ FIRST_SLICE_TRACK + i, .kind = PLB_TRACK_SLICES, .name = slice_tracks[i] });
      add_track (self, (PlbTrackRecord){ FIRST_LOG_TRACK + i, .kind = PLB_TRACK_LOG, .name = log_tracks[i] });
    }
  add_slices (self);
  sample_add_lines (self, 2500, (PlbRange){ 0, SAMPLE_END_NS });
  return self;
}

void
sample_free (Sample *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (self->points); i++)
    g_array_unref (self->points[i]);
  g_array_unref (self->slices);
  g_array_unref (self->lines);
  g_rand_free (self->random);
  g_object_unref (self->capture);
  g_free (self);
}

static gint64
draw_time (Sample *self)
{
  const GArray *points = self->points[draw (self, 0, G_N_ELEMENTS (self->points))];
  const GArray *events = draw (self, 0, 2) == 0 ? self->slices : self->lines;
  const SampleEvent *event = &g_array_index (events, SampleEvent, draw (self, 0, events->len));
  const gint64 times[] = {
    draw (self, -1000, SAMPLE_END_NS + 1000),
    g_array_index (points, PlbCounterPoint, draw (self, 0, points->len)).time_ns,
    event->time_ns,
    event->time_ns + event->duration_ns,
  };

  return times[draw (self, 0, G_N_ELEMENTS (times))];
}

PlbRange
sample_draw_range (Sample *self)
{
  gint64 a = draw_time (self);
  gint64 b = draw (self, 0, 2) == 0 ? draw_time (self) : a + (gint64) pow (10, (double) draw (self, 0, 9));

  return draw (self, 0, 20) == 0 ? PLB_WHOLE_CAPTURE : (PlbRange){ MIN (a, b), MAX (a, b) + (a == b) };
}

PlbTablePage *
sample_read_table (PlbTable *table)
{
  guint n_rows = plb_table_get_n_rows (table);
  g_autofree guint *rows = g_new (guint, n_rows + 1);

  for (guint i = 0; i < n_rows; i++)
    rows[i] = i;
  return plb_table_read (table, rows, n_rows);
}
