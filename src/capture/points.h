/* The points of one counter, with a tree of summaries over them: adding a point takes constant time on
 * average, and measuring any range takes time logarithmic in their number. Times are the device's. */
#pragma once

#include "capture/capture.h"
#include "format/counters.h"

/* Times from a file are clamped to this, so that sums and differences of two cannot overflow. */
#define PLB_TIME_LIMIT (G_GINT64_CONSTANT (1) << 60)

static inline gint64
plb_clamp_time (gint64 time_ns)
{
  return CLAMP (time_ns, -PLB_TIME_LIMIT, PLB_TIME_LIMIT);
}

typedef struct PlbPoints PlbPoints;

/* @period_ns: how long a gauge's value is trusted when the points after it were lost */
PlbPoints *plb_points_new (gboolean accumulates, gint64 period_ns);
void plb_points_free (PlbPoints *self);

/* Takes series in any order. What lies between two that do not join up is a gap. */
void plb_points_add (PlbPoints *self, const PlbSeriesView *series);
/* Frees the points that no range from @time_ns on needs. */
void plb_points_forget_before (PlbPoints *self, gint64 time_ns);

/* Returns: the number of values ever added */
guint64 plb_points_count (const PlbPoints *self);
/* In both of these, a gauge's last value holds until @end_ns. */
PlbStats plb_points_measure (const PlbPoints *self, gint64 from_ns, gint64 to_ns, gint64 end_ns);
PlbRange plb_points_get_span (const PlbPoints *self, gint64 end_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbPoints, plb_points_free)
