/* How much of the time Qualcomm's DSPs are awake, from the sleep statistics that their firmware publishes. */
#include "sources/npu/npu.h"
#include "sources/npu/signs.h"

#include <errno.h>
#include <string.h>

#define USUAL_TICK_RATE_HZ 19200000
/* Over less, the time that reading takes would show. */
#define SHORTEST_INTERVAL_NS (20 * PLB_MS)
/* More sleep than that, in percent of the interval, means that the whole device was suspended. */
#define MOST_SLEEP 150

enum
{
  AWAKE,
  OTHERS_AWAKE,
};

static const PlbCounterInfo counters[] = {
  [AWAKE]
  = { "hexagon.awake", PLB_TRACK_GAUGE, "%", N_ ("Compute DSP Awake"),
      N_ ("The share of time in which the Hexagon compute DSP, which is the NPU, was not asleep. This is "
          "not its load: it also stays awake while it waits for work. 0% proves that nothing ran on it. "
          "If it stays high between inferences, relax the runtime's performance profile to save power."),
      .shows_work = true },
  [OTHERS_AWAKE]
  = { "hexagon.others_awake", PLB_TRACK_GAUGE, "%", N_ ("Other DSPs Awake"),
      N_ ("The share of time in which each of the other Hexagon DSPs was not asleep, which is not "
          "its load. If one never sleeps, look for an audio stream or a sensor that was left on."),
      true },
};

/* Mainline's, and that of older vendor kernels. */
static const char *const folders[] = { "/sys/kernel/debug/qcom_stats", "/sys/kernel/debug/qcom_sleep_stats" };

/* The index is the instance. */
static const struct
{
  const char *file;
  const char *label;
} known_dsps[] = {
  { "cdsp", "Compute DSP" },
  { "adsp", "Audio DSP" },
  { "slpi", "Sensor DSP" },
  { "cdsp1", "Second compute DSP" },
  { "gpdsp0", "General-purpose DSP 0" },
  { "gpdsp1", "General-purpose DSP 1" },
};

static const PlbObstacle absent = {
  false,
  "counter-not-present",
  "this device has no Qualcomm DSP",
  "Leave it out.",
};
static const PlbObstacle no_statistics = {
  false,
  "counter-not-present",
  "the kernel has no sleep statistics for such a DSP",
  "Load the qcom_stats module, or use a kernel built with CONFIG_QCOM_STATS.",
};
static const PlbObstacle unpublished = {
  false,
  "counter-not-present",
  "no such DSP has published its sleep statistics",
  "Check in /sys/class/remoteproc that its firmware is running, and give it some work first.",
};

/* In ticks of the system timer. */
typedef struct
{
  bool is_known;
  int64_t entered;
  int64_t exited;
  int64_t total; /* with a sleep that is in progress */
} Sleep;

typedef struct
{
  int fd;
  Sleep last;
  PlbSinkTrack *track;
} Dsp;

typedef struct
{
  Dsp dsps[PLB_COUNT (known_dsps)];
  int64_t tick_rate_hz;
  int64_t read_ns;
} Hexagon;

/* Mainline writes "KEY: 1", and older vendor kernels "KEY = 1". */
static bool
parse_ticks (const char *text, const char *key, int64_t *out_ticks)
{
  const char *value = plb_parse_field (text, key);

  if (value == NULL)
    return false;
  value += strspn (value, " :=");
  return plb_parse_numbers (&value, out_ticks, 1) == 1 && *out_ticks >= 0;
}

static Sleep
parse_sleep (const char *text)
{
  Sleep sleep = { 0 };

  sleep.is_known = parse_ticks (text, "Last Entered At", &sleep.entered)
                   && parse_ticks (text, "Last Exited At", &sleep.exited)
                   && parse_ticks (text, "Accumulated Duration", &sleep.total);
  return sleep;
}

/* As for the kernel, a rate in the device tree overrides the register, which firmware may have set wrongly.
 */
static int64_t
read_tick_rate (const char *root)
{
  size_t size;
  const uint8_t *cell = (const uint8_t *) plb_file_take (
      plb_file_open (root, "/sys/firmware/devicetree/base/timer/clock-frequency"), &size);
  uint64_t rate = 0;

  for (size_t i = 0; cell != NULL && size == 4 && i < size; i++)
    rate = rate << 8 | cell[i];
#ifdef __aarch64__
  if (rate == 0 && root[0] == '\0')
    __asm__ volatile("mrs %0, cntfrq_el0" : "=r"(rate));
#endif
  return rate != 0 ? (int64_t) rate : USUAL_TICK_RATE_HZ;
}

/* Returns: 0, or an errno: ENODATA for the empty file of a DSP that is absent or has never run */
static int
open_dsp (const char *root, const char *file, int *out_fd)
{
  *out_fd = -1;
  errno = ENOENT;
  for (size_t i = 0; i < PLB_COUNT (folders) && *out_fd < 0 && errno == ENOENT; i++)
    *out_fd = plb_file_open (root, "%s/%s", folders[i], file);

  const char *text = plb_file_read (*out_fd);
  int error = text == NULL ? errno : parse_sleep (text).is_known ? 0 : ENODATA;
  if (error != 0)
    plb_close (out_fd);
  return error;
}

static void
refuse (PlbSource *source, int counter, int error, bool has_dsps)
{
  plb_source_refuse_for (source, counter,
                         error == ENODATA ? &unpublished
                         : has_dsps ? plb_signs_explain_debugfs (source->context->root, error, &no_statistics)
                                    : &absent);
}

static void
hexagon_probe (PlbSource *source)
{
  Hexagon *self = source->state;
  const char *root = source->context->root;
  int errors[] = { [AWAKE] = ENOENT, [OTHERS_AWAKE] = ENOENT };
  bool has_dsps = plb_signs_note_fastrpc (source);

  plb_signs_note_remote_processors (source);
  for (size_t i = 0; i < PLB_COUNT (folders); i++)
    has_dsps |= plb_signs_note (source, folders[i], "*");
  plb_signs_note (source, "/sys/kernel/debug/sysmon_subsystem_stats", "*");

  for (size_t i = 0; i < PLB_COUNT (known_dsps); i++)
    {
      int *best = &errors[i == 0 ? AWAKE : OTHERS_AWAKE];
      int error = open_dsp (root, known_dsps[i].file, &self->dsps[i].fd);

      *best = error == 0 || *best == ENOENT ? error : *best;
    }
  for (int counter = AWAKE; counter <= OTHERS_AWAKE; counter++)
    if (errors[counter] != 0)
      refuse (source, counter, errors[counter], has_dsps);
  if (errors[AWAKE] == 0 || errors[OTHERS_AWAKE] == 0)
    {
      self->tick_rate_hz = read_tick_rate (root);
      plb_source_add_fact (source, "system timer: %lld Hz", (long long) self->tick_rate_hz);
    }
}

static void
hexagon_start (PlbSource *source)
{
  Hexagon *self = source->state;

  self->dsps[0].track = source->tracks[AWAKE];
  for (size_t i = 1; i < PLB_COUNT (known_dsps) && plb_source_records (source, OTHERS_AWAKE); i++)
    if (self->dsps[i].fd >= 0)
      self->dsps[i].track = plb_source_add_instance (source, OTHERS_AWAKE, (int) i, known_dsps[i].label);
}

/* Returns: the percentage, or -1 if it is unknown */
static double
get_awake (const Hexagon *self, Sleep before, Sleep after, int64_t elapsed_ns)
{
  if (!before.is_known || !after.is_known || after.total < before.total)
    return -1;
  /* One unbroken sleep is exactly 0, however late either reading was. */
  if (after.entered == before.entered && after.exited == before.exited && after.entered > after.exited)
    return 0;

  double asleep
      = 1e11 * (double) (after.total - before.total) / ((double) self->tick_rate_hz * (double) elapsed_ns);
  return asleep > MOST_SLEEP ? -1 : PLB_MAX (100 - asleep, 0);
}

static void
hexagon_poll (PlbSource *source, int64_t now_ns)
{
  Hexagon *self = source->state;

  if (self->read_ns != 0 && now_ns - self->read_ns < SHORTEST_INTERVAL_NS)
    return;
  for (Dsp *dsp = self->dsps; dsp < self->dsps + PLB_COUNT (known_dsps); dsp++)
    {
      if (dsp->track == NULL)
        continue;

      Sleep sleep = parse_sleep (plb_file_read (dsp->fd));
      double awake = get_awake (self, dsp->last, sleep, now_ns - self->read_ns);
      if (awake >= 0)
        plb_track_put_double (dsp->track, self->read_ns, awake);
      else if (self->read_ns != 0)
        plb_track_put_gap (dsp->track, self->read_ns);
      dsp->last = sleep;
    }
  self->read_ns = now_ns;
}

static void
hexagon_stop (PlbSource *source)
{
  Hexagon *self = source->state;

  for (size_t i = 0; i < PLB_COUNT (known_dsps); i++)
    plb_close (&self->dsps[i].fd);
}

const PlbSourceOps plb_hexagon_source = {
  .group = N_ ("DSP"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .min_period_ns = 100 * PLB_MS,
  .state_size = sizeof (Hexagon),
  .is_optional = true,
  .idle_fix
  = "The compute DSP slept, so nothing ran on it. Check that the runtime uses its HTP or DSP backend, "
    "and look in its log for a fallback to the CPU.",
  .probe = hexagon_probe,
  .start = hexagon_start,
  .poll = hexagon_poll,
  .stop = hexagon_stop,
};
