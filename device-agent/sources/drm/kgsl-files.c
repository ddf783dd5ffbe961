/* What Qualcomm's Adreno driver shows in /sys, which is all there is where its counters are refused. */
#include "sources/drm/dials.h"
#include "sources/sources.h"

#include <errno.h>
#include <stdio.h>

#define DEVICE "/sys/class/kgsl/kgsl-3d0"
#define MAX_LEVELS 64
#define SHORTEST_INTERVAL_NS (10 * PLB_MS)
/* gpubusy's window closes once the GPU has been awake for this long. */
#define WINDOW_NS PLB_SECOND
#define WINDOW_PATIENCE_NS (5 * WINDOW_NS / 2)

enum
{
  BUSY,
  FREQUENCY,
  FREQUENCY_LIMIT,
  MAX_FREQUENCY,
  MEMORY,
  N_COUNTERS,
};

static const PlbCounterInfo counters[] = {
  [BUSY]
  = { "kgsl.busy", PLB_TRACK_GAUGE, "%", N_ ("GPU Usage"),
      N_ ("How much of the time the Adreno worked, for any process. Near 100% at its highest clock the GPU "
          "sets the pace: lower the resolution or simplify the shaders."),
      .shows_work = true },
  [FREQUENCY]
  = { "kgsl.frequency", PLB_TRACK_GAUGE, "Hz", N_ ("GPU Frequency"),
      N_ ("The clock that the Adreno runs at while it is awake. A high one costs more energy for the "
          "same work; less work in each frame brings it down.") },
  [FREQUENCY_LIMIT]
  = { "kgsl.frequency_limit", PLB_TRACK_GAUGE, "Hz", N_ ("GPU Frequency Limit"),
      N_ ("The highest clock that the Adreno is allowed at present. When it falls the device is "
          "throttling: let it cool, or cap the frame rate.") },
  [MAX_FREQUENCY]
  = { "kgsl.max_frequency", PLB_TRACK_GAUGE, "Hz", N_ ("Highest GPU Frequency"),
      N_ ("The highest clock that the Adreno has. How far the clock is below it is the room that is "
          "left.") },
  [MEMORY]
  = { "kgsl.memory", PLB_TRACK_GAUGE, "bytes", N_ ("GPU Memory"),
      N_ ("Memory that the Adreno's driver has allocated for all processes, less what they import. Steady "
          "growth is a leak; if it is just high, compress the textures.") },
};

/* SELinux may allow one of a counter's files and not another. */
static const char *const paths[N_COUNTERS][3] = {
  [BUSY] = { DEVICE "/gpu_clock_stats", DEVICE "/gpubusy" },
  [FREQUENCY] = { DEVICE "/gpuclk", DEVICE "/clock_mhz" },
  [FREQUENCY_LIMIT] = { DEVICE "/max_gpuclk", DEVICE "/max_clock_mhz" },
  /* The fastest is first. */
  [MAX_FREQUENCY] = { DEVICE "/gpu_available_frequencies", DEVICE "/freq_table_mhz" },
  [MEMORY] = { "/sys/class/kgsl/kgsl/page_alloc" },
};

typedef struct
{
  int fds[N_COUNTERS];
  size_t busy_index;
  char model[64];
  int64_t known_ns;  /* up to where the usage has been written; 0 at first */
  int64_t busy_us;   /* from gpu_clock_stats; negative if it could not be read */
  int64_t window[2]; /* from gpubusy: the microseconds busy and awake */
} Kgsl;

static void
kgsl_probe (PlbSource *source)
{
  static const PlbObstacle absent
      = { false, "counter-not-present", "there is no Adreno under Qualcomm's KGSL driver",
          "With the msm driver, use the drm.* and devfreq.* counters." };
  Kgsl *self = source->state;
  int fd = plb_file_open (source->context->root, DEVICE);
  bool is_absent = fd < 0 && errno == ENOENT;

  plb_close (&fd);
  for (int i = 0; i < N_COUNTERS; i++)
    self->fds[i] = is_absent ? -1 : plb_dial_open (source, i, paths[i], i == BUSY ? &self->busy_index : NULL);
  if (is_absent)
    {
      plb_source_refuse_for (source, PLB_ALL_COUNTERS, &absent);
      return;
    }

  const char *model = plb_file_take (plb_file_open (source->context->root, DEVICE "/gpu_model"), NULL);
  if (model != NULL)
    {
      snprintf (self->model, sizeof self->model, "%s", model);
      source->product = self->model;
      plb_source_add_fact (source, DEVICE "/gpu_model: %s", self->model);
    }
}

static void
put_busy (const PlbSource *source, int64_t busy_us, int64_t span_ns)
{
  const Kgsl *self = source->state;

  plb_track_put_double (source->tracks[BUSY], self->known_ns,
                        PLB_MIN (1e5 * (double) busy_us / (double) span_ns, 100));
}

/* A running total of busy microseconds for each clock. */
static void
poll_totals (const PlbSource *source, int64_t now_ns)
{
  Kgsl *self = source->state;
  int64_t levels[MAX_LEVELS];

  if (now_ns - self->known_ns < SHORTEST_INTERVAL_NS)
    return;

  const char *text = plb_file_read (self->fds[BUSY]);
  size_t n_levels = text != NULL ? plb_parse_numbers (&text, levels, MAX_LEVELS) : 0;
  int64_t busy_us = n_levels > 0 ? 0 : -1;
  for (size_t i = 0; i < n_levels; i++)
    busy_us += levels[i];

  if (self->known_ns != 0 && self->busy_us >= 0 && busy_us >= self->busy_us)
    put_busy (source, busy_us - self->busy_us, now_ns - self->known_ns);
  else if (self->known_ns != 0)
    plb_track_put_gap (source->tracks[BUSY], self->known_ns);
  self->busy_us = busy_us;
  self->known_ns = now_ns;
}

/* The file keeps showing the last window, or "0 0" once it has been read while the GPU slept. A window leaves
 * out the time asleep, so its own ratio would overstate a light load: each is counted once, over the time
 * since the one before. */
static void
poll_windows (const PlbSource *source, int64_t now_ns)
{
  Kgsl *self = source->state;
  const char *text = plb_file_read (self->fds[BUSY]);
  int64_t window[2] = { -1, -1 };
  bool is_read = text != NULL && plb_parse_numbers (&text, window, 2) == 2 && window[0] >= 0 && window[1] >= 0
                 && window[1] <= INT32_MAX;
  bool is_new = is_read && window[1] > 0 && memcmp (window, self->window, sizeof window) != 0;
  int64_t span_ns = now_ns - self->known_ns;

  memcpy (self->window, window, sizeof window);
  if (self->known_ns == 0 || is_new)
    {
      if (self->known_ns != 0)
        put_busy (source, window[0], PLB_MAX (span_ns, window[1] * 1000));
      self->known_ns = now_ns;
    }
  else if (span_ns > (source->context->is_ending ? WINDOW_NS : WINDOW_PATIENCE_NS))
    {
      if (is_read && window[1] == 0)
        put_busy (source, 0, span_ns);
      else
        plb_track_put_gap (source->tracks[BUSY], self->known_ns);
      self->known_ns = now_ns - WINDOW_NS;
    }
}

static void
kgsl_poll (PlbSource *source, int64_t now_ns)
{
  const Kgsl *self = source->state;

  if (source->tracks[BUSY] != NULL)
    (self->busy_index == 0 ? poll_totals : poll_windows) (source, now_ns);
  for (int i = FREQUENCY; i < N_COUNTERS; i++)
    if (source->tracks[i] != NULL)
      plb_dial_put (source->tracks[i], now_ns,
                    (i == MEMORY ? plb_dial_read : plb_dial_read_clock) (self->fds[i]));
}

static void
kgsl_stop (PlbSource *source)
{
  Kgsl *self = source->state;

  for (int i = 0; i < N_COUNTERS; i++)
    plb_close (&self->fds[i]);
}

const PlbSourceOps plb_kgsl_files_source = {
  .group = N_ ("GPU"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  /* Reading the totals takes the lock that submitting work takes. */
  .min_period_ns = 100 * PLB_MS,
  .state_size = sizeof (Kgsl),
  .is_optional = true,
  .idle_fix
  = "Record while the screen is on and something is drawn. If it was, the driver's clock scaling is off, "
    "which stops this count too.",
  .probe = kgsl_probe,
  .poll = kgsl_poll,
  .stop = kgsl_stop,
};
