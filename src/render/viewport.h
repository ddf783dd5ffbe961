/* The stretch of time that a timeline shows. Positions are fractions of the plot's width. */
#pragma once

#include "capture/capture.h"

#define PLB_VIEWPORT_MIN_SPAN_NS 10
/* What a recording shows at first. */
#define PLB_VIEWPORT_LIVE_SPAN_NS (10 * G_GINT64_CONSTANT (1000000000))

typedef enum
{
  PLB_VIEWPORT_FIT,    /* the whole capture, however it grows */
  PLB_VIEWPORT_FOLLOW, /* the newest data of a recording */
  PLB_VIEWPORT_FREE,
} PlbViewportMode;

/* Read the fields freely; change them only through the functions. */
typedef struct
{
  PlbViewportMode mode;
  gint64 from_ns;
  gint64 span_ns;
  gint64 end_ns; /* of the capture */
  gboolean live;

  /*< private >*/
  double carry_ns; /* what rounding took from from_ns, so that moves of under 1 ns add up */
} PlbViewport;

/* A recording is followed from when it starts, and fitted when it stops. All zeros is a valid @self here. */
void plb_viewport_set_capture (PlbViewport *self, gint64 end_ns, gboolean live);

void plb_viewport_fit (PlbViewport *self);
/* Shows @range from edge to edge, as far as the capture and the deepest zoom allow. */
void plb_viewport_show (PlbViewport *self, PlbRange range);
/* Shows @range with a margin on each side: for a selection or a slice. */
void plb_viewport_frame (PlbViewport *self, PlbRange range);
/* Brings @time_ns to the middle, unless it is well in view. The zoom stays. */
void plb_viewport_reveal (PlbViewport *self, gint64 time_ns);
/* Magnifies by @factor, keeping the time at @anchor in its place. */
void plb_viewport_zoom_at (PlbViewport *self, double factor, double anchor);
/* Magnifies around the middle, or around the newest data while following. */
void plb_viewport_zoom (PlbViewport *self, double factor);
/* Reaching the end of a recording follows it; leaving the end stops following. */
void plb_viewport_move_to (PlbViewport *self, double from_ns);
void plb_viewport_pan (PlbViewport *self, double widths);
void plb_viewport_set_following (PlbViewport *self, gboolean following);
/* Whether new data comes into view by itself. */
gboolean plb_viewport_is_following (const PlbViewport *self);
gboolean plb_viewport_can_zoom_in (const PlbViewport *self);
gboolean plb_viewport_can_zoom_out (const PlbViewport *self);
