/* The hardware counters of a Mali GPU under Arm's own driver. */
#include "sources/mali/mali-private.h"
#include "sources/sources.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define GPU_INFO "/sys/class/misc/mali0/device/gpuinfo"
/* From these versions on, kinstr_prfcnt exists, and then has lost its early faults. */
#define KINSTR_VERSIONS 34, 10
#define SOUND_KINSTR_VERSIONS 37, 17
/* vinstr cannot carry the larger blocks of this architecture and later ones. */
#define FIRST_WIDE_PRODUCT 0xb000
/* The ring is emptied when it is this much of the way to full. Each wake-up saved is most of a sample's cost.
 */
#define RING_SHARE 8
#define MAX_POLL_PERIOD_NS (50 * PLB_MS)

static const PlbObstacle absent
    = { false, "counter-not-present", "there is no /dev/mali0, so no Mali GPU under Arm's driver",
        "Use the template “gpu”, which also serves Mali GPUs under panfrost or panthor." };
static const PlbObstacle too_old
    = { false, "counter-not-present", "this Mali GPU or its driver is older than Mali-G71 and r21",
        "Use the template “gpu” for what can still be read." };
static const PlbObstacle no_block
    = { false, "counter-not-present", "this GPU, or its driver, does not have that part",
        "Leave it out. A neural accelerator is an option that the chip's maker may not have taken." };
static const PlbObstacle untold
    = { false, "counter-not-present", "the driver does not report it", "Leave it out." };

static const struct
{
  const char *word;
  const char *group;
} block_names[PLB_MALI_N_BLOCKS] = {
  [PLB_MALI_FRONT_END] = { "front_end", N_ ("Mali Front End") },
  [PLB_MALI_TILER] = { "tiler", N_ ("Mali Tiler") },
  [PLB_MALI_MEMORY] = { "memory", N_ ("Mali Memory System") },
  [PLB_MALI_SHADER_CORE] = { "shader_core", N_ ("Mali Shader Core") },
  [PLB_MALI_NEURAL] = { "neural", N_ ("Mali Neural Accelerator") },
};

#define MAX_UNNAMED (PLB_MALI_N_BLOCKS * PLB_MALI_MAX_VALUES)

typedef struct
{
  PlbGpuCounter places[MAX_UNNAMED];
  char ids[MAX_UNNAMED][24];
} Unnamed;

int64_t
plb_mali_get_fact (const PlbMali *self, const char *id)
{
  if (strcmp (id, "mali.cores") == 0)
    return __builtin_popcountll (self->kbase.core_mask);
  if (strcmp (id, "mali.l2_slices") == 0)
    return (int64_t) self->kbase.n_slices;
  if (strcmp (id, "mali.bus_bytes") == 0)
    return (int64_t) self->kbase.bus_bytes;
  if (strcmp (id, "mali.nx_count") == 0)
    return self->reader.blocks[PLB_MALI_NEURAL].n_instances;
  return strcmp (id, "mali.max_frequency") == 0 ? (int64_t) self->kbase.max_hz : 0;
}

static bool
has_value (const PlbMaliBlockState *block, unsigned index)
{
  return index < block->n_values && (block->available[index / 64] >> index % 64 & 1) != 0;
}

/* The counters of a GPU that is newer than the catalogue are known by their places. */
static void
list_unnamed (PlbSource *source)
{
  PlbMali *self = source->state;
  Unnamed *unnamed = self->unnamed = plb_alloc (sizeof *unnamed);

  source->counters = self->counters = plb_resize (NULL, MAX_UNNAMED, sizeof *self->counters);
  self->places = unnamed->places;
  for (unsigned type = 0; type < PLB_MALI_N_BLOCKS; type++)
    for (unsigned index = PLB_MALI_HEADER_VALUES; index < PLB_MALI_MAX_VALUES; index++)
      if (block_names[type].word != NULL && has_value (&self->reader.blocks[type], index))
        {
          char *id = unnamed->ids[self->n_places];

          snprintf (id, sizeof *unnamed->ids, PLB_MALI_PREFIX "%s_%u", block_names[type].word, index);
          unnamed->places[self->n_places] = (PlbGpuCounter){ .index = index, .block = type };
          self->counters[self->n_places++] = (PlbCounterInfo){
            id,
            PLB_TRACK_ACCUMULATING,
            "",
            id,
            N_ ("A counter of a GPU that the catalogue does not know, by its index in its block."),
            .shows_work = true,
            .group = block_names[type].group,
          };
        }
  source->n_counters = self->n_places;
}

static void
note_trouble (PlbMali *self)
{
  self->obstacle = plb_gpu_trouble_set (&self->trouble, self->kbase.path, self->kbase.step, errno);
}

static bool
survey (PlbMali *self, const PlbMaliReaderOps *ops)
{
  self->reader = (PlbMaliReader){ &self->kbase, .fd = -1 };
  self->ops = ops->survey (&self->reader) ? ops : NULL;
  return self->ops != NULL;
}

static bool
may_have_vinstr (const PlbMali *self)
{
  return plb_kbase_get_product (self->kbase.raw_id) < FIRST_WIDE_PRODUCT;
}

static bool
may_have_kinstr (const PlbMali *self)
{
  return plb_kbase_is_at_least (&self->kbase, KINSTR_VERSIONS) || !may_have_vinstr (self);
}

static void
choose_reader (PlbMali *self)
{
  if (may_have_vinstr (self) && !plb_kbase_is_at_least (&self->kbase, SOUND_KINSTR_VERSIONS))
    survey (self, &plb_vinstr_reader);
  else if (!survey (self, &plb_kinstr_reader))
    {
      plb_gpu_trouble_set (&self->trouble, self->kbase.path, self->kbase.step, errno);
      if (!may_have_vinstr (self) || !survey (self, &plb_vinstr_reader))
        self->obstacle = &self->trouble.obstacle;
    }
}

/* Returns: (nullable) */
static const PlbGpuFamily *
identify (PlbSource *source)
{
  PlbMali *self = source->state;
  const PlbKbase *kbase = &self->kbase;
  unsigned id = plb_kbase_get_product (kbase->raw_id);
  const PlbGpuProduct *product = plb_gpu_find_by_id (PLB_GPU_MALI, id);

  plb_source_add_fact (source, "%s: kbase %s %u.%u", kbase->path, kbase->is_csf ? "CSF" : "JM", kbase->major,
                       kbase->minor);
  plb_source_add_fact (
      source, "GPU id %#llx, core mask %#llx, %u L2 slices, a bus of %u bytes, at most %llu Hz",
      (unsigned long long) kbase->raw_id, (unsigned long long) kbase->core_mask, (unsigned) kbase->n_slices,
      (unsigned) kbase->bus_bytes, (unsigned long long) kbase->max_hz);
  if (product != NULL)
    snprintf (self->product, sizeof self->product, "%s", product->name);
  else
    snprintf (self->product, sizeof self->product, "Mali %#llx", (unsigned long long) kbase->raw_id);

  if (id == 0)
    self->obstacle = &too_old;
  else
    choose_reader (self);
  return product != NULL && self->reader.set == 0 ? product->family : NULL;
}

/* Where the driver will not talk, sysfs may still say "Mali-G57 5 cores r0p1 0x9091". Returns: (nullable) */
static const PlbGpuFamily *
guess (PlbSource *source)
{
  PlbMali *self = source->state;
  const char *info = plb_file_take (plb_file_open (source->context->root, GPU_INFO), NULL);
  const char *id = info != NULL ? strstr (info, " 0x") : NULL;
  const PlbGpuProduct *product
      = id != NULL ? plb_gpu_find_by_id (PLB_GPU_MALI, strtoul (id, NULL, 16) & 0xf00f) : NULL;

  if (info != NULL)
    plb_source_add_fact (source, GPU_INFO ": %s", info);
  snprintf (self->product, sizeof self->product, "%s", product != NULL ? product->name : "Mali");
  return product != NULL ? product->family : NULL;
}

static void
mali_list (PlbSource *source)
{
  PlbMali *self = source->state;
  const PlbGpuFamily *family = NULL;

  self->kbase.fd = self->reader.fd = -1;
  if (!plb_source_may_be_asked (source, PLB_MALI_PREFIX))
    return;

  if (plb_kbase_open (&self->kbase, source->context->root))
    family = identify (source);
  else if (errno == ENOENT)
    self->obstacle = &absent;
  else
    {
      if (errno == EPROTO && strcmp (self->kbase.step, "VERSION_CHECK") == 0)
        self->obstacle = &too_old;
      else
        note_trouble (self);
      family = guess (source);
    }

  source->product = self->product;
  if (family != NULL)
    {
      self->counters = plb_gpu_source_list (source, family);
      self->places = family->counters;
      self->n_places = family->n_counters;
    }
  else if (self->obstacle == NULL)
    list_unnamed (source);
  else
    self->counters = plb_gpu_source_list_one (source, PLB_MALI_PREFIX "gpu_active");
}

static void
close_reader (PlbMaliReader *reader)
{
  if (reader->ring != NULL)
    munmap ((void *) reader->ring, reader->ring_size);
  reader->ring = NULL;
  plb_close (&reader->fd);
}

/* Sets the reader up for the counters that are needed. With none of them, it does nothing. */
static bool
open_reader (PlbSource *source)
{
  PlbMali *self = source->state;
  PlbMaliReader *reader = &self->reader;
  const PlbRequestRecord *request = source->context->request;
  bool has_picks = false;

  for (int i = 0; i < (int) self->n_places; i++)
    {
      PlbMaliBlockState *block = &reader->blocks[self->places[i].block];

      if (!plb_source_needs (source, i) || !has_value (block, self->places[i].index))
        continue;
      block->picked[block->n_picked++] = (uint8_t) self->places[i].index;
      has_picks = true;
    }
  if (!has_picks)
    return true;
  if (!self->ops->open (reader, PLB_SECOND / (request != NULL ? PLB_MAX (request->rate_hz, 1) : 1)))
    return false;

  void *ring = mmap (NULL, reader->ring_size, PROT_READ, MAP_PRIVATE, reader->fd, 0);
  self->kbase.step = "mmap";
  reader->ring = ring != MAP_FAILED ? ring : NULL;
  return reader->ring != NULL;
}

/* A vendor may have removed or forbidden the reader that the driver's version promises. */
static void
open_either_reader (PlbSource *source)
{
  PlbMali *self = source->state;
  bool is_kinstr = self->ops == &plb_kinstr_reader;

  if (open_reader (source))
    return;
  /* The first refusal says the most. */
  if (self->trouble.obstacle.code == NULL)
    note_trouble (self);
  close_reader (&self->reader);

  bool has_other = is_kinstr ? may_have_vinstr (self) : may_have_kinstr (self);
  bool is_open = has_other && survey (self, is_kinstr ? &plb_vinstr_reader : &plb_kinstr_reader)
                 && open_reader (source);
  self->obstacle = is_open ? NULL : &self->trouble.obstacle;
}

static void
mali_probe (PlbSource *source)
{
  PlbMali *self = source->state;

  if (self->obstacle == NULL && self->ops != NULL)
    open_either_reader (source);
  if (self->obstacle != NULL || self->ops == NULL)
    {
      if (self->obstacle != NULL)
        plb_source_refuse_for (source, PLB_ALL_COUNTERS, self->obstacle);
      return;
    }

  plb_source_add_fact (source, "Reader: %s, counter set %u", self->ops->name, self->reader.set);
  for (unsigned type = 0; type < PLB_MALI_N_BLOCKS; type++)
    if (self->reader.blocks[type].n_instances > 0)
      plb_source_add_fact (source, "Block type %u: %u of %u values", type,
                           self->reader.blocks[type].n_instances, self->reader.blocks[type].n_values);

  for (int i = 0; i < (int) source->n_counters; i++)
    if (i >= (int) self->n_places && plb_mali_get_fact (self, source->counters[i].name) == 0)
      plb_source_refuse_for (source, i,
                             strstr (source->counters[i].name, ".nx_") != NULL ? &no_block : &untold);
    else if (i < (int) self->n_places
             && !has_value (&self->reader.blocks[self->places[i].block], self->places[i].index))
      plb_source_refuse_for (source, i, &no_block);
}

static void
mali_start (PlbSource *source)
{
  PlbMali *self = source->state;
  size_t n_taken[PLB_MALI_N_BLOCKS] = { 0 };

  self->outputs = plb_alloc (self->n_places * sizeof *self->outputs);
  /* In the order in which they were picked. */
  for (size_t i = 0; i < self->n_places; i++)
    if (source->tracks[i] != NULL)
      {
        unsigned type = self->places[i].block;

        self->outputs[self->n_outputs++]
            = (PlbMaliOutput){ source->tracks[i], &self->reader.blocks[type].sums[n_taken[type]++],
                               self->places[i].shift, type == PLB_MALI_NEURAL };
      }
  source->period_ns = self->n_outputs == 0 ? MAX_POLL_PERIOD_NS
                                           : PLB_MIN (source->period_ns * self->reader.n_slots / RING_SHARE,
                                                      MAX_POLL_PERIOD_NS);
}

static void
mali_stop (PlbSource *source)
{
  PlbMali *self = source->state;

  close_reader (&self->reader);
  plb_close (&self->kbase.fd);
  free (self->outputs);
  free (self->counters);
  free (self->unnamed);
}

const PlbSourceOps plb_mali_source = {
  .group = N_ ("Mali"),
  .state_size = sizeof (PlbMali),
  .is_optional = true,
  .idle_fix = "Check that the workload ran on the GPU during the capture. If it did, the device's maker has "
              "turned the counters off.",
  .list = mali_list,
  .probe = mali_probe,
  .start = mali_start,
  .poll = plb_mali_poll,
  .stop = mali_stop,
};
