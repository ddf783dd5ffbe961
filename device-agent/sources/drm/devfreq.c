/* The clocks of the GPU, the NPU, memory and whatever else the kernel's devfreq scales. */
#include "sources/drm/dials.h"
#include "sources/sources.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define DEVICES "/sys/class/devfreq"
#define MAX_DEVICES 64
/* devfreq means Hz, but Samsung's and Google's buses give kHz, and Qualcomm's give MB/s. */
#define LEAST_HZ 10000000
#define LEAST_KHZ 100000
/* Reading the load restarts the window that the governor judges by. */
#define LOAD_PERIOD_NS (200 * PLB_MS)

enum
{
  GPU_FREQUENCY,
  GPU_LOAD,
  NPU_FREQUENCY,
  FREQUENCY,
};

static const PlbCounterInfo counters[] = {
  [GPU_FREQUENCY]
  = { "devfreq.gpu_frequency", PLB_TRACK_GAUGE, "Hz", N_ ("GPU Frequency"),
      N_ ("The clock that the kernel has set for the GPU. At its highest the GPU has no more to "
          "give; if it falls under full load, look at the temperature.") },
  [GPU_LOAD]
  = { "devfreq.gpu_load", PLB_TRACK_GAUGE, "%", N_ ("GPU Load"),
      N_ ("How busy the GPU was lately, as its governor sees it. Near 100% at its highest clock the GPU "
          "sets the pace: lower the resolution or simplify the shaders."),
      .shows_work = true },
  [NPU_FREQUENCY]
  = { "devfreq.npu_frequency", PLB_TRACK_GAUGE, "Hz", N_ ("NPU Frequency"),
      N_ ("The clock that the kernel has set for the NPU. If it stays low while inference is slow, "
          "try the performance governor."),
      .group = N_ ("NPU") },
  [FREQUENCY]
  = { "devfreq.frequency", PLB_TRACK_GAUGE, "Hz", N_ ("Device Frequency"),
      N_ ("The clock of each device that the kernel scales, such as memory and buses. Memory that stays "
          "at its highest is short of bandwidth: move less data."),
      true },
};

typedef struct
{
  char folder[96];
  char name[96];
  int fd;
  int error;     /* why it has no clock to give, or 0 */
  int64_t scale; /* to Hz */
  PlbSinkTrack *track;
} Device;

typedef struct
{
  Device *devices;
  size_t n_devices;
  const Device *gpu, *npu;
  int load_fd;
  int64_t load_due_ns;
} Devfreq;

static bool
mentions (const char *name, const char *const *words)
{
  while (*words != NULL && strstr (name, *words) == NULL)
    words++;
  return *words != NULL;
}

/* Returns: (nullable): the first device whose name has one of @words, other than the buses that serve it */
static const Device *
find (const Devfreq *self, const char *const *words)
{
  static const char *const others[] = { "bus", "bw", "ddr", "llcc", "input", NULL };

  for (const Device *device = self->devices; device < self->devices + self->n_devices; device++)
    if (mentions (device->name, words) && !mentions (device->name, others))
      return device;
  return NULL;
}

static int
open_file (const PlbSource *source, const Device *device, const char *name)
{
  return plb_file_open (source->context->root, DEVICES "/%s/%s", device->folder, name);
}

/* Returns: 0, or why the device has no clock to give */
static int
open_device (PlbSource *source, Device *device)
{
  /* Some kernels call the folders devfreq0 and so on. */
  const char *name = plb_file_take (open_file (source, device, "name"), NULL);
  snprintf (device->name, sizeof device->name, "%.95s", name != NULL ? name : "");
  if (device->name[0] == '\0')
    memcpy (device->name, device->folder, sizeof device->name);

  int max_fd = open_file (source, device, "max_freq");
  int64_t highest = plb_dial_read (max_fd);
  plb_close (&max_fd);

  device->fd = open_file (source, device, "cur_freq");
  int64_t value = plb_dial_read (device->fd);
  int error = value < 0 ? errno : ENODATA;
  highest = PLB_MAX (highest, value);
  device->scale = highest >= LEAST_HZ ? 1 : 1000;

  if (value < 0)
    plb_source_add_fact (source, "%s: %s", device->name, strerror (error));
  else
    plb_source_add_fact (source, "%s: %lld of %lld", device->name, (long long) value, (long long) highest);
  return value >= 0 && highest >= LEAST_KHZ ? 0 : error;
}

static int
compare_folders (const void *a, const void *b)
{
  return strcmp (((const Device *) a)->folder, ((const Device *) b)->folder);
}

/* In order of name, so that an instance is the same in every capture. Returns: 0 or an errno */
static int
list_devices (const PlbSource *source, Devfreq *self)
{
  DIR *folder = plb_folder_open (source->context->root, DEVICES);

  if (folder == NULL)
    return errno;
  self->devices = plb_alloc (MAX_DEVICES * sizeof *self->devices);
  for (const struct dirent *entry; self->n_devices < MAX_DEVICES && (entry = readdir (folder)) != NULL;)
    if (entry->d_name[0] != '.' && strlen (entry->d_name) < sizeof self->devices->folder)
      memcpy (self->devices[self->n_devices++].folder, entry->d_name, strlen (entry->d_name));
  closedir (folder);
  qsort (self->devices, self->n_devices, sizeof *self->devices, compare_folders);
  return 0;
}

/* Returns: (nullable): @device, if it has a clock to give */
static const Device *
check (PlbSource *source, int counter, const Device *device, const PlbObstacle *absent)
{
  if (device == NULL)
    plb_source_refuse_for (source, counter, absent);
  else if (device->error != 0)
    plb_source_refuse (source, counter, device->error, DEVICES "/*/cur_freq");
  return device != NULL && device->error == 0 ? device : NULL;
}

static void
open_load (PlbSource *source, const Device *gpu)
{
  static const PlbObstacle absent
      = { false, "counter-not-present", "devfreq has a GPU's load only in Rockchip's kernels",
          "Use gpu.usage, which takes what the device has." };
  Devfreq *self = source->state;

  self->load_fd = gpu != NULL ? open_file (source, gpu, "load") : -1;
  if (gpu == NULL || (self->load_fd < 0 && errno == ENOENT))
    plb_source_refuse_for (source, GPU_LOAD, &absent);
  else if (plb_file_read (self->load_fd) == NULL)
    plb_source_refuse (source, GPU_LOAD, errno, DEVICES "/*/load");
}

static void
devfreq_probe (PlbSource *source)
{
  static const PlbObstacle no_gpu
      = { false, "counter-not-present", "no device in " DEVICES " is named like a GPU",
          "If one of devfreq.frequency is the GPU's, use that." };
  static const PlbObstacle no_npu
      = { false, "counter-not-present", "no device in " DEVICES " is named like an NPU",
          "If one of devfreq.frequency is the NPU's, use that." };
  Devfreq *self = source->state;
  int error = list_devices (source, self);

  self->load_fd = -1;
  if (self->n_devices == 0)
    {
      plb_source_refuse (source, PLB_ALL_COUNTERS, error != 0 ? error : ENOENT, DEVICES "/*/cur_freq");
      return;
    }

  error = ENOENT;
  for (Device *device = self->devices; device < self->devices + self->n_devices; device++)
    {
      device->error = open_device (source, device);
      if (error != 0 && (device->error == 0 || plb_is_denial (device->error)))
        error = device->error;
    }
  if (error != 0)
    plb_source_refuse (source, FREQUENCY, error, DEVICES "/*/cur_freq");

  const Device *gpu = find (self, (const char *[]){ "gpu", "mali", "kgsl", NULL });
  self->gpu = check (source, GPU_FREQUENCY, gpu, &no_gpu);
  self->npu = check (source, NPU_FREQUENCY, find (self, (const char *[]){ "npu", NULL }), &no_npu);
  open_load (source, gpu);
}

static void
devfreq_start (PlbSource *source)
{
  Devfreq *self = source->state;

  for (size_t i = 0; i < self->n_devices && plb_source_records (source, FREQUENCY); i++)
    if (self->devices[i].error == 0)
      self->devices[i].track = plb_source_add_instance (source, FREQUENCY, (int) i, self->devices[i].name);
}

static void
poll_device (const PlbSource *source, const Device *device, int64_t now_ns)
{
  const Devfreq *self = source->state;
  PlbSinkTrack *own = device == self->gpu   ? source->tracks[GPU_FREQUENCY]
                      : device == self->npu ? source->tracks[NPU_FREQUENCY]
                                            : NULL;

  if (own == NULL && device->track == NULL)
    return;

  int64_t value = plb_dial_read (device->fd);
  int64_t hz = value > 0 && value < INT64_MAX / device->scale ? value * device->scale : -1;
  plb_dial_put (own, now_ns, hz);
  plb_dial_put (device->track, now_ns, hz);
}

static void
devfreq_poll (PlbSource *source, int64_t now_ns)
{
  Devfreq *self = source->state;

  for (size_t i = 0; i < self->n_devices; i++)
    poll_device (source, &self->devices[i], now_ns);
  if (source->tracks[GPU_LOAD] != NULL && now_ns >= self->load_due_ns)
    {
      /* "37@800000000Hz", or nothing before the first window. */
      int64_t percent = plb_dial_read (self->load_fd);

      plb_dial_put (source->tracks[GPU_LOAD], now_ns, PLB_MIN (percent, 100));
      self->load_due_ns = now_ns + LOAD_PERIOD_NS - source->ops->min_period_ns / 2;
    }
}

static void
devfreq_stop (PlbSource *source)
{
  Devfreq *self = source->state;

  for (size_t i = 0; i < self->n_devices; i++)
    plb_close (&self->devices[i].fd);
  plb_close (&self->load_fd);
  free (self->devices);
}

const PlbSourceOps plb_devfreq_source = {
  .group = N_ ("GPU"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  /* Some clocks are read by asking firmware. */
  .min_period_ns = 50 * PLB_MS,
  .state_size = sizeof (Devfreq),
  .is_optional = true,
  .idle_fix = "Check that the program draws with the GPU, and not with a software renderer such as llvmpipe.",
  .probe = devfreq_probe,
  .start = devfreq_start,
  .poll = devfreq_poll,
  .stop = devfreq_stop,
};
