/* The cells of the few hundred rows around those in sight. Use it on one thread at a time.
 *
 * "loaded" comes when rows that were missing may be there. */
#pragma once

#include "analysis/table.h"

#define PLB_TYPE_PAGE_CACHE (plb_page_cache_get_type ())
G_DECLARE_FINAL_TYPE (PlbPageCache, plb_page_cache, PLB, PAGE_CACHE, GObject)

/* Keeps a reference to both. @rows: (element-type guint): the table's row at each position */
PlbPageCache *plb_page_cache_new (PlbTable *table, GArray *rows);
/* Reads the rows around @position now. Blocks. */
void plb_page_cache_warm (PlbPageCache *self, guint position);
/* It waits less than a frame for rows that must be read from the capture.
 * Returns: (nullable): the row's cells, valid until the next call; NULL until "loaded", or past the end */
const PlbCell *plb_page_cache_peek (PlbPageCache *self, guint position);
