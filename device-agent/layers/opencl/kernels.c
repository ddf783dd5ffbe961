/* The hooks that enqueue kernels. */

#include "layers/opencl/builds.h"
#include "layers/opencl/commands.h"

/* A query that fails would reach the program's error callback, so the buffer is ample. */
static void
name_after (PlbClCommand *command, cl_kernel kernel)
{
  char name[4096];
  size_t size = 0;

  if (plb_cl ()->clGetKernelInfo (kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, &size) != CL_SUCCESS)
    return;
  if (size < sizeof command->short_name)
    command->name = memcpy (command->short_name, name, size);
  else if ((command->long_name = strndup (name, PLB_REPORT_MAX_TEXT)) != NULL)
    command->name = command->long_name;
}

/* @sizes are the global size, the local size and the offset, of which any may be NULL. */
static cl_int
end_kernel (PlbClCall *call, cl_int status, cl_kernel kernel, cl_uint n_dimensions,
            const size_t *const sizes[3])
{
  PlbClCommand *command = plb_cl_accept (call, status);

  if (command != NULL)
    {
      name_after (command, kernel);
      plb_cl_note_kernel (kernel, command->queue->device);
      command->n_dimensions = n_dimensions <= 3 ? n_dimensions : 0;
      memset (command->sizes, 0, sizeof command->sizes);
      for (cl_uint j = 0; j < command->n_dimensions; j++)
        for (size_t i = 0; i < 3; i++)
          if (sizes[i] != NULL)
            command->sizes[i][j] = sizes[i][j];
    }
  return plb_cl_end (call, PLB_CL_KERNEL, status);
}

PLB_EXPORT cl_int
clEnqueueNDRangeKernel (cl_command_queue queue, cl_kernel kernel, cl_uint n_dimensions, const size_t *offset,
                        const size_t *global, const size_t *local, cl_uint n_waits, const cl_event *waits,
                        cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status = plb_cl ()->clEnqueueNDRangeKernel (queue, kernel, n_dimensions, offset, global, local,
                                                     n_waits, waits, call.event);

  return end_kernel (&call, status, kernel, n_dimensions, (const size_t *[]){ global, local, offset });
}

PLB_EXPORT cl_int
clEnqueueTask (cl_command_queue queue, cl_kernel kernel, cl_uint n_waits, const cl_event *waits,
               cl_event *event)
{
  static const size_t one = 1;
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status = plb_cl ()->clEnqueueTask (queue, kernel, n_waits, waits, call.event);

  return end_kernel (&call, status, kernel, 1, (const size_t *[]){ &one, &one, NULL });
}

PLB_EXPORT cl_int
clEnqueueNativeKernel (cl_command_queue queue, void (*function) (void *), void *arguments, size_t size,
                       cl_uint n_buffers, const cl_mem *buffers, const void **places, cl_uint n_waits,
                       const cl_event *waits, cl_event *event)
{
  PlbClCall call = plb_cl_begin (__func__, queue, CL_FALSE, event);
  cl_int status = plb_cl ()->clEnqueueNativeKernel (queue, function, arguments, size, n_buffers, buffers,
                                                    places, n_waits, waits, call.event);

  plb_cl_accept (&call, status);
  return plb_cl_end (&call, PLB_CL_KERNEL, status);
}

/* cl_khr_command_buffer: nothing in a buffer has an event, and the buffer's own need not span its work. Only
 * one platform's function can be stood in for, since the handles do not tell whose they are. */

typedef cl_int (*EnqueueBuffer) (cl_uint n_queues, cl_command_queue *queues, void *buffer, cl_uint n_waits,
                                 const cl_event *waits, cl_event *event);

static _Atomic (EnqueueBuffer) enqueue_buffer_below;

static cl_int
enqueue_buffer (cl_uint n_queues, cl_command_queue *queues, void *buffer, cl_uint n_waits,
                const cl_event *waits, cl_event *event)
{
  static atomic_uint warned;

  if (plb_report_poll () && plb_cl_is_first_in_capture (&warned))
    plb_report_warn ("opencl-command-buffer",
                     "The program runs OpenCL command buffers, whose kernels the driver does not time. They "
                     "are not shown.",
                     "Have it enqueue its kernels one by one.");
  return enqueue_buffer_below (n_queues, queues, buffer, n_waits, waits, event);
}

PLB_EXPORT void *
clGetExtensionFunctionAddressForPlatform (cl_platform_id platform, const char *name)
{
  void *found = plb_cl ()->clGetExtensionFunctionAddressForPlatform (platform, name);
  EnqueueBuffer none = NULL;

  if (found == NULL || strcmp (name, "clEnqueueCommandBufferKHR") != 0)
    return found;
  atomic_compare_exchange_strong (&enqueue_buffer_below, &none, (EnqueueBuffer) found);
  return enqueue_buffer_below == (EnqueueBuffer) found ? (void *) enqueue_buffer : found;
}
