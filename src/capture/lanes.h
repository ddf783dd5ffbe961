/* Slices and log lines at any zoom. A slice track has lanes, so that its slices need not overlap: one inside
 * another is a lane further down. A log track has one lane, whose lines are instants.
 *
 * The callbacks here run with the capture locked: they must not call it, and must copy the text they keep. */
#pragma once

#include "capture/capture.h"

/* Slices that fit in no lane share the last. */
#define PLB_MAX_LANES 64

/* One slice or line, or several folded together. */
typedef struct
{
  gint64 start_ns;
  gint64 end_ns;
  guint64 count;
  gint64 busy_ns; /* the sum of their durations */
  /* These are of the longest slice, or of the gravest line. */
  const char *name; /* "" for a line */
  guint32 name_hash;
  guint8 level;   /* a line's PlbLogLevel */
  guint8 is_open; /* it has not ended, and lasts to the capture's end */
  gint64 longest_ns;
  guint64 number; /* for plb_capture_visit_slice() or plb_capture_dup_lines() */
} PlbRun;

typedef void (*PlbRunFunc) (const PlbRun *run, gpointer user_data);

/* Returns: 0 for a track without slices or lines. It may change while recording. */
guint plb_capture_count_lanes (PlbCapture *self, const PlbTrack *track);

/* Gives everything in @lane that touches the range, in order of time unless it was recorded out of order.
 * Neighbours are folded while the run stays within @resolution_ns, so a wider run is always one slice, and
 * the cost follows the range's length over @resolution_ns. With 0, nothing is folded. */
void plb_capture_fold (PlbCapture *self, const PlbTrack *track, guint lane, gint64 from_ns, gint64 to_ns,
                       gint64 resolution_ns, PlbHaste haste, PlbRunFunc func, gpointer user_data);

/* Gives one slice with its arguments, flows and stack, as it began: take its end from the PlbRun. Its text
 * need not be UTF-8. Returns: FALSE if it cannot be read */
gboolean plb_capture_visit_slice (PlbCapture *self, guint64 number, PlbSliceFunc func, gpointer user_data);
/* The same for the slices from @first to before @end. @track_key is for plb_capture_get_track_by_key().
 * Unlike the others, @func may call the capture. */
typedef void (*PlbNumberedSliceFunc) (guint64 number, guint64 track_key, const PlbSlice *slice,
                                      gpointer user_data);
void plb_capture_visit_slices (PlbCapture *self, guint64 first, guint64 end, PlbNumberedSliceFunc func,
                               gpointer user_data);

/* The slices of one name that touch a range. Each counts with the part of it that lies inside. */
typedef struct
{
  char *name;
  guint64 count;
  gint64 total_ns;
  gint64 min_ns;
  gint64 max_ns;
  PlbRange longest; /* the part that gave max_ns */
} PlbSliceTotal;

/* Blocks, briefly unless @track has thousands of names.
 * Returns: (transfer full) (element-type PlbSliceTotal*): in no order; cut short if cancelled */
GPtrArray *plb_capture_total_slices (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns,
                                     GCancellable *cancellable);
