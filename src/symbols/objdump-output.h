/* Reading what `llvm-objdump --disassemble` prints. */
#pragma once

#include <glib.h>

typedef struct
{
  guint64 address;
  char *text; /* valid UTF-8, without control characters, the label or a comment of no use */
  /* Where it branches to or loads from, if that is fixed, and llvm-objdump's name for the place. */
  guint64 target;
  char *label; /* NULL if it has no target */
} PlbAssemblyLine;

/* Passes over whatever is not an instruction or a word of data.
 * Returns: (transfer full) (element-type PlbAssemblyLine): with rising addresses */
GArray *plb_objdump_parse (const char *output, gsize size);
