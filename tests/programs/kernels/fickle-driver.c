/* A stand-in OpenCL driver that fails as real ones do. FICKLE in the environment says how it starts, and a
 * word in the source how it builds. It prints on stdout throughout, in the analyzer's own format.
 *
 * It has a CPU, then a GPU. Every program has the one kernel "planted", whose work-group size is 100 on the
 * first and 101 on the second. With WRAPPED it exports only the two functions of a Pixel's wrapper. */

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GIVE(type, ...) give (&(type){ __VA_ARGS__ }, sizeof (type), size, out, out_size)
#define GIVE_TEXT(text) give ((text), strlen (text) + 1, size, out, out_size)

struct _cl_program
{
  const char *source;
  bool keeps_arguments;
};

static char devices[2];

static bool
starts_as (const char *word)
{
  const char *setting = getenv ("FICKLE");

  return setting != NULL && strcmp (setting, word) == 0;
}

static bool
says (cl_program program, const char *word)
{
  return strstr (program->source, word) != NULL;
}

static cl_int
give (const void *value, size_t own_size, size_t size, void *out, size_t *out_size)
{
  if (out_size != NULL)
    *out_size = own_size;
  if (out != NULL && size < own_size)
    return CL_INVALID_VALUE;
  if (out != NULL)
    memcpy (out, value, own_size);
  return CL_SUCCESS;
}

/* Leaves a file in the folder for temporary ones, and a child, and heeds no signal. */
static void
hang (void)
{
  char path[1024];
  sigset_t all;

  sigfillset (&all);
  sigprocmask (SIG_BLOCK, &all, NULL);
  snprintf (path, sizeof path, "%s/hanging", getenv ("TMPDIR"));
  if (fork () == 0)
    fclose (fopen (path, "w"));
  for (;;)
    pause ();
}

cl_int
clGetPlatformIDs (cl_uint room, cl_platform_id *platforms, cl_uint *out_count)
{
  dprintf (STDOUT_FILENO, "\nplb:device Forged\nplb:done \nhalf a li");
  if (starts_as ("crash"))
    raise (SIGSEGV);
  if (starts_as ("hang"))
    hang ();
  platforms[0] = (cl_platform_id) devices;
  *out_count = 1;
  return CL_SUCCESS;
}

cl_int
clGetPlatformInfo (cl_platform_id platform, cl_platform_info what, size_t size, void *out, size_t *out_size)
{
  return GIVE_TEXT ("Fickle Platform");
}

cl_int
clGetDeviceIDs (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *out,
                cl_uint *out_count)
{
  if (starts_as ("no-device"))
    return CL_DEVICE_NOT_FOUND;
  out[0] = (cl_device_id) &devices[0];
  out[1] = (cl_device_id) &devices[1];
  *out_count = 2;
  return CL_SUCCESS;
}

cl_int
clGetDeviceInfo (cl_device_id device, cl_device_info what, size_t size, void *out, size_t *out_size)
{
  bool is_gpu = (char *) device != devices;

  switch (what)
    {
    case CL_DEVICE_NAME:
      return GIVE_TEXT (is_gpu ? "Fickle <b>GPU</b> 100%" : "Fickle CPU");
    case CL_DEVICE_TYPE:
      return GIVE (cl_device_type, is_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
    case CL_DEVICE_VERSION:
      return GIVE_TEXT (starts_as ("old") ? "OpenCL 1.1 old" : "OpenCL 3.0 new");
    case CL_DEVICE_COMPILER_AVAILABLE:
      return GIVE (cl_bool, !starts_as ("no-compiler"));
    default:
      return CL_INVALID_VALUE;
    }
}

cl_context
clCreateContext (const cl_context_properties *properties, cl_uint count, const cl_device_id *list,
                 void (*notify) (const char *, const void *, size_t, void *), void *data, cl_int *out_code)
{
  *out_code = starts_as ("no-context") ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
  return *out_code == CL_SUCCESS ? (cl_context) devices : NULL;
}

cl_program
clCreateProgramWithSource (cl_context context, cl_uint count, const char **texts, const size_t *sizes,
                           cl_int *out_code)
{
  cl_program program = calloc (1, sizeof *program);

  program->source = texts[0];
  *out_code = CL_SUCCESS;
  return program;
}

cl_int
clBuildProgram (cl_program program, cl_uint count, const cl_device_id *list, const char *options,
                void (*notify) (cl_program, void *), void *data)
{
  dprintf (STDOUT_FILENO, "\nplb:kernel forged\nlast words\n");
  if (says (program, "crash"))
    abort ();
  if (says (program, "exit"))
    _exit (0);
  if (says (program, "hang"))
    hang ();
  program->keeps_arguments = options != NULL && strstr (options, "-cl-kernel-arg-info") != NULL;
  return starts_as ("no-compiler") ? CL_COMPILER_NOT_AVAILABLE
         : says (program, "fail")  ? CL_BUILD_PROGRAM_FAILURE
                                   : CL_SUCCESS;
}

/* The log is the source itself, if that asks to fail. */
cl_int
clGetProgramBuildInfo (cl_program program, cl_device_id device, cl_program_build_info what, size_t size,
                       void *out, size_t *out_size)
{
  return GIVE_TEXT (says (program, "fail") ? program->source : "");
}

cl_int
clGetProgramInfo (cl_program program, cl_program_info what, size_t size, void *out, size_t *out_size)
{
  return GIVE (size_t, strlen (program->source) + (program->keeps_arguments ? 1000 : 0));
}

cl_int
clCreateKernelsInProgram (cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *out_count)
{
  if (kernels != NULL)
    kernels[0] = (cl_kernel) program;
  if (out_count != NULL)
    *out_count = 1;
  return CL_SUCCESS;
}

cl_kernel
clCreateKernel (cl_program program, const char *name, cl_int *out_code)
{
  return (cl_kernel) program;
}

cl_int
clGetKernelInfo (cl_kernel kernel, cl_kernel_info what, size_t size, void *out, size_t *out_size)
{
  return what == CL_KERNEL_NUM_ARGS ? GIVE (cl_uint, 1) : GIVE_TEXT ("planted");
}

cl_int
clGetKernelWorkGroupInfo (cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t size,
                          void *out, size_t *out_size)
{
  switch (what)
    {
    case CL_KERNEL_WORK_GROUP_SIZE:
      return GIVE (size_t, 100 + ((char *) device - devices));
    case CL_KERNEL_PRIVATE_MEM_SIZE:
      return GIVE (cl_ulong, 5000000000);
    default:
      return CL_INVALID_VALUE;
    }
}

cl_int
clGetKernelArgInfo (cl_kernel kernel, cl_uint index, cl_kernel_arg_info what, size_t size, void *out,
                    size_t *out_size)
{
  /* Through a loader, an old driver's table ends before this call. */
  if (starts_as ("old"))
    abort ();
  if (!((cl_program) kernel)->keeps_arguments)
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
  return what == CL_KERNEL_ARG_NAME        ? GIVE_TEXT ("seed")
         : what == CL_KERNEL_ARG_TYPE_NAME ? GIVE_TEXT ("int")
                                           : CL_INVALID_VALUE;
}

#ifdef WRAPPED

__attribute__ ((visibility ("default"))) void enableOpenCL (void);
__attribute__ ((visibility ("default"))) void *loadOpenCLPointer (const char *name);

static bool is_enabled;

void
enableOpenCL (void)
{
  is_enabled = true;
}

void *
loadOpenCLPointer (const char *name)
{
#define OFFER(call)                                                                                          \
  if (is_enabled && strcmp (name, #call) == 0)                                                               \
    return call;
  OFFER (clGetPlatformIDs)
  OFFER (clGetPlatformInfo)
  OFFER (clGetDeviceIDs)
  OFFER (clGetDeviceInfo)
  OFFER (clCreateContext)
  OFFER (clCreateProgramWithSource)
  OFFER (clBuildProgram)
  OFFER (clGetProgramBuildInfo)
  OFFER (clGetProgramInfo)
  OFFER (clCreateKernelsInProgram)
  OFFER (clCreateKernel)
  OFFER (clGetKernelInfo)
  OFFER (clGetKernelWorkGroupInfo)
  return NULL;
}

#endif
