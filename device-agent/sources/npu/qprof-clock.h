/* Puts qprof's timestamps on the capture's clock. Neither their unit nor their origin is documented, so the
 * unit comes from their spacing, and the origin from the value that arrived soonest after it was taken. */
#pragma once

#include "core/base.h"

/* The only interval between samples that every known device accepts. */
#define PLB_QPROF_SAMPLING_MS 10

/* Begin with all zeros. */
typedef struct
{
  double unit_ns; /* 0 while it is unknown */
  /*< private >*/
  int64_t anchor_stamp;
  int64_t anchor_ns;
} PlbQprofClock;

/* Successive samples of one metric were @step apart. */
void plb_qprof_clock_learn_step (PlbQprofClock *self, int64_t step);
/* The unit must be known for these two. */
void plb_qprof_clock_learn_arrival (PlbQprofClock *self, int64_t stamp, int64_t arrival_ns);
int64_t plb_qprof_clock_convert (const PlbQprofClock *self, int64_t stamp);
