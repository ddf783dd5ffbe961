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
      for (size_t i = 0; i < 3; i++)
        for (cl_uint j = 0; sizes[i] != NULL && j < command->n_dimensions; j++)
          command->sizes[i][j] = sizes[i][j];
    }
  return plb_cl_end (call, PLB_CL_KERNEL, status);
}

static cl_int
end_unnamed (PlbClCall *call, cl_int status)
{
  plb_cl_accept (call, status);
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

  return end_unnamed (&call, plb_cl ()->clEnqueueNativeKernel (queue, function, arguments, size, n_buffers,
                                                               buffers, places, n_waits, waits, call.event));
}

/* cl_khr_command_buffer: the driver times a whole buffer, and nothing in it. Only one platform's function can
 * be stood in for, since the handles do not tell whose they are. */

typedef cl_int (*EnqueueBuffer) (cl_uint n_queues, cl_command_queue *queues, void *buffer, cl_uint n_waits,
                                 const cl_event *waits, cl_event *event);
typedef cl_int (*GetBufferInfo) (void *buffer, cl_uint what, size_t size, void *out, size_t *out_size);

static _Atomic (EnqueueBuffer) enqueue_buffer_below;
static _Atomic (GetBufferInfo) get_buffer_info;

static cl_int
enqueue_buffer (cl_uint n_queues, cl_command_queue *queues, void *buffer, cl_uint n_waits,
                const cl_event *waits, cl_event *event)
{
  cl_command_queue own[16] = { NULL };
  PlbClCall call;

  if (n_queues > 0 && queues != NULL)
    own[0] = queues[0];
  else if (buffer != NULL && plb_report_poll ())
    get_buffer_info (buffer, CL_COMMAND_BUFFER_QUEUES_KHR, sizeof own, own, NULL);

  call = plb_cl_begin ("clEnqueueCommandBufferKHR", own[0], CL_FALSE, event);
  return end_unnamed (&call, enqueue_buffer_below (n_queues, queues, buffer, n_waits, waits, call.event));
}

PLB_EXPORT void *
clGetExtensionFunctionAddressForPlatform (cl_platform_id platform, const char *name)
{
  void *found = plb_cl ()->clGetExtensionFunctionAddressForPlatform (platform, name);
  EnqueueBuffer first = NULL;
  void *get_info;

  if (found == NULL || strcmp (name, "clEnqueueCommandBufferKHR") != 0)
    return found;
  get_info = plb_cl ()->clGetExtensionFunctionAddressForPlatform (platform, "clGetCommandBufferInfoKHR");
  if (get_info == NULL
      || (!atomic_compare_exchange_strong (&enqueue_buffer_below, &first, (EnqueueBuffer) found)
          && first != (EnqueueBuffer) found))
    return found;
  get_buffer_info = (GetBufferInfo) get_info;
  return (void *) enqueue_buffer;
}
