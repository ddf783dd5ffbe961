/* A seeded recording of every kind of data, with times so close that they often meet a range's edges. */
#pragma once

#include "unit/capture/tape.h"

#define RANDOM_END_NS 3000

/* Returns: (transfer full): closed */
Tape *random_capture_new (void);
/* Returns: a range that is not empty; round 0 gives everything */
PlbRange random_range (GRand *rand, guint round);
/* Returns: (transfer full): all that @slice has, on one line, with its time less @zero_ns */
char *describe_slice (const PlbSlice *slice, gint64 zero_ns);
