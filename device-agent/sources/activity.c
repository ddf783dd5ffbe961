/* The target's CPU time, faults and switches. Perf events give each point, and the family's totals from /proc
 * make up for what they miss, which is everything when they are denied. */
#include "core/attach.h"
#include "core/blend.h"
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
#define LONGEST_PAUSE_NS (500 * PLB_MS)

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
  int pid;
  int tid;
} Group;

typedef struct
{
  Group *groups;
  size_t n_groups;
  PlbPerfFlags flags;
  bool has_perf;
  PlbAttacher attacher;
  int64_t departed[PLB_PERF_N_EVENTS]; /* the counts of groups since closed */
  int64_t missed[PLB_PERF_N_EVENTS];   /* what /proc has and perf events lack */
  PlbBlend cpu;
  int64_t reconciled_ns;
  int64_t proc_due_ns;
  int64_t switches_ns;
  int stat_fd;
  int64_t first_steal_ns;
} Activity;

static void
close_group (Activity *self, Group *group)
{
  for (size_t i = 0; i < PLB_PERF_N_EVENTS; i++)
    self->departed[i] += group->perf.counts[i];
  plb_perf_close (&group->perf);
}

static void
close_groups_from (Activity *self, size_t first)
{
  while (self->n_groups > first)
    close_group (self, &self->groups[--self->n_groups]);
}

static int
open_group (void *user_data, int pid, int tid)
{
  Activity *self = user_data;

  self->groups = plb_resize (self->groups, self->n_groups + 1, sizeof *self->groups);

  Group *group = &self->groups[self->n_groups];
  int error = plb_perf_open (&group->perf, tid, self->flags);

  /* At perf_event_paranoid 2 a user may count CPU time, but nothing that happens in the kernel. */
  if ((error == EACCES || error == EPERM) && self->n_groups == 0)
    {
      self->flags &= ~PLB_PERF_ALL_EVENTS;
      error = plb_perf_open (&group->perf, tid, self->flags);
    }
  group->pid = pid;
  group->tid = tid;
  self->n_groups += error == 0;
  return error;
}

/* An app's processes may come and go for as long as the capture lasts. */
static void
close_process (void *user_data, int pid)
{
  Activity *self = user_data;
  size_t kept = 0;

  for (Group *group = self->groups; group < self->groups + self->n_groups; group++)
    if (group->pid != pid)
      self->groups[kept++] = *group;
    else
      {
        plb_perf_read (&group->perf);
        close_group (self, group);
      }
  self->n_groups = kept;
}

static const char *
get_rights_fix (const PlbSource *source)
{
  if (source->context->request->target == PLB_TARGET_PACKAGE)
    return "Set android:debuggable=\"true\" in the app's manifest, and run “adb shell setprop "
           "security.perf_harden 0”.";
  return "Run “sudo sysctl kernel.perf_event_paranoid=1” on the device (on Android, “setprop "
         "security.perf_harden 0”), and record as the target's own user.";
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
    plb_sink_warn (source->context->sink, "perf-denied", get_rights_fix (source),
                   "Perf events are denied, so %s.", effect);
  else
    plb_sink_warn (source->context->sink, "perf-unavailable",
                   error == EMFILE ? "Raise the limit on open files (ulimit -Hn)."
                                   : "Use Linux 4.14 or later, built with CONFIG_PERF_EVENTS.",
                   "Perf events cannot be opened (%s), so %s.", strerror (error), effect);
}

static void
open_new_members (PlbSource *source)
{
  Activity *self = source->state;
  int error = self->has_perf ? plb_attacher_follow (&self->attacher, source->context) : 0;

  if (error != 0)
    give_up_perf (source, error);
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
  self->attacher = (PlbAttacher){ open_group, close_process, self };
  self->cpu.n_cores = plb_count_cores ();
  self->first_steal_ns = read_steal (self);

  /* Trying the agent itself finds out the rights before an app exists. It also has the kernel switch on its
   * perf hooks, which can take milliseconds. */
  if (source->context->family->members == NULL)
    {
      int error = open_group (self, 0, 0);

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
                 "The target has so many threads that its CPU time, faults and switches are read at %lld Hz "
                 "rather than %lld Hz.",
                 (long long) (PLB_SECOND / source->period_ns), (long long) source->context->request->rate_hz);
}

static void
reconcile (PlbSource *source, const int64_t *counts, int64_t now_ns)
{
  Activity *self = source->state;
  const PlbFamily *family = source->context->family;

  for (size_t i = self->has_perf ? PLB_PERF_FAULTS : 0; i < PLB_PERF_N_EVENTS; i++)
    self->missed[i] = PLB_MAX (self->missed[i], family->totals[i] - counts[i]);

  int64_t excess
      = plb_blend_get_excess (&self->cpu, counts[PLB_PERF_CPU_TIME] + self->missed[PLB_PERF_CPU_TIME],
                              family->totals[PLB_USAGE_CPU_NS]);
  int64_t stolen = 0;
  if (excess > 0)
    {
      /* Totals that lag, or that were read earlier, show an excess that is not there. */
      excess
          = family->refreshed_ns == now_ns ? PLB_MAX (0, excess - (family->n_threads > 0 ? TICK_NS : 0)) : 0;
      /* An app's user may not read /proc/stat, and has only the accounting to go by, if that is whole. */
      if (self->stat_fd < 0)
        stolen = family->may_lose_children ? 0 : INT64_MAX;
      else if (excess > 0)
        stolen = read_steal (self) - self->first_steal_ns;
    }
  plb_blend_correct (&self->cpu, excess, stolen);
}

/* The last point has no later one to leave a remainder to, so it waits until all of it fits.
 * Returns: the time of the point */
static int64_t
step_cpu_time (Activity *self, int64_t count_ns, int64_t time_ns, bool is_last)
{
  int64_t pause_ns = is_last ? plb_blend_settle (&self->cpu, count_ns, time_ns) : 0;

  if (pause_ns > 0)
    {
      struct timespec pause = plb_timespec (PLB_MIN (pause_ns, LONGEST_PAUSE_NS));

      nanosleep (&pause, NULL);
      time_ns = plb_now ();
    }
  plb_blend_step (&self->cpu, count_ns, time_ns);
  return self->cpu.time_ns;
}

static void
read_counts (PlbSource *source, int64_t *out_counts)
{
  Activity *self = source->state;

  open_new_members (source);
  memcpy (out_counts, self->departed, sizeof self->departed);
  for (size_t k = 0; k < self->n_groups; k++)
    {
      plb_perf_read (&self->groups[k].perf);
      for (size_t i = 0; i < PLB_PERF_N_EVENTS; i++)
        out_counts[i] += self->groups[k].perf.counts[i];
    }
}

/* For when perf events do not count everything. */
static void
warn_of_blind_spots (const PlbSource *source)
{
  const Activity *self = source->state;
  const PlbContext *context = source->context;
  /* Reaping a launched program gives the switches of all that it waited for. */
  bool has_exact_switches = context->program != NULL && context->program->reaped;
  int percent = plb_threads_get_missed_percent (context->threads, context->family);

  if (source->tracks[PLB_PERF_SWITCHES] != NULL && !has_exact_switches && percent > 0)
    plb_sink_warn (context->sink, "switches-missed", get_rights_fix (source),
                   "process.context_switches is too low: it lacks the threads and processes that ended "
                   "before they could be read, which used %d%% of the CPU time.",
                   percent);

  if (context->family->may_lose_children
      && (!self->has_perf || source->tracks[PLB_PERF_FAULTS] != NULL
          || source->tracks[PLB_PERF_SWITCHES] != NULL))
    plb_sink_warn (context->sink, "children-missed", get_rights_fix (source),
                   "The target ignores SIGCHLD, so /proc keeps no account of its children. The %s of brief "
                   "ones are missing.",
                   self->has_perf ? "faults and switches" : "CPU time, faults and switches");
}

static void
activity_poll (PlbSource *source, int64_t now_ns)
{
  Activity *self = source->state;
  const PlbContext *context = source->context;
  int64_t counts[PLB_PERF_N_EVENTS];
  bool counts_all = self->has_perf && (self->flags & PLB_PERF_ALL_EVENTS) != 0;
  bool needs_proc = !self->has_perf || (!counts_all && source->tracks[PLB_PERF_FAULTS] != NULL);

  if (now_ns == context->start_ns)
    {
      for (size_t i = 0; i < PLB_PERF_N_EVENTS; i++)
        plb_track_put_total (source->tracks[i], now_ns, 0);
      self->cpu.time_ns = now_ns;
      return;
    }

  if ((needs_proc || source->period_ns >= SLOW_PERIOD_NS) && now_ns >= self->proc_due_ns)
    {
      plb_family_refresh (context->family, now_ns);
      self->proc_due_ns = now_ns + PROC_PERIOD_NS - (now_ns - context->start_ns) % PROC_PERIOD_NS;
    }
  read_counts (source, counts);

  bool is_fresh = context->family->refreshed_ns != self->reconciled_ns;
  if (is_fresh)
    {
      self->reconciled_ns = context->family->refreshed_ns;
      reconcile (source, counts, now_ns);
      limit_rate (source);
    }
  for (size_t i = 0; i < PLB_PERF_N_EVENTS; i++)
    counts[i] += self->missed[i];

  /* Reading /proc took a while, during which the counting went on. */
  int64_t time_ns
      = step_cpu_time (self, counts[PLB_PERF_CPU_TIME], is_fresh ? plb_now () : now_ns, context->is_ending);
  plb_track_put_total (source->tracks[PLB_PERF_CPU_TIME], time_ns, self->cpu.total_ns);

  /* A counter gets a point only when its witness has been read, never a run of false zeros. */
  if (counts_all || is_fresh)
    plb_track_put_total (source->tracks[PLB_PERF_FAULTS], time_ns, counts[PLB_PERF_FAULTS]);
  if (counts_all || context->is_ending || (is_fresh && context->threads->scanned_ns > self->switches_ns))
    {
      plb_track_put_total (source->tracks[PLB_PERF_SWITCHES], time_ns, counts[PLB_PERF_SWITCHES]);
      self->switches_ns = now_ns;
    }

  if (context->is_ending && !counts_all)
    warn_of_blind_spots (source);
}

static void
activity_stop (PlbSource *source)
{
  Activity *self = source->state;

  close_groups_from (self, 0);
  free (self->groups);
  plb_attacher_clear (&self->attacher);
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
