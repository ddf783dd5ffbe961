#include "sources/mali/kbase.h"

#include "core/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#define MAX_NODES 4
#define MAX_PROPERTIES_SIZE 65536
#define JM_MAJOR 11
#define CSF_MAJOR 1
/* A context that submits no work. */
#define MONITOR_FLAG 2
/* A driver that was told no clock reports 5 MHz. */
#define MIN_REAL_KHZ 10000

typedef struct
{
  uint16_t major;
  uint16_t minor;
} Version;

typedef struct
{
  uint64_t buffer;
  uint32_t size;
  uint32_t flags;
} Properties;

#define VERSION_CHECK_JM _IOWR (PLB_KBASE_IOCTL_TYPE, 0x00, Version)
#define VERSION_CHECK_CSF _IOWR (PLB_KBASE_IOCTL_TYPE, 0x34, Version)
#define SET_FLAGS _IOW (PLB_KBASE_IOCTL_TYPE, 0x01, uint32_t)
#define GET_GPUPROPS _IOW (PLB_KBASE_IOCTL_TYPE, 0x03, Properties)

enum
{
  MAX_KHZ = 6,
  L2_SLICES = 15,
  SHADER_PRESENT = 25,
  L2_FEATURES = 29,
  RAW_GPU_ID = 55,
  N_CORE_GROUPS = 62,
  FIRST_CORE_GROUP = 64,
  N_PROPERTIES = 80,
};

bool
plb_kbase_parse_properties (PlbKbase *self, const uint8_t *data, size_t size)
{
  uint64_t values[N_PROPERTIES] = { 0 };
  uint32_t key;

  for (size_t at = 0; at < size;)
    {
      if (size - at < sizeof key)
        return false;
      memcpy (&key, data + at, sizeof key);
      at += sizeof key;

      size_t width = (size_t) 1 << (key & 3);
      if (size - at < width)
        return false;
      if (key >> 2 < N_PROPERTIES)
        memcpy (&values[key >> 2], data + at, width);
      at += width;
    }

  self->core_mask = 0;
  for (size_t i = 0; i < PLB_MIN (values[N_CORE_GROUPS], N_PROPERTIES - FIRST_CORE_GROUP); i++)
    self->core_mask |= values[FIRST_CORE_GROUP + i];
  if (self->core_mask == 0)
    self->core_mask = values[SHADER_PRESENT];

  unsigned bus_bits_log2 = values[L2_FEATURES] >> 24 & 0xff;
  self->bus_bytes = bus_bits_log2 < 16 ? (1u << bus_bits_log2) / 8 : 0;
  self->raw_id = values[RAW_GPU_ID];
  self->n_slices = values[L2_SLICES] & 0xff;
  self->max_hz
      = (uint32_t) values[MAX_KHZ] >= MIN_REAL_KHZ ? (uint32_t) values[MAX_KHZ] * UINT64_C (1000) : 0;
  return self->raw_id != 0 && self->core_mask != 0 && self->n_slices != 0;
}

unsigned
plb_kbase_get_product (uint64_t raw_id)
{
  unsigned short_id = raw_id >> 16 & 0xffff;

  if (short_id >> 12 == 0xf)
    return (unsigned) (raw_id >> 56 << 12 | (raw_id >> 32 & 0xff));
  return short_id == 0x6956 || short_id < 0x1000 ? 0 : short_id & 0xf00f;
}

bool
plb_kbase_is_at_least (const PlbKbase *self, unsigned jm_minor, unsigned csf_minor)
{
  return self->major > (self->is_csf ? CSF_MAJOR : JM_MAJOR)
         || self->minor >= (self->is_csf ? csf_minor : jm_minor);
}

static bool
open_node (PlbKbase *self, const char *root)
{
  self->step = "open";
  errno = ENOENT;
  for (int i = 0; i < MAX_NODES && self->fd < 0 && errno == ENOENT; i++)
    {
      snprintf (self->path, sizeof self->path, "/dev/mali%d", i);
      self->fd = plb_file_open (root, "%s", self->path);
    }
  return self->fd >= 0;
}

/* Offered a version of its own kind, the driver would answer with the lower of the two. */
static bool
shake_hands (PlbKbase *self)
{
  Version version = { 0 };
  uint32_t flags = MONITOR_FLAG;

  self->step = "VERSION_CHECK";
  if (plb_ioctl (self->fd, VERSION_CHECK_JM, &version) < 0)
    {
      version = (Version){ 0 };
      self->is_csf = true;
      if (plb_ioctl (self->fd, VERSION_CHECK_CSF, &version) < 0)
        return false;
    }
  self->major = version.major;
  self->minor = version.minor;
  errno = EPROTO;
  if (version.major < (self->is_csf ? CSF_MAJOR : JM_MAJOR))
    return false;

  /* Some drivers refuse this and work all the same. */
  self->step = "SET_FLAGS";
  return plb_ioctl (self->fd, SET_FLAGS, &flags) >= 0 || errno == EPERM || errno == EINVAL;
}

static bool
read_properties (PlbKbase *self)
{
  self->step = "GET_GPUPROPS";

  int size = plb_ioctl (self->fd, GET_GPUPROPS, &(Properties){ 0 });
  if (size < 0)
    return false;

  uint8_t *data = plb_alloc ((size_t) (size = PLB_MIN (size, MAX_PROPERTIES_SIZE)));
  int got = plb_ioctl (self->fd, GET_GPUPROPS, &(Properties){ (uintptr_t) data, (uint32_t) size });
  int error = got < 0 ? errno : EPROTO;
  bool ok = got >= 0 && plb_kbase_parse_properties (self, data, (size_t) PLB_MIN (got, size));

  free (data);
  errno = error;
  return ok;
}

bool
plb_kbase_open (PlbKbase *self, const char *root)
{
  *self = (PlbKbase){ .fd = -1 };
  return open_node (self, root) && shake_hands (self) && read_properties (self);
}
