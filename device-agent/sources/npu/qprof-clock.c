#include "sources/npu/qprof-clock.h"

/* The units are 19 times apart or more, so no step fits two. */
#define STEP_TOLERANCE 4
/* Keeps a wild stamp from overflowing. */
#define FARTHEST_NS 1e18

void
plb_qprof_clock_learn_step (PlbQprofClock *self, int64_t step)
{
  /* The second is a tick of the 19.2 MHz timer that the DSP shares with the CPU. */
  static const double units_ns[] = { 1, 1e9 / 19.2e6, 1e3, 1e6 };

  for (size_t i = 0; i < PLB_COUNT (units_ns) && self->unit_ns == 0; i++)
    {
      double ratio = (double) step * units_ns[i] / (double) (PLB_QPROF_SAMPLING_MS * PLB_MS);

      if (ratio > 1.0 / STEP_TOLERANCE && ratio < STEP_TOLERANCE)
        self->unit_ns = units_ns[i];
    }
}

void
plb_qprof_clock_learn_arrival (PlbQprofClock *self, int64_t stamp, int64_t arrival_ns)
{
  if (self->anchor_ns != 0 && plb_qprof_clock_convert (self, stamp) <= arrival_ns)
    return;
  self->anchor_stamp = stamp;
  self->anchor_ns = arrival_ns;
}

int64_t
plb_qprof_clock_convert (const PlbQprofClock *self, int64_t stamp)
{
  double elapsed_ns = (double) (stamp - self->anchor_stamp) * self->unit_ns;

  return self->anchor_ns + (int64_t) PLB_MAX (-FARTHEST_NS, PLB_MIN (elapsed_ns, FARTHEST_NS));
}
