/* A flame graph to zoom and to walk through. "chosen" (guint node) comes when the user goes to a box,
 * "activated" on a double click, and "changed" when the zoom may have. */
#pragma once

#include <adwaita.h>

#include "render/flame.h"

#define PLB_TYPE_FLAME_VIEW (plb_flame_view_get_type ())
G_DECLARE_FINAL_TYPE (PlbFlameView, plb_flame_view, PLB, FLAME_VIEW, GtkWidget)

/* Returns: (transfer floating): a view whose flame needs a search before it is shown */
PlbFlameView *plb_flame_view_new (void);
/* Returns: (transfer none): call plb_flame_view_refresh() after changing it */
PlbFlame *plb_flame_view_get_flame (PlbFlameView *self);
/* Returns: (transfer none): for a vertical scroll bar */
GtkAdjustment *plb_flame_view_get_scroll (PlbFlameView *self);
void plb_flame_view_refresh (PlbFlameView *self);
/* Brings @node's row into sight, and those next to it. */
void plb_flame_view_scroll_to (PlbFlameView *self, guint node);
/* Refreshes, and scrolls to the cursor. */
void plb_flame_view_reveal_cursor (PlbFlameView *self);
