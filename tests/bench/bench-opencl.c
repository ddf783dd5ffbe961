/* bench-opencl ROUNDS: for bench_opencl.py, which runs it under a capture. Each round does the same work in
 * three ways: straight to the driver; straight to the driver, with the calls that any layer must add; and
 * through the layer. It prints a line of those three costs, in nanoseconds for each kernel. */

#include "programs/opencl/setup.h"

#include <time.h>

#define BATCH 100

typedef enum
{
  BARE,
  BY_HAND,
  LAYERED,
  N_WAYS,
} Way;

static const cl_icd_dispatch *driver;
static cl_command_queue queues[N_WAYS];

static double
read_clock (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return (double) now.tv_sec * 1e9 + (double) now.tv_nsec;
}

static void
read_by_hand (cl_event event)
{
  cl_int status;
  cl_ulong time;

  driver->clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  for (cl_profiling_info what = CL_PROFILING_COMMAND_QUEUED; what <= CL_PROFILING_COMMAND_END; what++)
    driver->clGetEventProfilingInfo (event, what, sizeof time, &time, NULL);
  driver->clReleaseEvent (event);
}

/* With @is_gated the device waits until all are enqueued, so that its threads do not disturb this one. */
static void
run_batch (Way way, cl_kernel kernel, size_t count, bool is_gated)
{
  __typeof__ (&clEnqueueNDRangeKernel) enqueue
      = way == LAYERED ? clEnqueueNDRangeKernel : driver->clEnqueueNDRangeKernel;
  cl_event gate = is_gated ? clCreateUserEvent (context, NULL) : NULL;
  cl_event events[BATCH];
  size_t one = 1;
  char name[64];

  for (size_t i = 0; i < count; i++)
    {
      cl_uint n_waits = is_gated && i == 0;

      CHECK (enqueue (queues[way], kernel, 1, NULL, &one, &one, n_waits, n_waits > 0 ? &gate : NULL,
                      way == BY_HAND ? &events[i] : NULL));
      if (way == BY_HAND)
        driver->clGetKernelInfo (kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    }
  if (is_gated)
    CHECK (clSetUserEventStatus (gate, CL_COMPLETE) | clReleaseEvent (gate));
  CHECK ((way == LAYERED ? clFinish : driver->clFinish) (queues[way]));
  for (size_t i = 0; way == BY_HAND && i < count; i++)
    read_by_hand (events[i]);
}

static void
measure (const char *what, int n_rounds, cl_int n_turns, size_t count, clockid_t clock)
{
  cl_kernel kernel = make_kernel ("blur", n_turns);

  for (int round = 0; round < n_rounds; round++)
    {
      double costs[N_WAYS];

      for (int i = 0; i < N_WAYS; i++)
        {
          Way way = (Way) ((i + round) % N_WAYS);
          double began = read_clock (clock);

          run_batch (way, kernel, count, clock == CLOCK_THREAD_CPUTIME_ID);
          costs[way] = (read_clock (clock) - began) / (double) count;
        }
      printf ("%s %.0f %.0f %.0f\n", what, costs[BARE], costs[BY_HAND], costs[LAYERED]);
    }
}

int
main (int argc, char **argv)
{
  int n_rounds = argc > 1 ? atoi (argv[1]) : 1;

  set_up ();
  driver = *(const cl_icd_dispatch **) platform;
  queues[BARE] = driver->clCreateCommandQueue (context, device, 0, NULL);
  queues[BY_HAND] = driver->clCreateCommandQueue (context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
  queues[LAYERED] = make_queue (0);

  measure ("call", n_rounds, 0, BATCH, CLOCK_THREAD_CPUTIME_ID);
  measure ("empty", n_rounds, 0, BATCH, CLOCK_MONOTONIC);
  measure ("short", n_rounds, 50000, 10, CLOCK_MONOTONIC);
  measure ("long", n_rounds, 500000, 1, CLOCK_MONOTONIC);
  return 0;
}
