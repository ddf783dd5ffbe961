/* One function's source and machine code, with the samples of each line and instruction. It never changes,
 * any thread may read it, and its text lives as long as it does.
 *
 * Code that was inlined into the function counts as its own, at the line of the call. */
#pragma once

#include "analysis/profile.h"
#include "symbols/disassembler.h"
#include "symbols/source-file.h"

typedef struct
{
  guint number;
  PlbCost self;
  PlbCost total;
} PlbCodeLine;

typedef struct
{
  const char *name; /* as the compiler recorded it */
  const char *path; /* nullable: where it was found */
  GStrv text;       /* nullable: every line of it */
  guint n_text_lines;
  GArray *lines;      /* PlbCodeLine, ascending: those that the function has instructions for; never empty */
  PlbWarning problem; /* why the text is missing or in doubt; its code is "" for none */
} PlbCodeFile;

typedef struct
{
  guint64 address;
  const char *text;
  const char *host;    /* the function whose machine code it is in: another one for an inlined function */
  const char *inlined; /* the function inlined here; "" for none */
  const char *file;
  guint line;           /* 0 if unknown */
  gboolean follows_gap; /* it is the first, or does not come straight after the one before */
  PlbCost self;
  PlbCost total;
} PlbCodeInstruction;

typedef struct
{
  PlbProfile *profile;
  const PlbFunction *function;
  GArray *files;        /* PlbCodeFile, the hottest first */
  GArray *instructions; /* PlbCodeInstruction: the hottest copy of the function first */
  /* Why there are no files, and why instructions are missing. A code is "" for none. */
  PlbWarning source_problem;
  PlbWarning disassembly_problem;
  /*< private >*/
  GStringChunk *strings;
} PlbFunctionCode;

/* Blocks. @remaps: (element-type PlbRemap). Returns: (transfer full): cut short if cancelled */
PlbFunctionCode *plb_function_code_new (PlbProfile *profile, guint function, PlbDisassembler *disassembler,
                                        const GArray *remaps, GCancellable *cancellable);
PlbFunctionCode *plb_function_code_ref (PlbFunctionCode *self);
void plb_function_code_unref (PlbFunctionCode *self);

/* Both return (transfer full). The source is that from the function's first line to its last; without the
 * text, only the lines that were sampled. */
PlbTable *plb_source_table_new (PlbFunctionCode *code);
PlbTable *plb_disassembly_table_new (PlbFunctionCode *code);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbFunctionCode, plb_function_code_unref)
