#include "bench/synthesis.h"

#include "format/counters.h"
#include "format/schedule.h"

#define MS G_GINT64_CONSTANT (1000000)
#define FLUSH_NS (100 * MS)
#define ZERO_NS (86400000 * MS)
#define STREAM 1
/* One outer slice, two inside it, and two inside each of those. */
#define SLICES_PER_FRAME 7
#define N_CORES 8
/* Two share each core. */
#define N_THREADS (2 * N_CORES)

typedef struct
{
  Synthesis plan;
  SynthesisFunc func;
  gpointer user_data;
  GError **error;
  gboolean ok;
  gint64 now_ns;
  guint32 sequence;
  guint64 random;
  PlbBuffer payload;
  PlbEventEncoder *events;
  PlbSeries **series;
  gint64 n_polls;
  gint64 n_frames;
  gint64 n_slices;
  gint64 n_lines;
  gint64 n_rounds; /* in each, every thread has one turn */
} Maker;

static gint64
draw (Maker *self, gint64 below)
{
  self->random = self->random * 6364136223846793005u + 1442695040888963407u;
  return (gint64) (self->random >> 20) % MAX (below, 1);
}

static void
send (Maker *self, PlbChunkType type, PlbExtent extent)
{
  PlbChunk chunk = { type,
                     PLB_CHUNK_MUST_UNDERSTAND,
                     .stream = STREAM,
                     .sequence = self->sequence++,
                     .size = (guint32) self->payload.size,
                     .start_ns = extent.start_ns,
                     .end_ns = extent.end_ns,
                     .payload = self->payload.data };

  self->ok = self->ok
             && self->func (&chunk, (double) self->now_ns / (double) self->plan.duration_ns, self->user_data,
                            self->error);
  plb_buffer_reset (&self->payload);
}

static void
define (Maker *self, PlbTrackRecord track, const char *name, const char *title, int number)
{
  g_autofree char *id = number >= 0 ? g_strdup_printf ("%s_%d", name, number) : g_strdup (name);
  g_autofree char *full_title = number >= 0 ? g_strdup_printf ("%s %d", title, number) : g_strdup (title);

  track.name = id;
  track.title = full_title;
  track.group = "Made Up";
  plb_record_encode (&self->payload, &(PlbRecord){ PLB_RECORD_TRACK, .track = track });
}

/* The ids of scheduling's tracks come after all the others. Its two parents have @lane -2 and -1, the cores
 * come next, and then the states of each thread. */
static guint32
get_lane_id (const Maker *self, int lane)
{
  return (guint32) (self->plan.n_tracks + self->plan.n_slice_tracks + 4 + lane);
}

static void
define_lanes (Maker *self)
{
  static const char *const names[] = { PLB_SCHED_THREADS, PLB_SCHED_WAITING, PLB_SCHED_SLEEPING };
  PlbTrackRecord track = { .kind = PLB_TRACK_SLICES, .has_instance = TRUE };

  define (self, (PlbTrackRecord){ get_lane_id (self, -2), .kind = PLB_TRACK_SLICES }, PLB_SCHED_CORES,
          "Cores", -1);
  define (self, (PlbTrackRecord){ get_lane_id (self, -1), .kind = PLB_TRACK_SLICES }, PLB_SCHED_THREADS,
          "Threads", -1);
  for (int lane = 0; lane < N_CORES + PLB_N_THREAD_STATES * N_THREADS; lane++)
    {
      gboolean is_core = lane < N_CORES;
      int state = (lane - N_CORES) % PLB_N_THREAD_STATES;

      track.id = get_lane_id (self, lane);
      track.parent = get_lane_id (self, is_core ? -2 : state == PLB_THREAD_RUNNING ? -1 : lane - state);
      track.instance = is_core ? lane : (lane - N_CORES) / PLB_N_THREAD_STATES + 1;
      track.owner = is_core ? 0 : track.instance;
      define (self, track, is_core ? PLB_SCHED_CORES : names[state], is_core ? "Cores" : "Threads", -1);
    }
}

static void
begin (Maker *self)
{
  const Synthesis *plan = &self->plan;

  plb_record_encode (&self->payload, &(PlbRecord){ PLB_RECORD_START, .start = { ZERO_NS, "0", "aarch64" } });
  for (int i = 0; plan->n_points > 0 && i < plan->n_tracks; i++)
    define (self,
            (PlbTrackRecord){ i + 1, .kind = i % 3 == 2 ? PLB_TRACK_ACCUMULATING : PLB_TRACK_GAUGE,
                              .unit = i % 3 == 1 ? "bytes" : "", .period_ns = MS },
            "bench.counter", "Counter", i);
  for (int i = 0; plan->n_slices > 0 && i < plan->n_slice_tracks; i++)
    define (self, (PlbTrackRecord){ plan->n_tracks + i + 1, .kind = PLB_TRACK_SLICES }, "bench.slices",
            "Slices", i);
  if (plan->n_lines > 0)
    define (self, (PlbTrackRecord){ plan->n_tracks + plan->n_slice_tracks + 1, .kind = PLB_TRACK_LOG },
            "bench.log", "Log", -1);
  if (plan->n_switches > 0)
    define_lanes (self);
  send (self, PLB_CHUNK_RECORDS, (PlbExtent){ 0 });
}

/* Returns: when the @index-th of @count things, spread over the capture, is due */
static gint64
due (const Maker *self, gint64 index, gint64 count)
{
  return (gint64) ((double) index / (double) count * (double) self->plan.duration_ns);
}

static void
poll_counters (Maker *self)
{
  gint64 n_polls = self->plan.n_points / self->plan.n_tracks;
  gint64 lost_ns = self->plan.duration_ns * 3 / 5 / FLUSH_NS * FLUSH_NS;

  for (; self->n_polls < n_polls && due (self, self->n_polls, n_polls) < self->now_ns; self->n_polls++)
    {
      gint64 time_ns
          = ZERO_NS + due (self, self->n_polls, n_polls) + 1 + draw (self, due (self, 1, n_polls) / 8);

      for (int i = 0; i < self->plan.n_tracks; i++)
        {
          gint64 wave = ABS ((self->n_polls * (i + 3) * 400 / n_polls) % 400 - 200);
          gboolean is_spike = self->n_polls == n_polls * (i + 1) / (2 * self->plan.n_tracks + 1);

          if (self->n_polls == 0 && i % 3 == 2)
            plb_series_add_gap (self->series[i], ZERO_NS);
          plb_series_add_int (self->series[i], time_ns, is_spike ? 900 : 100 + wave + draw (self, 60));
        }
    }

  PlbExtent extent = plb_counters_encode (&self->payload, self->series, (size_t) self->plan.n_tracks);
  if (extent.count == 0)
    return;
  if (self->plan.duration_ns <= 10000 * MS || self->now_ns <= lost_ns || self->now_ns > lost_ns + 1000 * MS)
    {
      send (self, PLB_CHUNK_COUNTERS, extent);
      return;
    }
  plb_buffer_reset (&self->payload);
  plb_record_encode (
      &self->payload,
      &(PlbRecord){ PLB_RECORD_LOSS, .loss = { ZERO_NS + self->now_ns - FLUSH_NS, ZERO_NS + self->now_ns,
                                               .points = (gint64) extent.count } });
  send (self, PLB_CHUNK_RECORDS, (PlbExtent){ 0 });
}

/* Adds the slices inside first, as a program would report them. */
static void
add_slice (Maker *self, guint32 track, int depth, gint64 start_ns, gint64 length_ns)
{
  static const char *const names[]
      = { "frame", "update", "draw", "physics", "upload", "cull", "audio", "wait" };
  char name[32];

  for (int half = 0; depth < 2 && half < 2; half++)
    add_slice (self, track, depth + 1, start_ns + length_ns / 2 * half + length_ns / 20,
               length_ns / 5 + draw (self, length_ns / 5));
  if (self->n_slices == self->plan.n_slices)
    return;

  if (self->plan.n_names > 0)
    g_snprintf (name, sizeof name, "task %" G_GINT64_FORMAT, self->n_slices % self->plan.n_names);
  else
    g_strlcpy (name,
               names[depth == 0   ? 0
                     : depth == 1 ? 1 + draw (self, 2)
                                  : 3 + draw (self, 5)],
               sizeof name);
  plb_event_encoder_add_slice (
      self->events, &(PlbSlice){ track, .time_ns = start_ns, .duration_ns = length_ns, .name = name,
                                 .arguments = &(PlbArgument){ "index", .integer = self->n_frames },
                                 .n_arguments = depth == 0 });
  self->n_slices++;
}

static void
add_frames (Maker *self)
{
  gint64 per_frame = SLICES_PER_FRAME * self->plan.n_slice_tracks;
  gint64 n_frames = (self->plan.n_slices + per_frame - 1) / per_frame;

  for (; self->n_frames < n_frames && due (self, self->n_frames + 1, n_frames) <= self->now_ns;
       self->n_frames++)
    for (int i = 0; i < self->plan.n_slice_tracks; i++)
      add_slice (self, (guint32) (self->plan.n_tracks + i + 1), 0,
                 ZERO_NS + due (self, self->n_frames, n_frames),
                 due (self, 1, n_frames) / 2 + draw (self, due (self, 1, n_frames) / 2));
  if (plb_event_encoder_get_size (self->events) > 0)
    send (self, PLB_CHUNK_SLICES, plb_event_encoder_finish (self->events, &self->payload));
}

static void
add_lines (Maker *self)
{
  char text[64];

  for (; self->n_lines < self->plan.n_lines && due (self, self->n_lines, self->plan.n_lines) < self->now_ns;
       self->n_lines++)
    {
      PlbLogLevel level = self->n_lines == self->plan.n_lines / 2 ? PLB_LOG_ERROR : PLB_LOG_INFO;

      g_snprintf (text, sizeof text, "line %" G_GINT64_FORMAT " took %d us", self->n_lines,
                  (int) draw (self, 9000));
      plb_event_encoder_add_log (
          self->events, &(PlbLogLine){ (guint32) (self->plan.n_tracks + self->plan.n_slice_tracks + 1),
                                       ZERO_NS + due (self, self->n_lines, self->plan.n_lines), level, 40,
                                       40 + (int) draw (self, 4), "Bench", text });
    }
  if (plb_event_encoder_get_size (self->events) > 0)
    send (self, PLB_CHUNK_LOGS, plb_event_encoder_finish (self->events, &self->payload));
}

static void
add_span (Maker *self, int lane, const char *name, gint64 start_ns, gint64 end_ns)
{
  plb_event_encoder_add_slice (self->events,
                               &(PlbSlice){ get_lane_id (self, lane), .time_ns = ZERO_NS + start_ns,
                                            .duration_ns = end_ns - start_ns, .name = name });
}

/* A thread waits, runs within its half of the round, and sleeps for the rest. */
static void
add_switches (Maker *self)
{
  gint64 n_rounds = self->plan.n_switches / N_THREADS;

  for (; self->n_rounds < n_rounds && due (self, self->n_rounds + 1, n_rounds) <= self->now_ns;
       self->n_rounds++)
    for (int thread = 0; thread < N_THREADS; thread++)
      {
        int lane = N_CORES + PLB_N_THREAD_STATES * thread;
        gint64 half_ns = due (self, 1, n_rounds) / 2;
        gint64 woken_ns = due (self, self->n_rounds, n_rounds) + thread % 2 * half_ns;
        gint64 start_ns = woken_ns + 1 + draw (self, half_ns / 4);
        gint64 end_ns = start_ns + 1 + draw (self, half_ns / 2);

        add_span (self, thread / 2, thread % 2 ? "render" : "audio", start_ns, end_ns);
        add_span (self, lane + PLB_THREAD_WAITING, "Waiting", woken_ns, start_ns);
        add_span (self, lane + PLB_THREAD_RUNNING, "Running", start_ns, end_ns);
        add_span (self, lane + PLB_THREAD_SLEEPING, "Sleeping", end_ns, woken_ns + 2 * half_ns);
      }
  if (plb_event_encoder_get_size (self->events) > 0)
    send (self, PLB_CHUNK_SLICES, plb_event_encoder_finish (self->events, &self->payload));
}

gboolean
synthesis_run (const Synthesis *plan, SynthesisFunc func, gpointer user_data, GError **error)
{
  Maker self = { *plan, func, user_data, error, TRUE, .events = plb_event_encoder_new () };

  self.plan.n_tracks = MAX (plan->n_tracks, 1);
  self.plan.n_slice_tracks = MAX (plan->n_slice_tracks, 1);
  if (plan->duration_ns == 0 && plan->n_points > 0)
    self.plan.duration_ns = plan->n_points / self.plan.n_tracks * MS;
  else if (plan->duration_ns == 0)
    self.plan.duration_ns
        = MAX (MAX (plan->n_slices / self.plan.n_slice_tracks, plan->n_lines), plan->n_switches / N_THREADS)
          * MS;
  self.plan.duration_ns = MAX (self.plan.duration_ns, MS);

  g_autofree PlbSeries *series = g_new0 (PlbSeries, (gsize) self.plan.n_tracks);
  g_autofree PlbSeries **list = self.series = g_new (PlbSeries *, (gsize) self.plan.n_tracks);
  for (int i = 0; i < self.plan.n_tracks; i++)
    (list[i] = &series[i])->track = (guint32) i + 1;

  for (begin (&self); self.ok && self.now_ns < self.plan.duration_ns;)
    {
      self.now_ns = MIN (self.now_ns + FLUSH_NS, self.plan.duration_ns);
      poll_counters (&self);
      add_frames (&self);
      add_lines (&self);
      add_switches (&self);
    }
  plb_record_encode (&self.payload, &(PlbRecord){ PLB_RECORD_END, .end = { ZERO_NS + self.now_ns } });
  send (&self, PLB_CHUNK_END, (PlbExtent){ 0 });

  for (int i = 0; i < self.plan.n_tracks; i++)
    plb_series_clear (&series[i]);
  plb_event_encoder_free (self.events);
  plb_buffer_clear (&self.payload);
  return self.ok;
}

static gboolean
add_to_sink (const PlbChunk *chunk, double fraction, gpointer sink, GError **error)
{
  return plb_sink_add_chunk (sink, chunk, error);
}

gboolean
synthesis_write (const Synthesis *plan, const char *path, GError **error)
{
  PlbSink *sink = plb_sink_new ();
  gboolean ok = plb_sink_open (sink, path, TRUE, error);

  if (ok)
    plb_sink_note (sink, PLB_NOTE_DEVICE_NAME, "Made-up data");
  ok = ok && synthesis_run (plan, add_to_sink, sink, error) && plb_sink_keep (sink, error)
       && plb_sink_close (sink, FALSE, error);
  plb_sink_free (sink);
  return ok;
}
