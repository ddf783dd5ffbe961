/* Puts a device's times on the CPU's clock, from what each command proves about the offset between the two.
 * That needs nothing of the driver beyond OpenCL 1.0, and follows a clock that drifts or jumps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All zeros is a clock of which nothing is known. */
typedef struct
{
  bool is_set;
  uint64_t offset;
  uint64_t last_end;   /* of the previous command, on the device's clock */
  int64_t last_end_ns; /* and where that was put */
} PlbClClock;

typedef struct
{
  /* On the device's clock. */
  uint64_t queued;
  uint64_t submitted;
  uint64_t start;
  uint64_t end;
  /* On the CPU's: when the enqueue was called, when it returned, and when the command was seen to be done. */
  int64_t called_ns;
  int64_t returned_ns;
  int64_t seen_ns;
} PlbClTimes;

/* Returns: whether @time, the queued or the submitted, can be believed. Some drivers leave them at zero. */
static inline bool
plb_cl_times_has (const PlbClTimes *times, uint64_t time)
{
  return time != 0 && time <= times->start;
}

/* Returns: the command's start on the CPU's clock. Its duration is not to be scaled. */
int64_t plb_cl_clock_place (PlbClClock *self, const PlbClTimes *times);
