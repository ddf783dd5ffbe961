/* Shows a PlbTable. It does not sort: "sort-changed" asks its owner for a new order. */
#pragma once

#include <adwaita.h>

#include "app/details/row-order.h"

#define PLB_TYPE_TABLE_VIEW (plb_table_view_get_type ())
G_DECLARE_FINAL_TYPE (PlbTableView, plb_table_view, PLB, TABLE_VIEW, AdwBin)

/* Returns: (transfer floating) */
PlbTableView *plb_table_view_new (const char *accessible_name);
/* Shows the rows in @order, keeping a reference to both. Every table must have the columns of the first. */
void plb_table_view_set_rows (PlbTableView *self, PlbTable *table, GArray *order);
void plb_table_view_show_last_row (PlbTableView *self);
PlbSort plb_table_view_get_sort (PlbTableView *self);
