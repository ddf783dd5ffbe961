/* What the files of a timeline share. */
#pragma once

#include "analysis/flows.h"
#include "analysis/tracks.h"
#include "capture/lanes.h"
#include "render/timeline.h"

typedef struct PlbDrawCache PlbDrawCache;

void plb_draw_cache_free (PlbDrawCache *self);

/* Whether anything is known there. */
gboolean plb_stats_are_known (const PlbStats *stats);

double plb_timeline_get_pixel_ns (const PlbTimeline *self);
/* Returns: the time within which slices and log lines are folded, in a lane @pitch pixels from the next */
gint64 plb_get_fold_resolution (double pixel_ns, int pitch);
/* Returns: (transfer full): with the decimals that tell one pixel from the next */
char *plb_timeline_format_time (const PlbTimeline *self, gint64 time_ns);
/* Returns: @range, with the capture's last instant if it ends there, as a cut-off one's last point lies at
 * that */
PlbRange plb_timeline_close_range (const PlbTimeline *self, PlbRange range);
/* Returns: the time that the overview covers */
PlbRange plb_timeline_get_whole (const PlbTimeline *self);
/* Gives the edges of the overview's window, which is never too narrow to see. */
void plb_timeline_get_overview_window (const PlbTimeline *self, int *out_left, int *out_right);
/* Returns: the height at which a row dragged to @y would land, or -1 */
int plb_timeline_get_drop_line (const PlbTimeline *self, const char *key, double y);
/* Returns: (transfer full): "1,234 slices", or lines */
char *plb_format_count (const PlbTrack *track, guint64 count);
/* Returns: (transfer full) (nullable): the slice, line or run at a point, in words */
char *plb_timeline_describe_point (const PlbTimeline *self, double x, double y);
/* Returns: (transfer full) (nullable): why @chart is not to be taken at face value: scaled counts, lost
 * samples */
char *plb_timeline_dup_caveat (const PlbTimeline *self, const PlbChart *chart);

/* Finds the slice at a point, or the longest of those that are folded there. */
gboolean plb_timeline_pick_slice (const PlbTimeline *self, double x, double y, PlbSliceLink *out_slice);

/* For the Frame Time chart. Text is (transfer full). */
char *plb_timeline_read_frames (const PlbTimeline *self, const PlbChart *chart);
guint plb_timeline_count_janks (const PlbTimeline *self, const PlbChart *chart);
char *plb_timeline_speak_frames (const PlbTimeline *self, const PlbChart *chart);
PlbFrameSum plb_timeline_pick_frames (const PlbTimeline *self, const PlbChart *chart, double x);
/* Returns: (nullable) */
char *plb_timeline_describe_frames (const PlbTimeline *self, const PlbChart *chart, double x);
char *plb_timeline_describe_frames_label (const PlbTimeline *self, const PlbChart *chart);

/* For the lane of a thread or a core. */
const char *plb_timeline_name_state (const PlbTimeline *self, PlbThreadState state);
gboolean plb_timeline_pick_activity (const PlbTimeline *self, const PlbChartSeries *series, double x,
                                     PlbRange *out_range);
/* Returns: (transfer full) */
char *plb_timeline_describe_activity (const PlbTimeline *self, const PlbChartSeries *series, double x);
