#include "layers/opencl/queues.h"

#include "layers/opencl/commands.h"

pthread_mutex_t plb_cl_lock = PTHREAD_MUTEX_INITIALIZER;

static PlbClQueue *queues[PLB_CL_MAX_QUEUES];
static _Atomic (cl_command_queue) handles[PLB_CL_MAX_QUEUES];
static atomic_size_t n_queues;

PlbClQueue *
plb_cl_queue_get (size_t index)
{
  return index < n_queues ? queues[index] : NULL;
}

static size_t
find_index (cl_command_queue handle)
{
  size_t count = n_queues;

  for (size_t i = 0; handle != NULL && i < count; i++)
    if (handles[i] == handle)
      return i;
  return PLB_CL_MAX_QUEUES;
}

static PlbClQueue *
find (cl_command_queue handle)
{
  return plb_cl_queue_get (find_index (handle));
}

/* Returns: an unused place, else that of the released queue whose turn it is, else PLB_CL_MAX_QUEUES */
static size_t
find_room (void)
{
  static size_t turn;

  if (n_queues < PLB_CL_MAX_QUEUES)
    return n_queues;
  for (size_t i = 0; i < PLB_CL_MAX_QUEUES; i++)
    {
      size_t index = turn++ % PLB_CL_MAX_QUEUES;

      if (queues[index]->n_references <= 0 && queues[index]->n_commands == 0)
        return index;
    }
  return PLB_CL_MAX_QUEUES;
}

static void
name_track (PlbClQueue *self, const char *device_name)
{
  static unsigned n_tracks;
  char label[sizeof self->track.label];

  snprintf (label, sizeof label, "OpenCL queue %u (%.70s%s)", n_tracks++, device_name,
            self->is_out_of_order ? ", out of order" : "");
  plb_report_track_init (&self->track, label);
}

/* A queue that takes the place of a like one takes its track too, so that a program with a queue for each job
 * does not get a track for each. */
static PlbClQueue *
place (cl_command_queue handle, cl_device_id device, const char *device_name, cl_bitfield flags)
{
  bool is_out_of_order = (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  size_t index = find_index (handle);
  PlbClQueue *self;

  if (index == PLB_CL_MAX_QUEUES && (index = find_room ()) == PLB_CL_MAX_QUEUES)
    return NULL;
  if (queues[index] == NULL && (queues[index] = calloc (1, sizeof *self)) == NULL)
    return NULL;

  self = queues[index];
  if (self->device != device || self->is_out_of_order != is_out_of_order)
    {
      self->device = device;
      self->is_out_of_order = is_out_of_order;
      name_track (self, device_name);
    }
  self->is_profiled = (flags & CL_QUEUE_PROFILING_ENABLE) != 0;
  self->is_forced = false;
  self->asked_size = -1;
  self->n_references = 1;
  handles[index] = handle;
  if (index == n_queues)
    n_queues++;
  return self;
}

/* Returns: (nullable): the queue, as the driver describes it */
static PlbClQueue *
add (cl_command_queue handle)
{
  static atomic_uint warned;
  const cl_icd_dispatch *cl = plb_cl ();
  char device_name[256] = "";
  cl_device_id device;
  cl_bitfield flags;
  PlbClQueue *self;

  if (handle == NULL
      || cl->clGetCommandQueueInfo (handle, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL) != CL_SUCCESS
      || cl->clGetCommandQueueInfo (handle, CL_QUEUE_DEVICE, sizeof device, &device, NULL) != CL_SUCCESS)
    return NULL;
  cl->clGetDeviceInfo (device, CL_DEVICE_NAME, sizeof device_name - 1, device_name, NULL);

  plb_cl_watch_process ();
  pthread_mutex_lock (&plb_cl_lock);
  self = place (handle, device, device_name, flags);
  pthread_mutex_unlock (&plb_cl_lock);

  if (self == NULL && plb_cl_is_first_in_capture (&warned))
    plb_report_warn (
        "opencl-too-many-queues",
        "The program has more than 256 OpenCL queues at once. The work of the others is not shown.",
        "Release the queues that are no longer used.");
  return self;
}

PlbClQueue *
plb_cl_queue_find_profiled (cl_command_queue handle)
{
  static atomic_uint warned;
  PlbClQueue *self = find (handle);

  if (self == NULL || self->n_references <= 0)
    self = add (handle);
  if (self == NULL || self->is_profiled)
    return self;

  if (plb_cl_is_first_in_capture (&warned))
    plb_report_warn (
        "opencl-queue-not-profiled",
        "An OpenCL queue has profiling off, so its work is not shown. It was made before the capture "
        "began, or through an extension.",
        "Start the program with PLUMBLINE_WAIT=1, or make the queue with CL_QUEUE_PROFILING_ENABLE.");
  return NULL;
}

/* Making queues */

static bool
should_force (cl_bitfield flags)
{
  plb_cl ();
  return (flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) == 0 && plb_report_poll ();
}

/* Returns: (nullable): the queue; one that could not be hidden is released, and has to be made as was asked
 */
static PlbClQueue *
add_forced (cl_command_queue handle)
{
  PlbClQueue *self = add (handle);

  if (self != NULL)
    self->is_forced = true;
  else if (handle != NULL)
    plb_cl ()->clReleaseCommandQueue (handle);
  return self;
}

static cl_command_queue
add_plain (cl_command_queue handle)
{
  /* Even with no capture, a released queue's record must not pass to a new one with the same handle. */
  if (plb_report_is_on () || find (handle) != NULL)
    add (handle);
  return handle;
}

PLB_EXPORT cl_command_queue
clCreateCommandQueue (cl_context context, cl_device_id device, cl_command_queue_properties flags,
                      cl_int *out_error)
{
  if (should_force (flags))
    {
      cl_command_queue handle
          = plb_cl ()->clCreateCommandQueue (context, device, flags | CL_QUEUE_PROFILING_ENABLE, out_error);

      if (add_forced (handle) != NULL)
        return handle;
    }
  return add_plain (plb_cl ()->clCreateCommandQueue (context, device, flags, out_error));
}

/* Copies @asked into @out, which is all zeros, and makes sure that it has CL_QUEUE_PROPERTIES.
 * Returns: (nullable): the value of that in @out, or NULL if the list is too long */
static cl_queue_properties *
copy_properties (const cl_queue_properties *asked, cl_queue_properties *out, int *out_asked_size)
{
  cl_queue_properties *flags = NULL;
  int n = 0;

  for (; asked != NULL && asked[n] != 0; n += 2)
    {
      if (n + 5 > PLB_CL_MAX_PROPERTIES)
        return NULL;
      out[n] = asked[n];
      out[n + 1] = asked[n + 1];
      if (asked[n] == CL_QUEUE_PROPERTIES)
        flags = &out[n + 1];
    }
  *out_asked_size = asked != NULL ? (n + 1) * (int) sizeof *asked : 0;
  if (flags != NULL)
    return flags;
  out[n] = CL_QUEUE_PROPERTIES;
  return &out[n + 1];
}

PLB_EXPORT cl_command_queue
clCreateCommandQueueWithProperties (cl_context context, cl_device_id device, const cl_queue_properties *asked,
                                    cl_int *out_error)
{
  cl_queue_properties changed[PLB_CL_MAX_PROPERTIES] = { 0 };
  int asked_size = 0;
  cl_queue_properties *flags = copy_properties (asked, changed, &asked_size);

  if (flags != NULL && should_force (*flags))
    {
      cl_command_queue handle;
      PlbClQueue *self;

      *flags |= CL_QUEUE_PROFILING_ENABLE;
      handle = plb_cl ()->clCreateCommandQueueWithProperties (context, device, changed, out_error);
      if ((self = add_forced (handle)) != NULL)
        {
          if (asked != NULL)
            memcpy (self->asked, asked, (size_t) asked_size);
          self->asked_size = asked_size;
          return handle;
        }
    }
  return add_plain (plb_cl ()->clCreateCommandQueueWithProperties (context, device, asked, out_error));
}

PLB_EXPORT cl_int
clRetainCommandQueue (cl_command_queue handle)
{
  PlbClQueue *self = find (handle);

  if (self != NULL)
    self->n_references++;
  return plb_cl ()->clRetainCommandQueue (handle);
}

PLB_EXPORT cl_int
clReleaseCommandQueue (cl_command_queue handle)
{
  PlbClQueue *self = find (handle);

  /* The layer's events would keep the queue alive. */
  plb_cl_collect ();
  if (self != NULL)
    self->n_references--;
  return plb_cl ()->clReleaseCommandQueue (handle);
}

/* Keeping the secret */

PLB_EXPORT cl_int
clGetCommandQueueInfo (cl_command_queue handle, cl_command_queue_info what, size_t size, void *out,
                       size_t *out_size)
{
  const cl_icd_dispatch *cl = plb_cl ();
  PlbClQueue *self = find (handle);
  cl_int status;

  if (what == CL_QUEUE_REFERENCE_COUNT)
    plb_cl_collect ();

  /* Before OpenCL 3.0 that query is an error, and it has to stay one. */
  if (what == CL_QUEUE_PROPERTIES_ARRAY && self != NULL && self->asked_size >= 0)
    {
      size_t unused;

      status = cl->clGetCommandQueueInfo (handle, what, 0, NULL, &unused);
      return status != CL_SUCCESS
                 ? status
                 : plb_cl_answer (self->asked, (size_t) self->asked_size, size, out, out_size);
    }

  status = cl->clGetCommandQueueInfo (handle, what, size, out, out_size);
  if (what == CL_QUEUE_PROPERTIES && status == CL_SUCCESS && out != NULL && self != NULL && self->is_forced)
    *(cl_bitfield *) out &= ~(cl_bitfield) CL_QUEUE_PROFILING_ENABLE;
  return status;
}

PLB_EXPORT cl_int
clSetCommandQueueProperty (cl_command_queue handle, cl_command_queue_properties flags, cl_bool enable,
                           cl_command_queue_properties *out_old_flags)
{
  cl_int status = plb_cl ()->clSetCommandQueueProperty (handle, flags, enable, out_old_flags);
  PlbClQueue *self = find (handle);

  if (status != CL_SUCCESS || self == NULL)
    return status;
  if (self->is_forced && out_old_flags != NULL)
    *out_old_flags &= ~(cl_bitfield) CL_QUEUE_PROFILING_ENABLE;
  if (flags & CL_QUEUE_PROFILING_ENABLE)
    {
      self->is_forced = false;
      self->is_profiled = enable != CL_FALSE;
    }
  return status;
}

PLB_EXPORT cl_int
clGetEventProfilingInfo (cl_event event, cl_profiling_info what, size_t size, void *out, size_t *out_size)
{
  const cl_icd_dispatch *cl = plb_cl ();
  cl_command_queue handle = NULL;
  PlbClQueue *self;

  if (n_queues > 0 && event != NULL)
    cl->clGetEventInfo (event, CL_EVENT_COMMAND_QUEUE, sizeof handle, &handle, NULL);
  if ((self = find (handle)) != NULL && self->is_forced)
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  return cl->clGetEventProfilingInfo (event, what, size, out, out_size);
}
