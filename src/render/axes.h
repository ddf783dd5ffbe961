/* Round numbers for the time ruler and for the charts' heights. */
#pragma once

#include "capture/capture.h"
#include "catalog/units.h"

#define PLB_TICK_MIN_GAP 80 /* pixels */

typedef struct
{
  gint64 first_ns; /* the last tick at or before the range's start */
  gint64 step_ns;  /* 1, 2 or 5 times a power of ten */
  gint64 base_ns;  /* at deep zoom labels are offsets from this; otherwise 0 */
} PlbTicks;

PlbTicks plb_ticks_for (gint64 from_ns, gint64 span_ns, int width);
/* Returns: (transfer full): "12.5 s", or "+200 µs" at deep zoom */
char *plb_ticks_format (const PlbTicks *self, gint64 time_ns);
/* Returns: (transfer full): seconds, with the decimals that tell apart times @precision_ns from each other */
char *plb_format_time (gint64 time_ns, gint64 precision_ns);

/* What a chart's bottom and top edges stand for, in the track's own unit. */
typedef struct
{
  double bottom;
  double top;
  PlbScale scale;
} PlbAxis;

/* The top is 1, 2 or 5 times a power of ten, and a percentage's is at least 100%, unless the axis is @snug.
 * Returns: an axis that holds the values from @min to @max, with top above bottom */
PlbAxis plb_axis_for (const PlbTrack *track, double min, double max, gboolean snug);
/* Returns: (transfer full): "500 MiB", or "40.0 °C to 50.0 °C" when the bottom is not zero */
char *plb_axis_format (const PlbAxis *self);
