/* Intel's NPU, from the sysfs files of its driver. */
#include "sources/npu/npu.h"
#include "sources/npu/signs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DEVICE "/sys/class/accel/accel%d/device/"
/* Over less, the time that reading takes would show. */
#define SHORTEST_INTERVAL_NS (20 * PLB_MS)

enum
{
  USAGE,
  MEMORY,
  FREQUENCY,
  N_COUNTERS,
};

static const PlbCounterInfo counters[N_COUNTERS] = {
  [USAGE] = { "ivpu.usage", PLB_TRACK_GAUGE, "%", N_ ("NPU Usage"),
              N_ ("The share of time in which the Intel NPU had a job. Near 100% the model sets the pace, so "
                  "quantize it or shrink its input. If it is low and inference is slow, submit requests "
                  "asynchronously, and look for layers that run on the CPU."),
              .shows_work = true },
  [MEMORY]
  = { "ivpu.memory", PLB_TRACK_GAUGE, "bytes", N_ ("NPU Memory"),
      N_ ("The memory in all of the Intel NPU's buffers, which is taken from the system's. If it keeps "
          "growing, look for models or requests that are never released.") },
  [FREQUENCY] = { "ivpu.frequency", PLB_TRACK_GAUGE, "Hz", N_ ("NPU Clock"),
                  N_ ("The Intel NPU's clock, which is 0 while it is suspended. A low clock under full usage "
                      "points to a limit on power or heat.") },
};

static const struct
{
  const char *name;
  const char *path; /* for people */
} files[N_COUNTERS] = {
  [USAGE] = { "npu_busy_time_us", "/sys/class/accel/accel*/device/npu_busy_time_us" },
  [MEMORY] = { "npu_memory_utilization", "/sys/class/accel/accel*/device/npu_memory_utilization" },
  [FREQUENCY] = { "npu_current_frequency_mhz", "/sys/class/accel/accel*/device/npu_current_frequency_mhz" },
};

static const PlbObstacle absent = {
  false,
  "counter-not-present",
  "this device has no NPU under Intel's driver",
  "Leave it out. On a Core Ultra, load the intel_vpu module and install its firmware.",
};
static const PlbObstacle too_old = {
  false,
  "counter-not-present",
  "this version of the intel_vpu driver does not report it",
  "Use a newer kernel, or the driver from Intel's own releases.",
};

typedef struct
{
  int fds[N_COUNTERS];
  int64_t busy_us; /* -1 if the last reading failed */
  int64_t read_ns;
} Ivpu;

/* It is part of the processor, so there is one at most. Returns: its number, or -1 */
static int
find_device (const char *root)
{
  size_t count;
  int *numbers = plb_folder_take_numbers (plb_folder_open (root, "/sys/class/accel"), "accel", &count);
  int found = -1;

  for (size_t i = 0; i < count && found < 0; i++)
    if (plb_parse_field (plb_file_take (plb_file_open (root, DEVICE "uevent", numbers[i]), NULL),
                         "DRIVER=intel_vpu")
        != NULL)
      found = numbers[i];
  free (numbers);
  return found;
}

static void
ivpu_probe (PlbSource *source)
{
  Ivpu *self = source->state;
  const char *root = source->context->root;
  int device = find_device (root);
  int64_t value;

  plb_signs_note_accelerators (source);
  for (int i = 0; i < N_COUNTERS; i++)
    {
      self->fds[i] = device >= 0 ? plb_file_open (root, DEVICE "%s", device, files[i].name) : -1;
      if (device < 0)
        plb_source_refuse_for (source, i, &absent);
      else if (self->fds[i] < 0 && errno == ENOENT)
        plb_source_refuse_for (source, i, &too_old);
      else if (!plb_file_read_number (self->fds[i], &value))
        plb_source_refuse (source, i, errno, files[i].path);
    }
}

/* A gauge holds from its point on, so the usage of an interval is stamped with the interval's start. */
static void
poll_usage (Ivpu *self, PlbSinkTrack *track, int64_t now_ns)
{
  int64_t elapsed_ns = now_ns - self->read_ns;
  int64_t busy_us;

  if (self->read_ns != 0 && elapsed_ns < SHORTEST_INTERVAL_NS)
    return;
  if (!plb_file_read_number (self->fds[USAGE], &busy_us))
    busy_us = -1;
  if (self->read_ns != 0 && self->busy_us >= 0 && busy_us >= self->busy_us)
    plb_track_put_double (track, self->read_ns,
                          PLB_MIN (1e5 * (double) (busy_us - self->busy_us) / (double) elapsed_ns, 100));
  else if (self->read_ns != 0)
    plb_track_put_gap (track, self->read_ns);
  self->busy_us = busy_us;
  self->read_ns = now_ns;
}

static void
poll_level (const PlbSource *source, int counter, int64_t factor, int64_t now_ns)
{
  const Ivpu *self = source->state;
  int64_t value;

  if (source->tracks[counter] == NULL)
    return;
  if (plb_file_read_number (self->fds[counter], &value) && value >= 0 && value <= INT64_MAX / factor)
    plb_track_put_int (source->tracks[counter], now_ns, value * factor);
  else
    plb_track_put_gap (source->tracks[counter], now_ns);
}

static void
ivpu_poll (PlbSource *source, int64_t now_ns)
{
  if (source->tracks[USAGE] != NULL)
    poll_usage (source->state, source->tracks[USAGE], now_ns);
  poll_level (source, MEMORY, 1, now_ns);
  poll_level (source, FREQUENCY, 1000000, now_ns);
}

static void
ivpu_stop (PlbSource *source)
{
  Ivpu *self = source->state;

  for (int i = 0; i < N_COUNTERS; i++)
    plb_close (&self->fds[i]);
}

const PlbSourceOps plb_ivpu_source = {
  .group = N_ ("NPU"),
  .counters = counters,
  .n_counters = N_COUNTERS,
  /* As the driver advises: a read takes the lock under which jobs are submitted. */
  .min_period_ns = PLB_SECOND,
  .state_size = sizeof (Ivpu),
  .is_optional = true,
  .idle_fix
  = "Check that the model is compiled for the device “NPU”, and has not fallen back to the CPU or GPU.",
  .probe = ivpu_probe,
  .poll = ivpu_poll,
  .stop = ivpu_stop,
};
