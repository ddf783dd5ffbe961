/* What tracks are called and in what order they come, the same in charts and in tables. Any thread may call
 * these. */
#pragma once

#include "capture/capture.h"

/* Counters come in the order in which the recording asked for them, and the rest in the capture's own. A
 * counter's tracks are together: its total, then its instances by number.
 * Returns: (transfer full) (element-type const PlbTrack*): all tracks, of every kind */
GPtrArray *plb_tracks_dup_ordered (PlbCapture *capture);

/* Whether the id or glob @pattern asks for @track: for its counter, or for that which it is a part of. */
gboolean plb_track_matches (const PlbTrack *track, const char *pattern);

/* The format that a capture was imported from: a PlbImporter's name, or "csv". */
#define PLB_NOTE_IMPORT_FORMAT "import.format"

gboolean plb_capture_is_import (PlbCapture *capture);
/* Whether it is stack samples without times, as folded stacks are. */
gboolean plb_capture_is_timeless (PlbCapture *capture);

/* Whether @track holds a thread's own slices. */
gboolean plb_track_is_of_thread (const PlbTrack *track);
/* Whether @track's group is its owner's process, as in a system trace. */
gboolean plb_track_is_under_process (PlbCapture *capture, const PlbTrack *track);

/* Returns: the title, or the counter's id if it has none */
const char *plb_track_get_title (const PlbTrack *track);
/* Returns: (transfer full): what tells @track from its counter's others: "Render (4312)", "Core 3", "3". For
 * a track that is no instance it is the label, which may be empty. */
char *plb_track_dup_instance_name (PlbCapture *capture, const PlbTrack *track);
/* Returns: (transfer full): "CPU Usage", "CPU Usage: Core 3"; for a thread's slices, "Render (4312)" */
char *plb_track_dup_full_name (PlbCapture *capture, const PlbTrack *track);

/* As plb_capture_dup_losses(), with those of the samples or slices that @track counts, or is a part of. */
GArray *plb_track_dup_losses (PlbCapture *capture, const PlbTrack *track);

/* Returns: how many points, slices, samples or lines the tracks of this kind hold */
guint64 plb_tracks_count (PlbCapture *capture, PlbTrackKind kind);
