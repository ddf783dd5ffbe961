/* One unit's DWARF line program. libdw runs these too, but merges all their sequences by address. A function
 * that the linker dropped leaves one at address 0, whose lines then fall among those of real code. */
#pragma once

#include "symbols/spans.h"

typedef struct
{
  PlbSpan span;
  guint file; /* in the unit's list */
  guint line;
} PlbLineRow;

/* Runs the program at @offset in the little-endian .debug_line @section, as far as it makes sense.
 * Returns: (transfer full) (element-type PlbLineRow): sorted */
GArray *plb_line_table_read (const guint8 *section, gsize size, guint64 offset);
