/* What a builder takes from a file that holds raw stacks, for plb_symbolize() to unwind. */
#pragma once

#include "exchange/builder/builder.h"
#include "format/copies.h"

/* Code at its real address, in the process @mapping's owner, from its start on. Its end is ignored. */
void plb_builder_map_code (PlbBuilder *self, const PlbMappingRecord *mapping);
/* As plb_builder_add_sample(). The registers and the bytes hold real addresses. */
void plb_builder_add_copy (PlbBuilder *self, const PlbStackCopy *copy);
/* Says where @image's names came from, if not from the imported file. */
void plb_builder_set_origin (PlbBuilder *self, guint32 image, const char *origin);
