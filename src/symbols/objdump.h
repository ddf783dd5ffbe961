/* Disassembling with llvm-objdump. */
#pragma once

#include <gio/gio.h>

#include "symbols/objdump-output.h"

/* Finds "llvm-objdump" in PATH, or else the newest "llvm-objdump-N".
 * Returns: (transfer full) (nullable): its path */
char *plb_objdump_find (void);

typedef struct
{
  const char *path; /* an ELF file */
  guint machine;    /* its EM_ number */
  gboolean is_thumb;
  /* ELF addresses; @start must be that of an instruction. */
  guint64 start;
  guint64 end;
} PlbCodeSpan;

/* Runs @program. Blocks. Returns: (transfer full) (nullable) (element-type PlbAssemblyLine): never empty */
GArray *plb_objdump_run (const char *program, const PlbCodeSpan *span, GCancellable *cancellable,
                         GError **error);
