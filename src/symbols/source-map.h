/* From an address to its source lines and inlined functions, by DWARF. It reads only the units that it is
 * asked about, and is quickest when addresses come in order. One thread at a time. */
#pragma once

#include <gelf.h>
#include <glib.h>

typedef struct
{
  const char *symbol; /* nullable: mangled, where DWARF has that */
  gboolean is_bare;   /* a C++ name without its class and parameters */
  const char *file;   /* "" if unknown */
  guint line;
} PlbScope;

typedef struct PlbSourceMap PlbSourceMap;

/* Borrows both; @alt is nullable. Returns: (transfer full) (nullable): NULL if there is no readable DWARF */
PlbSourceMap *plb_source_map_new (Elf *elf, Elf *alt);
void plb_source_map_free (PlbSourceMap *self);

/* Fills @scopes (PlbScope), whose text lives as long as @self: inlined functions, innermost first, and then
 * the one that holds them. *@out_start and *@out_end are set to that one's code around @address, if known. */
void plb_source_map_find (PlbSourceMap *self, guint64 address, GArray *scopes, guint64 *out_start,
                          guint64 *out_end);
