/* How frames are stored. */
#pragma once

/* What is asked for. */
#define PLB_FRAME_TIMES_ID "frame.times"
/* Slices, each from one present to the next. An instance is a swapchain, a layer or a stream of marks. */
#define PLB_FRAME_INTERVAL_ID "frame.interval"
/* Their arguments: "annotation", "surfaceflinger", "vulkan" or "gfxinfo"; and the refresh period. */
#define PLB_FRAME_SOURCE "source"
#define PLB_FRAME_BUDGET "budget_ns"
/* An app that draws on demand was idle if a frame's work begins this long after the last one ended. Such a
 * frame counts from its own vsync. Video at 24 frames a second has no pauses. */
#define PLB_FRAME_PAUSE_NS 50000000
/* The names of frames that Android itself found fault with. */
#define PLB_FRAME_JANKY_NAME "Janky Frame"
#define PLB_FRAME_DROPPED_NAME "Dropped Frame"
/* A sentence on why dumpsys had given no frames when it was written. */
#define PLB_NOTE_FRAMES_OBSTACLE "frames.obstacle"
