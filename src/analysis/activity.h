/* The scheduling in a capture, as format/schedule.h lays it out. Any thread may call these. */
#pragma once

#include "capture/capture.h"
#include "format/schedule.h"

typedef struct
{
  const PlbTrack
      *states[PLB_N_THREAD_STATES]; /* NULL for one that the thread was never in, but for running */
} PlbThreadActivity;

/* Whether @track is any of scheduling's. */
gboolean plb_track_is_activity (const PlbTrack *track);
/* Whether it is one core's, or that of one thread's running. */
gboolean plb_track_is_activity_lane (const PlbTrack *track);

/* @tracks: (element-type const PlbTrack*)
 * Returns: (transfer full): from the track of each thread's running to its PlbThreadActivity */
GHashTable *plb_activity_find_threads (const GPtrArray *tracks);
/* Without wake-ups, a thread that has been woken counts as sleeping until it runs. */
gboolean plb_activity_has_wakeups (PlbCapture *capture);

/* Returns: how long @track's slices last within @range; exact for a range that holds them all, and otherwise
 * to within 1% of its length. It costs the same however many there are. */
gint64 plb_activity_estimate (PlbCapture *capture, const PlbTrack *track, PlbRange range);
