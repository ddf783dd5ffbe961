/* Prints all that a layer might let slip. It must be the same with one and without. */

#include "setup.h"

static void
show_queue (cl_command_queue queue)
{
  cl_queue_properties list[8] = { 0 };
  cl_command_queue_properties flags = 0;
  size_t size = 99;

  CHECK (clGetCommandQueueInfo (queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
  CHECK (clGetCommandQueueInfo (queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size));
  printf ("flags %d, list of %zu: %d %d %d, ", (int) flags, size, (int) list[0], (int) list[1],
          (int) list[2]);
  printf ("in one byte %d\n", clGetCommandQueueInfo (queue, CL_QUEUE_PROPERTIES_ARRAY, 1, list, NULL));
}

static void
show_event (cl_command_queue queue, cl_kernel kernel)
{
  cl_event gate = clCreateUserEvent (context, NULL);
  cl_event event;
  cl_uint count;
  cl_ulong time;

  run_one (queue, kernel, gate, &event);
  CHECK (clGetEventInfo (event, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, NULL));
  CHECK (clSetUserEventStatus (gate, CL_COMPLETE));
  CHECK (clFinish (queue));
  printf ("references %u, times %d, ", count,
          clGetEventProfilingInfo (event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
  CHECK (clReleaseCommandQueue (queue));
  printf ("after the queue %d\n",
          clGetEventProfilingInfo (event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
  CHECK (clReleaseEvent (event));
  CHECK (clReleaseEvent (gate));
}

static void
show_errors (cl_kernel kernel)
{
  const cl_queue_properties unknown[] = { 0x7777, 1, 0 };
  cl_command_queue queue = make_queue (0);
  cl_event untouched = (cl_event) &queue;
  cl_int status = 0;
  cl_int value;
  size_t one = 1;

  printf ("errors %d", clEnqueueNDRangeKernel (NULL, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
  printf (" %d", clEnqueueNDRangeKernel (queue, kernel, 0, NULL, &one, NULL, 0, NULL, &untouched));
  printf (" %d", clEnqueueReadBufferRect (queue, values, CL_TRUE, NULL, NULL, NULL, 0, 0, 0, 0, &value, 0,
                                          NULL, NULL));
  printf (" %d", clEnqueueMapBuffer (queue, values, CL_TRUE, CL_MAP_READ, 0, 1 << 30, 0, NULL, NULL, &status)
                     != NULL);
  printf (" %d %d", status, clBuildProgram (NULL, 0, NULL, NULL, NULL, NULL));
  printf (" %d", clCreateCommandQueueWithProperties (context, device, unknown, &status) != NULL);
  printf (" %d, event untouched %d\n", status, untouched == (cl_event) &queue);
  CHECK (clEnqueueReadBuffer (queue, values, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
  printf ("value %d\n", value);
}

void
show_secrets (void)
{
  const cl_queue_properties *lists[] = {
    NULL,
    (const cl_queue_properties[]){ 0 },
    (const cl_queue_properties[]){ CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0 },
    (const cl_queue_properties[]){ CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0 },
  };
  cl_kernel kernel = make_kernel ("blur", 0);

  for (size_t i = 0; i < 6; i++)
    {
      cl_command_queue queue = i < 4 ? clCreateCommandQueueWithProperties (context, device, lists[i], NULL)
                                     : make_queue (i == 4 ? 0 : CL_QUEUE_PROFILING_ENABLE);

      show_queue (queue);
      show_event (queue, kernel);
    }
  show_errors (kernel);
}
