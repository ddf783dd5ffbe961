/* An image's functions by address, from its symbol tables or from a list. One thread at a time. */
#pragma once

#include <gelf.h>

#include "symbols/spans.h"

typedef struct
{
  PlbSpan span;
  const char *symbol; /* mangled, and perhaps with a version after an "@" */
  guint8 binding;     /* STB_ */
  guint8 is_thumb;
  guint8 is_label; /* it had no size, so it runs to the next */
} PlbName;

typedef struct PlbNames PlbNames;

/* Reads .symtab, .dynsym, .gnu_debugdata and the PLT. Either file may be NULL; both must outlive the result.
 * All three constructors return (transfer full). */
PlbNames *plb_names_new_for_elf (Elf *code, Elf *debug);
/* Lines of "ADDRESS TYPE NAME [MODULE]". Both take @text. */
PlbNames *plb_names_new_for_kallsyms (char *text);
/* Lines of "ADDRESS SIZE NAME". Where they overlap, the later counts. */
PlbNames *plb_names_new_for_perf_map (char *text);
void plb_names_free (PlbNames *self);

/* Returns: (nullable) (transfer none) */
const PlbName *plb_names_find (PlbNames *self, guint64 address);
/* Whether there was more than .dynsym. */
gboolean plb_names_are_full (PlbNames *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbNames, plb_names_free)
