/* The hardware counters of an Adreno GPU under Qualcomm's driver, KGSL. Each takes one of its group's few
 * slots, and is a running total that the agent reads on its own timer. */
#include "core/switches.h"
#include "sources/gpu-counters.h"
#include "sources/sources.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#define NODE "/dev/kgsl-3d0"
#define SWITCH "/sys/class/kgsl/kgsl-3d0/perfcounter"
#define MODEL "/sys/class/kgsl/kgsl-3d0/gpu_model"
#define IOCTL_TYPE 0x09
#define MAX_READS 100
#define N_GROUPS 64

/* Those with pointers or longs are laid out as the agent's own compiler has them, and the kernel tells the
 * two widths apart. */
typedef struct
{
  unsigned type;
  void *value;
  size_t size;
} Property;

typedef struct
{
  unsigned device_id;
  unsigned chip_id;
  unsigned has_mmu;
  unsigned long tile_memory_address;
  unsigned gpu_id;
  size_t tile_memory_size;
} DeviceInfo;

typedef struct
{
  uint32_t group;
  uint32_t countable;
  uint32_t registers[2];
  uint32_t padding;
} Reservation;

typedef struct
{
  unsigned group;
  unsigned *countables;
  unsigned count;
  unsigned n_slots;
  unsigned padding[2];
} Query;

typedef struct
{
  uint32_t group;
  uint32_t countable;
  uint64_t value;
} Reading;

typedef struct
{
  Reading *readings;
  unsigned count;
  unsigned padding[2];
} Read;

#define GET_PROPERTY _IOWR (IOCTL_TYPE, 0x02, Property)
#define PERFCOUNTER_GET _IOWR (IOCTL_TYPE, 0x38, Reservation)
#define PERFCOUNTER_QUERY _IOWR (IOCTL_TYPE, 0x3a, Query)
#define PERFCOUNTER_READ _IOWR (IOCTL_TYPE, 0x3b, Read)

enum
{
  PROPERTY_DEVICE_INFO = 0x01,
  PROPERTY_MODEL = 0x29,
};

enum
{
  SERIES_7_CODE = 0x43,
  /* Chip ids, less the patch level. The 702 has the counters of a 6xx. */
  ADRENO_630 = 0x060300,
  ADRENO_702 = 0x070002,
  BUS_GROUP = 0x0d,
};

static const PlbObstacle absent
    = { false, "counter-not-present", "there is no " NODE ", so no Adreno GPU under Qualcomm's driver",
        "Use the template “gpu”, which also serves Adreno GPUs under msm." };
static const PlbObstacle unknown
    = { false, "counter-not-present", "the catalogue has the counters of Adreno 6xx and 7xx only",
        "Use the template “gpu”, and send the output of “plumbline-cli counters --json” with a bug report." };
static const PlbObstacle locked
    = { true, "counter-denied", "the Adreno driver refuses to read counters while " SWITCH " is 0",
        "Record as root, with --root, which sets it for the capture." };
static const PlbObstacle no_group
    = { false, "counter-not-present", "this GPU does not have that group of counters", "Leave it out." };
static const PlbObstacle other_bus
    = { false, "counter-not-present", "this GPU's bus interface is not the one that the catalogue describes",
        "Use the traffic of its L2 cache instead." };
static const PlbObstacle no_slot
    = { false, "counter-busy", "every slot of that group of counters is taken",
        "Choose fewer counters of the group, and close any other GPU profiler." };

typedef struct
{
  int fd;
  const PlbGpuFamily *family;  /* nullable */
  const PlbObstacle *obstacle; /* NULL unless nothing can be had */
  PlbGpuTrouble troubles[2];   /* of the whole driver, and of single counters */
  char product[40];
  bool has_other_bus;
  PlbCounterInfo *counters;
  bool is_locked;
  PlbSwitch *unlocking;
  bool has_failed;
  Reading *readings;
  PlbSinkTrack **tracks;
  size_t n_readings;
} Adreno;

/* A chip's id begins with its series, up to the first 7xx, and later with a code for it. Returns: (nullable)
 */
static const PlbGpuFamily *
find_family (unsigned chip_id, const char *model)
{
  unsigned code = chip_id >> 24;
  unsigned series = chip_id >> 8 == ADRENO_702 ? 6 : code == SERIES_7_CODE ? 7 : code;
  const PlbGpuProduct *product = plb_gpu_find_by_id (PLB_GPU_ADRENO, series);
  const PlbGpuFamily *family = product != NULL ? product->family : plb_gpu_find_by_name (model);

  return family != NULL && family->vendor == PLB_GPU_ADRENO ? family : NULL;
}

static void
identify (PlbSource *source)
{
  Adreno *self = source->state;
  DeviceInfo info = { 0 };
  char model[32] = "";

  if (self->fd >= 0
      && plb_ioctl (self->fd, GET_PROPERTY, &(Property){ PROPERTY_DEVICE_INFO, &info, sizeof info }) < 0)
    self->obstacle = plb_gpu_trouble_set (&self->troubles[0], NODE, "DEVICE_GETPROPERTY", errno);

  if (self->fd < 0
      || plb_ioctl (self->fd, GET_PROPERTY, &(Property){ PROPERTY_MODEL, model, sizeof model }) < 0)
    {
      const char *text = plb_file_take (plb_file_open (source->context->root, MODEL), NULL);

      snprintf (model, sizeof model, "%s", text != NULL ? text : "");
    }
  model[sizeof model - 1] = '\0';

  unsigned id = info.chip_id;
  if (model[0] == '\0' && id != 0 && id >> 24 < 10)
    snprintf (self->product, sizeof self->product, "Adreno %u%u%u", id >> 24, id >> 16 & 0xff,
              id >> 8 & 0xff);
  else if (strncmp (model, "Adreno", 6) == 0 && model[6] >= '0' && model[6] <= '9')
    snprintf (self->product, sizeof self->product, "Adreno %s", model + 6);
  else
    snprintf (self->product, sizeof self->product, "%s", model[0] != '\0' ? model : "Adreno");

  source->product = self->product;
  self->has_other_bus = id >> 8 == ADRENO_630 || id >> 8 == ADRENO_702;
  self->family = find_family (id, model);
  plb_source_add_fact (source, NODE ": model “%s”, chip id %#x, %zu bytes of tile memory", model, id,
                       info.tile_memory_size);
}

static void
adreno_list (PlbSource *source)
{
  Adreno *self = source->state;

  self->fd = -1;
  if (!plb_source_may_be_asked (source, PLB_ADRENO_PREFIX))
    return;

  if ((self->fd = plb_file_open (source->context->root, NODE)) < 0)
    self->obstacle
        = errno == ENOENT ? &absent : plb_gpu_trouble_set (&self->troubles[0], NODE, "open", errno);
  if (self->obstacle != &absent)
    identify (source);
  if (self->family == NULL && self->obstacle == NULL)
    self->obstacle = &unknown;
  self->counters = self->family != NULL
                       ? plb_gpu_source_list (source, self->family)
                       : plb_gpu_source_list_one (source, PLB_ADRENO_PREFIX "cp_busy_cycles");
}

static bool
read_totals (const Adreno *self, Reading *readings, size_t count)
{
  for (size_t at = 0; at < count; at += MAX_READS)
    if (plb_ioctl (self->fd, PERFCOUNTER_READ, &(Read){ readings + at, PLB_MIN (count - at, MAX_READS) }) < 0)
      return false;
  return true;
}

/* Reserving works even where reading does not, and reading needs no reservation. */
static const PlbObstacle *
try_reading (PlbSource *source)
{
  Adreno *self = source->state;

  if (read_totals (self, &(Reading){ 0 }, 1))
    return NULL;
  if (errno != EPERM)
    return plb_gpu_trouble_set (&self->troubles[0], NODE, "PERFCOUNTER_READ", errno);
  self->is_locked = true;
  plb_source_add_fact (source, "PERFCOUNTER_READ gives EPERM");
  return plb_switch_is_writable (source->context->root, SWITCH) ? NULL : &locked;
}

static void
count_slots (PlbSource *source, unsigned *out_n_slots)
{
  const Adreno *self = source->state;
  char list[N_GROUPS * 16] = "";

  for (unsigned group = 0; group < N_GROUPS; group++)
    {
      Query query = { group };

      out_n_slots[group] = plb_ioctl (self->fd, PERFCOUNTER_QUERY, &query) >= 0 ? query.n_slots : 0;
      if (out_n_slots[group] > 0)
        snprintf (list + strlen (list), sizeof list - strlen (list), " %#x:%u", group, out_n_slots[group]);
    }
  plb_source_add_fact (source, "Slots by group:%s", list);
}

static const PlbObstacle *
reserve (Adreno *self, const PlbGpuCounter *place)
{
  Query query = { place->block };

  if (plb_ioctl (self->fd, PERFCOUNTER_GET, &(Reservation){ place->block, place->index }) >= 0)
    return NULL;
  if (errno == EINVAL)
    return &no_group;
  /* A group that has no slots at all is busy too. */
  if (errno == EBUSY)
    return plb_ioctl (self->fd, PERFCOUNTER_QUERY, &query) >= 0 && query.n_slots == 0 ? &no_group : &no_slot;
  return plb_gpu_trouble_set (&self->troubles[1], NODE, "PERFCOUNTER_GET", errno);
}

/* There are too few slots to try every counter, so a listing tries the first, and goes by the groups. */
static void
probe_groups (PlbSource *source)
{
  Adreno *self = source->state;
  unsigned n_slots[N_GROUPS];

  count_slots (source, n_slots);
  if (self->obstacle != NULL)
    return;

  const PlbObstacle *obstacle = reserve (self, &self->family->counters[0]);
  if (obstacle != &no_slot)
    self->obstacle = obstacle;
  /* Without the first group, it was the query that was refused. */
  for (int i = 0; i < (int) self->family->n_counters && n_slots[0] > 0; i++)
    if (n_slots[self->family->counters[i].block % N_GROUPS] == 0)
      plb_source_refuse_for (source, i, &no_group);
}

/* Slots go in the order of the request. */
static void
reserve_wanted (PlbSource *source)
{
  Adreno *self = source->state;
  bool *is_tried = plb_alloc (source->n_counters * sizeof *is_tried);

  for (const char *at = NULL; (at = plb_strings_next (source->context->request->counters, at)) != NULL;)
    for (int i = 0; i < (int) source->n_counters; i++)
      if (!is_tried[i] && plb_source_records (source, i)
          && plb_pattern_selects (at, source->counters[i].name))
        {
          const PlbObstacle *obstacle = reserve (self, &self->family->counters[i]);

          is_tried[i] = true;
          if (obstacle != NULL)
            plb_source_refuse_for (source, i, obstacle);
        }
  free (is_tried);
}

static void
adreno_probe (PlbSource *source)
{
  Adreno *self = source->state;

  if (self->obstacle == NULL && self->family != NULL)
    self->obstacle = try_reading (source);
  if (source->context->request == NULL && self->fd >= 0)
    probe_groups (source);

  for (int i = 0; self->has_other_bus && self->family != NULL && i < (int) self->family->n_counters; i++)
    if (self->family->counters[i].block == BUS_GROUP)
      plb_source_refuse_for (source, i, &other_bus);
  if (self->obstacle != NULL)
    plb_source_refuse_for (source, PLB_ALL_COUNTERS, self->obstacle);
  else if (source->context->request != NULL && self->family != NULL)
    reserve_wanted (source);
}

static void
adreno_start (PlbSource *source)
{
  Adreno *self = source->state;

  self->readings = plb_alloc (source->n_counters * sizeof *self->readings);
  self->tracks = plb_alloc (source->n_counters * sizeof *self->tracks);
  for (size_t i = 0; i < source->n_counters; i++)
    if (source->tracks[i] != NULL)
      {
        self->tracks[self->n_readings] = source->tracks[i];
        self->readings[self->n_readings++]
            = (Reading){ self->family->counters[i].block, self->family->counters[i].index };
      }
  /* Even where it is set: that may be another capture's doing, which would undo it on ending. */
  if (plb_switch_is_writable (source->context->root, SWITCH))
    self->unlocking = plb_switch_set (source->context->root, SWITCH, "1");
  if (self->is_locked && self->unlocking == NULL)
    {
      self->has_failed = true;
      plb_gpu_source_give_up (source, SWITCH, "a write", errno);
    }
}

static void
adreno_poll (PlbSource *source, int64_t now_ns)
{
  Adreno *self = source->state;

  if (self->has_failed)
    return;
  if (!read_totals (self, self->readings, self->n_readings))
    {
      self->has_failed = true;
      plb_gpu_source_give_up (source, NODE, "PERFCOUNTER_READ", errno);
      return;
    }

  /* The read may have waited for the GPU to wake. */
  int64_t read_ns = plb_now ();
  for (size_t i = 0; i < self->n_readings; i++)
    plb_track_put_total (self->tracks[i], read_ns, (int64_t) (self->readings[i].value & INT64_MAX));
}

static void
adreno_stop (PlbSource *source)
{
  Adreno *self = source->state;

  /* That frees the slots. */
  plb_close (&self->fd);
  plb_switch_restore (self->unlocking);
  free (self->counters);
  free (self->readings);
  free (self->tracks);
}

const PlbSourceOps plb_adreno_source = {
  .group = N_ ("Adreno"),
  .state_size = sizeof (Adreno),
  .is_optional = true,
  .idle_fix = "Check that the workload ran on the GPU during the capture. If it did, the device's maker has "
              "turned the counters off: record gpu.counters or kgsl.busy instead.",
  .list = adreno_list,
  .probe = adreno_probe,
  .start = adreno_start,
  .poll = adreno_poll,
  .stop = adreno_stop,
};
