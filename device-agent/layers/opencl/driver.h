/* What lies below the layer: the next layer of a loader, or the library that the program would have called.
 *
 * Each hook has the name of the function that it stands for, and serves every route. Whichever route brings
 * the program's first call is the only one in use, so no call is seen twice. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include "layers/common/report.h"
#include "layers/libc/libc.h"

#include <CL/cl_layer.h>

/*< private >*/
extern __attribute__ ((visibility ("hidden"))) cl_icd_dispatch plb_cl_below;
extern __attribute__ ((visibility ("hidden"))) atomic_bool plb_cl_has_entered;
const cl_icd_dispatch *plb_cl_enter (void);

/* Returns: the functions below; those that the driver lacks fail. The program's first call is announced here,
 * and may be held. */
static inline const cl_icd_dispatch *
plb_cl (void)
{
  return atomic_load_explicit (&plb_cl_has_entered, memory_order_acquire) ? &plb_cl_below : plb_cl_enter ();
}

/* Returns: (nullable): the layer's function of that @name */
void *plb_cl_find_hook (const char *name);
/* @name is a hook's. The driver is the first loaded library that has OpenCL, or else @library, if not NULL.
 * Returns: (nullable): what the hook calls */
void *plb_cl_find_below (const char *name, void *library);
/* Returns: whether @library is the driver, and only the program's handle keeps it loaded */
bool plb_cl_has_borrowed (const void *library);

/* Gives @value as a clGet…Info function does, whose last three parameters follow. */
cl_int plb_cl_answer (const void *value, size_t value_size, size_t size, void *out, size_t *out_size);

/* For a warning that each call could give. Returns: whether this capture has yet to see @latch */
static inline bool
plb_cl_is_first_in_capture (atomic_uint *latch)
{
  uint32_t capture = plb_report_get_capture ();

  return *latch != capture && atomic_exchange (latch, capture) != capture;
}
