/* Folded stacks: on each line a stack's functions, outermost first and joined by semicolons, then a count. */
#pragma once

#include <glib.h>

/* The events of imported samples. With the first each weighs 1. With the others a sample is a whole line, and
 * weighs its count, or a million times that. */
#define PLB_FOLDED_SAMPLES "samples"
#define PLB_FOLDED_COUNTS "count"
#define PLB_FOLDED_MILLIONTHS "millionths"

/* The image of functions that are marked "_[j]". */
#define PLB_FOLDED_JIT_IMAGE "[jit]"

typedef enum
{
  PLB_FOLDED_BLANK, /* or a comment */
  PLB_FOLDED_STACK,
  PLB_FOLDED_OTHER,
} PlbFoldedKind;

typedef struct
{
  char *stack;
  gint64 count;      /* rounded; G_MAXINT64 if it does not fit */
  gint64 millionths; /* likewise */
  gboolean has_fraction;
  gboolean has_two_counts; /* the stack, too, ends in a number that stands alone */
} PlbFoldedLine;

/* Splits @text, which has @size bytes and room for a NUL, in place. */
PlbFoldedKind plb_folded_parse_line (char *text, gsize size, PlbFoldedLine *out_line);
gboolean plb_folded_recognises (const guint8 *head, gsize size);
