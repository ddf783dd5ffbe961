/* Which of a capture's tracks holds "its frames". Any thread may call these, and they are quick. */
#pragma once

#include "capture/capture.h"

/* The most preferred first. */
typedef enum
{
  PLB_FRAMES_MARKS,
  PLB_FRAMES_SURFACEFLINGER,
  PLB_FRAMES_VULKAN,
  PLB_FRAMES_OTHER, /* intervals that name no source that is known */
  PLB_FRAMES_TIMELINE,
  PLB_FRAMES_GFXINFO,
  PLB_FRAMES_DISPLAY, /* the frame timeline of SurfaceFlinger itself */
  PLB_FRAMES_NONE,
} PlbFrameSource;

/* Returns: PLB_FRAMES_NONE for a track of anything else, or one that is empty so far */
PlbFrameSource plb_track_get_frame_source (PlbCapture *capture, const PlbTrack *track);
/* Whether Android gives each frame's verdict. Such an app draws only when something changes. */
gboolean plb_frame_source_judges (PlbFrameSource source);
/* Returns: (transfer none): "Vulkan presents", translated */
const char *plb_frame_source_get_title (PlbFrameSource source);

/* Returns: (nullable). While recording, the choice may change. */
const PlbTrack *plb_frames_choose_track (PlbCapture *capture);
/* Makes the track with this @id the choice, for as long as @capture is open. The error lists those there are.
 */
gboolean plb_frames_prefer_track (PlbCapture *capture, const char *id, GError **error);
