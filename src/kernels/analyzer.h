/* Compiling OpenCL source with a device's own driver. It needs no running program. */
#pragma once

#include "device/device.h"
#include "kernels/report.h"

#define PLB_KERNELS_TIMEOUT_S 60

/* Every text is borrowed and nullable. */
typedef struct
{
  const char *source; /* NULL only lists the OpenCL devices */
  const char *options;
  /* A position in that list, from 0; a type; or part of a device's or its platform's name. By default the
   * first GPU, else the first device. */
  const char *cl_device;
  const char *driver; /* a library on the device, in place of the usual ones */
  int timeout_s;      /* 0 for PLB_KERNELS_TIMEOUT_S */
} PlbKernelRequest;

/* Blocks. Returns: (transfer full): always a report, whose outcome says what went wrong */
PlbKernelReport *plb_kernels_analyze (PlbDevice *device, const PlbKernelRequest *request,
                                      GCancellable *cancellable);
/* Returns: the position in @devices of the one to use when none is named */
guint plb_kernels_choose_default (const GPtrArray *devices);
