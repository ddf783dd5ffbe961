#include "core/trigger.h"

#include "core/tap.h"

#include <errno.h>
#include <sched.h>

struct perf_event_attr
plb_trigger_describe (const PlbTrigger *self)
{
  bool has_cycles = self->cycles_error == 0;

  return (struct perf_event_attr){
    .type = has_cycles ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
    .config = has_cycles ? (uint64_t) PERF_COUNT_HW_CPU_CYCLES : (uint64_t) PERF_COUNT_SW_CPU_CLOCK,
    .freq = true,
    .sample_freq = (uint64_t) PLB_MAX (self->rate_hz, 1),
    /* Taking turns with hardware counters would leave stretches without samples. */
    .pinned = has_cycles,
    .exclude_kernel = !self->has_kernel,
    .exclude_hv = !self->has_kernel,
    .exclude_idle = self->is_system_wide && !has_cycles,
  };
}

/* Returns: 0, or why the event cannot be had even without the kernel's time */
static int
try_event (PlbTrigger *self)
{
  int error = EACCES;

  for (int with_kernel = 1; with_kernel >= 0 && plb_is_denial (error); with_kernel--)
    {
      self->has_kernel = with_kernel;

      struct perf_event_attr attr = plb_trigger_describe (self);
      error = plb_tap_try (&attr, self->is_system_wide ? sched_getcpu () : -1);
    }
  return error;
}

int
plb_trigger_probe (PlbTrigger *self, const PlbContext *context)
{
  *self = (PlbTrigger){ .is_system_wide = context->request != NULL && context->family == NULL };
  self->cycles_error = try_event (self);
  return self->cycles_error != 0 ? try_event (self) : 0;
}

const char *
plb_trigger_get_name (const PlbTrigger *self)
{
  return self->cycles_error == 0 ? "cycles" : "cpu-clock";
}

const PlbObstacle *
plb_trigger_explain (const PlbContext *context, int error)
{
  static const PlbObstacle denied
      = { true, "sampling-denied", "perf events are denied",
          "Run “sudo sysctl kernel.perf_event_paranoid=1” on the device (on Android, “setprop "
          "security.perf_harden 0”), and record as the target's own user." };
  static const PlbObstacle app_denied = { true, "sampling-denied", "this user may not sample the app",
                                          "Set android:debuggable=\"true\" in the app's manifest, and run "
                                          "“adb shell setprop security.perf_harden 0”." };
  static const PlbObstacle system_denied
      = { true, "sampling-denied", "this user may not sample the whole system",
          "Choose an app, a program or a process, or record as root." };
  static const PlbObstacle too_many
      = { false, "sampling-unavailable", "the target has more threads than the agent may open files for",
          "Raise the limit on open files (ulimit -Hn)." };
  static const PlbObstacle no_memory
      = { false, "sampling-unavailable", "this user may lock no more memory for perf events",
          "Stop other profilers, or raise kernel.perf_event_mlock_kb." };
  static const PlbObstacle absent = { false, "sampling-unavailable", "the kernel cannot sample",
                                      "Use Linux 4.14 or later, built with CONFIG_PERF_EVENTS." };

  if (!plb_is_denial (error))
    return error == EMFILE ? &too_many : error == ENOMEM ? &no_memory : &absent;
  if (context->request != NULL && context->family == NULL)
    return &system_denied;
  return context->request != NULL && context->request->target == PLB_TARGET_PACKAGE ? &app_denied : &denied;
}

void
plb_trigger_choose_rate (PlbTrigger *self, const PlbContext *context)
{
  int64_t asked_hz = context->request->sample_rate_hz;
  int fd = plb_file_open (context->root, "/proc/sys/kernel/perf_event_max_sample_rate");
  int64_t limit_hz;

  self->rate_hz = asked_hz;
  if (plb_file_read_number (fd, &limit_hz) && limit_hz > 0 && limit_hz < asked_hz)
    {
      self->rate_hz = limit_hz;
      plb_sink_warn (context->sink, "sample-rate-lowered",
                     "Raise kernel.perf_event_max_sample_rate on the device. The kernel lowers it when "
                     "samples take too long.",
                     "Stacks are sampled at %lld Hz rather than %lld Hz, which the kernel does not allow.",
                     (long long) limit_hz, (long long) asked_hz);
    }
  plb_close (&fd);
}

void
plb_trigger_warn (const PlbTrigger *self, PlbSink *sink)
{
  const char *cause = "this device has no cycle counter that the kernel can use, as in most virtual machines";

  if (plb_is_denial (self->cycles_error))
    cause = "this user may not use the cycle counter";
  else if (self->cycles_error == EOPNOTSUPP)
    cause = "the cycle counter cannot take such samples on this device";
  else if (self->cycles_error == EBUSY)
    cause = "another program holds the cycle counter";

  if (self->cycles_error != 0)
    plb_sink_warn (
        sink, "sampling-on-timer",
        "Nothing is needed: shares are of CPU time. Only kernel code that masks interrupts goes unseen.",
        "Stacks are sampled on a timer rather than on cycles: %s.", cause);
  if (!self->has_kernel)
    plb_sink_warn (sink, "kernel-not-sampled",
                   "Run “sudo sysctl kernel.perf_event_paranoid=1” on the device, or record as root.",
                   "Time in the kernel is left out of the samples: this user may not sample it.");
}
