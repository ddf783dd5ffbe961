#include "layers/opencl/slices.h"

/* Three numbers of 20 digits, each followed by a byte. */
#define SIZES_LENGTH 63

/* Writes "640x480" at the end of @buffer, in a fraction of snprintf's time.
 * Returns: whether any size was given, and @out is set */
PLB_REPORT_INLINE bool
describe_sizes (PlbReportArgument *out, const char *name, char buffer[SIZES_LENGTH], const size_t *sizes,
                cl_uint n_dimensions)
{
  char *text = buffer + SIZES_LENGTH;

  if (n_dimensions == 0 || (sizes[0] | sizes[1] | sizes[2]) == 0)
    return false;
  for (cl_uint i = n_dimensions; i-- > 0;)
    {
      size_t rest = sizes[i];

      *--text = i == n_dimensions - 1 ? '\0' : 'x';
      do
        *--text = (char) ('0' + rest % 10);
      while ((rest /= 10) > 0);
    }
  *out = plb_report_text (name, text, (size_t) (buffer + SIZES_LENGTH - 1 - text));
  return true;
}

static inline bool
read_time (const PlbClCommand *command, cl_profiling_info what, uint64_t *out)
{
  return plb_cl ()->clGetEventProfilingInfo (command->event, what, sizeof *out, out, NULL) == CL_SUCCESS;
}

static bool
read_times (const PlbClCommand *command, PlbClTimes *times)
{
  read_time (command, CL_PROFILING_COMMAND_QUEUED, &times->queued);
  read_time (command, CL_PROFILING_COMMAND_SUBMIT, &times->submitted);
  return read_time (command, CL_PROFILING_COMMAND_START, &times->start)
         && read_time (command, CL_PROFILING_COMMAND_END, &times->end) && times->start != 0
         && times->end - times->start < INT64_MAX / 2;
}

static void
warn_of_no_times (const PlbClCommand *command)
{
  static atomic_uint warned[2];

  if (!plb_cl_is_first_in_capture (&warned[command->has_failed]))
    return;
  if (command->has_failed)
    plb_report_warn ("opencl-command-failed", "An OpenCL command ended with an error, and is not shown.",
                     "Check the status of the program's events.");
  else
    plb_report_warn ("opencl-no-times",
                     "The OpenCL driver gave no times for some commands, which are not shown.",
                     "A newer driver may time them.");
}

void
plb_cl_report_work (const PlbClCommand *command, int64_t seen_ns)
{
  PlbClTimes times
      = { .called_ns = command->called_ns, .returned_ns = command->returned_ns, .seen_ns = seen_ns };
  PlbReportArgument arguments[7];
  PlbReportSlice slice
      = { .name = command->name, .arguments = arguments, .flows = &command->flow, .n_flows = 1 };
  char texts[3][SIZES_LENGTH];
  size_t n = 0;

  if (command->has_failed || !read_times (command, &times))
    {
      warn_of_no_times (command);
      return;
    }

  arguments[n++] = command->kind == PLB_CL_KERNEL ? plb_report_string ("kind", "kernel")
                                                  : plb_report_string ("kind", "transfer");
  if (plb_cl_times_has (&times, times.queued))
    arguments[n++] = plb_report_int ("since_queued_ns", (int64_t) (times.start - times.queued));
  if (plb_cl_times_has (&times, times.submitted))
    arguments[n++] = plb_report_int ("since_submitted_ns", (int64_t) (times.start - times.submitted));
  if (command->bytes != 0)
    arguments[n++] = plb_report_int ("bytes", (int64_t) command->bytes);
  n += describe_sizes (&arguments[n], "global_size", texts[0], command->sizes[0], command->n_dimensions);
  n += describe_sizes (&arguments[n], "local_size", texts[1], command->sizes[1], command->n_dimensions);
  n += describe_sizes (&arguments[n], "global_offset", texts[2], command->sizes[2], command->n_dimensions);

  slice.n_arguments = n;
  slice.start_ns = plb_cl_clock_place (&command->queue->clock, &times);
  slice.end_ns = command->queue->clock.last_end_ns;
  plb_report_slice (&command->queue->track, &slice);
}

void
plb_cl_report_call (const PlbClCall *call, uint64_t flow, cl_int status)
{
  PlbReportArgument arguments[2];
  PlbReportSlice slice = {
    .name = call->name,
    .start_ns = call->called_ns,
    /* Reading the clock again keeps the work that it waited for, as that was placed, inside it. */
    .end_ns = call->is_blocking ? plb_report_now () : call->returned_ns,
    .arguments = arguments,
    .flows = &flow,
    .n_flows = flow != 0,
  };

  if (call->is_blocking)
    arguments[slice.n_arguments++] = plb_report_int ("blocking", 1);
  if (status != CL_SUCCESS)
    arguments[slice.n_arguments++] = plb_report_int ("error", status);
  plb_report_slice (NULL, &slice);
}
