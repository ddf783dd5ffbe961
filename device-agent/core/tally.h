/* Adds up pairs of running totals, such as bytes in and out, over named devices that may come, go or be
 * reset without making the sum jump. All zeros is an empty tally. */
#pragma once

#include "core/sink.h"

typedef struct PlbTallyDevice PlbTallyDevice;

typedef struct
{
  /*< private >*/
  PlbTallyDevice *devices;
  size_t n_devices;
  int64_t sums[2];
} PlbTally;

/* Gives one device's totals in the current round. */
void plb_tally_add (PlbTally *self, const char *name, size_t name_length, int64_t in, int64_t out);
/* Ends the round, and puts a point on each of two nullable @tracks: a gap, unless @was_read. */
void plb_tally_put (PlbTally *self, PlbSinkTrack *const *tracks, int64_t now_ns, bool was_read);
void plb_tally_clear (PlbTally *self);
