#include "core/schedule.h"

#include "core/lanes.h"
#include "core/owners.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N_BUCKETS 1024
/* A state that has lasted this long gets an open slice. */
#define LASTING_NS (200 * PLB_MS)
/* A turn that has lasted this long may be on a core that has gone offline. */
#define SUSPECT_NS (20 * PLB_MS)
/* A thread still switches a few times after the record of its exit. */
#define AFTERLIFE_NS PLB_SECOND

/* How well a thread's state is known. The first record after an unsure one shows what that was. */
typedef enum
{
  UNKNOWN,  /* it has not been seen, or not since a loss */
  SURVEYED, /* /proc says asleep; or runnable, which is taken as waiting until its CPU time grows */
  CERTAIN,
  DEAD,
} Knowledge;

typedef struct Thread Thread;

struct Thread
{
  Thread *next;
  PlbThreadLane lane;
  PlbSpan span;
  Knowledge knowledge;
  int64_t surveyed_cpu_ns;
  char name[16]; /* as a sighting last had it */
};

typedef struct
{
  Thread *thread;   /* nullable: certain to be running there */
  int64_t known_ns; /* when a thread last came or went */
} Core;

struct PlbSchedule
{
  PlbContext *context;
  PlbLanes lanes;
  Thread *buckets[N_BUCKETS];
  Core cores[PLB_MAX_CORES];
  int64_t lost_until_ns;
  /* While the link is too slow. */
  int64_t paused_ns;
  uint64_t n_skipped;
};

#define FOR_EACH_THREAD(self, thread)                                                                        \
  for (size_t bucket = 0; bucket < N_BUCKETS; bucket++)                                                      \
    for (Thread *thread = (self)->buckets[bucket]; thread != NULL; thread = thread->next)

PlbSchedule *
plb_schedule_new (PlbSource *source)
{
  PlbSchedule *self = plb_alloc (sizeof *self);

  self->context = source->context;
  plb_lanes_init (&self->lanes, source);
  return self;
}

void
plb_schedule_free (PlbSchedule *self)
{
  for (size_t i = 0; i < N_BUCKETS; i++)
    for (Thread *thread = self->buckets[i], *next; thread != NULL; thread = next)
      {
        next = thread->next;
        free (thread);
      }
  free (self);
}

static Thread *
find (const PlbSchedule *self, int tid)
{
  Thread *thread = self->buckets[(unsigned) tid % N_BUCKETS];

  while (thread != NULL && thread->lane.tid != tid)
    thread = thread->next;
  return thread;
}

static int
look_up_pid (const PlbSchedule *self, int tid)
{
  int64_t pid = tid;

  plb_parse_field_number (plb_file_take (plb_file_open (self->context->root, "/proc/%d/status", tid), NULL),
                          "Tgid:", &pid);
  return (int) pid;
}

static Thread *
ensure (PlbSchedule *self, int pid, int tid)
{
  Thread *thread = find (self, tid);

  if (thread == NULL)
    {
      Thread **bucket = &self->buckets[(unsigned) tid % N_BUCKETS];

      thread = plb_alloc (sizeof *thread);
      thread->next = *bucket;
      thread->lane = (PlbThreadLane){ pid > 0 ? pid : look_up_pid (self, tid), tid };
      thread->span = (PlbSpan){ PLB_THREAD_SLEEPING, .start_ns = self->lost_until_ns };
      *bucket = thread;
    }
  return thread;
}

/* Records begin a little before the capture does. */
static PlbSpan
get_span (const PlbSchedule *self, const Thread *thread)
{
  PlbSpan span = thread->span;

  span.start_ns = PLB_MAX (span.start_ns, self->context->start_ns);
  return span;
}

static void
change (PlbSchedule *self, Thread *thread, Knowledge knowledge, PlbSpan span)
{
  if (thread->knowledge != UNKNOWN && thread->knowledge != DEAD)
    plb_lanes_close (&self->lanes, &thread->lane, get_span (self, thread), span.start_ns);
  span.start_ns = PLB_MAX (span.start_ns, thread->span.start_ns);
  if (self->cores[thread->span.core].thread == thread)
    self->cores[thread->span.core] = (Core){ NULL, span.start_ns };
  thread->span = span;
  thread->knowledge = knowledge;
}

static void
forget (PlbSchedule *self, Thread *thread, int64_t from_ns, int64_t until_ns)
{
  change (self, thread, UNKNOWN, (PlbSpan){ PLB_THREAD_SLEEPING, .start_ns = from_ns });
  thread->span.start_ns = PLB_MAX (thread->span.start_ns, until_ns);
}

/* Without the record of its leaving, a core's last thread is no longer known to be anywhere. */
static void
occupy (PlbSchedule *self, Thread *thread)
{
  Core *core = &self->cores[thread->span.core];

  if (core->thread != NULL && core->thread != thread)
    forget (self, core->thread, thread->span.start_ns, thread->span.start_ns);
  core->thread = thread;
}

/* @core: -1 for all of them */
static void
forget_all (PlbSchedule *self, int core, int64_t from_ns, int64_t until_ns)
{
  FOR_EACH_THREAD (self, thread)
  {
    bool runs_elsewhere = core >= 0 && thread->span.state == PLB_THREAD_RUNNING && thread->span.core != core;

    if (thread->knowledge != DEAD && !runs_elsewhere)
      forget (self, thread, from_ns, until_ns);
  }
  self->lost_until_ns = PLB_MAX (self->lost_until_ns, until_ns);
}

static void
resume (PlbSchedule *self, int64_t time_ns)
{
  forget_all (self, -1, time_ns, time_ns);
  plb_lanes_mark_loss (&self->lanes, self->paused_ns, time_ns, self->n_skipped);
  self->paused_ns = 0;
  self->n_skipped = 0;
}

/* The sink drops no slices, since a lost end would leave one open for good. So it is records that are
 * skipped, from one of them to the next settling at least. */
static bool
is_paused (PlbSchedule *self, int64_t time_ns)
{
  if (self->paused_ns == 0 && plb_sink_is_crowded (self->context->sink))
    {
      self->paused_ns = time_ns;
      forget_all (self, -1, time_ns, time_ns);
    }
  self->n_skipped += self->paused_ns != 0;
  return self->paused_ns != 0;
}

/* Returns: (nullable): NULL if the record is to be ignored */
static Thread *
meet (PlbSchedule *self, PlbSighting who, int core)
{
  if (who.tid <= 0 || core < 0 || core >= PLB_MAX_CORES || is_paused (self, who.time_ns))
    return NULL;

  Thread *thread = ensure (self, who.pid, who.tid);
  if (thread->knowledge == DEAD)
    return NULL;
  if (who.name != NULL && strncmp (who.name, thread->name, sizeof thread->name - 1) != 0)
    {
      snprintf (thread->name, sizeof thread->name, "%s", who.name);
      plb_owners_rename (self->context->owners, thread->lane.pid, who.tid, thread->name, who.time_ns);
      thread->lane.label[0] = '\0';
    }
  return thread;
}

/* Returns: false if it is gone */
static bool
read_stat (const PlbSchedule *self, int pid, int tid, PlbStat *out_stat)
{
  int fd = plb_file_open (self->context->root, "/proc/%d/task/%d/stat", pid, tid);

  return plb_parse_stat (plb_file_take (fd, NULL), out_stat) && out_stat->state != 'Z'
         && out_stat->state != 'X';
}

void
plb_schedule_survey (PlbSchedule *self, int pid, int64_t time_ns, bool only_runnable)
{
  size_t count;
  int *tids
      = plb_folder_take_numbers (plb_folder_open (self->context->root, "/proc/%d/task", pid), "", &count);
  PlbStat stat;

  for (size_t i = 0; i < count; i++)
    if (find (self, tids[i]) == NULL && read_stat (self, pid, tids[i], &stat)
        && (stat.state == 'R' || !only_runnable))
      {
        Thread *thread = ensure (self, pid, tids[i]);

        thread->knowledge = SURVEYED;
        thread->span
            = (PlbSpan){ stat.state == 'R' ? PLB_THREAD_WAITING : PLB_THREAD_SLEEPING, .start_ns = time_ns };
        thread->surveyed_cpu_ns = stat.cpu_ns;
      }
  free (tids);
}

void
plb_schedule_begin (PlbSchedule *self, PlbSighting who, int parent_tid)
{
  if (who.tid <= 0)
    return;
  if (who.pid == 0)
    who.pid = ensure (self, 0, parent_tid)->lane.pid;
  if (who.name != NULL)
    plb_owners_begin (self->context->owners, who.pid, who.tid, parent_tid, who.time_ns);

  /* The number may have been another thread's, or a survey may have run ahead of the records. */
  Thread *thread = ensure (self, who.pid, who.tid);
  if (thread->knowledge == SURVEYED)
    thread->knowledge = UNKNOWN;
  forget (self, thread, who.time_ns, who.time_ns);
  plb_lanes_retire (&thread->lane);
  thread->lane.pid = who.pid;
  thread->name[0] = '\0';
  if (meet (self, who, 0) != NULL)
    change (self, thread, CERTAIN, (PlbSpan){ PLB_THREAD_WAITING, .start_ns = who.time_ns });
}

void
plb_schedule_wake (PlbSchedule *self, PlbSighting who)
{
  Thread *thread = meet (self, who, 0);

  /* A thread can be woken before it has left its core. */
  if (thread == NULL || thread->span.state != PLB_THREAD_SLEEPING)
    return;
  thread->knowledge = CERTAIN;
  change (self, thread, CERTAIN, (PlbSpan){ PLB_THREAD_WAITING, .start_ns = who.time_ns });
}

void
plb_schedule_switch_in (PlbSchedule *self, PlbSighting who, int core)
{
  Thread *thread = meet (self, who, core);

  if (thread == NULL)
    return;
  /* The survey of the whole system leaves the sleepers out. */
  if (thread->knowledge == UNKNOWN && self->lost_until_ns == 0 && self->context->family == NULL)
    thread->knowledge = CERTAIN;
  change (self, thread, CERTAIN, (PlbSpan){ PLB_THREAD_RUNNING, core, who.time_ns });
  occupy (self, thread);
  self->cores[core].known_ns = who.time_ns;
}

static Thread *
leave (PlbSchedule *self, PlbSighting who, int core, Knowledge knowledge, PlbThreadState state)
{
  Thread *thread = meet (self, who, core);

  if (thread == NULL)
    return NULL;
  /* It has been there since before anything was known of it. */
  if (thread->knowledge != CERTAIN && self->cores[core].thread == NULL)
    {
      thread->knowledge = CERTAIN;
      thread->span = (PlbSpan){ PLB_THREAD_RUNNING, core,
                                PLB_MAX (thread->span.start_ns, self->cores[core].known_ns) };
    }
  change (self, thread, knowledge, (PlbSpan){ state, .start_ns = who.time_ns });
  self->cores[core].known_ns = who.time_ns;
  return thread;
}

void
plb_schedule_switch_out (PlbSchedule *self, PlbSighting who, int core, PlbThreadState state)
{
  leave (self, who, core, CERTAIN, state);
}

void
plb_schedule_rename (PlbSchedule *self, PlbSighting who, int core, bool is_exec)
{
  Thread *thread = find (self, who.tid);

  /* When another thread than the main one calls exec, it takes over the number of that, which has ended. */
  if (is_exec && thread != NULL && thread->knowledge == DEAD)
    thread->knowledge = UNKNOWN;
  /* A core's slice bears one name. */
  if (is_exec && (self->context->family != NULL || (thread != NULL && thread->knowledge == CERTAIN)))
    plb_schedule_switch_in (self, who, core);
  if (thread != NULL)
    thread->lane.label[0] = '\0';
}

void
plb_schedule_end (PlbSchedule *self, PlbSighting who, int core)
{
  Thread *thread = find (self, who.tid);

  if (leave (self, who, core, DEAD, PLB_THREAD_SLEEPING) != NULL)
    thread = find (self, who.tid);
  if (thread == NULL)
    return;
  thread->knowledge = DEAD;
  plb_lanes_retire (&thread->lane);
  if (who.name != NULL)
    plb_owners_end (self->context->owners, thread->lane.pid, who.tid, who.time_ns);
}

void
plb_schedule_lose (PlbSchedule *self, int core, int64_t start_ns, int64_t end_ns, uint64_t count)
{
  if (self->paused_ns != 0)
    {
      self->n_skipped += count;
      return;
    }
  start_ns = PLB_MAX (start_ns, self->context->start_ns);
  forget_all (self, core, start_ns, end_ns);
  plb_lanes_mark_loss (&self->lanes, start_ns, end_ns, count);
}

/* A runnable thread that has left no record has either run all the time, or not at all. */
static void
confirm (PlbSchedule *self, Thread *thread)
{
  PlbStat stat;

  if (thread->span.state == PLB_THREAD_SLEEPING)
    thread->knowledge = CERTAIN;
  else if (read_stat (self, thread->lane.pid, thread->lane.tid, &stat) && stat.state == 'R'
           && stat.cpu_ns > thread->surveyed_cpu_ns && stat.core >= 0 && stat.core < PLB_MAX_CORES
           && self->cores[stat.core].known_ns <= get_span (self, thread).start_ns
           && self->cores[stat.core].thread == NULL)
    {
      thread->knowledge = CERTAIN;
      thread->span.state = PLB_THREAD_RUNNING;
      thread->span.core = stat.core;
      occupy (self, thread);
    }
}

/* A core that goes offline leaves no record of its last switch. It takes one to get there, so an open slice
 * cannot be affected. */
static void
vacate_offline_cores (PlbSchedule *self, int64_t now_ns)
{
  for (int core = 0; core < PLB_MAX_CORES; core++)
    {
      Thread *thread = self->cores[core].thread;

      if (thread != NULL && thread->lane.cookie == 0 && now_ns - thread->span.start_ns >= SUSPECT_NS
          && plb_core_is_offline (self->context->root, core))
        forget (self, thread, thread->span.start_ns, now_ns);
    }
}

static void
bury (PlbSchedule *self, int64_t before_ns)
{
  for (size_t i = 0; i < N_BUCKETS; i++)
    for (Thread **link = &self->buckets[i], *thread; (thread = *link) != NULL;)
      if (thread->knowledge == DEAD && thread->span.start_ns < before_ns)
        {
          *link = thread->next;
          free (thread);
        }
      else
        link = &thread->next;
}

void
plb_schedule_settle (PlbSchedule *self, int64_t now_ns)
{
  bool is_ending = self->context->is_ending;

  if (self->paused_ns != 0 && (is_ending || !plb_sink_is_crowded (self->context->sink)))
    resume (self, now_ns);
  if (self->context->family == NULL)
    vacate_offline_cores (self, now_ns);
  FOR_EACH_THREAD (self, thread)
  {
    if (!is_ending && now_ns - get_span (self, thread).start_ns < LASTING_NS)
      continue;
    if (thread->knowledge == SURVEYED)
      confirm (self, thread);
    if (is_ending && thread->knowledge != DEAD)
      forget (self, thread, now_ns, now_ns);
    else if (thread->knowledge == CERTAIN && thread->lane.cookie == 0)
      plb_lanes_open (&self->lanes, &thread->lane, get_span (self, thread));
  }
  bury (self, now_ns - AFTERLIFE_NS);
}
