/* What keys, pointers and fingers do to a timeline. */
#pragma once

#include "app/capture/timeline-view.h"

/* The factor of one key press or one click of a zoom button. */
#define PLB_ZOOM_STEP 2.0

/* timeline-keys.c */
void plb_timeline_input_bind_keys (GtkWidgetClass *klass);

/* timeline-zoom.c: the wheel with Ctrl, and pinching. Other scrolling is the scrolled window's. */
void plb_timeline_input_watch_pinching (PlbTimelineView *view);
/* @frame holds the view's scrolled window. */
void plb_timeline_input_watch_scrolling (PlbTimelineView *view, GtkWidget *frame);
/* Keeps the time under @x in its place; over the labels, the middle. */
void plb_timeline_input_zoom_at (PlbTimelineView *view, double factor, double x);

/* timeline-pointer.c: hovering, clicking and dragging. */
void plb_timeline_input_watch_pointer (PlbTimelineView *view);
gboolean plb_timeline_input_is_dragging (PlbTimelineView *view);
/* Drops the drag that is under way, and takes back what it did. Returns: whether there was one */
gboolean plb_timeline_input_cancel_drag (PlbTimelineView *view);
