/* kbase's older reader, vinstr. */
#include "kbase.h"
#include "settings.h"

#include <errno.h>
#include <linux/ioctl.h>
#include <string.h>

#define N_VALUES 64
#define MANUAL 0
#define PERIODIC 1

typedef struct
{
  uint64_t end_ns;
  uint32_t event, slot;
  uint64_t cycles[2];
} Record;

typedef struct
{
  Ring ring;
  Record records[MAX_SLOTS];
} Reader;

static uint32_t
get_slot_size (void)
{
  unsigned n_blocks = 0;

  for (BlockType type = 0; type <= SHADER_CORE; type++)
    n_blocks += kbase_get_span (type);
  return n_blocks * N_VALUES * sizeof (uint32_t);
}

/* A full ring leaves the counts to the next sample, and nothing says so. */
static long
dump (File *file, uint32_t event)
{
  Reader *reader = file->state;
  unsigned slot = reader->ring.n_written % reader->ring.n_slots;
  uint32_t *out = (uint32_t *) (file->memory + slot * get_slot_size ());

  if (ring_is_full (file, 0))
    return -EBUSY;

  const Sample *sample = ring_begin (file);
  uint64_t cycles = (sample->end_ns - sample->start_ns) * get_setting ("max-khz", 0) / 1000000;
  for (BlockType type = 0; type <= SHADER_CORE; type++)
    for (unsigned bit = 0, span = kbase_get_span (type); bit < span; bit++)
      {
        uint64_t values[N_VALUES];

        ring_dump_block (file, type, bit, values);
        for (size_t index = 0; index < N_VALUES; index++)
          *out++ = values[index];
      }
  reader->records[slot] = (Record){ sample->end_ns, event, slot, { cycles, cycles } };
  ring_commit (file);
  return 0;
}

static void
vinstr_tick (File *file)
{
  dump (file, PERIODIC);
  ring_schedule (file);
}

static size_t
get_record_size (const Call *call)
{
  return _IOC_SIZE (call->word) < sizeof (Record) ? _IOC_SIZE (call->word) : sizeof (Record);
}

static long
get_buffer (File *file, const Call *call)
{
  const Reader *reader = file->state;
  const Ring *ring = &reader->ring;
  const Record *record = &reader->records[ring->n_fetched % ring->n_slots];

  if (ring->n_fetched == ring->n_written)
    return -EAGAIN;
  if (ring->n_fetched != ring->n_returned)
    return -EBUSY;
  if (copy_out (call, call->argument, record, get_record_size (call)) != 0)
    return -EFAULT;
  ring_fetch (file);
  return 0;
}

static long
put_buffer (Ring *ring, const Call *call)
{
  Record record = { 0 };

  if (ring->n_fetched == ring->n_returned)
    return -EPERM;
  if (copy_in (call, &record, call->argument, get_record_size (call)) != 0)
    return -EFAULT;
  if (record.slot != ring->n_returned % ring->n_slots)
    return -EINVAL;
  ring->n_returned++;
  return 0;
}

static long
set_interval (File *file, uint32_t period_ns)
{
  Ring *ring = file->state;

  ring->period_ns = period_ns != 0 && period_ns < MIN_PERIOD_NS ? MIN_PERIOD_NS : period_ns;
  if (period_ns != 0)
    note (file, "period %u", ring->period_ns);
  ring_schedule (file);
  return 0;
}

static long
get_api_version (const Call *call)
{
  uint32_t version_and_features[] = { 1, 3 };
  size_t size = _IOC_SIZE (call->word);

  return size == 4 || size == 8 ? copy_out (call, call->argument, version_and_features, size) : -EINVAL;
}

static long
vinstr_ioctl (File *file, const Call *call)
{
  Ring *ring = file->state;

  switch (call->word & 0xFFFF)
    {
    case 0xBE00:
      return copy_out (call, call->argument, &(uint32_t){ 5 }, sizeof (uint32_t));
    case 0xBE01:
      return copy_out (call, call->argument, &(uint32_t){ get_slot_size () }, sizeof (uint32_t));
    case 0xBE10:
      return dump (file, MANUAL);
    case 0xBE11:
      ring->since_ns = read_clock (CLOCK_MONOTONIC_RAW);
      return 0;
    case 0xBE20:
      return get_buffer (file, call);
    case 0xBE21:
      return put_buffer (ring, call);
    case 0xBE30:
      return set_interval (file, call->argument);
    case 0xBE40:
    case 0xBE41:
      return 0;
    case 0xBEFF:
      return get_api_version (call);
    default:
      return -EINVAL;
    }
}

static const FileOps vinstr_ops = { "vinstr", sizeof (Reader), vinstr_ioctl, vinstr_tick, ring_release };

long
vinstr_set_up (const Call *call)
{
  static const BlockType types[] = { FRONT_END, SHADER_CORE, TILER, MEMORY };
  struct
  {
    uint32_t n_slots, masks[COUNT (types)];
  } asked;
  long fd;

  if (copy_in (call, &asked, call->argument, sizeof asked) != 0)
    return -EFAULT;
  if (asked.n_slots > MAX_SLOTS || __builtin_popcount (asked.n_slots) != 1)
    return -EINVAL;
  /* The buffers are one run of pages, which a phone may not have. */
  if (asked.n_slots > get_setting ("max-buffers", 0))
    return -ENOMEM;

  Ring *ring = open_for_caller (call, &vinstr_ops, asked.n_slots * get_slot_size (), &fd)->state;
  for (size_t i = 0; i < COUNT (types); i++)
    for (unsigned index = 0; index < N_VALUES; index++)
      ring->enabled[types[i]][0] |= (uint64_t) (asked.masks[i] >> index / 4 & 1) << index;
  ring->ceiling = UINT32_MAX;
  ring->n_values = N_VALUES;
  ring->n_slots = asked.n_slots;
  /* It counts from now, whether or not it has an interval. */
  ring->since_ns = read_clock (CLOCK_MONOTONIC_RAW);
  return fd;
}
