/* Going through every slice of a track, a few thousand at a time, so that the capture is never locked for
 * long. Any thread may. */
#pragma once

#include "capture/lanes.h"

/* Gives some of the slices that begin at @from_ns or later, in no order. @func is as in plb_capture_fold().
 * Returns: the time before which all have been given, at most @to_ns */
gint64 plb_slices_step (PlbCapture *capture, const PlbTrack *track, gint64 from_ns, gint64 to_ns,
                        PlbRunFunc func, gpointer user_data);
/* Gives each slice that touches @range, once. */
void plb_slices_walk (PlbCapture *capture, const PlbTrack *track, PlbRange range, PlbRunFunc func,
                      gpointer user_data, GCancellable *cancellable);

/* Returns: (transfer full) (nullable): the text argument @name of slice @number */
char *plb_slice_dup_text (PlbCapture *capture, guint64 number, const char *name);
/* Returns: its integer argument, or 0 */
gint64 plb_slice_get_integer (PlbCapture *capture, guint64 number, const char *name);
