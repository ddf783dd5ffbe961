#include "setup.h"

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_program program;
cl_mem values;

static const char *source = "void work (global int *values, int n) {\n"
                            "  uint x = 1;\n"
                            "  while (n-- > 0) x = (x ^ (x >> 7)) * 69069;\n"
                            "  values[get_global_id (1) * 64 + get_global_id (0)] += STEP * (x != 0);\n"
                            "}\n"
                            "kernel void blur (global int *values, int n) { work (values, n); }\n"
                            "kernel void " LONG_NAME " (global int *values, int n) { work (values, n); }\n";

void
check (cl_int status, const char *what)
{
  if (status == CL_SUCCESS)
    return;
  fprintf (stderr, "%s gave %d\n", what, status);
  exit (1);
}

void
set_up (void)
{
  static cl_int zeros[N_VALUES];
  cl_int status;

  setvbuf (stdout, NULL, _IOLBF, 0);
  CHECK (clGetPlatformIDs (1, &platform, NULL));
  CHECK (clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext (NULL, 1, &device, NULL, NULL, &status);
  CHECK (status);
  program = clCreateProgramWithSource (context, 1, &source, NULL, &status);
  CHECK (status);
  CHECK (clBuildProgram (program, 0, NULL, "-DSTEP=1", NULL, NULL));
  values = clCreateBuffer (context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, &status);
  CHECK (status);
}

cl_command_queue
make_queue (cl_command_queue_properties flags)
{
  cl_int status;
  cl_command_queue queue = clCreateCommandQueue (context, device, flags, &status);

  CHECK (status);
  return queue;
}

cl_kernel
make_kernel (const char *name, cl_int n_turns)
{
  cl_int status;
  cl_kernel kernel = clCreateKernel (program, name, &status);

  CHECK (status);
  CHECK (clSetKernelArg (kernel, 0, sizeof values, &values));
  CHECK (clSetKernelArg (kernel, 1, sizeof n_turns, &n_turns));
  return kernel;
}

void
run_one (cl_command_queue queue, cl_kernel kernel, cl_event gate, cl_event *out_event)
{
  size_t one = 1;

  CHECK (clEnqueueNDRangeKernel (queue, kernel, 1, NULL, &one, &one, gate != NULL,
                                 gate != NULL ? &gate : NULL, out_event));
}
