/* Finding the device's own OpenCL driver, and its devices. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdbool.h>

#define PLB_MAX_CL_DEVICES 64

/* All of these are in OpenCL 1.0. */
#define PLB_CL_CALLS(X)                                                                                      \
  X (GetPlatformIDs)                                                                                         \
  X (GetPlatformInfo)                                                                                        \
  X (GetDeviceIDs)                                                                                           \
  X (GetDeviceInfo)                                                                                          \
  X (CreateContext)                                                                                          \
  X (CreateProgramWithSource)                                                                                \
  X (BuildProgram)                                                                                           \
  X (GetProgramBuildInfo)                                                                                    \
  X (GetProgramInfo)                                                                                         \
  X (CreateKernelsInProgram)                                                                                 \
  X (CreateKernel)                                                                                           \
  X (GetKernelInfo)                                                                                          \
  X (GetKernelWorkGroupInfo)

typedef struct
{
#define PLB_CL_MEMBER(name) __typeof__ (cl##name) *name;
  PLB_CL_CALLS (PLB_CL_MEMBER)
  PLB_CL_MEMBER (GetKernelArgInfo) /* NULL before OpenCL 1.2 */

  unsigned n_devices;
  cl_device_id devices[PLB_MAX_CL_DEVICES];
  cl_platform_id platforms[PLB_MAX_CL_DEVICES]; /* each device's */
} PlbDriver;

/* Loads @path, or with NULL the first of the usual libraries that has a device, and answers with what it
 * finds. Returns: whether there is a device */
bool plb_driver_find (PlbDriver *self, const char *path);

/* Calls one of OpenCL's getters with its leading arguments. Returns: (nullable): the text, to be freed */
#define PLB_CL_TEXT(getter, ...)                                                                             \
  __extension__({                                                                                            \
    size_t size_ = 0;                                                                                        \
    char *text_ = (getter) (__VA_ARGS__, 0, NULL, &size_) == CL_SUCCESS ? calloc (size_ + 1, 1) : NULL;      \
    if (text_ != NULL && size_ > 0)                                                                          \
      (getter) (__VA_ARGS__, size_, text_, NULL);                                                            \
    text_;                                                                                                   \
  })
