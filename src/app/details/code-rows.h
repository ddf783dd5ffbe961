/* What the Code page's panes show of a function. Both append the lines to @text, and return (transfer full)
 * (element-type PlbCodeRow) a row for each. */
#pragma once

#include "analysis/function-code.h"
#include "app/details/code-pane.h"

/* The whole file, or without its text the lines that were sampled. */
GArray *plb_code_rows_of_source (const PlbCodeFile *file, GString *text);
/* Appends to @instructions (const PlbCodeInstruction *) that of each row, or NULL for a heading. */
GArray *plb_code_rows_of_disassembly (const PlbFunctionCode *code, GString *text, GPtrArray *instructions);
