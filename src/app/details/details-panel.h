/* The tables under the timeline. They are worked out off the GTK thread, and only while they can be seen. */
#pragma once

#include <adwaita.h>

#include "analysis/views.h"
#include "app/capture/document.h"

#define PLB_TYPE_DETAILS_PANEL (plb_details_panel_get_type ())
G_DECLARE_FINAL_TYPE (PlbDetailsPanel, plb_details_panel, PLB, DETAILS_PANEL, GtkBox)

/* @document must have a capture. Returns: (transfer floating) */
PlbDetailsPanel *plb_details_panel_new (PlbDocument *document);
/* Shows the last rows of @view. */
void plb_details_panel_show_end (PlbDetailsPanel *self, const PlbView *view);
void plb_details_panel_focus_search (PlbDetailsPanel *self);
