/* Shared by table-view.c, which moves among the rows, and table-columns.c, which makes and fills the cells.
 */
#pragma once

#include "app/details/column-sort.h"
#include "app/details/places.h"
#include "app/details/table-view.h"

struct _PlbTableView
{
  AdwBin parent_instance;

  GtkColumnView *columns;
  GtkWidget *list; /* inside them */
  PlbTableStyle style;
  PlbColumnSort *sort;
  PlbPlaces *places;
  GHashTable *bound_items; /* GtkListItem */
  gboolean is_moving;
  guint to_reveal;
  guint reveal_tick;

  PlbListing *listing;
  PlbPageCache *pages;
};

/* Adds those of the listing's table. */
void plb_table_view_add_columns (PlbTableView *self);
/* Returns: (nullable): the item of the first cell at @position, if GTK has made that row */
GtkListItem *plb_table_view_find_item (PlbTableView *self, guint position);
/* Returns: (nullable): the same for the row at a point */
GtkListItem *plb_table_view_pick_item (PlbTableView *self, double x, double y);
