/* Decimal numbers for machines: "-12.5" or "1e9", the same in every locale. */
#pragma once

#include <glib.h>

#define PLB_DECIMAL_SIZE G_ASCII_DTOSTR_BUF_SIZE

/* All of @text must be the number. One too large for a double gives an infinity. */
gboolean plb_parse_real (const char *text, double *out_value);
/* Gives @text times 10 to the @power, to the nearest integer and with no other rounding: 9 turns seconds into
 * nanoseconds. What does not fit gives G_MAXINT64, or its negative. */
gboolean plb_parse_scaled (const char *text, int power, gint64 *out_value);

/* These write what the above read back exactly into @buffer, of PLB_DECIMAL_SIZE. Returns: its length */
gsize plb_print_real (char *buffer, double value);
gsize plb_print_integer (char *buffer, gint64 value);
gsize plb_print_seconds (char *buffer, gint64 time_ns);
