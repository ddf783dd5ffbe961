/* A track's frames with their verdicts, read once and then kept up with a recording. Any thread may use them.
 * A frame is in the range that it begins in. */
#pragma once

#include "analysis/frame-sources.h"

typedef enum
{
  PLB_VERDICT_OK,
  PLB_VERDICT_OVER_BUDGET, /* but at the pace of those before it */
  PLB_VERDICT_JANK,
  PLB_VERDICT_DROPPED, /* one was drawn within it and never shown; it counts as a jank */
} PlbVerdict;

typedef struct
{
  gint64 start_ns;
  gint64 duration_ns;
  guint32 index; /* from 0, by start, among all of the track's */
  PlbVerdict verdict;
} PlbTimedFrame;

typedef struct
{
  gint64 refresh_ns;
  gboolean is_inferred;
} PlbFrameBudget;

/* Some frames together. With a count of 0 the rest is 0 too. */
typedef struct
{
  guint count;
  guint n_janks;
  gint64 total_ns;
  PlbTimedFrame longest;
} PlbFrameSum;

typedef struct PlbFrames PlbFrames;

/* Returns: (transfer none): they live as long as @capture, and are empty until they are brought up to date */
PlbFrames *plb_frames_get (PlbCapture *capture, const PlbTrack *track);
/* Blocks until they are up to date. */
void plb_frames_catch_up (PlbFrames *self, GCancellable *cancellable);
/* Takes a millisecond at most, and leaves the rest to a thread. Returns: whether they are up to date */
gboolean plb_frames_follow (PlbFrames *self);

PlbFrameSource plb_frames_get_source (PlbFrames *self);
PlbFrameBudget plb_frames_get_budget (PlbFrames *self);
/* Returns: (transfer full) (element-type PlbTimedFrame) */
GArray *plb_frames_dup (PlbFrames *self, PlbRange range);
/* Its cost grows with the logarithm of the number of frames. */
PlbFrameSum plb_frames_sum (PlbFrames *self, PlbRange range);
/* Cuts @range into @n_columns equal parts. Here a frame is in every part that it touches, but for one that it
 * only ends in while another begins there. */
void plb_frames_sum_columns (PlbFrames *self, PlbRange range, guint n_columns, PlbFrameSum *out_columns);

static inline gboolean
plb_frame_is_jank (const PlbTimedFrame *frame)
{
  return frame->verdict >= PLB_VERDICT_JANK;
}

/* Returns: "ok", "over-budget", "jank" or "dropped" */
const char *plb_verdict_get_name (PlbVerdict verdict);
/* Returns: (transfer none): translated */
const char *plb_verdict_get_title (PlbVerdict verdict);
/* Returns: (transfer full): "16.7 ms budget", with "(inferred)" if it is */
char *plb_frame_budget_format (PlbFrameBudget budget);
