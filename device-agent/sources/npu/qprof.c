/* The Hexagon NPU's own counters, through Qualcomm Profiler's qprof, where the user has installed it. */
#include "core/guard.h"
#include "core/table.h"
#include "sources/npu/npu.h"
#include "sources/npu/qprof-clock.h"
#include "sources/npu/qprof-runner.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define SAMPLING_NS (PLB_QPROF_SAMPLING_MS * PLB_MS)
#define STREAMING_NS (PLB_QPROF_STREAMING_MS * PLB_MS)
#define POLL_PERIOD_NS (50 * PLB_MS)
/* Values wait until their batch is whole, since its last tells most about the clock. */
#define QUIET_NS (20 * PLB_MS)
#define LONGEST_WAIT_NS PLB_SECOND
/* Some metrics take turns on the DSP's counters, so only a longer pause than this is a gap. */
#define LONGEST_HOLD_NS (500 * PLB_MS)
#define MAX_METRICS 512
#define MAX_READ 4096
#define FIX                                                                                                     \
  "Check that “qprof --capabilities” lists the NPU: some retail devices withhold it. Record as root, stop " \
  "other runs of qprof, and capture for a few seconds."

enum
{
  NPU_USAGE,
  HMX_USAGE,
  LOAD,
  FREQUENCY,
  PACKETS,
  CYCLES_PER_PACKET,
  HMX_ACTIVE,
  HMX_FREQUENCY,
  READ_128,
  READ_256,
  WRITE_128,
  WRITE_256,
  OTHER,
};

static const PlbCounterInfo counters[] = {
  [NPU_USAGE]
  = { "qprof.npu_usage", PLB_TRACK_GAUGE, "%", N_ ("NPU Usage"),
      N_ ("The share of the Hexagon NPU's clock cycles that were used. Near 100% the model sets the "
          "pace, so quantize it or shrink its input. If it is low and inference is slow, look for "
          "operators that run on the CPU."),
      .shows_work = true },
  [HMX_USAGE]
  = { "qprof.hmx_usage", PLB_TRACK_GAUGE, "%", N_ ("Matrix Unit Usage"),
      N_ ("How busy the NPU's matrix unit (HMX) was. High is good. If it is low while the NPU is busy, "
          "the time goes to other operators or to memory: use 8-bit types, and fewer reshapes."),
      .shows_work = true },
  [LOAD] = { "qprof.npu_load", PLB_TRACK_GAUGE, "Hz", N_ ("NPU Load"),
             N_ ("The cycles per second that the NPU used. Close to its clock, it has no more to give."),
             .shows_work = true },
  [FREQUENCY] = { "qprof.npu_frequency", PLB_TRACK_GAUGE, "Hz", N_ ("NPU Clock"),
                  N_ ("The NPU's clock. If it is low under load, choose a faster performance profile in the "
                      "runtime, and check the temperature.") },
  [PACKETS]
  = { "qprof.packets", PLB_TRACK_GAUGE, "/s", N_ ("NPU Instruction Packets"),
      N_ ("The packets of instructions that the NPU ran per second. For the same work, fewer is better."),
      .shows_work = true },
  [CYCLES_PER_PACKET]
  = { "qprof.cycles_per_packet", PLB_TRACK_GAUGE, "", N_ ("NPU Cycles per Packet"),
      N_ ("The cycles that a packet of instructions took. A high value means stalls, mostly on "
          "memory: try smaller tensors, which fit in the NPU's own.") },
  [HMX_ACTIVE]
  = { "qprof.hmx_active", PLB_TRACK_GAUGE, "Hz", N_ ("Matrix Unit Load"),
      N_ ("The cycles per second in which the matrix unit worked. Close to its clock, only a smaller "
          "model or narrower types will be faster."),
      .shows_work = true },
  [HMX_FREQUENCY]
  = { "qprof.hmx_frequency", PLB_TRACK_GAUGE, "Hz", N_ ("Matrix Unit Clock"),
      N_ ("The matrix unit's clock. If it is low under load, choose a faster performance profile.") },
  [READ_128]
  = { "qprof.read_128", PLB_TRACK_GAUGE, "bytes/s", N_ ("NPU Reads, 128-Byte"),
      N_ ("What the NPU read from memory in 128-byte requests. If reads are high while the matrix unit "
          "idles, memory sets the pace: use narrower weights.") },
  [READ_256]
  = { "qprof.read_256", PLB_TRACK_GAUGE, "bytes/s", N_ ("NPU Reads, 256-Byte"),
      N_ ("What the NPU read from memory in 256-byte requests. If reads are high while the matrix unit "
          "idles, memory sets the pace: use narrower weights.") },
  [WRITE_128]
  = { "qprof.write_128", PLB_TRACK_GAUGE, "bytes/s", N_ ("NPU Writes, 128-Byte"),
      N_ ("What the NPU wrote to memory in 128-byte requests. Far more than the model's output means "
          "that tensors spill from its own memory: make them smaller.") },
  [WRITE_256]
  = { "qprof.write_256", PLB_TRACK_GAUGE, "bytes/s", N_ ("NPU Writes, 256-Byte"),
      N_ ("What the NPU wrote to memory in 256-byte requests. Far more than the model's output means "
          "that tensors spill from its own memory: make them smaller.") },
  [OTHER]
  = { "qprof.metric", PLB_TRACK_GAUGE, "", N_ ("Other NPU Metrics"),
      N_ ("Every other metric that qprof has for the NPU, by its id, with qprof's name and unit. There may "
          "be over a hundred, which costs the device more."),
      true },
};

/* qprof counts cycles, packets and bytes in millions. */
static const struct
{
  int id;
  double factor;
} metrics[OTHER] = {
  [NPU_USAGE] = { 4098, 1 },    [HMX_USAGE] = { 4480, 1 },       [LOAD] = { 4097, 1e6 },
  [FREQUENCY] = { 4182, 1e6 },  [PACKETS] = { 4096, 1e6 },       [CYCLES_PER_PACKET] = { 4099, 1 },
  [HMX_ACTIVE] = { 4481, 1e6 }, [HMX_FREQUENCY] = { 4521, 1e6 }, [READ_128] = { 4141, 1e6 },
  [READ_256] = { 4144, 1e6 },   [WRITE_128] = { 4142, 1e6 },     [WRITE_256] = { 4143, 1e6 },
};

static const PlbObstacle absent = {
  false,
  "counter-not-present",
  "Qualcomm Profiler's qprof is not installed on this device",
  "On a Snapdragon device, install it with the installer that comes with Qualcomm Profiler.",
};
static const PlbObstacle denied = {
  true,
  "counter-denied",
  "this user may not run qprof",
  "Make it executable, or record as root (on Android, on a userdebug build).",
};

typedef struct
{
  PlbSinkTrack *track; /* NULL if it is not wanted */
  double factor;
  int64_t stamp;  /* of the last value to arrive; -1 without one */
  int64_t end_ns; /* of the last value put; 0 without one */
} Metric;

typedef struct
{
  Metric *metric;
  int64_t stamp;
  int64_t arrival_ns;
  double value;
} Reading;

typedef struct
{
  char path[PATH_MAX];
  int fd;
  PlbNumberTable metrics; /* by id */
  PlbQprofClock clock;
  PlbBuffer waiting; /* of Reading */
  bool has_values;
  bool has_ended;
  char words[600]; /* what qprof has said since its last value */
} Qprof;

static void
qprof_probe (PlbSource *source)
{
  Qprof *self = source->state;
  int error = plb_qprof_find (source->context->root, self->path);

  self->fd = -1;
  if (error != ENOENT)
    plb_source_add_fact (source, "qprof: %s", self->path);
  if (error != 0)
    plb_source_refuse_for (source, PLB_ALL_COUNTERS, error == ENOENT ? &absent : &denied);
}

/* @what follows "qprof". */
static void
give_up (PlbSource *source, const char *what)
{
  Qprof *self = source->state;

  plb_sink_warn (source->context->sink, "qprof-failed", FIX,
                 "The NPU's metrics are %s: qprof %s. It said %s%s%s.",
                 self->has_values ? "incomplete" : "missing", what, self->words[0] != '\0' ? "“" : "nothing",
                 self->words, self->words[0] != '\0' ? "”" : " else");
  for (int i = 0; i < OTHER; i++)
    source->explained[i] = true;
  source->fds[0] = -1;
  self->has_ended = true;
}

static Metric *
add_metric (Qprof *self, int id, PlbSinkTrack *track, double factor)
{
  Metric *metric = plb_alloc (sizeof *metric);

  *metric = (Metric){ track, factor, -1 };
  plb_table_set (&self->metrics, (uint64_t) id, metric);
  return metric;
}

static void
qprof_start (PlbSource *source)
{
  Qprof *self = source->state;
  int ids[OTHER];
  size_t n_ids = 0;

  for (int i = 0; i < OTHER; i++)
    {
      add_metric (self, metrics[i].id, source->tracks[i], metrics[i].factor);
      if (source->tracks[i] != NULL && !plb_source_records (source, OTHER))
        ids[n_ids++] = metrics[i].id;
    }
  source->period_ns = POLL_PERIOD_NS;
  source->fds[0] = self->fd = plb_qprof_start (source->context->root, self->path, ids, n_ids);
  if (self->fd < 0)
    give_up (source, "could not be given a process");
}

static Metric *
add_other (PlbSource *source, const PlbQprofValue *value)
{
  char label[sizeof value->name + sizeof value->unit + 4];

  snprintf (label, sizeof label, value->unit[0] != '\0' ? "%s (%s)" : "%s%s", value->name, value->unit);
  return add_metric (source->state, value->id, plb_source_add_instance (source, OTHER, value->id, label), 1);
}

static void
take_value (PlbSource *source, const PlbQprofValue *value, int64_t arrival_ns)
{
  Qprof *self = source->state;
  Metric *metric = plb_table_get (&self->metrics, (uint64_t) value->id);

  self->has_values = true;
  self->words[0] = '\0';
  if (metric == NULL && plb_source_records (source, OTHER) && self->metrics.count < MAX_METRICS)
    metric = add_other (source, value);
  if (metric == NULL || metric->track == NULL)
    return;
  if (metric->stamp >= 0 && value->stamp >= 0)
    plb_qprof_clock_learn_step (&self->clock, value->stamp - metric->stamp);
  metric->stamp = value->stamp;

  Reading reading = { metric, value->stamp, arrival_ns, value->value * metric->factor };
  memcpy (plb_checked (plb_buffer_grow (&self->waiting, sizeof reading)), &reading, sizeof reading);
}

/* Each attempt may repeat the last one's words. The first are kept, which tell why the usual way failed. */
static void
take_words (Qprof *self, const char *text)
{
  size_t length = strlen (self->words);

  if (strstr (self->words, text) == NULL && length + strlen (text) + strlen (" / ") < sizeof self->words)
    snprintf (self->words + length, sizeof self->words - length, "%s%s", length > 0 ? " / " : "", text);
}

static void
qprof_read (PlbSource *source, int64_t now_ns)
{
  Qprof *self = source->state;
  PlbQprofMessage message;

  for (int i = 0; i < MAX_READ && !self->has_ended; i++)
    {
      ssize_t size = recv (self->fd, &message, sizeof message, MSG_DONTWAIT);

      if (size < 0 && errno == EAGAIN)
        return;
      if (size != sizeof message)
        give_up (source, "was killed");
      else if (message.kind == PLB_QPROF_VALUE)
        take_value (source, &message.value, message.arrival_ns);
      else if (message.kind == PLB_QPROF_WORDS)
        take_words (self, message.text);
      else if (message.kind == PLB_QPROF_END)
        give_up (source, message.text);
      else
        plb_sink_warn (source->context->sink, "qprof-second-npu", "Check that the model runs on that one.",
                       "The qprof counters are of the second NPU (NPU1): qprof gave none for the first.");
    }
}

/* Returns: when the interval that @reading covers ended */
static int64_t
get_end (const PlbSource *source, const Reading *reading)
{
  const Qprof *self = source->state;

  if (self->clock.unit_ns != 0 && reading->stamp >= 0)
    return plb_qprof_clock_convert (&self->clock, reading->stamp);

  plb_sink_warn (
      source->context->sink, "qprof-clock", "Send us a few lines of qprof's live output.",
      "qprof's timestamps were not understood. Its values are placed by when they arrived, which may be "
      "%d ms off.",
      PLB_QPROF_STREAMING_MS);
  return PLB_MIN (PLB_MAX (reading->metric->end_ns, reading->arrival_ns - STREAMING_NS) + SAMPLING_NS,
                  reading->arrival_ns);
}

/* A gauge holds from its point on, so a value is stamped with the start of its interval. */
static void
put_reading (const PlbSource *source, const Reading *reading, int64_t now_ns)
{
  Metric *metric = reading->metric;
  int64_t end_ns = get_end (source, reading);
  int64_t start_ns = PLB_MAX (end_ns - SAMPLING_NS, source->context->start_ns);

  if (start_ns >= PLB_MIN (end_ns, now_ns))
    return;
  if (metric->end_ns != 0 && start_ns - metric->end_ns > LONGEST_HOLD_NS)
    plb_track_put_gap (metric->track, metric->end_ns);
  plb_track_put_double (metric->track, start_ns, reading->value);
  metric->end_ns = PLB_MAX (metric->end_ns, PLB_MIN (end_ns, now_ns));
}

static void
put_waiting (const PlbSource *source, int64_t now_ns)
{
  Qprof *self = source->state;
  const Reading *readings = (const void *) self->waiting.data;
  size_t count = self->waiting.size / sizeof *readings;

  if (count == 0)
    return;

  bool is_ready = self->clock.unit_ns != 0 && now_ns - readings[count - 1].arrival_ns >= QUIET_NS;
  if (!is_ready && !source->context->is_ending && now_ns - readings[0].arrival_ns < LONGEST_WAIT_NS)
    return;
  for (size_t i = 0; i < count && self->clock.unit_ns != 0; i++)
    if (readings[i].stamp >= 0)
      plb_qprof_clock_learn_arrival (&self->clock, readings[i].stamp, readings[i].arrival_ns);
  for (size_t i = 0; i < count; i++)
    put_reading (source, &readings[i], now_ns);
  plb_buffer_reset (&self->waiting);
}

static bool
end_metric (void *value, void *unused)
{
  const Metric *metric = value;

  if (metric->end_ns != 0)
    plb_track_put_gap (metric->track, metric->end_ns);
  return true;
}

static void
warn_of_omissions (PlbSource *source)
{
  char names[400] = "";

  for (int i = 0; i < OTHER; i++)
    if (source->tracks[i] != NULL && plb_track_is_empty (source->tracks[i]) && !source->explained[i])
      {
        plb_append_name (names, sizeof names, counters[i].name);
        source->explained[i] = true;
      }
  if (names[0] != '\0')
    plb_sink_warn (source->context->sink, "counter-not-present",
                   "Leave it out. “qprof --capabilities” lists the metrics that this device has.",
                   "%s could not be recorded: qprof gave other metrics only.", names);
}

static void
qprof_poll (PlbSource *source, int64_t now_ns)
{
  Qprof *self = source->state;

  qprof_read (source, now_ns);
  put_waiting (source, now_ns);
  if (!source->context->is_ending)
    return;

  if (!self->has_values && !self->has_ended)
    give_up (source, "had given no value when the capture ended");
  plb_table_sift (&self->metrics, end_metric, NULL);
  warn_of_omissions (source);
  source->fds[0] = -1;
  self->has_ended = true;
}

static void
qprof_stop (PlbSource *source)
{
  Qprof *self = source->state;

  plb_guard_finish (&self->fd);
  plb_table_clear (&self->metrics, free);
  plb_buffer_clear (&self->waiting);
}

const PlbSourceOps plb_qprof_source = {
  .group = N_ ("NPU"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .min_period_ns = SAMPLING_NS,
  .state_size = sizeof (Qprof),
  .is_optional = true,
  .idle_fix = "Check that the runtime uses its HTP backend, and look in its log for a fallback to the CPU.",
  .probe = qprof_probe,
  .start = qprof_start,
  .poll = qprof_poll,
  .read = qprof_read,
  .stop = qprof_stop,
};
