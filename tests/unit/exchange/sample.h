/* A capture of 4 s that is small enough to work out by hand.
 *
 *   second      0-1   1-2   2-3   3-4
 *   hits         90     0    10   100   counts
 *   misses       10     0    30     0   counts
 *   depth         2     2   gap     5   a gauge, in bytes
 *   core[0]       1     1     1     1   a gauge
 */
#pragma once

#include "capture/sink.h"

#define SECOND G_GINT64_CONSTANT (1000000000)

typedef struct
{
  PlbSink *sink;
  PlbCapture *capture;
  guint32 sequence;
} Sample;

/* The stream stays open. */
Sample sample_new (void);
void sample_add_track (Sample *self, PlbTrackRecord track);
void sample_clear (Sample *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sample, sample_clear)
