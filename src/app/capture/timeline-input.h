/* What keys, pointers and fingers do to a timeline. */
#pragma once

#include "app/capture/timeline-view.h"

/* The factor of one key press or one click of a zoom button. */
#define PLB_ZOOM_STEP 2.0

void plb_timeline_input_bind_keys (GtkWidgetClass *klass);
void plb_timeline_input_watch_pointer (PlbTimelineView *view);
