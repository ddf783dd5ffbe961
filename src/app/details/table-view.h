/* Shows one view's listings, one after another. It does not sort: "sort-changed" asks its owner for a new
 * listing. "jump" (const PlbPlace *) comes when a view's row is activated, and "activated" for any other.
 * That, "chosen" (by the user, alone) and "toggled" (by a tree's arrow) give a guint position. "scrolled"
 * comes when other rows may be in sight. */
#pragma once

#include <adwaita.h>

#include "app/details/cell.h"
#include "app/details/listing.h"

/* Any member may be NULL. */
typedef struct
{
  const char *const *keys; /* static: the only columns to show */
  /* Makes the rows a tree, which cannot be sorted. */
  PlbBranch (*get_branch) (gpointer owner, guint position);
  gpointer owner;
} PlbTableStyle;

#define PLB_TYPE_TABLE_VIEW (plb_table_view_get_type ())
G_DECLARE_FINAL_TYPE (PlbTableView, plb_table_view, PLB, TABLE_VIEW, AdwBin)

/* Returns: (transfer floating) */
PlbTableView *plb_table_view_new (const char *accessible_name);
/* Call it before the first move. */
void plb_table_view_set_style (PlbTableView *self, const PlbTableStyle *style);

/* Returns: where the user is now; it is borrowed, and valid until the main loop runs */
PlbSeat plb_table_view_get_seat (PlbTableView *self);
void plb_table_view_move (PlbTableView *self, const PlbMove *move);
/* Lets go of the listing, and must then stay out of sight until the next move. */
void plb_table_view_release (PlbTableView *self);
/* Returns: the position of the only chosen row, or GTK_INVALID_LIST_POSITION */
guint plb_table_view_get_choice (PlbTableView *self);
/* Returns: (nullable): that row's cells, as plb_page_cache_peek() does */
const PlbCell *plb_table_view_peek_choice (PlbTableView *self);
/* Chooses one row, and scrolls to it. */
void plb_table_view_choose (PlbTableView *self, guint position);
/* Gives the positions in sight, as a half-open range. */
void plb_table_view_get_sight (PlbTableView *self, guint *out_first, guint *out_end);
/* Asks again for the cells, and the branches. */
void plb_table_view_refill (PlbTableView *self);

PlbSort plb_table_view_get_sort (PlbTableView *self);
/* Makes @button's menu sort this view, which must have had a listing. */
void plb_table_view_lend_sorting (PlbTableView *self, GtkMenuButton *button);
