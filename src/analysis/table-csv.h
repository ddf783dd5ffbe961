/* A table as CSV, the same from the command line and from the window, and in every locale. */
#pragma once

#include "analysis/table.h"

/* Adds the line of column keys. */
void plb_table_append_csv_header (PlbTable *table, GString *text);
void plb_table_append_csv_row (PlbTable *table, const PlbCell *cells, GString *text);

/* Adds a number unscaled, with digits that read back exactly; JSON uses them too.
 * Returns: FALSE if the cell is unset or not finite, and nothing was added */
gboolean plb_cell_append_number (const PlbCell *self, PlbColumnType type, GString *text);
