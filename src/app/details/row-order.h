/* Which rows of a table show, and in what order. Any thread may call this. */
#pragma once

#include "analysis/table.h"

typedef struct
{
  int column; /* -1 keeps the table's own order */
  gboolean descending;
} PlbSort;

/* Keeps the rows in which some shown text holds @search. Unset cells sort last either way.
 * Returns: (transfer full) (element-type guint) */
GArray *plb_row_order (PlbTable *table, const char *search, PlbSort sort);
