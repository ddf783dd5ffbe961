/* Which column a GtkColumnView is to be sorted by, as set from its headers, its keys or a menu. It sorts
 * nothing itself, and emits "changed". */
#pragma once

#include <gtk/gtk.h>

#include "analysis/row-order.h"

#define PLB_TYPE_COLUMN_SORT (plb_column_sort_get_type ())
G_DECLARE_FINAL_TYPE (PlbColumnSort, plb_column_sort, PLB, COLUMN_SORT, GObject)

/* Returns: (transfer none): it belongs to @view */
PlbColumnSort *plb_column_sort_attach (GtkColumnView *view);
/* Takes the view's columns from first to last. @index is the table's column. */
void plb_column_sort_add (PlbColumnSort *self, GtkColumnViewColumn *column, guint index);
PlbSort plb_column_sort_get (PlbColumnSort *self);
void plb_column_sort_lend_menu (PlbColumnSort *self, GtkMenuButton *button);
