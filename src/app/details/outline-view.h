/* A call tree as rows that open. "chosen" (guint node) comes when the user goes to a row, and "activated" on
 * Enter. */
#pragma once

#include <adwaita.h>

#include "analysis/tree-search.h"

#define PLB_TYPE_OUTLINE_VIEW (plb_outline_view_get_type ())
G_DECLARE_FINAL_TYPE (PlbOutlineView, plb_outline_view, PLB, OUTLINE_VIEW, AdwBin)

/* Returns: (transfer floating) */
PlbOutlineView *plb_outline_view_new (PlbDirection direction, const char *accessible_name);
/* Shows @search's tree, with its matches lit. What was open and chosen stays so. */
void plb_outline_view_set_search (PlbOutlineView *self, PlbTreeSearch *search);
/* Lets go of its tree, unless that is of @spared (nullable). What was open and chosen is remembered. */
void plb_outline_view_release (PlbOutlineView *self, PlbProfile *spared);

/* The rest need a search. */

/* Returns: the chosen row's, or 0 */
guint plb_outline_view_get_node (PlbOutlineView *self);
/* Opens the way to @node, and chooses it without a signal. */
void plb_outline_view_go_to (PlbOutlineView *self, guint node);
/* Opens the hottest path from @node, and chooses its end. */
void plb_outline_view_open_hottest (PlbOutlineView *self, guint node);
