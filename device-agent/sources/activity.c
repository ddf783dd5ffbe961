/* The target's CPU time, faults and switches.
 *
 * Two witnesses are combined. Perf events are cheap to read and exact to the microsecond, but miss whatever
 * ran before they were opened, and their clock runs on while a hypervisor has taken the core away. The
 * family's totals from /proc are the kernel's own accounting, but lag by a scheduler tick and cost more. So
 * perf events give each point, and the totals are pulled towards /proc whenever that has been reread. */
#include "sources/sources.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* How often /proc is reread for what perf events cannot count. */
#define PROC_PERIOD_NS (10 * PLB_MS)
/* Polls this far apart reread it in any case. */
#define SLOW_PERIOD_NS (50 * PLB_MS)
/* The longest scheduler tick, and so the lag of a running thread's CPU time in /proc. */
#define TICK_NS (10 * PLB_MS)
/* A read visits every counted thread. This many visits a second cost about a tenth of a core. */
#define VISITS_PER_SECOND 250000
#define VISITS_PER_GROUP 4
#define ATTACH_ATTEMPTS 4

_Static_assert((int) PLB_PERF_CPU_TIME == PLB_USAGE_CPU_NS && (int) PLB_PERF_FAULTS == PLB_USAGE_FAULTS
                   && (int) PLB_PERF_SWITCHES == PLB_USAGE_SWITCHES,
               "one index serves for counters, events and usages");

static const PlbCounterInfo counters[] = {
  { "process.cpu_time", PLB_TRACK_ACCUMULATING, "ns", N_ ("CPU Time"),
    N_ ("Time that the target's threads and child processes ran, in their own code or in the kernel.") },
  { "process.page_faults", PLB_TRACK_ACCUMULATING, "", N_ ("Page Faults"),
    N_ ("Times the target touched a page of memory that the kernel first had to map or read in.") },
  { "process.context_switches", PLB_TRACK_ACCUMULATING, "", N_ ("Context Switches"),
    N_ ("Times one of the target's threads left its core, to wait or because it was preempted.") },
};

typedef struct
{
  PlbPerfGroup perf;
  int tid;
} Group;

typedef struct
{
  Group *groups;
  size_t n_groups;
  PlbPerfFlags flags;
  bool has_perf;
  uint64_t last_serial; /* the members up to this one are counted */
  int64_t offsets[PLB_PERF_N_EVENTS];
  int64_t totals[PLB_PERF_N_EVENTS];
  int64_t reconciled_ns;
  int64_t proc_due_ns;
  int64_t switches_ns;
  int stat_fd;
  int64_t first_steal_ns;
  int64_t deducted_ns; /* stolen time already taken off */
  int64_t owed_ns;     /* and still to take off */
} Activity;

static void
close_groups_from (Activity *self, size_t first)
{
  while (self->n_groups > first)
    plb_perf_close (&self->groups[--self->n_groups].perf);
}

static bool
has_group (const Activity *self, size_t first, int tid)
{
  for (size_t i = first; i < self->n_groups; i++)
    if (self->groups[i].tid == tid)
      return true;
  return false;
}

static int
open_group (Activity *self, int tid)
{
  self->groups = plb_resize (self->groups, self->n_groups + 1, sizeof *self->groups);

  Group *group = &self->groups[self->n_groups];
  int error = plb_perf_open (&group->perf, tid, self->flags);

  /* At perf_event_paranoid 2 a user may count CPU time, but nothing that happens in the kernel. */
  if ((error == EACCES || error == EPERM) && self->n_groups == 0)
    {
      self->flags &= ~PLB_PERF_ALL_EVENTS;
      error = plb_perf_open (&group->perf, tid, self->flags);
    }
  group->tid = tid;
  self->n_groups += error == 0;
  return error == ESRCH ? 0 : error;
}

/* Events reach only the threads made after they were opened, so each existing thread needs its own. A thread
 * that appears meanwhile may or may not have inherited some; starting over is the only way to be sure. */
static int
open_member (PlbSource *source, const PlbMember *member)
{
  Activity *self = source->state;
  size_t first = self->n_groups;
  int error = 0;

  for (int attempt = 1; error == 0 && attempt <= ATTACH_ATTEMPTS; attempt++)
    {
      size_t count;
      bool is_settled = true;
      int *tids = plb_folder_take_numbers (
          plb_folder_open (source->context->root, "/proc/%d/task", member->pid), "", &count);

      for (size_t i = 0; i < count && attempt > 1; i++)
        is_settled = is_settled && has_group (self, first, tids[i]);
      if (attempt == 1 || !is_settled)
        {
          close_groups_from (self, first);
          for (size_t i = 0; i < count && error == 0; i++)
            error = open_group (self, tids[i]);
        }
      free (tids);
      if (attempt > 1 && is_settled)
        break;
    }
  return error;
}

static void
give_up_perf (PlbSource *source, int error)
{
  Activity *self = source->state;
  const char *effect = "CPU time, faults and switches come from /proc, at most 100 times a second";

  close_groups_from (self, 0);
  self->has_perf = false;
  source->period_ns = PLB_MAX (source->period_ns, PROC_PERIOD_NS);

  if (error == EACCES || error == EPERM)
    plb_sink_warn (source->context->sink, "perf-denied",
                   source->context->request->target == PLB_TARGET_PACKAGE
                       ? "Set android:debuggable=\"true\" in the app's manifest, and run “adb shell setprop "
                         "security.perf_harden 0”."
                       : "Run “sudo sysctl kernel.perf_event_paranoid=1” on the device (on Android, “setprop "
                         "security.perf_harden 0”), and record as the target's own user.",
                   "Perf events are denied, so %s.", effect);
  else
    plb_sink_warn (source->context->sink, "perf-unavailable",
                   error == EMFILE ? "Raise the limit on open files (ulimit -Hn)."
                                   : "Use Linux 4.14 or later, built with CONFIG_PERF_EVENTS.",
                   "Perf events cannot be opened (%s), so %s.", strerror (error), effect);
}

/* Later members inherit the events, except an app's processes, which Android forks from its zygote. */
static void
open_new_members (PlbSource *source)
{
  Activity *self = source->state;
  const PlbFamily *family = source->context->family;
  bool is_first = source->context->start_ns == 0;

  for (const PlbMember *member = family->members; member != NULL && self->has_perf; member = member->next)
    if (member->serial > self->last_serial
        && (is_first || (member->is_root && !plb_family_claims (family, member->stat.parent))))
      {
        int error = open_member (source, member);

        if (error != 0)
          give_up_perf (source, error);
      }
  self->last_serial = family->last_serial;

  if (source->tracks[PLB_PERF_SWITCHES] != NULL && !(self->has_perf && (self->flags & PLB_PERF_ALL_EVENTS)))
    source->context->threads->is_wanted = true;
}

static int64_t
read_steal (const Activity *self)
{
  const char *text = plb_parse_field (plb_file_read (self->stat_fd), "cpu ");
  int64_t ticks[8];

  return text != NULL && plb_parse_numbers (&text, ticks, 8) == 8 ? plb_ticks_to_ns (ticks[7]) : 0;
}

static void
activity_probe (PlbSource *source)
{
  Activity *self = source->state;
  int fd = plb_source_open (source, "/proc/self/stat");

  plb_close (&fd);
  self->stat_fd = plb_file_open (source->context->root, "/proc/stat");
}

static void
activity_start (PlbSource *source)
{
  Activity *self = source->state;
  bool wants_all = source->tracks[PLB_PERF_FAULTS] != NULL || source->tracks[PLB_PERF_SWITCHES] != NULL;

  self->flags = PLB_PERF_INHERIT | (wants_all ? PLB_PERF_ALL_EVENTS : 0);
  self->has_perf = true;
  self->first_steal_ns = read_steal (self);
  if (self->first_steal_ns == 0)
    plb_close (&self->stat_fd);

  /* Trying the agent itself finds out the rights before an app exists. It also has the kernel switch on its
   * perf hooks, which can take milliseconds. */
  if (source->context->family->members == NULL)
    {
      int error = open_group (self, 0);

      close_groups_from (self, 0);
      if (error != 0)
        give_up_perf (source, error);
    }
  open_new_members (source);
}

static void
limit_rate (PlbSource *source)
{
  Activity *self = source->state;
  int64_t visits = source->context->family->n_threads + VISITS_PER_GROUP * (int64_t) self->n_groups;

  if (!self->has_perf || visits * PLB_SECOND <= VISITS_PER_SECOND * source->period_ns)
    return;
  while (visits * PLB_SECOND > VISITS_PER_SECOND * source->period_ns)
    source->period_ns *= 2;
  plb_sink_warn (source->context->sink, "rate-lowered", "Choose a lower rate, or use fewer threads.",
                 "The target has so many threads that its CPU time, faults and switches are read less often "
                 "than asked.");
}

static void
reconcile (PlbSource *source, const int64_t *counts, int64_t now_ns)
{
  Activity *self = source->state;
  const PlbFamily *family = source->context->family;

  for (size_t i = 0; i < PLB_PERF_N_EVENTS; i++)
    self->offsets[i] = PLB_MAX (self->offsets[i], family->totals[i] - counts[i]);

  /* Older totals would show an excess that is not there. */
  if (family->refreshed_ns != now_ns)
    return;

  /* An excess may also be processes that /proc never showed, so no more is taken off than was stolen. */
  int64_t lag = family->n_threads > 0 ? TICK_NS : 0;
  int64_t excess
      = counts[PLB_PERF_CPU_TIME] + self->offsets[PLB_PERF_CPU_TIME] - family->totals[PLB_USAGE_CPU_NS] - lag;
  self->owed_ns = 0;
  if (excess > 0 && self->stat_fd >= 0)
    {
      int64_t stolen = read_steal (self) - self->first_steal_ns - self->deducted_ns;

      self->owed_ns = PLB_MAX (0, PLB_MIN (excess, stolen));
    }
}

/* Takes stolen time off a little at a time, so that no false dip appears in the chart. */
static void
deduct_steal (Activity *self, int64_t count, bool at_once)
{
  int64_t growth = PLB_MAX (0, count + self->offsets[PLB_PERF_CPU_TIME] - self->totals[PLB_PERF_CPU_TIME]);
  int64_t part = PLB_MIN (self->owed_ns, at_once ? growth : growth / 2);

  self->offsets[PLB_PERF_CPU_TIME] -= part;
  self->deducted_ns += part;
  self->owed_ns -= part;
}

static void
activity_poll (PlbSource *source, int64_t now_ns)
{
  Activity *self = source->state;
  const PlbContext *context = source->context;
  int64_t counts[PLB_PERF_N_EVENTS] = { 0 };
  bool counts_all = self->has_perf && (self->flags & PLB_PERF_ALL_EVENTS) != 0;
  bool needs_proc = !self->has_perf || (!counts_all && source->tracks[PLB_PERF_FAULTS] != NULL);

  if (now_ns == context->start_ns)
    {
      for (size_t i = 0; i < PLB_PERF_N_EVENTS; i++)
        plb_track_put_total (source->tracks[i], now_ns, 0);
      return;
    }

  if ((needs_proc || source->period_ns >= SLOW_PERIOD_NS) && now_ns >= self->proc_due_ns)
    {
      plb_family_refresh (context->family, now_ns);
      self->proc_due_ns = now_ns + PROC_PERIOD_NS - (now_ns - context->start_ns) % PROC_PERIOD_NS;
    }
  if (context->family->last_serial != self->last_serial)
    open_new_members (source);

  for (Group *group = self->groups; group < self->groups + self->n_groups; group++)
    {
      plb_perf_read (&group->perf);
      for (size_t i = 0; i < PLB_PERF_N_EVENTS; i++)
        counts[i] += group->perf.counts[i];
    }

  bool is_fresh = context->family->refreshed_ns != self->reconciled_ns;
  if (is_fresh)
    {
      self->reconciled_ns = context->family->refreshed_ns;
      reconcile (source, counts, now_ns);
      limit_rate (source);
    }
  deduct_steal (self, counts[PLB_PERF_CPU_TIME], context->is_ending);

  /* A counter gets a point only when its witness has been read, never a run of false zeros. */
  bool is_read[PLB_PERF_N_EVENTS] = {
    [PLB_PERF_CPU_TIME] = true,
    [PLB_PERF_FAULTS] = counts_all || is_fresh,
    [PLB_PERF_SWITCHES]
    = counts_all || context->is_ending || (is_fresh && context->threads->scanned_ns > self->switches_ns),
  };
  if (is_read[PLB_PERF_SWITCHES])
    self->switches_ns = now_ns;
  for (size_t i = 0; i < PLB_PERF_N_EVENTS; i++)
    if (is_read[i])
      {
        self->totals[i] = PLB_MAX (self->totals[i], counts[i] + self->offsets[i]);
        plb_track_put_total (source->tracks[i], now_ns, self->totals[i]);
      }
}

static void
activity_stop (PlbSource *source)
{
  Activity *self = source->state;

  close_groups_from (self, 0);
  free (self->groups);
  plb_close (&self->stat_fd);
}

const PlbSourceOps plb_activity_source = {
  .group = N_ ("Process"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .needs_target = true,
  .state_size = sizeof (Activity),
  .probe = activity_probe,
  .start = activity_start,
  .poll = activity_poll,
  .stop = activity_stop,
};
