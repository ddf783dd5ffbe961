/* The clock of each core, from cpufreq. */
#include "sources/sources.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define CORES "/sys/devices/system/cpu"
#define MAX_KHZ 100000000

static const PlbCounterInfo counters[] = {
  { "cpu.frequency", PLB_TRACK_GAUGE, "Hz", N_ ("CPU Frequency"),
    N_ ("The clock that the kernel has set for each core. A gap means that the core was offline."), true },
};

typedef struct
{
  int number;
  int fd;
  int online_fd;
  PlbSinkTrack *track;
} Core;

typedef struct
{
  Core *cores;
  size_t n_cores;
} Frequency;

/* Returns: kHz, or 0 with errno set */
static int64_t
read_core (const PlbSource *source, Core *core)
{
  int64_t value;

  /* An offline core still shows the clock of its cluster. */
  if (plb_file_read_number (core->online_fd, &value) && value == 0)
    return 0;

  /* Some kernels remove the file with the core, and make a new one when it returns. */
  if (core->fd < 0)
    core->fd = plb_file_open (source->context->root, CORES "/cpu%d/cpufreq/scaling_cur_freq", core->number);
  if (plb_file_read_number (core->fd, &value))
    return value > 0 && value < MAX_KHZ ? value : 0;

  int error = errno;
  plb_close (&core->fd);
  errno = error;
  return 0;
}

static void
frequency_probe (PlbSource *source)
{
  Frequency *self = source->state;
  const char *root = source->context->root;
  int *numbers = plb_folder_take_numbers (plb_folder_open (root, CORES), "cpu", &self->n_cores);
  int error = numbers == NULL ? errno : ENOENT;
  bool any = false;

  self->cores = plb_alloc (self->n_cores * sizeof *self->cores);
  for (size_t i = 0; numbers != NULL && i < self->n_cores; i++)
    {
      self->cores[i] = (Core){ numbers[i], -1, plb_file_open (root, CORES "/cpu%d/online", numbers[i]) };
      if (read_core (source, &self->cores[i]) > 0)
        any = true;
      else if (error != EACCES)
        error = errno;
    }
  free (numbers);
  if (!any)
    plb_source_refuse (source, 0, error, CORES "/cpu*/cpufreq/scaling_cur_freq");
}

static void
frequency_start (PlbSource *source)
{
  Frequency *self = source->state;

  for (Core *core = self->cores; core < self->cores + self->n_cores; core++)
    {
      char label[32];

      snprintf (label, sizeof label, "Core %d", core->number);
      core->track = plb_source_add_instance (source, 0, core->number, label);
    }
}

static void
frequency_poll (PlbSource *source, int64_t now_ns)
{
  Frequency *self = source->state;

  for (Core *core = self->cores; core < self->cores + self->n_cores; core++)
    {
      int64_t khz = read_core (source, core);

      if (khz > 0)
        plb_track_put_int (core->track, now_ns, khz * 1000);
      else
        plb_track_put_gap (core->track, now_ns);
    }
}

static void
frequency_stop (PlbSource *source)
{
  Frequency *self = source->state;

  for (size_t i = 0; i < self->n_cores; i++)
    {
      plb_close (&self->cores[i].fd);
      plb_close (&self->cores[i].online_fd);
    }
  free (self->cores);
}

const PlbSourceOps plb_frequency_source = {
  .group = N_ ("CPU"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .min_period_ns = 20 * PLB_MS,
  .state_size = sizeof (Frequency),
  .probe = frequency_probe,
  .start = frequency_start,
  .poll = frequency_poll,
  .stop = frequency_stop,
};
