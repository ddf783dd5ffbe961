/* Which thread ran on which core, and the state of each. A target's come from perf's context-switch records.
 * The whole system's come from tracefs, which has wake-ups too, or else from the same records. */
#include "core/sched-trace.h"
#include "core/tap.h"
#include "core/tracefs.h"
#include "sources/sources.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#define PERIOD_NS (50 * PLB_MS)
#define RING_SIZE (256u << 10)

#define RIGHTS_FIX                                                                                             \
  "Run “sudo sysctl kernel.perf_event_paranoid=2” on the device, and record as the target's own user. On " \
  "Android, the app must be debuggable."
#define TRACEFS_FIX "Record as root, with tracefs mounted: “mount -t tracefs nodev /sys/kernel/tracing”."
#define BUSY_FIX                                                                                             \
  "Stop the other tracer, such as Perfetto or atrace. If none runs, write 0 to "                             \
  "/sys/kernel/tracing/tracing_on."

static const PlbCounterInfo counters[] = {
  [PLB_SCHEDULE_CORES] = { PLB_SCHED_CORES, PLB_TRACK_SLICES, "", N_ ("Core Activity"),
                           N_ ("Which thread ran on each core. With a target, only its own threads show.") },
  [PLB_SCHEDULE_THREADS] = { PLB_SCHED_THREADS, PLB_TRACK_SLICES, "", N_ ("Thread Activity"),
                             N_ ("When each thread ran, waited for a core, and slept.") },
};

static const PlbObstacle denied = { true, "sched-denied", "this user may not open perf events", RIGHTS_FIX };
static const PlbObstacle unavailable = {
  false,
  "perf-unavailable",
  "the kernel gives no records of context switches",
  "Use Linux 4.14 or later, built with CONFIG_PERF_EVENTS.",
};
static const PlbObstacle denied_for_all = {
  true,
  "sched-denied",
  "this user may use neither tracefs nor perf events for the whole device",
  "Choose an app, a program or a process, or record as root.",
};
static const PlbObstacle busy = { true, "tracefs-busy", "another tracer is using tracefs", BUSY_FIX };

static const struct perf_event_attr switches = {
  .type = PERF_TYPE_SOFTWARE,
  .config = PERF_COUNT_SW_DUMMY,
  .context_switch = 1,
  .exclude_kernel = 1,
  .exclude_hv = 1,
};

typedef struct
{
  PlbSchedule *schedule;
  PlbSchedTrace *trace;
  int trace_error;
  PlbTap *tap;
  bool has_ended;
} Sched;

static void
sched_probe (PlbSource *source)
{
  Sched *self = source->state;
  const PlbContext *context = source->context;
  bool is_system_wide = context->request != NULL && context->family == NULL;

  if (context->request == NULL && plb_tracefs_is_allowed (context->root))
    return;
  if (is_system_wide && (self->trace = plb_sched_trace_new (context->root)) != NULL)
    return;
  self->trace_error = is_system_wide ? errno : 0;

  int error = plb_tap_try (&switches, is_system_wide ? sched_getcpu () : -1);
  if (error != 0)
    plb_source_refuse_for (source, PLB_ALL_COUNTERS,
                           self->trace_error == EBUSY ? &busy
                           : !plb_is_denial (error)   ? &unavailable
                           : is_system_wide           ? &denied_for_all
                                                      : &denied);
}

static void
on_record (const PlbTapRecord *record, void *user_data)
{
  Sched *self = user_data;
  PlbSighting who = { record->pid, record->tid, record->time_ns };
  /* A name's record begins with a pid and a tid; a fork's or an exit's has its parent's after each. */
  int32_t ids[4] = { 0 };

  if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE)
    {
      if (record->misc & PERF_RECORD_MISC_SWITCH_OUT)
        plb_schedule_switch_out (self->schedule, who, record->core,
                                 record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? PLB_THREAD_WAITING
                                                                                    : PLB_THREAD_SLEEPING);
      else
        plb_schedule_switch_in (self->schedule, who, record->core);
      return;
    }

  memcpy (ids, record->body, PLB_MIN (record->size, sizeof ids));
  if (record->type == PERF_RECORD_COMM)
    plb_schedule_rename (self->schedule, (PlbSighting){ ids[0], ids[1], who.time_ns }, record->core,
                         (record->misc & PERF_RECORD_MISC_COMM_EXEC) != 0);
  else if (record->type == PERF_RECORD_FORK)
    plb_schedule_begin (self->schedule, (PlbSighting){ ids[0], ids[2], who.time_ns }, ids[3]);
  else if (record->type == PERF_RECORD_EXIT)
    plb_schedule_end (self->schedule, (PlbSighting){ ids[0], ids[2], who.time_ns }, record->core);
}

static void
on_attach (int pid, int64_t time_ns, void *user_data)
{
  plb_schedule_survey (((Sched *) user_data)->schedule, pid, time_ns, false);
}

static void
on_loss (int core, int64_t start_ns, int64_t end_ns, uint64_t count, void *user_data)
{
  plb_schedule_lose (((Sched *) user_data)->schedule, core, start_ns, end_ns, count);
}

static void
warn_of_failure (const PlbSource *source, int error)
{
  const char *fix = error == ENOMEM ? "Stop other profilers, or raise kernel.perf_event_mlock_kb."
                                    : "Raise the limit on open files (ulimit -Hn), or use fewer threads.";

  plb_sink_warn (source->context->sink, plb_is_denial (error) ? "sched-denied" : "sched-failed",
                 plb_is_denial (error) ? RIGHTS_FIX : fix,
                 "The activity of threads is missing: their context switches could not be followed (%s).",
                 strerror (error));
}

static bool
kernel_tells_preemption (void)
{
  struct utsname names;
  char *rest;

  uname (&names);

  long major = strtol (names.release, &rest, 10);
  return major > 4 || (major == 4 && *rest == '.' && strtol (rest + 1, NULL, 10) >= 17);
}

static void
start_tap (PlbSource *source)
{
  Sched *self = source->state;
  PlbSink *sink = source->context->sink;
  PlbTapSpec spec = { .attr = switches,
                      .ring_size = RING_SIZE,
                      .on_attach = on_attach,
                      .on_record = on_record,
                      .on_loss = on_loss,
                      .user_data = self };

  if ((self->tap = plb_tap_new (source->context, &spec)) == NULL)
    {
      warn_of_failure (source, errno);
      return;
    }
  source->fds[0] = plb_tap_get_fd (self->tap);
  if (source->context->family == NULL)
    plb_sink_warn (
        sink, "sched-no-wakeups", self->trace_error == EBUSY ? BUSY_FIX : TRACEFS_FIX,
        "Wake-ups are missing, because tracefs %s. A thread that has been woken counts as sleeping "
        "until it runs.",
        self->trace_error == EBUSY    ? "is in use"
        : self->trace_error == ENOENT ? "is not mounted"
                                      : "cannot be used");
  if (!kernel_tells_preemption ())
    plb_sink_warn (
        sink, "sched-no-preemption", "Use Linux 4.17 or later, or capture the whole system.",
        "This kernel does not say why a thread left its core, so waiting for one counts as sleeping.");
}

static void
survey_system (const PlbSource *source)
{
  const Sched *self = source->state;
  size_t count;
  int *pids = plb_folder_take_numbers (plb_folder_open (source->context->root, "/proc"), "", &count);

  for (size_t i = 0; i < count; i++)
    plb_schedule_survey (self->schedule, pids[i], 0, true);
  free (pids);
}

static void
sched_start (PlbSource *source)
{
  Sched *self = source->state;

  /* The slices go on the instances. */
  source->explained[PLB_SCHEDULE_CORES] = source->explained[PLB_SCHEDULE_THREADS] = true;
  source->period_ns = PERIOD_NS;
  self->schedule = plb_schedule_new (source);
  if (self->trace == NULL)
    start_tap (source);
  else
    plb_sink_record (source->context->sink,
                     &(PlbRecord){ .kind = PLB_RECORD_NOTE, .note = { PLB_NOTE_WAKEUPS, "yes" } });
  if (source->context->family == NULL && (self->trace != NULL || self->tap != NULL))
    survey_system (source);
}

static void
sched_read (PlbSource *source, int64_t now_ns)
{
  Sched *self = source->state;

  if (!self->has_ended)
    plb_tap_read (self->tap, now_ns);
}

static void
sched_poll (PlbSource *source, int64_t now_ns)
{
  Sched *self = source->state;
  int error;

  if (self->has_ended)
    return;
  if (self->trace != NULL)
    plb_sched_trace_read (self->trace, self->schedule, now_ns);
  if (self->tap != NULL)
    {
      if ((error = plb_tap_follow (self->tap)) != 0)
        warn_of_failure (source, error);
      plb_tap_read (self->tap, now_ns);
    }
  plb_schedule_settle (self->schedule, now_ns);
  self->has_ended = source->context->is_ending;
  if (self->has_ended)
    source->fds[0] = -1;
}

static void
sched_stop (PlbSource *source)
{
  Sched *self = source->state;

  if (self->tap != NULL)
    plb_tap_free (self->tap);
  if (self->trace != NULL)
    plb_sched_trace_free (self->trace);
  if (self->schedule != NULL)
    plb_schedule_free (self->schedule);
}

const PlbSourceOps plb_sched_source = {
  .group = N_ ("CPU Activity"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .follows_target = true,
  .uses_perf = true,
  .min_period_ns = PERIOD_NS,
  .state_size = sizeof (Sched),
  .probe = sched_probe,
  .start = sched_start,
  .poll = sched_poll,
  .read = sched_read,
  .stop = sched_stop,
};
