/* kbase's newer reader, kinstr_prfcnt. */
#include "kbase.h"
#include "settings.h"

#include <errno.h>
#include <linux/ioctl.h>
#include <string.h>

#define MAX_REQUESTS 32
#define N_CLOCKS 2
#define FLAG_ERROR 0x40000000

enum
{
  ENUM_BLOCK = 0x0000,
  ENUM_REQUEST = 0x0001,
  ENUM_SAMPLE_INFO = 0x0002,
  REQUEST_MODE = 0x1000,
  REQUEST_ENABLE = 0x1001,
  REQUEST_SCOPE = 0x1002,
  META_SAMPLE = 0x2000,
  META_CLOCK = 0x2001,
  META_BLOCK = 0x2002,
};

enum
{
  STATE_ON = 1,
  STATE_OFF = 2,
  STATE_AVAILABLE = 4,
  STATE_NORMAL = 16,
  STATE_PROTECTED = 32,
};

/* Of an enumeration, or of a request. */
typedef struct
{
  uint16_t type, version;
  union
  {
    struct
    {
      uint8_t type, set, pad[2];
      uint16_t n_instances, n_values;
      uint64_t mask[2];
    } block;
    struct
    {
      uint16_t type, pad;
      uint32_t versions;
    } request;
    uint32_t n_clocks;
    struct
    {
      uint8_t is_periodic;
      uint64_t period_ns;
    } mode;
  };
} Item;

typedef struct
{
  uint16_t type, version;
  union
  {
    struct
    {
      uint64_t start_ns, end_ns, sequence, user_data;
      uint32_t flags;
    } sample;
    struct
    {
      uint32_t n_clocks;
      uint64_t cycles[4];
    } clock;
    struct
    {
      uint8_t type, index, set;
      uint32_t state, offset;
    } block;
  };
} Metadata;

_Static_assert(sizeof (Item) == 32 && sizeof (Metadata) == 48, "as in mali_kbase_hwcnt_reader.h");

typedef struct
{
  uint32_t first, second; /* a size and a count, in the order of the call */
  uint64_t address;
} List;

typedef struct
{
  uint64_t sequence, offset;
} Access;

typedef struct
{
  int is_periodic; /* -1 until it is said */
  uint64_t period_ns;
  bool has_blocks;
  uint64_t enabled[N_TYPES][2];
} Request;

typedef struct
{
  Ring ring;
  size_t metadata_size, slot_size;
  bool is_active;
  uint64_t user_data;
  int64_t failed_since_ns; /* the start of the failed samples just before, or 0 */
} Reader;

/* Before, a stop could lose its sample or add an empty one, and cores were numbered by their bits. */
static bool
is_mended (void)
{
  return kbase_is_since (37, 17);
}

/* The interface lets a later driver have longer items. */
static size_t
get_stride (size_t item_size)
{
  return item_size + get_setting ("item-padding", 0);
}

static size_t
list_items (Item *items)
{
  size_t n = 0;

  items[n++] = (Item){ ENUM_REQUEST, .request = { 0, .versions = 1 } };
  items[n++] = (Item){ ENUM_REQUEST, .request = { 1, .versions = 1 } };
  items[n++] = (Item){ ENUM_SAMPLE_INFO, .n_clocks = N_CLOCKS };
  for (BlockType type = 0; type < N_TYPES; type++)
    if (kbase_get_instances (type) != 0)
      items[n++] = (Item){ ENUM_BLOCK, .block = {
                                           .type = type,
                                           .set = get_setting ("counter-set", 0),
                                           .n_instances = __builtin_popcountll (kbase_get_instances (type)),
                                           .n_values = get_setting ("block-values", 0),
                                           .mask = { UINT64_MAX, UINT64_MAX },
                                       } };
  return n + 1;
}

long
kinstr_enumerate (const Call *call)
{
  Item items[N_TYPES + 4] = { 0 };
  size_t n_items = list_items (items), stride = get_stride (sizeof (Item));
  List list;

  if (copy_in (call, &list, call->argument, sizeof list) != 0)
    return -EFAULT;
  if (list.address == 0)
    return copy_out (call, call->argument, &(List){ stride, n_items }, sizeof list);
  if (list.first == 0 || list.second != n_items)
    return -EINVAL;
  /* At the driver's own size, whatever the caller's. */
  for (size_t i = 0; i < n_items; i++)
    if (copy_out (call, list.address + i * stride, &items[i], sizeof (Item)) != 0)
      return -EFAULT;
  return 0;
}

static bool
parse_mode (Request *request, const Item *item)
{
  int mode = item->mode.is_periodic;

  if (mode > 1 || (request->is_periodic >= 0 && request->is_periodic != mode))
    return false;
  request->is_periodic = mode;
  if (mode == 1)
    request->period_ns = item->mode.period_ns < MIN_PERIOD_NS ? MIN_PERIOD_NS : item->mode.period_ns;
  return mode == 0 || item->mode.period_ns != 0;
}

/* Older drivers keep a mask as the hardware does, with a bit for four counters. */
static uint64_t
widen_to_fours (uint64_t mask)
{
  return ((mask | mask >> 1 | mask >> 2 | mask >> 3) & 0x1111111111111111) * 0xF;
}

static bool
parse_enable (Request *request, const Item *item)
{
  bool is_exact = kbase_is_since (41, 23);
  BlockType type = item->block.type;

  if (type >= N_TYPES || kbase_get_instances (type) == 0 || item->block.set != get_setting ("counter-set", 0))
    return false;
  for (size_t i = 0; i < 2; i++)
    request->enabled[type][i] |= is_exact ? item->block.mask[i] : widen_to_fours (item->block.mask[i]);
  request->enabled[type][0] |= is_exact ? 0xF : 0;
  request->has_blocks = true;
  return true;
}

static bool
parse_item (Request *request, const Item *item)
{
  if (item->version != 0)
    return false;
  if (item->type == REQUEST_MODE)
    return parse_mode (request, item);
  return item->type == REQUEST_ENABLE ? parse_enable (request, item) : item->type == REQUEST_SCOPE;
}

static int
read_request (const Call *call, Request *request)
{
  Item items[MAX_REQUESTS];
  List list;

  if (copy_in (call, &list, call->argument, sizeof list) != 0)
    return -EFAULT;

  size_t n_items = list.first;
  if (list.address == 0 || list.second == 0 || n_items < 2 || n_items > 2 * list_items (items))
    return -EINVAL;
  if (copy_in (call, items, list.address, n_items * sizeof (Item)) != 0)
    return -EFAULT;
  if (items[n_items - 1].type != 0 || items[n_items - 1].version != 0)
    return -EINVAL;
  for (size_t i = 0; i + 1 < n_items; i++)
    if (!parse_item (request, &items[i]))
      return -EINVAL;
  return request->is_periodic >= 0 && request->has_blocks ? 0 : -EINVAL;
}

static Metadata *
put_metadata (Metadata *at, Metadata item)
{
  *at = item;
  return (Metadata *) ((uint8_t *) at + get_stride (sizeof item));
}

static uint32_t
get_state (const Sample *sample, bool has_power)
{
  if (!kbase_is_since (41, 23))
    return 0;
  if (sample->marks & PROTECTED)
    return STATE_PROTECTED;
  return (has_power ? STATE_ON : STATE_OFF) | STATE_AVAILABLE | STATE_NORMAL;
}

/* Every block takes room, but only those that are present and enabled are listed. */
static Metadata *
write_blocks (File *file, const Sample *sample, Metadata *at, size_t offset)
{
  const Ring *ring = file->state;

  for (BlockType type = 0; type < N_TYPES; type++)
    for (unsigned bit = 0, rank = 0, span = kbase_get_span (type); bit < span; bit++)
      {
        bool has_power = ring_dump_block (file, type, bit, (uint64_t *) (file->memory + offset));
        Metadata item
            = { META_BLOCK, .block = { type, is_mended () ? rank : bit, get_setting ("counter-set", 0),
                                       get_state (sample, has_power), offset } };

        if ((kbase_get_instances (type) >> bit & 1) && (ring->enabled[type][0] | ring->enabled[type][1]) != 0)
          {
            at = put_metadata (at, item);
            rank++;
          }
        offset += ring->n_values * sizeof (uint64_t);
      }
  return at;
}

static void
write_sample (File *file, unsigned marks, uint64_t user_data)
{
  Reader *reader = file->state;
  size_t offset = reader->ring.n_written % MAX_SLOTS * reader->slot_size;
  Sample *sample = ring_begin (file);
  bool has_failed = sample->marks & FAILED;
  uint64_t cycles = (sample->end_ns - sample->start_ns) * get_setting ("max-khz", 0) / 1000000;
  Metadata *at = (Metadata *) (file->memory + offset);

  sample->marks |= marks;
  /* A dump that fails sets no times. Its counts are lost, yet the next sample claims its interval. */
  int64_t start_ns = reader->failed_since_ns != 0 ? reader->failed_since_ns : sample->start_ns;
  reader->failed_since_ns = has_failed ? start_ns : 0;
  at = put_metadata (
      at, (Metadata){ META_SAMPLE, .sample = {
                                       .start_ns = has_failed ? 0 : start_ns,
                                       .end_ns = has_failed ? 0 : sample->end_ns,
                                       .sequence = reader->ring.n_written,
                                       .user_data = user_data,
                                       .flags = (sample->marks & STRETCHED) | (has_failed ? FLAG_ERROR : 0),
                                   } });
  at = put_metadata (at, (Metadata){ META_CLOCK, .clock = { N_CLOCKS, { cycles, cycles } } });
  if ((marks & EMPTY) == 0)
    at = write_blocks (file, sample, at, offset + reader->metadata_size);
  at->type = 0;
  ring_commit (file);
}

static long
take_sample (File *file, unsigned marks, uint64_t user_data)
{
  if (ring_is_full (file, is_mended () ? 1 : 0))
    return -EBUSY;
  write_sample (file, marks, user_data);
  return 0;
}

static void
kinstr_tick (File *file)
{
  const Reader *reader = file->state;

  take_sample (file, 0, reader->user_data);
  ring_schedule (file);
}

static long
start (File *file, uint64_t user_data)
{
  Reader *reader = file->state;
  Ring *ring = &reader->ring;

  if (reader->is_active)
    return 0;
  if (is_mended () && ring->n_written - ring->n_returned == MAX_SLOTS)
    return -EBUSY;
  reader->is_active = true;
  reader->user_data = user_data;
  ring->marks = 0;
  ring->since_ns = read_clock (CLOCK_MONOTONIC_RAW);
  ring_schedule (file);
  return 0;
}

static long
stop (File *file, uint64_t user_data)
{
  Reader *reader = file->state;

  if (!reader->is_active)
    return -EINVAL;
  if (!is_mended () && reader->ring.period_ns != 0)
    take_sample (file, EMPTY, reader->user_data);
  if (!ring_is_full (file, 0))
    write_sample (file, LAST, user_data);
  reader->is_active = false;
  file->due_ns = 0;
  return 0;
}

static long
discard (File *file)
{
  Ring *ring = file->state;

  if (ring->n_fetched == ring->n_returned)
    ring->n_returned = ring->n_written;
  ring->n_fetched = ring->n_written;
  file->is_readable = false;
  return 0;
}

static long
obey (File *file, const Call *call)
{
  const Reader *reader = file->state;
  struct
  {
    uint16_t code;
    uint64_t user_data;
  } command;

  if (copy_in (call, &command, call->argument, sizeof command) != 0)
    return -EFAULT;
  switch (command.code)
    {
    case 1:
      return start (file, command.user_data);
    case 2:
      return stop (file, command.user_data);
    case 3:
      return reader->is_active && reader->ring.period_ns == 0 ? take_sample (file, 0, command.user_data)
                                                              : -EINVAL;
    case 5:
      return discard (file);
    default:
      return -EINVAL;
    }
}

static Access
locate_oldest (const Reader *reader)
{
  return (Access){ reader->ring.n_returned, reader->ring.n_returned % MAX_SLOTS * reader->slot_size };
}

static long
get_sample (File *file, const Call *call)
{
  const Ring *ring = file->state;
  Access access = { 0 };
  long result = ring->n_written == ring->n_returned   ? -EINVAL
                : ring->n_fetched != ring->n_returned ? -EBUSY
                                                      : 0;

  if (result == 0)
    {
      access = locate_oldest (file->state);
      ring_fetch (file);
    }
  return copy_out (call, call->argument, &access, sizeof access) != 0 ? -EFAULT : result;
}

static long
put_sample (File *file, const Call *call)
{
  Ring *ring = file->state;
  Access access, oldest = locate_oldest (file->state);

  if (copy_in (call, &access, call->argument, sizeof access) != 0)
    return -EFAULT;
  if (ring->n_written == ring->n_returned || access.sequence != oldest.sequence
      || access.offset != oldest.offset)
    return -EINVAL;
  ring->n_returned = ring->n_fetched;
  return 0;
}

static long
kinstr_ioctl (File *file, const Call *call)
{
  switch (_IOC_NR (call->word))
    {
    case 0x00:
      return obey (file, call);
    case 0x01:
      return get_sample (file, call);
    case 0x10:
      return put_sample (file, call);
    default:
      return -EINVAL;
    }
}

static const FileOps kinstr_ops = { "kinstr", sizeof (Reader), kinstr_ioctl, kinstr_tick, ring_release };

long
kinstr_set_up (const Call *call)
{
  Request request = { .is_periodic = -1 };
  size_t n_values = get_setting ("block-values", 0), n_blocks = 0;
  long result = read_request (call, &request);

  if (result != 0)
    return result;
  for (BlockType type = 0; type < N_TYPES; type++)
    n_blocks += kbase_get_span (type);

  size_t stride = get_stride (sizeof (Metadata)), metadata_size = (n_blocks + 3) * stride;
  size_t slot_size = metadata_size + (n_blocks * n_values + N_CLOCKS) * sizeof (uint64_t);
  File *file = open_for_caller (call, &kinstr_ops, slot_size * MAX_SLOTS, &result);
  Reader *reader = file->state;

  reader->metadata_size = metadata_size;
  reader->slot_size = slot_size;
  memcpy (reader->ring.enabled, request.enabled, sizeof request.enabled);
  reader->ring.ceiling = UINT64_MAX;
  reader->ring.n_values = n_values;
  reader->ring.n_slots = MAX_SLOTS;
  /* The driver keeps only 32 bits of it. */
  reader->ring.period_ns = request.period_ns;
  note (file, "period %u", reader->ring.period_ns);

  uint32_t sizes[] = { stride, slot_size * MAX_SLOTS };
  return copy_out (call, call->argument, sizes, sizeof sizes) != 0 ? -EFAULT : result;
}
