/* A stand-in for a vendor's libOpenCL.so: a driver with no loader, and so no layers. PoCL does its work.
 *
 * STAND_IN_QUIRK may be:
 *   far      its clock is centuries from the CPU's, and 0.1% fast
 *   terse    the same, and it leaves the queued and submitted times at zero
 *   stopped  it leaves all times at zero
 *   failing  every command ends with an error
 */

#include "setup.h"

#include <dlfcn.h>
#include <string.h>

static const cl_icd_dispatch *pocl;

/* No function here takes floating point, and a callee ignores the words that it does not need. */
#define WORDS(type) type a, type b, type c, type d, type e, type f, type g, type h, type i
#define FORWARD(name)                                                                                        \
  void *forward_##name (WORDS (void *)) __asm__(#name);                                                      \
  void *forward_##name (WORDS (void *))                                                                      \
  {                                                                                                          \
    return ((void *(*) (WORDS (void *))) (void *) pocl->name) (WORDS ());                                    \
  }

/* clang-format off */
FORWARD (clBuildProgram)
FORWARD (clCreateBuffer)
FORWARD (clCreateCommandQueue)
FORWARD (clCreateCommandQueueWithProperties)
FORWARD (clCreateContext)
FORWARD (clCreateKernel)
FORWARD (clCreateProgramWithSource)
FORWARD (clCreateUserEvent)
FORWARD (clEnqueueFillBuffer)
FORWARD (clEnqueueNDRangeKernel)
FORWARD (clFinish)
FORWARD (clGetCommandQueueInfo)
FORWARD (clGetDeviceIDs)
FORWARD (clGetDeviceInfo)
FORWARD (clGetKernelInfo)
FORWARD (clGetProgramInfo)
FORWARD (clReleaseEvent)
FORWARD (clReleaseKernel)
FORWARD (clRetainEvent)
FORWARD (clSetKernelArg)

/* Stands for the functions that only a vendor has. */
void vendors_own (void) __asm__("clImportMemoryARM");
void vendors_own (void) {}
/* clang-format on */

cl_int
clGetPlatformIDs (cl_uint n_entries, cl_platform_id *platforms, cl_uint *out_count)
{
  void *(*find) (const char *) = dlsym (dlopen ("libpocl.so.2", RTLD_NOW), "clGetExtensionFunctionAddress");
  cl_int status
      = ((clIcdGetPlatformIDsKHR_fn) find ("clIcdGetPlatformIDsKHR")) (n_entries, platforms, out_count);

  pocl = *(const cl_icd_dispatch **) platforms[0];
  return status;
}

/* As in a driver whose own calls go through the dynamic linker, and so through a preloaded layer. */
cl_int
clEnqueueTask (cl_command_queue queue, cl_kernel kernel, cl_uint n_waits, const cl_event *waits,
               cl_event *event)
{
  size_t one = 1;

  return clEnqueueNDRangeKernel (queue, kernel, 1, NULL, &one, &one, n_waits, waits, event);
}

static bool
has_quirk (const char *name)
{
  const char *quirk = getenv ("STAND_IN_QUIRK");

  return quirk != NULL && strcmp (quirk, name) == 0;
}

cl_int
clGetEventInfo (cl_event event, cl_event_info what, size_t size, void *out, size_t *out_size)
{
  cl_int status = pocl->clGetEventInfo (event, what, size, out, out_size);

  if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && *(cl_int *) out == CL_COMPLETE && has_quirk ("failing"))
    *(cl_int *) out = CL_OUT_OF_RESOURCES;
  return status;
}

cl_int
clGetEventProfilingInfo (cl_event event, cl_profiling_info what, size_t size, void *out, size_t *out_size)
{
  cl_int status = pocl->clGetEventProfilingInfo (event, what, size, out, out_size);
  cl_ulong *time = out;

  if (has_quirk ("far") || has_quirk ("terse"))
    *time += *time / 1000 + 0xC000000000000000;
  if (has_quirk ("stopped") || (has_quirk ("terse") && what < CL_PROFILING_COMMAND_START))
    *time = 0;
  return status;
}
