/* Says what an offset in an image is, from the image's files. One thread at a time. */
#pragma once

#include "symbols/locator.h"

typedef struct PlbResolver PlbResolver;

/* Blocks. Returns: (transfer full): one that finds nothing, if the files are missing or unreadable */
PlbResolver *plb_resolver_new (const PlbImage *image, const PlbImageFiles *files);
void plb_resolver_free (PlbResolver *self);

PlbDetail plb_resolver_get_detail (PlbResolver *self);
/* Whether the debug file has DWARF that could not be read. */
gboolean plb_resolver_has_bad_dwarf (PlbResolver *self);

/* Fills in all but the return place. The frames last until the next call, and their text as long as @self.
 * Returns: whether it has a name */
gboolean plb_resolver_find (PlbResolver *self, guint64 offset, PlbSymbol *out_symbol);
/* The address that the image's symbols, DWARF and disassembly use. */
gboolean plb_resolver_get_address (PlbResolver *self, guint64 offset, guint64 *out_address);
/* On 32-bit Arm, whether a symbol says that the function there is Thumb code. */
gboolean plb_resolver_is_thumb (PlbResolver *self, guint64 offset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbResolver, plb_resolver_free)
