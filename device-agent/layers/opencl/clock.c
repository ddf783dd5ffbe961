#include "layers/opencl/clock.h"

#include "layers/libc/libc.h"

/* Offsets wrap, since a device's clock may have any value. */
static int64_t
convert (const PlbClClock *self, uint64_t time)
{
  return (int64_t) (time + self->offset);
}

static void
keep_from (PlbClClock *self, uint64_t time, int64_t earliest_ns)
{
  if (convert (self, time) < earliest_ns)
    self->offset = (uint64_t) earliest_ns - time;
}

static void
keep_until (PlbClClock *self, uint64_t time, int64_t latest_ns)
{
  if (convert (self, time) > latest_ns)
    self->offset = (uint64_t) latest_ns - time;
}

static uint64_t
read_clock (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return (uint64_t) now.tv_sec * 1000000000 + (uint64_t) now.tv_nsec;
}

/* Many drivers use one of the kernel's clocks, and then even the first command is placed exactly. */
static void
guess (PlbClClock *self, uint64_t stamp, const PlbClTimes *times)
{
  static const clockid_t clocks[] = { CLOCK_MONOTONIC_RAW, CLOCK_MONOTONIC, CLOCK_BOOTTIME, CLOCK_REALTIME };

  for (size_t i = 0; i < sizeof clocks / sizeof *clocks; i++)
    {
      uint64_t before = read_clock (CLOCK_MONOTONIC);

      self->offset = before - read_clock (clocks[i]);
      if (convert (self, stamp) >= times->called_ns && convert (self, stamp) <= times->returned_ns)
        return;
    }
  self->offset = (uint64_t) times->called_ns - stamp;
}

/* The offset moves only as far as it must. Where the bounds disagree, the later one is the surer. */
int64_t
plb_cl_clock_place (PlbClClock *self, const PlbClTimes *times)
{
  bool has_queued = plb_cl_times_has (times, times->queued);
  uint64_t first = has_queued ? times->queued : times->start;

  if (!self->is_set)
    guess (self, first, times);

  keep_from (self, first, times->called_ns);
  if (has_queued)
    keep_until (self, first, times->returned_ns);
  if (self->is_set && times->start >= self->last_end)
    keep_from (self, times->start, self->last_end_ns);
  keep_until (self, times->end, times->seen_ns);

  self->is_set = true;
  self->last_end = times->end;
  self->last_end_ns = convert (self, times->end);
  return convert (self, times->start);
}
