/* The points of one counter, in a tree of summaries. Times are the device's. points.c adds to it,
 * points-measure.c and points-sketch.c read it. */
#pragma once

#include "capture/tree.h"

typedef struct
{
  PlbTree tree;
  gboolean accumulates;
  gint64 period_ns;
  guint64 n_values;
  PlbCounterPoint last;
  PlbRange span; /* but for the time that a gauge's last value holds; nothing without values */

  /* The chunks that the tail's points came from, and the last point that is not just as they have it. */
  guint32 track;
  GArray *sources;
  PlbRef last_chunk;
  gint64 altered_ns;
} PlbPoints;

/* @period_ns: how long a gauge's value is trusted when the points after it were lost */
PlbPoints *plb_points_new (PlbStore *store, gboolean accumulates, gint64 period_ns);
void plb_points_free (PlbPoints *self);

/* Takes series in any order, though a late one costs as much as all the points after it. What lies between
 * two that do not join up is a gap. @chunk: where the series can be read again, or 0 */
void plb_points_add (PlbPoints *self, const PlbSeriesView *series, PlbRef chunk);

/* As plb_tree_save() and plb_tree_load(). */
void plb_points_save (PlbPoints *self, PlbBuffer *index);
void plb_points_load (PlbPoints *self, PlbCursor *index);

/* In these three, a gauge's last value holds until @end_ns. */
PlbRange plb_points_get_span (const PlbPoints *self, gint64 end_ns);
PlbStats plb_points_measure (const PlbPoints *self, gint64 from_ns, gint64 to_ns, gint64 end_ns);
void plb_points_sketch (const PlbPoints *self, gint64 from_ns, gint64 to_ns, gint64 end_ns, guint n_columns,
                        PlbHaste haste, PlbSketch *out_columns);

/* Reads points in order, beginning with the last that is not after @from_ns, if there is one. Where the file
 * is damaged it gives a gap. Returns: how many */
guint plb_points_read (const PlbPoints *self, gint64 from_ns, guint max_points, PlbCounterPoint *out_points);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbPoints, plb_points_free)
