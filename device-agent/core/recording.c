#include "config.h"

#include "core/recording.h"

#include "core/target.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define MAX_SOURCES 32
#define MAX_RATE_HZ 10000
#define FLUSH_PERIOD_NS (100 * PLB_MS)
#define CLOCKS_PERIOD_NS (10 * PLB_SECOND)
/* A plain sleep costs less than waiting on descriptors, so at high rates idle ones get a glance this often.
 */
#define WATCH_PERIOD_NS (10 * PLB_MS)
/* How long a launched program has to act on SIGTERM, and then on SIGKILL. */
#define GRACE_NS PLB_SECOND

typedef struct
{
  PlbLink *link;
  PlbContext context;
  PlbTarget target;
  PlbSource *sources[MAX_SOURCES];
  size_t n_sources;
  int signal_fd;
  int signal; /* the last that asked the agent to end */
  int64_t watched_ns;
  int64_t active_ns; /* when a descriptor last needed attention */
  int64_t end_ns;    /* 0 while recording */
  PlbClocksRecord clocks;
} Recording;

static bool
check_request (const PlbRequestRecord *request, PlbProblem *problem)
{
  if (request->rate_hz < 1 || request->rate_hz > MAX_RATE_HZ)
    return plb_problem_set (problem, "bad-request", "Choose a rate from 1 to 10,000 Hz.",
                            "Counters cannot be read at %lld Hz.", (long long) request->rate_hz);
  if (request->sample_rate_hz < 0 || request->sample_rate_hz > MAX_RATE_HZ)
    return plb_problem_set (problem, "bad-request", "Choose a sample rate from 1 to 10,000 Hz.",
                            "Stacks cannot be sampled at %lld Hz.", (long long) request->sample_rate_hz);
  if (request->call_stacks < PLB_STACKS_DEFAULT || request->call_stacks > PLB_STACKS_DWARF)
    return plb_problem_set (problem, "bad-request", "Choose fp, dwarf or none.",
                            "The request names no way to find callers that the agent knows.");
  if (request->target < PLB_TARGET_SYSTEM || request->target > PLB_TARGET_PACKAGE
      || (request->target == PLB_TARGET_PACKAGE && request->package[0] == '\0'))
    return plb_problem_set (problem, "bad-request",
                            "Choose an app, a program, a process or the whole system.",
                            "The request names no target that the agent knows.");
  return true;
}

static bool
take_signals (Recording *self, PlbProblem *problem)
{
  static const int numbers[] = { SIGCHLD, SIGHUP, SIGINT, SIGTERM };
  sigset_t set;

  sigemptyset (&set);
  for (size_t i = 0; i < PLB_COUNT (numbers); i++)
    sigaddset (&set, numbers[i]);
  sigprocmask (SIG_BLOCK, &set, NULL);
  /* Inherited as ignored, it would have the kernel reap the program, status and all. */
  signal (SIGCHLD, SIG_DFL);

  self->signal_fd = signalfd (-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
  return self->signal_fd >= 0
         || plb_problem_set (problem, "old-kernel", "Use a kernel built with CONFIG_SIGNALFD.",
                             "The agent cannot receive signals: %s.", strerror (errno));
}

/* On a busy device a poll is on time only if the agent can push the target aside for a few microseconds.
 * Anyone may ask for a short time slice (Linux 6.12); a higher priority takes rights. */
static void
ask_for_prompt_wakeups (void)
{
  struct
  {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice_ns, deadline_ns, period_ns;
  } attr = { 0 };

  setpriority (PRIO_PROCESS, 0, -20);
  if (syscall (SYS_sched_getattr, 0, &attr, sizeof attr, 0) == 0 && attr.policy == 0)
    {
      attr.slice_ns = 100000;
      syscall (SYS_sched_setattr, 0, &attr, 0);
    }
}

/* A new snapshot is due now and then, and as soon as a suspend or a step has moved the wall clock. */
static void
note_clocks (Recording *self)
{
  PlbClocksRecord now = { .monotonic_ns = plb_now (), .realtime_ns = plb_clock_read (CLOCK_REALTIME) };
  int64_t elapsed = now.monotonic_ns - self->clocks.monotonic_ns;

  if (plb_sink_is_congested (self->context.sink)
      || (elapsed < CLOCKS_PERIOD_NS
          && llabs (now.realtime_ns - self->clocks.realtime_ns - elapsed) < PLB_MS))
    return;
  now.boottime_ns = plb_clock_read (CLOCK_BOOTTIME);
  now.raw_ns = plb_clock_read (CLOCK_MONOTONIC_RAW);
  self->clocks = now;
  plb_sink_record (self->context.sink, &(PlbRecord){ .kind = PLB_RECORD_CLOCKS, .clocks = now });
}

static void
announce (Recording *self)
{
  struct utsname names;

  uname (&names);

  PlbStartRecord start = {
    .time_ns = self->context.start_ns,
    .agent_version = PLB_VERSION,
    .arch = plb_kernel_arch (),
    .kernel = names.release,
    .n_cores = plb_count_cores (),
    .agent_pid = getpid (),
    .uid = getuid (),
  };
  plb_link_send_record (self->link, &(PlbRecord){ .kind = PLB_RECORD_START, .start = start });
}

static bool
start (Recording *self, PlbProblem *problem)
{
  if (!check_request (self->context.request, problem) || !plb_sources_check_request (&self->context, problem)
      || !take_signals (self, problem))
    return false;

  plb_child_tune_agent ();
  if (!plb_target_prepare (&self->target, &self->context, problem))
    return false;
  for (const PlbSourceOps *const *ops = plb_sources; *ops != NULL && self->n_sources < MAX_SOURCES; ops++)
    if ((self->sources[self->n_sources] = plb_source_start (*ops, &self->context)) != NULL)
      self->n_sources++;

  /* After the last fork, so that no child inherits it. */
  ask_for_prompt_wakeups ();
  if (!plb_target_begin (&self->target, problem))
    return false;
  announce (self);
  self->active_ns = self->context.start_ns;
  return true;
}

static void
read_signals (Recording *self)
{
  struct signalfd_siginfo info;

  while (read (self->signal_fd, &info, sizeof info) == sizeof info)
    if (info.ssi_signo != SIGCHLD)
      self->signal = (int) info.ssi_signo;
  plb_target_reap (&self->target);
}

/* Waits until @until_ns, or until a descriptor needs attention, and gives it. */
static void
watch (Recording *self, int64_t now_ns, int64_t until_ns)
{
  struct pollfd fds[PLB_LINK_N_FDS + 1 + MAX_SOURCES * PLB_SOURCE_N_FDS];
  struct pollfd *signals = fds + PLB_LINK_N_FDS;
  struct pollfd *next = signals + 1;
  struct timespec timeout = plb_timespec (PLB_MAX (0, until_ns - now_ns));

  plb_link_prepare (self->link, fds);
  *signals = (struct pollfd){ .fd = self->signal_fd, .events = POLLIN };
  for (size_t i = 0; i < self->n_sources; i++)
    for (size_t k = 0; k < PLB_SOURCE_N_FDS; k++)
      *next++ = (struct pollfd){ .fd = self->sources[i]->fds[k], .events = POLLIN };

  if (ppoll (fds, next - fds, &timeout, NULL) <= 0)
    return;

  self->active_ns = now_ns;
  plb_link_dispatch (self->link, fds);
  next = signals + 1;
  for (size_t i = 0; i < self->n_sources; i++, next += PLB_SOURCE_N_FDS)
    if (next[0].revents != 0 || next[1].revents != 0)
      self->sources[i]->ops->read (self->sources[i], self->end_ns != 0 ? self->end_ns : plb_now ());
  if (signals->revents != 0)
    read_signals (self);
}

static void
rest (Recording *self, int64_t now_ns, int64_t until_ns)
{
  struct timespec wake = plb_timespec (until_ns);

  if (now_ns - self->watched_ns >= WATCH_PERIOD_NS && until_ns - now_ns < WATCH_PERIOD_NS / 2)
    {
      self->watched_ns = now_ns;
      watch (self, now_ns, now_ns);
      if (self->active_ns == now_ns)
        return;
    }

  if (now_ns - self->active_ns < WATCH_PERIOD_NS || until_ns - now_ns >= WATCH_PERIOD_NS / 2)
    watch (self, plb_now (), until_ns);
  else
    clock_nanosleep (CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);
}

/* Returns: the first multiple of @period_ns, counted from time zero, after @now_ns. Missed ones are skipped,
 * and whatever falls due together shares one wake-up and one timestamp. */
static int64_t
next_tick (const Recording *self, int64_t now_ns, int64_t period_ns)
{
  return now_ns + period_ns - (now_ns - self->context.start_ns) % period_ns;
}

static bool
should_end (Recording *self, int64_t now_ns, PlbEndReason *out_reason)
{
  int64_t duration_ns = self->context.request->duration_ns;

  if (plb_target_has_ended (&self->target))
    *out_reason = PLB_END_TARGET_EXITED;
  else if (self->link->stop_asked || self->signal == SIGINT)
    *out_reason = PLB_END_STOPPED;
  else if (duration_ns > 0 && now_ns - self->context.start_ns >= duration_ns)
    *out_reason = PLB_END_DURATION;
  else if (self->signal != 0)
    *out_reason = PLB_END_CUT_SHORT;
  else
    {
      /* If it was the agent that stood still, the host's heartbeats are waiting to be read. */
      if (plb_link_is_lost (self->link, now_ns))
        watch (self, now_ns, now_ns);
      *out_reason = PLB_END_CUT_SHORT;
      return !self->link->stop_asked && plb_link_is_lost (self->link, now_ns);
    }
  return true;
}

static PlbEndReason
run (Recording *self)
{
  int64_t now = self->context.start_ns;
  int64_t duration_ns = self->context.request->duration_ns;
  int64_t last_ns = duration_ns > 0 && duration_ns < INT64_MAX - now ? now + duration_ns : INT64_MAX;
  int64_t scan_ns = next_tick (self, now, plb_target_get_period (&self->target));
  int64_t flush_ns = now;
  PlbEndReason reason;

  do
    {
      if (now >= scan_ns)
        {
          plb_target_scan (&self->target, now);
          scan_ns = next_tick (self, now, plb_target_get_period (&self->target));
        }

      int64_t wake_ns = PLB_MIN (scan_ns, last_ns);
      for (size_t i = 0; i < self->n_sources; i++)
        {
          PlbSource *source = self->sources[i];

          if (now >= source->due_ns)
            {
              source->ops->poll (source, now);
              source->due_ns = next_tick (self, now, source->period_ns);
            }
          wake_ns = PLB_MIN (wake_ns, source->due_ns);
        }

      if (now >= flush_ns)
        {
          note_clocks (self);
          plb_sink_flush (self->context.sink, now, false);
          flush_ns = next_tick (self, now, FLUSH_PERIOD_NS);
        }

      rest (self, now, PLB_MIN (wake_ns, flush_ns));
      now = plb_now ();
    }
  while (!should_end (self, now, &reason));
  return reason;
}

/* Returns: whether anything of a launched program was still running */
static bool
end_program (Recording *self)
{
  static const int signals[] = { SIGTERM, SIGKILL };
  bool was_running = false;

  for (size_t i = 0; i < PLB_COUNT (signals) && plb_target_signal (&self->target, signals[i]); i++)
    {
      was_running = true;
      for (int64_t now = plb_now (), deadline = now + GRACE_NS;
           now < deadline && plb_target_signal (&self->target, 0); now = plb_now ())
        watch (self, now, now + WATCH_PERIOD_NS);
    }
  return was_running;
}

static void
finish (Recording *self, PlbEndReason reason)
{
  PlbSink *sink = self->context.sink;

  self->end_ns = plb_now ();
  self->context.is_ending = true;
  plb_target_scan (&self->target, self->end_ns);
  for (size_t i = 0; i < self->n_sources; i++)
    self->sources[i]->ops->poll (self->sources[i], self->end_ns);
  self->end_ns = plb_now ();
  plb_sources_review (self->sources, self->n_sources);

  if (reason == PLB_END_CUT_SHORT && self->signal != 0)
    plb_sink_warn (sink, "agent-signalled", "Find what sent the signal on the device, and capture again.",
                   "The capture was cut short: the agent received signal %d (%s).", self->signal,
                   strsignal (self->signal));
  else if (reason == PLB_END_CUT_SHORT)
    plb_sink_warn (sink, "host-silent", "Check the connection, and keep the computer awake while capturing.",
                   "The capture was cut short: the agent stopped hearing from the host.");
  plb_sink_flush (sink, self->end_ns, false);

  bool was_running = end_program (self);
  if (was_running && reason == PLB_END_TARGET_EXITED)
    plb_sink_warn (sink, "children-ended", "Have the program wait for them, or attach to the one you want.",
                   "The program exited before processes that it had started; they ended with the capture.");

  /* What it printed as it went. */
  for (size_t i = 0; i < self->n_sources; i++)
    if (self->sources[i]->ops->read != NULL)
      self->sources[i]->ops->poll (self->sources[i], self->end_ns);
  plb_target_report_exit (&self->target, self->end_ns, was_running && reason != PLB_END_TARGET_EXITED);
  plb_sink_flush (sink, self->end_ns, true);
}

bool
plb_record (PlbLink *link, const char *root, PlbEndRecord *out_end, PlbProblem *problem)
{
  Recording self = {
    .link = link,
    .context = { .root = root, .request = &link->request, .sink = plb_sink_new (link) },
    .signal_fd = -1,
  };

  self.context.owners = plb_owners_new (root, self.context.sink);

  bool started = start (&self, problem);
  if (started)
    {
      PlbEndReason reason = run (&self);

      finish (&self, reason);
      *out_end = (PlbEndRecord){ .time_ns = self.end_ns, .reason = reason };
    }

  for (size_t i = 0; i < self.n_sources; i++)
    plb_source_free (self.sources[i]);
  plb_target_clear (&self.target);
  plb_owners_free (self.context.owners);
  plb_sink_free (self.context.sink);
  plb_close (&self.signal_fd);
  return started;
}
