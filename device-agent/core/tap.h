/* A perf event that writes records, opened wherever the target may run: on every core, for the whole system
 * or for each of the target's threads and all that they start. Its records come out in order of time. */
#pragma once

#include "core/ring.h"
#include "core/source.h"

typedef struct
{
  uint32_t type; /* PERF_RECORD_… */
  uint16_t misc;
  int core;
  int pid; /* of the thread that was running; 0 when the core was idle, or ran another pid namespace */
  int tid;
  int64_t time_ns;
  /* What follows the header, aligned to 8 bytes. For a sample, what follows its time and id. */
  const uint8_t *body;
  size_t size;
} PlbTapRecord;

/* The body of PERF_RECORD_FORK and PERF_RECORD_EXIT. */
typedef struct
{
  int32_t pid, parent_pid, tid, parent_tid;
} PlbTaskBody;

typedef struct
{
  /* The tap adds the clock, inheritance, wake-ups, PERF_SAMPLE_TID, _TIME and _ID, and records of forks,
   * exits and names, with which it keeps the owners up to date. sample_type must lack _IP, _ADDR,
   * _IDENTIFIER, _STREAM_ID and _CPU. For a launched program the event starts with its exec. */
  struct perf_event_attr attr;
  size_t ring_size; /* for each core; a power of two, halved until the user may lock it */
  /* Nullable: amends the event for one core, as for its cluster's PMU or the ring that it got. */
  void (*adapt) (struct perf_event_attr *attr, int core, size_t ring_size, void *user_data);
  /* Nullable: a process that already ran is followed from now on. Not called for the whole system. */
  void (*on_attach) (int pid, int64_t time_ns, void *user_data);
  /* Gets all but PERF_RECORD_LOST. */
  void (*on_record) (const PlbTapRecord *record, void *user_data);
  /* @core's ring was full, and the kernel dropped @count records in that range. An event that samples has
   * rings for its samples alone, so that the count is exact. */
  void (*on_loss) (int core, int64_t start_ns, int64_t end_ns, uint64_t count, void *user_data);
  /* Nullable: the other rings of such an event have dropped forks, names or mappings. */
  void (*on_side_loss) (void *user_data);
  void *user_data;
} PlbTapSpec;

typedef struct PlbTap PlbTap;

/* Tries @attr on the agent itself, or with @core >= 0 on all that runs there. Returns: 0 or an errno */
int plb_tap_try (const struct perf_event_attr *attr, int core);

/* Call from a source's start; without a family it follows the whole system. Copies @spec.
 * Returns: (nullable): NULL, with errno set and nothing left open, on failure */
PlbTap *plb_tap_new (PlbContext *context, const PlbTapSpec *spec);
void plb_tap_free (PlbTap *self);

/* Returns: a descriptor for the source's `fds`, readable when a ring is filling up */
int plb_tap_get_fd (const PlbTap *self);
/* Opens the event for an app's new processes, which inherit nothing, and for cores that come online. Cheap:
 * call it at each poll. Returns: 0, or the errno for which some thread is not followed */
int plb_tap_follow (PlbTap *self);
/* Delivers the records up to @now_ns. Once the context is ending it also stops the event for good, and
 * reports the last losses. */
void plb_tap_read (PlbTap *self, int64_t now_ns);
