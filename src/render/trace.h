/* One series in view, with a value for each column of device pixels. */
#pragma once

#include "capture/capture.h"

/* It keeps its room from frame to frame. All zeros is a valid one. */
typedef struct
{
  /* NAN where nothing is known. */
  float *min;
  float *mean;
  float *max;
  guint8 *missing; /* whether some of the column is in a gap, or was lost */
  gboolean has_missing;
  PlbStats stats; /* of all columns; without a count or a total */

  /*< private >*/
  int room;
} PlbTrace;

void plb_trace_clear (PlbTrace *self);
/* @scratch has room for @n_columns. For slices and log lines it finds only what is missing. */
void plb_trace_fill (PlbTrace *self, PlbCapture *capture, const PlbTrack *track, PlbRange range,
                     int n_columns, PlbHaste haste, PlbSketch *scratch);

/* Gives each value's height above an axis's bottom, from 0 to @steps; -1 where nothing is known. */
void plb_levels_from_values (int *levels, const float *values, int count, double bottom, double top,
                             int steps);

/* Finds the next column from @from on whose level is over @least above all those from @near to 3 × @near
 * columns away, and above its own mean. With a negative @least it finds dips. Returns: @count if there is
 * none */
int plb_levels_find_spike (const int *levels, const int *means, int count, int from, int near, int least);
