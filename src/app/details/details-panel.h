/* The tables and the profile under the timeline. They are worked out off the GTK thread, and only while they
 * can be seen.
 *
 * Its signals ask the owner for something, and the panel itself changes nothing:
 *   "jump" (const PlbPlace *place): show this on the timeline, and leave the selection as it is
 *   "clear-selection": drop the selection, and say so with plb_details_panel_set_selection()
 *   "collapse": hide the panel
 *   "make-room": it has come to a page of the profile, which needs more height than a table
 *   "enlarge" (gboolean is_large): give it most of the height, or what it had */
#pragma once

#include <adwaita.h>

#include "analysis/views.h"
#include "app/capture/document.h"

#define PLB_TYPE_DETAILS_PANEL (plb_details_panel_get_type ())
G_DECLARE_FINAL_TYPE (PlbDetailsPanel, plb_details_panel, PLB, DETAILS_PANEL, GtkBox)

/* @document must have a capture. Returns: (transfer floating) */
PlbDetailsPanel *plb_details_panel_new (PlbDocument *document);
/* Makes the tables cover @selection, or with NULL the whole capture. Cheap enough for every step of a drag.
 */
void plb_details_panel_set_selection (PlbDetailsPanel *self, const PlbRange *selection);
/* Shows the last rows of @view. */
void plb_details_panel_show_end (PlbDetailsPanel *self, const PlbView *view);
/* Shows the profile of one thread. */
void plb_details_panel_show_thread (PlbDetailsPanel *self, int tid);
gboolean plb_details_panel_shows_profile (PlbDetailsPanel *self);
void plb_details_panel_focus_search (PlbDetailsPanel *self);

/* Adds an item that leads there, if @capture has samples and @tid is a thread's. */
void plb_details_add_thread_item (GMenu *menu, PlbCapture *capture, int tid);
