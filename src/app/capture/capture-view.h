/* A capture's timeline with its tools, the details below it, and a bar when something went wrong. What can be
 * done with it is in its actions, whose prefix is "capture". */
#pragma once

#include <adwaita.h>

#include "app/capture/document.h"

#define PLB_TYPE_CAPTURE_VIEW (plb_capture_view_get_type ())
G_DECLARE_FINAL_TYPE (PlbCaptureView, plb_capture_view, PLB, CAPTURE_VIEW, GtkBox)

/* @document must be live or ready. Returns: (transfer floating) */
PlbCaptureView *plb_capture_view_new (PlbDocument *document);

/* Goes to the details' search if the focus is among them, and otherwise to the track filter. */
void plb_capture_view_focus_search (PlbCaptureView *self);
