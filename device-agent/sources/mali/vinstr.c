/* vinstr, the older reader. A sample is a fixed run of blocks: the front end, the tiler, each L2 slice, and
 * then one for each bit of the core mask, set or not. */
#include "sources/mali/reader.h"

#include <errno.h>
#include <sys/ioctl.h>

#define READER_IOCTL_TYPE 0xbe
#define MAX_SLOTS 32
#define N_VALUES 64
#define BLOCK_SIZE (N_VALUES * sizeof (uint32_t))
#define VALUES_PER_BIT 4

typedef struct
{
  uint32_t n_slots;
  uint32_t front_end;
  uint32_t shader_core;
  uint32_t tiler;
  uint32_t memory;
} Setup;

typedef struct
{
  uint64_t end_ns;
  uint32_t event;
  uint32_t slot;
} Access;

#define SETUP _IOW (PLB_KBASE_IOCTL_TYPE, 0x08, Setup)
#define GET_BUFFER_SIZE _IOR (READER_IOCTL_TYPE, 0x01, uint32_t)
#define GET_BUFFER _IOR (READER_IOCTL_TYPE, 0x20, Access)
#define PUT_BUFFER _IOW (READER_IOCTL_TYPE, 0x21, Access)
/* These take a value, whatever their numbers say. */
#define DUMP _IOW (READER_IOCTL_TYPE, 0x10, uint32_t)
#define CLEAR _IOW (READER_IOCTL_TYPE, 0x11, uint32_t)
#define SET_INTERVAL _IOW (READER_IOCTL_TYPE, 0x30, uint32_t)

static bool
vinstr_survey (PlbMaliReader *self)
{
  for (unsigned type = PLB_MALI_FRONT_END; type <= PLB_MALI_SHADER_CORE; type++)
    self->blocks[type] = (PlbMaliBlockState){ 1, N_VALUES, { UINT64_MAX } };
  self->blocks[PLB_MALI_MEMORY].n_instances = (unsigned) self->kbase->n_slices;
  self->blocks[PLB_MALI_SHADER_CORE].n_instances = (unsigned) __builtin_popcountll (self->kbase->core_mask);
  return true;
}

static uint32_t
make_mask (const PlbMaliBlockState *block)
{
  uint32_t mask = 0;

  for (size_t i = 0; i < block->n_picked; i++)
    mask |= 1u << block->picked[i] / VALUES_PER_BIT;
  return mask;
}

static bool
vinstr_open (PlbMaliReader *self, int64_t period_ns)
{
  PlbKbase *kbase = self->kbase;
  Setup setup = { MAX_SLOTS, make_mask (&self->blocks[PLB_MALI_FRONT_END]),
                  make_mask (&self->blocks[PLB_MALI_SHADER_CORE]), make_mask (&self->blocks[PLB_MALI_TILER]),
                  make_mask (&self->blocks[PLB_MALI_MEMORY]) };
  uint32_t slot_size = 0;

  kbase->step = "HWCNT_READER_SETUP";
  while ((self->fd = plb_ioctl (kbase->fd, SETUP, &setup)) < 0 && errno == ENOMEM && setup.n_slots > 2)
    setup.n_slots /= 2;
  if (self->fd < 0)
    return false;

  kbase->step = "HWCNT_READER_GET_BUFFER_SIZE";
  if (plb_ioctl (self->fd, GET_BUFFER_SIZE, &slot_size) < 0)
    return false;
  self->period_ns = period_ns;
  self->stride = slot_size;
  self->n_slots = setup.n_slots;
  self->ring_size = self->stride * self->n_slots;
  errno = EPROTO;
  return slot_size >= (2 + kbase->n_slices + 64 - __builtin_clzll (kbase->core_mask)) * BLOCK_SIZE
         && slot_size <= UINT32_MAX / MAX_SLOTS;
}

static bool
order (PlbMaliReader *self, uint32_t request, const char *step, int64_t value)
{
  self->kbase->step = step;
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  return plb_ioctl (self->fd, request, (void *) (uintptr_t) value) >= 0;
}

static bool
vinstr_start (PlbMaliReader *self)
{
  self->last_ns = plb_clock_read (CLOCK_MONOTONIC_RAW);
  return order (self, CLEAR, "HWCNT_READER_CLEAR", 0)
         && order (self, SET_INTERVAL, "HWCNT_READER_SET_INTERVAL", self->period_ns);
}

static bool
vinstr_stop (PlbMaliReader *self)
{
  return order (self, SET_INTERVAL, "HWCNT_READER_SET_INTERVAL", 0)
         && order (self, DUMP, "HWCNT_READER_DUMP", 0);
}

/* Returns: false if a value is stuck at the most that it can hold */
static bool
add_block (PlbMaliBlockState *block, const uint8_t *values)
{
  bool is_sound = true;
  uint32_t value;

  for (size_t i = 0, n = block->n_picked; i < n; i++)
    {
      memcpy (&value, values + block->picked[i] * sizeof value, sizeof value);
      block->sums[i] += value;
      is_sound &= value != UINT32_MAX;
    }
  return is_sound;
}

static bool
add_slot (PlbMaliReader *self, const uint8_t *values)
{
  bool is_sound = true;

  plb_mali_reader_clear_sums (self);
  for (unsigned type = PLB_MALI_FRONT_END; type < PLB_MALI_SHADER_CORE; type++)
    for (unsigned i = 0; i < self->blocks[type].n_instances; i++, values += BLOCK_SIZE)
      is_sound &= add_block (&self->blocks[type], values);
  for (uint64_t cores = self->kbase->core_mask; cores != 0; cores >>= 1, values += BLOCK_SIZE)
    if ((cores & 1) != 0)
      is_sound &= add_block (&self->blocks[PLB_MALI_SHADER_CORE], values);
  return is_sound;
}

static bool
vinstr_next (PlbMaliReader *self, PlbMaliSample *out_sample)
{
  Access access = { 0 };

  self->kbase->step = "HWCNT_READER_GET_BUFFER";
  if (plb_ioctl (self->fd, GET_BUFFER, &access) < 0)
    {
      self->n_in_a_row = 0;
      return false;
    }

  bool is_sound = access.slot < self->n_slots && add_slot (self, self->ring + access.slot * self->stride);
  /* The driver does not say so, but a ring that held this many was full. */
  bool was_full = ++self->n_in_a_row == self->n_slots;

  *out_sample = (PlbMaliSample){ self->last_ns, (int64_t) access.end_ns, was_full,
                                 is_sound ? PLB_SAMPLE_COUNTED : PLB_SAMPLE_FAULTY };
  self->last_ns = out_sample->end_ns;
  self->kbase->step = "HWCNT_READER_PUT_BUFFER";
  return plb_ioctl (self->fd, PUT_BUFFER, &access) >= 0;
}

const PlbMaliReaderOps plb_vinstr_reader
    = { "vinstr", vinstr_survey, vinstr_open, vinstr_start, vinstr_stop, vinstr_next };
