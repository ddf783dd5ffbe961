/* cl-work SCENE: an OpenCL program whose work is known. */

#include "setup.h"

#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define N_THREADS 4

static void
print_times (cl_event event)
{
  printf ("times");
  for (cl_profiling_info what = CL_PROFILING_COMMAND_QUEUED; what <= CL_PROFILING_COMMAND_END; what++)
    {
      cl_ulong time;

      CHECK (clGetEventProfilingInfo (event, what, sizeof time, &time, NULL));
      printf (" %llu", (unsigned long long) time);
    }
  printf ("\n");
}

/* Four batches of ten blurs, whose times it prints, and on a second queue three others without events. */
static void
run_kernels (void)
{
  cl_command_queue timed = make_queue (CL_QUEUE_PROFILING_ENABLE);
  cl_command_queue plain = clCreateCommandQueueWithProperties (context, device, NULL, NULL);
  cl_kernel blur = make_kernel ("blur", 100);
  cl_kernel other = make_kernel (LONG_NAME, 0);
  cl_event events[40];

  for (size_t i = 0; i < 40; i++)
    {
      CHECK (clEnqueueNDRangeKernel (timed, blur, 2, (size_t[]){ 0, 2 }, (size_t[]){ 64, 30 },
                                     (size_t[]){ 8, 2 }, 0, NULL, &events[i]));
      if (i % 10 == 9)
        CHECK (clFinish (timed));
    }
  for (size_t i = 0; i < 3; i++)
    CHECK (clEnqueueTask (plain, other, 0, NULL, NULL));
  CHECK (clReleaseKernel (other));
  CHECK (clFinish (plain));
  for (size_t i = 0; i < 40; i++)
    print_times (events[i]);
}

/* Twenty commands are stuck for good before the five that run. */
static void
run_out_of_order (void)
{
  cl_command_queue queue = make_queue (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = clCreateUserEvent (context, NULL);
  cl_event events[5];

  for (size_t i = 0; i < 20; i++)
    CHECK (
        clEnqueueFillBuffer (queue, clCreateBuffer (context, 0, 8, NULL, NULL), "", 1, 0, 8, 1, &gate, NULL));
  for (size_t i = 0; i < 5; i++)
    run_one (queue, make_kernel ("blur", 0), NULL, &events[i]);
  CHECK (clWaitForEvents (5, events));
}

static void *
run_thread (void *shared)
{
  cl_command_queue own = make_queue (0);
  cl_kernel kernel = make_kernel ("blur", 0);

  for (size_t i = 0; i < 500; i++)
    {
      run_one (i % 2 == 0 ? own : shared, kernel, NULL, NULL);
      if (i % 50 == 48)
        CHECK (clFinish (own));
    }
  return NULL;
}

static void
run_threads (void)
{
  cl_command_queue shared = make_queue (0);
  pthread_t threads[N_THREADS];

  for (size_t i = 0; i < N_THREADS; i++)
    CHECK (pthread_create (&threads[i], NULL, run_thread, shared));
  for (size_t i = 0; i < N_THREADS; i++)
    CHECK (pthread_join (threads[i], NULL));
  CHECK (clFinish (shared));
}

static void
post (cl_event event, cl_int status, void *semaphore)
{
  sem_post (semaphore);
}

/* Seven kernels finish, and the program learns of it by no call. */
static void
run_unseen (void)
{
  cl_command_queue queue = make_queue (0);
  cl_event gate = clCreateUserEvent (context, NULL);
  cl_event last;
  static sem_t done;

  sem_init (&done, 0, 0);
  for (size_t i = 0; i < 7; i++)
    run_one (queue, make_kernel ("blur", 0), gate, &last);
  CHECK (clSetEventCallback (last, CL_COMPLETE, post, &done));
  CHECK (clSetUserEventStatus (gate, CL_COMPLETE));
  CHECK (clFlush (queue));
  CHECK (sem_wait (&done));
}

static void
run_and_linger (void)
{
  run_unseen ();
  fclose (fopen ("done", "w"));
  pause ();
}

static void
run_and_fork (void)
{
  int status = -1;

  run_unseen ();
  if (fork () == 0)
    exit (0);
  wait (&status);
  CHECK (status);
}

/* More commands wait at once than the layer has room for. */
static void
flood (void)
{
  cl_command_queue queue = make_queue (0);
  cl_event gate = clCreateUserEvent (context, NULL);
  cl_kernel kernel = make_kernel ("blur", 0);

  for (size_t i = 0; i < 65536 + 100; i++)
    run_one (queue, kernel, i == 0 ? gate : NULL, NULL);
  CHECK (clSetUserEventStatus (gate, CL_COMPLETE));
  CHECK (clFinish (queue));
}

/* 300 queues at once, and then 600 in turn. */
static void
make_many_queues (void)
{
  cl_kernel kernel = make_kernel ("blur", 0);
  cl_command_queue queues[300];

  for (size_t i = 0; i < 900; i++)
    {
      cl_command_queue queue = queues[i % 300] = make_queue (0);
      cl_command_queue_properties flags;

      CHECK (clGetCommandQueueInfo (queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
      CHECK ((cl_int) flags);
      run_one (queue, kernel, NULL, NULL);
      CHECK (clFinish (queue));
      for (size_t j = 0; i == 299 && j < 300; j++)
        CHECK (clReleaseCommandQueue (queues[j]));
      if (i >= 300)
        CHECK (clReleaseCommandQueue (queue));
    }
}

static void
build_more (void)
{
  const char *sources[] = { "kernel void broken (", "kernel void idle (void) {}" };
  cl_program part = clCreateProgramWithSource (context, 1, &sources[1], NULL, NULL);
  cl_int status;

  clBuildProgram (clCreateProgramWithSource (context, 1, &sources[0], NULL, NULL), 0, NULL, NULL, NULL, NULL);
  CHECK (clCompileProgram (part, 0, NULL, "-DPART", 0, NULL, NULL, NULL, NULL));
  clLinkProgram (context, 0, NULL, NULL, 1, &part, NULL, NULL, &status);
  CHECK (status);
}

/* Headers disagree about this provisional extension, so its functions are declared here. */
#define EXTENSION(name, type, ...)                                                                           \
  ((type (*) (__VA_ARGS__)) clGetExtensionFunctionAddressForPlatform (platform, name))

static void
do_nothing (void *unused)
{
}

static void
run_others (void)
{
  cl_command_queue queue = make_queue (0);
  void *buffer = EXTENSION ("clCreateCommandBufferKHR", void *, cl_uint, void *, void *, void *) (1, &queue,
                                                                                                  NULL, NULL);

  CHECK (EXTENSION ("clFinalizeCommandBufferKHR", cl_int, void *) (buffer));
  CHECK (EXTENSION ("clEnqueueCommandBufferKHR", cl_int, cl_uint, void *, void *, cl_uint, void *,
                    void *) (0, NULL, buffer, 0, NULL, NULL));
  CHECK (clEnqueueNativeKernel (queue, do_nothing, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
  CHECK (clFinish (queue));
}

/* Blurs on a queue with profiling, and the other kernel on one without. */
static void
run_for_ever (void)
{
  cl_command_queue queues[] = { make_queue (CL_QUEUE_PROFILING_ENABLE), make_queue (0) };
  cl_kernel kernels[] = { make_kernel ("blur", 0), make_kernel (LONG_NAME, 0) };

  printf ("ready\n");
  for (size_t i = 0;; i = !i)
    {
      run_one (queues[i], kernels[i], NULL, NULL);
      CHECK (clFinish (queues[i]));
      usleep (10000);
    }
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (void);
  } scenes[] = {
    { "kernels", run_kernels },           { "transfers", do_transfers }, { "secrets", show_secrets },
    { "out-of-order", run_out_of_order }, { "threads", run_threads },    { "unseen", run_unseen },
    { "linger", run_and_linger },         { "fork", run_and_fork },      { "flood", flood },
    { "queues", make_many_queues },       { "builds", build_more },      { "others", run_others },
    { "for-ever", run_for_ever },
  };

  if (argc == 2 && strcmp (argv[1], "one-call") == 0)
    _exit (clGetPlatformIDs (1, &platform, NULL));

  for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++)
    if (strcmp (argv[1], scenes[i].name) == 0)
      {
        set_up ();
        scenes[i].run ();
        return 0;
      }
  return 2;
}
