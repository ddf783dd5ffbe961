#include "core/target.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define AWAIT_PERIOD_NS (10 * PLB_MS)
#define PROCESSES_PERIOD_NS (100 * PLB_MS)
#define UNREAD_PERIOD_NS (2 * PLB_SECOND)
/* While threads come and go, scans hurry to catch the brief ones, within a budget of 1/25 of a core. */
#define HURRY_NS (500 * PLB_MS)
#define HURRIED_PERIOD_NS (5 * PLB_MS)
#define HURRY_BUDGET 25
#define APP_PATIENCE_NS (30 * PLB_SECOND)
/* For an app that restarts itself, or that Android restarts after a crash. */
#define RESTART_PATIENCE_NS (2 * PLB_SECOND)

bool
plb_target_prepare (PlbTarget *self, PlbContext *context, PlbProblem *problem)
{
  const PlbRequestRecord *request = context->request;

  self->context = context;
  if (request->target == PLB_TARGET_SYSTEM)
    return true;

  if (request->target == PLB_TARGET_PROGRAM)
    {
      /* Orphans then come to the agent, which can still follow and account for them. */
      prctl (PR_SET_CHILD_SUBREAPER, 1L, 0L, 0L, 0L);
      if (!plb_child_hold (&self->program, request->command, request->environment, request->folder, problem))
        return false;
      context->program = &self->program;
    }
  context->family = &self->family;
  context->threads = &self->threads;
  context->finder = &self->finder;
  self->family.root = context->root;
  return plb_finder_init (&self->finder, &self->family, request, context->program, problem);
}

bool
plb_target_begin (PlbTarget *self, PlbProblem *problem)
{
  PlbContext *context = self->context;

  context->start_ns = plb_now ();
  if (context->family != NULL)
    {
      plb_threads_scan (&self->threads, &self->family, context->start_ns);
      plb_family_begin (&self->family);
    }
  return context->program == NULL || plb_child_release (&self->program, problem);
}

static void
watch_for_restart (PlbTarget *self, int64_t now_ns)
{
  if (plb_family_has_ended (&self->family))
    self->gone_ns = self->gone_ns != 0 ? self->gone_ns : now_ns;
  else if (self->gone_ns != 0)
    {
      plb_sink_warn (
          self->context->sink, "app-restarted", "If it was not meant to, look for a crash in its log.",
          "%s ended at %.1f s and started again. The capture has both runs.", self->context->request->package,
          (double) (self->gone_ns - self->context->start_ns) / 1e9);
      self->gone_ns = 0;
    }
  self->stays_gone = self->gone_ns != 0 && now_ns - self->gone_ns >= RESTART_PATIENCE_NS;
}

void
plb_target_scan (PlbTarget *self, int64_t now_ns)
{
  if (self->context->family == NULL)
    return;

  int64_t cpu_ns = self->threads.on_end != NULL ? plb_clock_read (CLOCK_THREAD_CPUTIME_ID) : 0;

  plb_finder_scan (&self->finder, now_ns);
  plb_threads_scan (&self->threads, &self->family, now_ns);
  if (cpu_ns != 0)
    self->scan_cost_ns += (plb_clock_read (CLOCK_THREAD_CPUTIME_ID) - cpu_ns - self->scan_cost_ns) / 4;

  if (self->context->request->target == PLB_TARGET_PACKAGE)
    watch_for_restart (self, now_ns);
  if (plb_family_is_awaited (&self->family)
      && (self->context->is_ending || now_ns - self->context->start_ns > APP_PATIENCE_NS))
    plb_sink_warn (self->context->sink, "app-not-seen",
                   "Look for a crash in the app's log. If its manifest sets android:process to another name, "
                   "attach to that process.",
                   "No process named %s appeared.", self->context->request->package);
  if (self->threads.overflowed)
    plb_sink_warn (self->context->sink, "too-many-threads",
                   "Use fewer threads, or raise the limit on open files (ulimit -Hn).",
                   "The target has more threads than the agent can follow, so some are not listed.");
}

int64_t
plb_target_get_period (const PlbTarget *self)
{
  const PlbThreads *threads = &self->threads;

  if (self->context->family != NULL && (plb_family_is_awaited (&self->family) || self->gone_ns != 0))
    return AWAIT_PERIOD_NS;
  /* A launched program tells of its end by a signal, and its descendants inherit its perf events. */
  if (self->context->program != NULL && !self->context->reads_family && !threads->is_wanted)
    return UNREAD_PERIOD_NS;
  if (!threads->is_wanted)
    return PROCESSES_PERIOD_NS;

  int64_t usual_ns = plb_threads_get_period (threads);
  bool is_changing = threads->scanned_ns - threads->changed_ns < HURRY_NS;
  if (threads->on_end == NULL || !(is_changing || threads->loses_tails))
    return usual_ns;

  int64_t period_ns = is_changing ? HURRIED_PERIOD_NS : 2 * HURRIED_PERIOD_NS;
  while (period_ns < self->scan_cost_ns * HURRY_BUDGET && period_ns < usual_ns)
    period_ns *= 2;
  return PLB_MIN (period_ns, usual_ns);
}

void
plb_target_reap (PlbTarget *self)
{
  while (self->context->program != NULL)
    {
      siginfo_t dead = { 0 };
      struct rusage usage;
      int status;

      if (waitid (P_ALL, 0, &dead, WEXITED | WNOHANG | WNOWAIT) != 0 || dead.si_pid == 0)
        return;

      /* A zombie's files still give its last totals. */
      if (plb_family_find (&self->family, dead.si_pid) != NULL && !self->context->is_ending)
        {
          int64_t now = plb_now ();

          plb_family_refresh (&self->family, now);
          plb_threads_scan (&self->threads, &self->family, now);
        }
      if (wait4 (dead.si_pid, &status, 0, &usage) < 0)
        return;

      if (dead.si_pid == self->program.guard_pid)
        self->program.guard_pid = 0;
      else
        plb_family_settle (&self->family, dead.si_pid, &usage);
      if (dead.si_pid == self->program.pid)
        {
          self->program.reaped = true;
          self->program.wait_status = status;
        }
    }
}

bool
plb_target_has_ended (const PlbTarget *self)
{
  if (self->context->program != NULL)
    return self->program.reaped;
  if (self->context->request->target == PLB_TARGET_PACKAGE)
    return self->stays_gone;
  return self->context->family != NULL && plb_family_has_ended (&self->family);
}

bool
plb_target_signal (PlbTarget *self, int signal)
{
  if (self->context->program == NULL)
    return false;

  plb_finder_scan (&self->finder, plb_now ());
  plb_child_signal (&self->program, signal);
  /* Those that have left its process group. */
  for (const PlbMember *member = self->family.members; member != NULL; member = member->next)
    if (!member->has_ended && getpgid (member->pid) != self->program.pid)
      kill (member->pid, signal);
  return !self->program.reaped || self->family.n_threads > 0;
}

void
plb_target_report_exit (const PlbTarget *self, int64_t time_ns, bool by_agent)
{
  int status = self->program.wait_status;
  PlbExitRecord exit = { .time_ns = self->gone_ns != 0 ? self->gone_ns : time_ns,
                         .has_status = self->program.reaped,
                         .by_agent = by_agent };

  if (exit.has_status)
    {
      exit.signal = WIFSIGNALED (status) ? WTERMSIG (status) : 0;
      exit.status = exit.signal != 0 ? 128 + exit.signal : WEXITSTATUS (status);
    }
  if (plb_target_has_ended (self) || self->gone_ns != 0)
    plb_sink_record (self->context->sink, &(PlbRecord){ .kind = PLB_RECORD_EXIT, .exit = exit });
}

void
plb_target_clear (PlbTarget *self)
{
  plb_threads_clear (&self->threads);
  plb_finder_clear (&self->finder);
  plb_family_clear (&self->family);
  plb_child_clear (&self->program);
}
