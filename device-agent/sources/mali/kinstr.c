/* kinstr_prfcnt, the newer reader. It describes itself in lists of items, whose size the kernel chooses. */
#include "sources/mali/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#define READER_IOCTL_TYPE 0xbf
#define N_SLOTS 32
#define MAX_ITEMS 1024
#define MAX_ITEM_SIZE 1024

enum
{
  ITEM_END = 0,
  ITEM_ENUM_BLOCK = 0,
  ITEM_MODE = 0x1000,
  ITEM_ENABLE,
  ITEM_SAMPLE = 0x2000,
  ITEM_BLOCK = 0x2002,
};

enum
{
  MODE_PERIODIC = 1,
  COMMAND_START = 1,
  COMMAND_STOP,
  FLAG_STRETCHED = 1,
  FLAG_ERROR = 1 << 30,
  STATE_AVAILABLE = 4,
  STATE_UNAVAILABLE = 8,
  STATE_NORMAL = 16,
  STATE_PROTECTED = 32,
};

typedef struct
{
  uint16_t type;
  uint16_t version;
  uint32_t padding;
} Header;

typedef struct
{
  Header header;
  uint8_t block;
  uint8_t set;
  uint16_t padding;
  uint16_t n_instances;
  uint16_t n_values;
  uint64_t available[2];
} EnumItem;

typedef struct
{
  Header header;
  uint8_t subject; /* the mode, or the block */
  uint8_t set;
  uint8_t padding[6];
  uint64_t words[2]; /* the period, or a bit for each value */
} RequestItem;

typedef struct
{
  Header header;
  union
  {
    struct
    {
      uint64_t start_ns;
      uint64_t end_ns;
      uint64_t sequence;
      uint64_t user_data;
      uint32_t flags;
    } sample;
    struct
    {
      uint8_t type;
      uint8_t index;
      uint8_t set;
      uint32_t state;
      uint32_t offset;
    } block;
  };
} SampleItem;

typedef struct
{
  uint32_t item_size;
  uint32_t n_items;
  uint64_t items;
} Enumeration;

typedef union
{
  struct
  {
    uint32_t n_items;
    uint32_t item_size;
    uint64_t items;
  } in;
  struct
  {
    uint32_t item_size;
    uint32_t ring_size;
  } out;
} Setup;

typedef struct
{
  uint16_t code;
  uint16_t padding[3];
  uint64_t user_data;
} Command;

typedef struct
{
  uint64_t sequence;
  uint64_t offset;
} Access;

_Static_assert(sizeof (EnumItem) == 32 && sizeof (RequestItem) == 32 && sizeof (SampleItem) == 48,
               "the kernel's items have these sizes for every caller");

#define ENUM_INFO _IOWR (PLB_KBASE_IOCTL_TYPE, 0x38, Enumeration)
#define SETUP _IOWR (PLB_KBASE_IOCTL_TYPE, 0x39, Setup)
#define COMMAND _IOW (READER_IOCTL_TYPE, 0x00, Command)
#define GET_SAMPLE _IOR (READER_IOCTL_TYPE, 0x01, Access)
#define PUT_SAMPLE _IOW (READER_IOCTL_TYPE, 0x10, Access)

/* A block's item has the same type as the one that ends the list, but that has no instances. */
static bool
note_block (PlbMaliReader *self, const uint8_t *bytes)
{
  EnumItem item;

  memcpy (&item, bytes, sizeof item);
  if (item.header.type != ITEM_ENUM_BLOCK || item.n_instances == 0 || item.block >= PLB_MALI_N_BLOCKS)
    return false;
  self->set = item.set;
  self->blocks[item.block] = (PlbMaliBlockState){ item.n_instances,
                                                  PLB_MIN (item.n_values, PLB_MALI_MAX_VALUES),
                                                  { item.available[0], item.available[1] } };
  return true;
}

static bool
kinstr_survey (PlbMaliReader *self)
{
  Enumeration list = { 0 };
  bool has_blocks = false;

  self->kbase->step = "KINSTR_PRFCNT_ENUM_INFO";
  if (plb_ioctl (self->kbase->fd, ENUM_INFO, &list) < 0)
    return false;
  errno = EPROTO;
  if (list.item_size < sizeof (EnumItem) || list.item_size > MAX_ITEM_SIZE || list.n_items > MAX_ITEMS)
    return false;

  Enumeration room = list;
  uint8_t *items = plb_alloc ((size_t) room.item_size * room.n_items);
  list.items = (uintptr_t) items;

  int error = plb_ioctl (self->kbase->fd, ENUM_INFO, &list) < 0 ? errno : 0;
  for (size_t i = 0; i < room.n_items && error == 0; i++)
    has_blocks |= note_block (self, items + i * room.item_size);
  free (items);
  errno = error != 0 ? error : EPROTO;
  return has_blocks;
}

static bool
kinstr_open (PlbMaliReader *self, int64_t period_ns)
{
  RequestItem items[PLB_MALI_N_BLOCKS + 2] = { { { ITEM_MODE }, MODE_PERIODIC, .words = { period_ns } } };
  RequestItem *item = items + 1;

  for (unsigned type = 0; type < PLB_MALI_N_BLOCKS; type++)
    {
      const PlbMaliBlockState *block = &self->blocks[type];

      if (block->n_picked == 0)
        continue;
      *item = (RequestItem){ { ITEM_ENABLE }, type, self->set };
      for (size_t i = 0; i < block->n_picked; i++)
        item->words[block->picked[i] / 64] |= UINT64_C (1) << block->picked[i] % 64;
      item++;
    }

  Setup setup = { .in = { item - items + 1, sizeof *item, (uintptr_t) items } };
  self->kbase->step = "KINSTR_PRFCNT_SETUP";
  if ((self->fd = plb_ioctl (self->kbase->fd, SETUP, &setup)) < 0)
    return false;
  self->stride = setup.out.item_size;
  self->ring_size = setup.out.ring_size;
  self->n_slots = N_SLOTS;
  errno = EPROTO;
  return self->stride >= sizeof (SampleItem) && self->stride <= MAX_ITEM_SIZE;
}

static bool
command (PlbMaliReader *self, uint16_t code)
{
  self->kbase->step = "KINSTR_PRFCNT_CMD";
  return plb_ioctl (self->fd, COMMAND, &(Command){ code }) >= 0;
}

static bool
kinstr_start (PlbMaliReader *self)
{
  return command (self, COMMAND_START);
}

static bool
kinstr_stop (PlbMaliReader *self)
{
  return command (self, COMMAND_STOP);
}

static bool
fits (const PlbMaliReader *self, uint64_t offset, size_t size)
{
  return offset <= self->ring_size && size <= self->ring_size - offset;
}

static bool
add_block (PlbMaliReader *self, PlbMaliBlockState *block, uint32_t offset)
{
  uint64_t value;

  if (!fits (self, offset, block->n_values * sizeof value))
    return false;

  const uint8_t *values = self->ring + offset;
  for (size_t i = 0, n = block->n_picked; i < n; i++)
    {
      memcpy (&value, values + block->picked[i] * sizeof value, sizeof value);
      block->sums[i] += value;
    }
  return true;
}

void
plb_kinstr_decode (PlbMaliReader *self, uint64_t offset, PlbMaliSample *out_sample)
{
  SampleItem item = { { ITEM_SAMPLE } };
  bool is_sound = true;
  bool has_blocks = false;
  uint32_t states = 0;

  *out_sample = (PlbMaliSample){ 0 };
  plb_mali_reader_clear_sums (self);
  for (; item.header.type != ITEM_END && fits (self, offset, sizeof item); offset += self->stride)
    {
      memcpy (&item, self->ring + offset, sizeof item);
      if (item.header.type == ITEM_SAMPLE)
        {
          out_sample->start_ns = (int64_t) item.sample.start_ns;
          out_sample->end_ns = (int64_t) item.sample.end_ns;
          out_sample->is_stretched = (item.sample.flags & FLAG_STRETCHED) != 0;
          is_sound &= (item.sample.flags & FLAG_ERROR) == 0;
        }
      else if (item.header.type == ITEM_BLOCK && item.block.type < PLB_MALI_N_BLOCKS)
        {
          is_sound &= add_block (self, &self->blocks[item.block.type], item.block.offset);
          states |= item.block.state;
          has_blocks = true;
        }
    }

  if (!is_sound || item.header.type != ITEM_END)
    out_sample->verdict = PLB_SAMPLE_FAULTY;
  else if (!has_blocks)
    out_sample->verdict = PLB_SAMPLE_EMPTY;
  else if ((states & (STATE_NORMAL | STATE_PROTECTED)) == STATE_PROTECTED
           || (states & (STATE_AVAILABLE | STATE_UNAVAILABLE)) == STATE_UNAVAILABLE)
    out_sample->verdict = PLB_SAMPLE_HIDDEN;
}

static bool
kinstr_next (PlbMaliReader *self, PlbMaliSample *out_sample)
{
  Access access = { 0 };

  self->kbase->step = "KINSTR_PRFCNT_GET_SAMPLE";
  if (plb_ioctl (self->fd, GET_SAMPLE, &access) < 0)
    {
      errno = errno == EINVAL ? EAGAIN : errno;
      return false;
    }
  plb_kinstr_decode (self, access.offset, out_sample);
  self->kbase->step = "KINSTR_PRFCNT_PUT_SAMPLE";
  return plb_ioctl (self->fd, PUT_SAMPLE, &access) >= 0;
}

const PlbMaliReaderOps plb_kinstr_reader
    = { "kinstr_prfcnt", kinstr_survey, kinstr_open, kinstr_start, kinstr_stop, kinstr_next };
