/* The kernel's trace as text, a line at a time: tracefs, atrace, systrace and `trace-cmd report`. */
#pragma once

#include "exchange/builder/builder.h"

/* No event's line is longer. */
#define PLB_FTRACE_MAX_LINE (16u << 10)

typedef struct PlbFtraceText PlbFtraceText;

PlbFtraceText *plb_ftrace_text_new (PlbBuilder *builder);
void plb_ftrace_text_free (PlbFtraceText *self);

/* @line has no line feed, and need not end in a NUL. One that is no event or comment is counted as skipped.
 */
void plb_ftrace_text_take_line (PlbFtraceText *self, const char *line, gsize size);
/* Hands the builder whatever was waiting for more lines. */
void plb_ftrace_text_finish (PlbFtraceText *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbFtraceText, plb_ftrace_text_free)
