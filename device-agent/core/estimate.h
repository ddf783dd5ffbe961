/* A count that the kernel may have taken for only part of the time, because more events were asked for than
 * the PMU has counters. */
#pragma once

#include "core/base.h"

/* What a perf event gives when read with its two times. */
typedef struct
{
  uint64_t count;
  uint64_t enabled_ns; /* for which it should have counted */
  uint64_t running_ns; /* for which it did */
} PlbReading;

/* Begin with all zeros. */
typedef struct
{
  double total;      /* never falls */
  double counted_ns; /* of `elapsed_ns`; all of it unless the total is scaled */
  double elapsed_ns;
  /*< private >*/
  PlbReading settled;
} PlbEstimate;

/* Scales what @reading adds by the time that it missed meanwhile. Where the two times come from different
 * events, @is_approximate keeps the slight difference between them from passing for multiplexing. */
void plb_estimate_update (PlbEstimate *self, PlbReading reading, bool is_approximate);
