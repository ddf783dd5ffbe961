/* Which rows of a table show, and in what order. These block, and any thread may call them. */
#pragma once

#include "analysis/table.h"

typedef struct
{
  int column; /* -1 keeps the table's own order */
  gboolean descending;
} PlbSort;

/* Finds the rows in which some column for people holds @search, whatever its case: in the text that is shown,
 * or in the id behind it. Numbers are looked at only if @search begins as a number does.
 * Returns: (transfer full) (element-type guint): in the table's order; cut short if cancelled */
GArray *plb_rows_search (PlbTable *table, const char *search, GCancellable *cancellable);

/* Sorts @rows, which must be in the table's order; equal rows stay so. Text sorts whatever its case, and the
 * numbers in it by value. Unset cells come last either way. Cancelling leaves @rows in no order. */
void plb_rows_sort (PlbTable *table, GArray *rows, PlbSort sort, GCancellable *cancellable);
