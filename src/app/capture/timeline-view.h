/* A document's charts, as a widget to put in a GtkScrolledWindow. "changed" comes whenever its PlbTimeline
 * does. Its keys and its pointer use the "capture" actions of the capture view around it. While the
 * property "has-menu" is set, the chosen row stays marked without the focus. */
#pragma once

#include <gtk/gtk.h>

#include "app/capture/document.h"
#include "render/timeline.h"

#define PLB_TYPE_TIMELINE_VIEW (plb_timeline_view_get_type ())
G_DECLARE_FINAL_TYPE (PlbTimelineView, plb_timeline_view, PLB, TIMELINE_VIEW, GtkWidget)

/* @document must be live or ready. Returns: (transfer floating) */
PlbTimelineView *plb_timeline_view_new (PlbDocument *document);
/* Returns: (transfer none): valid until the document's next "changed". After changing it, call one of the
 * two below. */
PlbTimeline *plb_timeline_view_get_timeline (PlbTimelineView *self);
void plb_timeline_view_refresh (PlbTimelineView *self);
/* For a change to the arrangement: also commits it, with any other edit. Returns: whether there was one */
gboolean plb_timeline_view_commit (PlbTimelineView *self);
