/* /dev/mali0: the handshake, the GPU's properties, and the way to the readers. */
#include "kbase.h"
#include "settings.h"

#include <errno.h>
#include <string.h>

#define VERSION_CHECK_JM 0xC0048000
#define VERSION_CHECK_CSF 0xC0048034
#define SET_FLAGS 0x40048001
#define GET_GPUPROPS 0x40108003
#define HWCNT_READER_SETUP 0x40148008
#define KINSTR_PRFCNT_ENUM_INFO 0xC0108038
#define KINSTR_PRFCNT_SETUP 0xC0108039

#define JM_MAJOR 11
/* The monitor's flag, and a memory group. */
#define KNOWN_FLAGS 0x7A

typedef struct
{
  bool has_version, has_context;
  bool context_came_early;
} Device;

typedef struct
{
  uint8_t bytes[512];
  size_t size;
} Properties;

static bool
is_jm (void)
{
  return get_setting ("version", 0) == JM_MAJOR;
}

bool
kbase_is_since (unsigned jm_minor, unsigned csf_minor)
{
  return get_setting ("version", 1) >= (is_jm () ? jm_minor : csf_minor);
}

uint64_t
kbase_get_instances (BlockType type)
{
  uint64_t cores = 0;

  if (type != SHADER_CORE)
    return (1ULL << get_setting ("instances", type)) - 1;
  for (size_t i = 0; i < count_setting ("core-groups"); i++)
    cores |= get_setting ("core-groups", i);
  return cores;
}

unsigned
kbase_get_span (BlockType type)
{
  uint64_t instances = kbase_get_instances (type);

  return instances == 0 ? 0 : 64 - __builtin_clzll (instances);
}

static long
shake_hands (Device *device, const Call *call)
{
  uint16_t asked[2], ours[2] = { get_setting ("version", 0), get_setting ("version", 1) };

  if (copy_in (call, asked, call->argument, sizeof asked) != 0)
    return -EFAULT;
  if ((call->word == VERSION_CHECK_JM) != is_jm () || device->has_version)
    return -EPERM;
  if (asked[0] == ours[0] && asked[1] < ours[1])
    ours[1] = asked[1];
  device->has_version = true;
  device->has_context = device->context_came_early = is_jm () && ours[1] < 15;
  return copy_out (call, call->argument, ours, sizeof ours);
}

static long
set_flags (Device *device, const Call *call)
{
  uint32_t flags;

  if (copy_in (call, &flags, call->argument, sizeof flags) != 0)
    return -EFAULT;
  if ((flags & ~KNOWN_FLAGS) != 0)
    return -EINVAL;
  if (!device->has_version || (device->has_context && !device->context_came_early))
    return -EPERM;
  device->has_context = true;
  return 0;
}

static void
add_property (Properties *properties, uint32_t id, size_t size, uint64_t value)
{
  uint32_t key = id << 2 | __builtin_ctz (size);

  memcpy (properties->bytes + properties->size, &key, sizeof key);
  memcpy (properties->bytes + properties->size + sizeof key, &value, size);
  properties->size += sizeof key + size;
}

/* In the driver's order and widths, with some of those that a profiler must step over. */
static void
list_properties (Properties *properties)
{
  uint64_t id = get_setting ("gpu-id", 0), n_slices = get_setting ("instances", MEMORY);
  size_t n_groups = count_setting ("core-groups");

  add_property (properties, 1, 4, (uint32_t) id >> 16);
  add_property (properties, 2, 2, id & 0xF);
  add_property (properties, 6, 4, get_setting ("max-khz", 0));
  add_property (properties, 12, 8, 8ULL << 30);
  add_property (properties, 13, 1, 6);
  add_property (properties, 14, 1, 19);
  add_property (properties, 15, 1, n_slices);
  add_property (properties, 25, 8, kbase_get_instances (SHADER_CORE));
  add_property (properties, 27, 8, 1);
  add_property (properties, 29, 4, (uint32_t) __builtin_ctzll (get_setting ("bus-bits", 0)) << 24 | 0x130306);
  add_property (properties, 55, id >> 32 != 0 ? 8 : 4, id);
  add_property (properties, 61, 4, n_groups);
  add_property (properties, 62, 4, n_groups);
  for (size_t i = 0; i < 16; i++)
    add_property (properties, 64 + i, 8, get_setting ("core-groups", i));
}

static long
get_properties (const Call *call)
{
  Properties properties = { 0 };
  struct
  {
    uint64_t buffer;
    uint32_t size, flags;
  } asked;

  if (copy_in (call, &asked, call->argument, sizeof asked) != 0)
    return -EFAULT;
  list_properties (&properties);
  if (asked.flags != 0 || (asked.size != 0 && asked.size < properties.size))
    return -EINVAL;
  if (asked.size != 0 && copy_out (call, asked.buffer, properties.bytes, properties.size) != 0)
    return -EFAULT;
  return properties.size;
}

static long
kbase_ioctl (File *file, const Call *call)
{
  Device *device = file->state;
  bool has_kinstr = kbase_is_since (34, 10);

  if (call->word == VERSION_CHECK_JM || call->word == VERSION_CHECK_CSF)
    return shake_hands (device, call);
  if (call->word == SET_FLAGS)
    return set_flags (device, call);
  /* The drivers that have kinstr_prfcnt serve it, and the properties, without a context. */
  if (call->word == KINSTR_PRFCNT_ENUM_INFO && has_kinstr)
    return kinstr_enumerate (call);
  if (call->word == KINSTR_PRFCNT_SETUP && has_kinstr)
    return kinstr_set_up (call);
  if (call->word == GET_GPUPROPS && (has_kinstr || device->has_context))
    return get_properties (call);
  if (!device->has_context)
    return -EPERM;
  if (call->word == HWCNT_READER_SETUP && !kbase_is_since (40, 21))
    return vinstr_set_up (call);
  return -ENOTTY;
}

const FileOps kbase_ops = { "kbase", sizeof (Device), kbase_ioctl };
