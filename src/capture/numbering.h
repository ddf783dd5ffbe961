/* Arrays whose items are known by their index. */
#pragma once

#include <glib.h>

/* Appends @item to @items unless @numbers, which must free its keys, knows its equal. Returns: its index */
guint32 plb_number_item (GHashTable *numbers, GArray *items, gconstpointer item);
/* Sorts @items. Returns: (transfer full): for each old index, the new one */
guint32 *plb_sort_and_rank (GArray *items, GCompareFunc compare);
