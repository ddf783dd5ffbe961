#include "core/estimate.h"

#define SLACK_PERCENT 2
#define SLACK_NS PLB_MS
/* A glimpse shorter than this share of an interval says too little about the rest. */
#define LEAST_SHARE 0.05

void
plb_estimate_update (PlbEstimate *self, PlbReading reading, bool is_approximate)
{
  uint64_t slack_ns = is_approximate ? reading.enabled_ns / 100 * SLACK_PERCENT + SLACK_NS : 0;
  bool is_multiplexed = reading.running_ns + slack_ns < reading.enabled_ns;

  if (reading.count < self->settled.count || reading.running_ns < self->settled.running_ns
      || reading.enabled_ns < self->settled.enabled_ns)
    return;

  self->elapsed_ns = (double) reading.enabled_ns;
  self->counted_ns = is_multiplexed ? (double) reading.running_ns : self->elapsed_ns;
  /* The first reading that has anything will stand for this time too. */
  if (reading.running_ns == 0)
    return;

  double count = (double) (reading.count - self->settled.count);
  double running_ns = (double) (reading.running_ns - self->settled.running_ns);
  double missed_ns = (double) (reading.enabled_ns - self->settled.enabled_ns) - running_ns;

  self->total += count;
  if (is_multiplexed && missed_ns > 0)
    self->total
        += missed_ns
           * (running_ns > missed_ns * LEAST_SHARE ? count / running_ns
                                                   : (double) reading.count / (double) reading.running_ns);
  self->settled = reading;
}
