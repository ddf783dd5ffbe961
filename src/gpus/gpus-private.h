#pragma once

#include "gpus/gpus.h"

typedef struct
{
  const char *name;
  PlbGpuVendor vendor;
  unsigned number;
} PlbGpuBlock;

/* Ends with a NULL name. */
extern const PlbGpuBlock plb_gpu_blocks[];
