/* Shared by function-code.c, which gathers a function's instructions, and function-source.c, which gathers
 * its lines. */
#pragma once

#include "analysis/function-code.h"

#define PLB_NO_PROBLEM ((PlbWarning){ "", "", "" })

/* Returns: a copy that lives as long as @self */
const char *plb_function_code_keep (PlbFunctionCode *self, const char *text);
PlbWarning plb_function_code_make_problem (PlbFunctionCode *self, const char *code, const char *fix,
                                           const char *format, ...) G_GNUC_PRINTF (4, 5);

/* Call once the instructions are there. @built_s: no earlier than the image was linked */
void plb_function_code_add_source (PlbFunctionCode *self, const GArray *spots, const GArray *remaps,
                                   gint64 built_s);
