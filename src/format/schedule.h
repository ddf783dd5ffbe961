/* How scheduling is stored: as slices, on tracks that the agent and the host both know by name.
 *
 * Each state of a thread has a track of its own, so that the summaries, which add up a track's slices, give
 * the share of each at any zoom. Where none has a slice the state is unknown. */
#pragma once

/* Each of these two has an empty track, which bears the losses and is the parent of the instances. */
#define PLB_SCHED_CORES "sched.cores"     /* [CORE]: a slice, "NAME (TID)", for each turn of a thread */
#define PLB_SCHED_THREADS "sched.threads" /* [TID]: the thread is running */
/* Children of a thread's track, with its owner and instance. */
#define PLB_SCHED_WAITING PLB_SCHED_THREADS ".waiting"
#define PLB_SCHED_SLEEPING PLB_SCHED_THREADS ".sleeping"

/* Present if wake-ups were recorded. Without them, a sleep lasts until the thread runs again. */
#define PLB_NOTE_WAKEUPS "sched.wakeups"

typedef enum
{
  PLB_THREAD_RUNNING,
  PLB_THREAD_WAITING, /* for a core */
  PLB_THREAD_SLEEPING,
  PLB_N_THREAD_STATES,
} PlbThreadState;
