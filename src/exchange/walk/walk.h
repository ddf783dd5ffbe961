/* A capture's events in a range, one by one, for the exporters. These block, and hold little in memory. The
 * callbacks may call the capture. What they get lasts for the call, its text is UTF-8, and its times count
 * from the capture's start. Points come from plb_capture_read_points().
 *
 * A walk returns FALSE with an error if it is cancelled or its temporary file fails, and FALSE without one if
 * its callback stops it. */
#pragma once

#include "capture/contents.h"
#include "capture/images.h"

/* Returns: FALSE to stop */
typedef gboolean (*PlbWalkSliceFunc) (const PlbSlice *slice, gpointer user_data);
typedef gboolean (*PlbWalkLogFunc) (const PlbTrack *track, const PlbLogLine *line, gpointer user_data);

typedef struct PlbSliceWalk PlbSliceWalk;

/* A chunk mixes the slices of many tracks, so this reads them all once, and deals them out by track.
 * Returns: (transfer full) (nullable) */
PlbSliceWalk *plb_slice_walk_new (PlbCapture *capture, PlbRange range, GCancellable *cancellable,
                                  GError **error);
void plb_slice_walk_free (PlbSliceWalk *self);
/* Returns: how many of @track's slices touch the range */
guint64 plb_slice_walk_count (PlbSliceWalk *self, const PlbTrack *track);
/* From now on, of slices with one start and end the inner comes first, which is how a capture stores them. */
void plb_slice_walk_use_stored_order (PlbSliceWalk *self);

/* Each slice that touches the range, cut to it, by start and then the outer first. One that never ended has
 * PLB_SLICE_BEGIN, and lasts to the end of the range or of the capture. Their `track` is not set. */
gboolean plb_walk_slices (PlbSliceWalk *self, const PlbTrack *track, PlbWalkSliceFunc func,
                          gpointer user_data, GError **error);
/* Track by track, and by time within one. */
gboolean plb_walk_log (PlbCapture *capture, PlbRange range, PlbWalkLogFunc func, gpointer user_data,
                       GCancellable *cancellable, GError **error);

/* One function's part in a stack, as Call Paths shows it. It lasts for the whole walk. */
typedef struct
{
  guint32 number;       /* from 0, in the order of first use: equal numbers are equal frames */
  const char *function; /* never "": code without a name is as in analysis/profile.h */
  gboolean is_named;
  gboolean is_inlined; /* into the frame before it, whose offset it shares */
  const char *file;    /* "" if unknown */
  guint line;
  PlbFrame place;
} PlbWalkFrame;

typedef struct
{
  const PlbTrack *track; /* NULL only if damage took its definition */
  guint64 owner;         /* the thread, for plb_capture_get_owner(); 0 if unknown */
  int core;              /* -1 if unknown */
  gint64 time_ns;
  const char *event;
  guint64 weight;
  const PlbWalkFrame *const *frames; /* outermost first */
  guint n_frames;
} PlbWalkSample;

typedef gboolean (*PlbWalkSampleFunc) (const PlbWalkSample *sample, gpointer user_data);

/* Roughly by time: exactly so within each run of some tens of thousands. @thread: (nullable) */
gboolean plb_walk_samples (PlbCapture *capture, PlbRange range, const char *thread, PlbWalkSampleFunc func,
                           gpointer user_data, GCancellable *cancellable, GError **error);

typedef struct PlbFrameNames PlbFrameNames;

PlbFrameNames *plb_frame_names_new (PlbCapture *capture);
void plb_frame_names_free (PlbFrameNames *self);
/* Returns: (transfer none) (element-type PlbWalkFrame): @slice's stack, outermost first, until the next call
 */
const GPtrArray *plb_frame_names_of_slice (PlbFrameNames *self, const PlbTrack *track, const PlbSlice *slice);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbFrameNames, plb_frame_names_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbSliceWalk, plb_slice_walk_free)
