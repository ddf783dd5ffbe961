/* Makes a gauge of busy time. Many drivers count a job only once it ends, so that a long one shows as nothing
 * and then as more than all of an interval. The excess goes back into the idle time just before it, which is
 * therefore written up to a second late. */
#pragma once

#include "core/sink.h"

/* Set `track`, which is nullable, in a zeroed struct to begin. */
typedef struct
{
  PlbSinkTrack *track;
  /*< private >*/
  int64_t idle_ns; /* where the idle time that is not yet written begins; 0 for none */
} PlbUsageGauge;

/* @share: the busy time that was counted in the interval, over its length */
void plb_usage_put (PlbUsageGauge *self, int64_t from_ns, int64_t to_ns, double share);
void plb_usage_put_gap (PlbUsageGauge *self, int64_t from_ns);
/* Writes what has been held back. */
void plb_usage_flush (PlbUsageGauge *self);
