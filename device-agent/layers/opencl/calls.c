/* The hooks for a program's first call, and for those that wait for work or let go of it. */

#include "layers/opencl/slices.h"

PLB_EXPORT cl_int
clGetPlatformIDs (cl_uint n_entries, cl_platform_id *platforms, cl_uint *out_count)
{
  return plb_cl ()->clGetPlatformIDs (n_entries, platforms, out_count);
}

PLB_EXPORT cl_int
clGetDeviceIDs (cl_platform_id platform, cl_device_type type, cl_uint n_entries, cl_device_id *devices,
                cl_uint *out_count)
{
  return plb_cl ()->clGetDeviceIDs (platform, type, n_entries, devices, out_count);
}

PLB_EXPORT cl_context
clCreateContextFromType (const cl_context_properties *properties, cl_device_type type,
                         void (*notify) (const char *, const void *, size_t, void *), void *data,
                         cl_int *out_error)
{
  return plb_cl ()->clCreateContextFromType (properties, type, notify, data, out_error);
}

static PlbClCall
begin_waiting (const char *name)
{
  plb_cl ();
  return (PlbClCall){ .name = name,
                      .is_blocking = true,
                      .called_ns = plb_report_poll () ? plb_report_now () : 0 };
}

static cl_int
end_waiting (const PlbClCall *call, cl_int status)
{
  plb_cl_collect ();
  if (call->called_ns != 0)
    plb_cl_report_call (call, 0, status);
  return status;
}

PLB_EXPORT cl_int
clFinish (cl_command_queue queue)
{
  PlbClCall call = begin_waiting (__func__);

  return end_waiting (&call, plb_cl ()->clFinish (queue));
}

PLB_EXPORT cl_int
clWaitForEvents (cl_uint n_events, const cl_event *events)
{
  PlbClCall call = begin_waiting (__func__);

  return end_waiting (&call, plb_cl ()->clWaitForEvents (n_events, events));
}

PLB_EXPORT cl_int
clGetEventInfo (cl_event event, cl_event_info what, size_t size, void *out, size_t *out_size)
{
  cl_int status;

  if (what == CL_EVENT_REFERENCE_COUNT)
    return plb_cl_count_references (event, size, out, out_size);

  /* A program that polls may never wait. */
  status = plb_cl ()->clGetEventInfo (event, what, size, out, out_size);
  if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && status == CL_SUCCESS && out != NULL
      && *(cl_int *) out == CL_COMPLETE)
    plb_cl_collect ();
  return status;
}

PLB_EXPORT cl_int
clReleaseContext (cl_context context)
{
  /* The layer's events would keep the context alive. */
  plb_cl_collect ();
  return plb_cl ()->clReleaseContext (context);
}
