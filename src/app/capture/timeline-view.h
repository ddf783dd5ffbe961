/* The charts, as a widget to put in a GtkScrolledWindow. "changed" comes whenever its PlbTimeline does. */
#pragma once

#include <gtk/gtk.h>

#include "render/timeline.h"

#define PLB_TYPE_TIMELINE_VIEW (plb_timeline_view_get_type ())
G_DECLARE_FINAL_TYPE (PlbTimelineView, plb_timeline_view, PLB, TIMELINE_VIEW, GtkWidget)

/* Returns: (transfer floating) */
PlbTimelineView *plb_timeline_view_new (PlbCapture *capture);
/* Returns: (transfer none). After changing it, call plb_timeline_view_refresh(). */
PlbTimeline *plb_timeline_view_get_timeline (PlbTimelineView *self);
void plb_timeline_view_refresh (PlbTimelineView *self);
