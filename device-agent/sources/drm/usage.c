#include "sources/drm/usage.h"

#define LONGEST_JOB_NS PLB_SECOND

void
plb_usage_flush (PlbUsageGauge *self)
{
  if (self->idle_ns != 0)
    plb_track_put_double (self->track, self->idle_ns, 0);
  self->idle_ns = 0;
}

void
plb_usage_put (PlbUsageGauge *self, int64_t from_ns, int64_t to_ns, double share)
{
  int64_t idle_ns = self->idle_ns != 0 ? self->idle_ns : from_ns;
  double excess_ns = (PLB_MAX (share, 1) - 1) * (double) (to_ns - from_ns);
  /* Up to here the hardware was idle for certain. */
  int64_t settled_ns = share == 0 ? to_ns - LONGEST_JOB_NS
                                  : from_ns - (int64_t) PLB_MIN (excess_ns, (double) (from_ns - idle_ns));

  if (settled_ns > idle_ns)
    plb_track_put_double (self->track, idle_ns, 0);
  if (share > 0)
    plb_track_put_double (self->track, settled_ns, 100 * PLB_MIN (share, 1));
  self->idle_ns = share > 0 ? 0 : PLB_MAX (idle_ns, settled_ns);
}

void
plb_usage_put_gap (PlbUsageGauge *self, int64_t from_ns)
{
  plb_usage_flush (self);
  plb_track_put_gap (self->track, from_ns);
}
