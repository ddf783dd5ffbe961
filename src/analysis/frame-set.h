/* The capture's frames in one range, for the views of frames. It blocks, and belongs under g_auto. */
#pragma once

#include <glib/gi18n.h>

#include "analysis/frames.h"
#include "analysis/views.h"

#define PLB_WHY_NO_FRAMES                                                                                    \
  N_ ("This capture holds no frames. Record frame.times while an Android application draws, or with a "      \
      "program that presents with Vulkan or marks its frames. If it was asked for, the warnings say more.")
#define PLB_NO_FRAME_IN_RANGE N_ ("No frame begins in this range.")

typedef struct
{
  const PlbTrack *track; /* NULL if the capture has no frames */
  PlbFrameSource source;
  PlbFrameBudget budget;
  GArray *frames; /* PlbTimedFrame, by start */

  /* These are 0 without frames. */
  double fps;
  gint64 mean_ns;
  gint64 p50_ns;
  gint64 p95_ns;
  gint64 p99_ns;
  PlbTimedFrame worst;
  guint n_janks;
  guint n_over_budget;
  gint64 lost_ns;
} PlbFrameSet;

PlbFrameSet plb_frame_set_read (PlbCapture *capture, PlbRange range, GCancellable *cancellable);
void plb_frame_set_clear (PlbFrameSet *self);
/* Returns: (transfer full) (nullable): its figures and its source, in a line */
char *plb_frame_set_describe (const PlbFrameSet *self, PlbCapture *capture);
PlbPlace plb_frame_locate (const PlbTimedFrame *frame, const PlbTrack *track);

gboolean plb_capture_has_frames (PlbCapture *capture);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbFrameSet, plb_frame_set_clear)
