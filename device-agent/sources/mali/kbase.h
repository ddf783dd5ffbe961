/* Arm's kernel driver for Mali GPUs: the handshake, and what the GPU is. */
#pragma once

#include "core/base.h"

#define PLB_KBASE_IOCTL_TYPE 0x80

typedef struct
{
  int fd;
  char path[24];
  const char *step; /* the last one tried, to name in a failure */
  bool is_csf;      /* its front end is a command stream, not a job manager */
  unsigned major;
  unsigned minor;

  uint64_t raw_id;
  uint64_t core_mask; /* it may have holes */
  uint64_t n_slices;  /* of the L2 cache */
  uint64_t bus_bytes;
  uint64_t max_hz; /* 0 if the driver does not know */
} PlbKbase;

/* Opens the first GPU. Close `fd` whatever the result. Returns: false with errno set: ENOENT if there is no
 * such GPU, EPROTO if the driver is too old or makes no sense */
bool plb_kbase_open (PlbKbase *self, const char *root);

/* Fills in the GPU's fields from the driver's list of properties. Returns: whether it had all that count */
bool plb_kbase_parse_properties (PlbKbase *self, const uint8_t *data, size_t size);
/* Returns: the id that the catalogue knows the GPU by, or 0 for a Midgard GPU, which came before those */
unsigned plb_kbase_get_product (uint64_t raw_id);
/* Returns: whether the driver's interface is at least 11.@jm_minor, or 1.@csf_minor */
bool plb_kbase_is_at_least (const PlbKbase *self, unsigned jm_minor, unsigned csf_minor);
