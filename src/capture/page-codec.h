/* The payload of PLB_CHUNK_PAGE. docs/format.md has the layout. */
#pragma once

#include "capture/page.h"

/* Where a leaf's points already are: in these chunks, as the series of @track. */
typedef struct
{
  guint32 track;
  const PlbRef *chunks;
  guint n_chunks;
} PlbPointSource;

/* @source: (nullable): given, the page points there instead of holding a copy */
void plb_page_encode (const PlbPage *page, const PlbPointSource *source, PlbBuffer *out);
/* @store: needed only for a counter's page.
 * Returns: (transfer full) (nullable): NULL if it is malformed or of another kind, or its points cannot be
 * read */
PlbPage *plb_page_decode (GBytes *payload, PlbPageKind kind, PlbStore *store);
