/* The clock and memory of a Mali under Arm's own driver, from the files that phone makers add to it. */
#include "sources/drm/dials.h"
#include "sources/sources.h"

#include <errno.h>
#include <unistd.h>

#define DEVICE "/sys/class/misc/mali0/device"
#define MAX_PAGES (INT64_C (1) << 40)

enum
{
  FREQUENCY,
  MEMORY,
};

static const PlbCounterInfo counters[] = {
  [FREQUENCY]
  = { "kbase.frequency", PLB_TRACK_GAUGE, "Hz", N_ ("GPU Frequency"),
      N_ ("The Mali's clock; a gap while it is powered off. At its highest the GPU has no more to give; "
          "if it falls under full load, look at the temperature.") },
  [MEMORY]
  = { "kbase.memory", PLB_TRACK_GAUGE, "bytes", N_ ("GPU Memory"),
      N_ ("Memory that the Mali's driver holds for all processes. Steady growth is a leak; if it is just "
          "high, compress the textures.") },
};

/* Google's, then Samsung's two. Others use devfreq. */
static const char *const clock_paths[]
    = { DEVICE "/cur_freq", DEVICE "/clock", "/sys/kernel/gpu/gpu_clock", NULL };
/* Google's is in bytes. MediaTek's and Arm's begin with the device's name and its pages. */
static const char *const memory_paths[]
    = { DEVICE "/total_gpu_mem", "/proc/mtk_mali/gpu_memory", "/sys/kernel/debug/mali0/gpu_memory", NULL };

typedef struct
{
  int clock_fd;
  int memory_fd;
  size_t memory_index;
} Kbase;

static int64_t
read_memory (const Kbase *self)
{
  int64_t pages;

  if (self->memory_index == 0)
    return plb_dial_read (self->memory_fd);
  return plb_parse_field_number (plb_file_read (self->memory_fd), "mali0 ", &pages) && pages >= 0
                 && pages < MAX_PAGES
             ? pages * sysconf (_SC_PAGESIZE)
             : -1;
}

static void
kbase_probe (PlbSource *source)
{
  static const PlbObstacle absent
      = { false, "counter-not-present", "there is no Mali under Arm's kbase driver",
          "With panfrost or panthor, use the drm.* and devfreq.* counters." };
  Kbase *self = source->state;
  int fd = plb_file_open (source->context->root, DEVICE);

  self->clock_fd = self->memory_fd = -1;
  /* Adreno's driver has one of these files too, and debugfs is denied whether or not it has any. */
  if (fd < 0 && errno == ENOENT)
    {
      plb_source_refuse_for (source, PLB_ALL_COUNTERS, &absent);
      return;
    }
  plb_close (&fd);
  self->clock_fd = plb_dial_open (source, FREQUENCY, clock_paths, NULL);
  self->memory_fd = plb_dial_open (source, MEMORY, memory_paths, &self->memory_index);
  /* MediaTek's may hold only a notice that it is off. */
  if (self->memory_fd >= 0 && read_memory (self) < 0)
    plb_source_refuse (source, MEMORY, ENOENT, "count of pages in the driver's gpu_memory");
}

static void
kbase_poll (PlbSource *source, int64_t now_ns)
{
  const Kbase *self = source->state;

  if (source->tracks[FREQUENCY] != NULL)
    plb_dial_put (source->tracks[FREQUENCY], now_ns, plb_dial_read_clock (self->clock_fd));
  if (source->tracks[MEMORY] != NULL)
    plb_dial_put (source->tracks[MEMORY], now_ns, read_memory (self));
}

static void
kbase_stop (PlbSource *source)
{
  Kbase *self = source->state;

  plb_close (&self->clock_fd);
  plb_close (&self->memory_fd);
}

const PlbSourceOps plb_kbase_files_source = {
  .group = N_ ("GPU"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .min_period_ns = 50 * PLB_MS,
  .state_size = sizeof (Kbase),
  .is_optional = true,
  .probe = kbase_probe,
  .poll = kbase_poll,
  .stop = kbase_stop,
};
