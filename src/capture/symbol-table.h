/* The payload of PLB_CHUNK_SYMBOLS: one part of an image's PlbSymbolTable. docs/format.md has the layout. */
#pragma once

#include "capture/images.h"

typedef struct
{
  const char *path;
  const char *build_id;
  guint64 number; /* part 0 replaces what was stored for the image; the others add to it */
} PlbSymbolPart;

/* Returns: FALSE past the last; they are numbered from 0, by offset */
gboolean plb_symbol_table_get_offset (const PlbSymbolTable *self, guint index, guint64 *out_offset);

/* Returns: (transfer full) (element-type GBytes): one payload or more */
GPtrArray *plb_symbol_table_encode (const PlbSymbolTable *self, const PlbImage *image);
/* @self: (nullable): gets the part's symbols; NULL reads just @out_part, which points into @data.
 * Returns: FALSE if the payload is malformed */
gboolean plb_symbol_table_decode (PlbSymbolTable *self, const guint8 *data, gsize size,
                                  PlbSymbolPart *out_part);
