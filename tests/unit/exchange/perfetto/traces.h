/* Traces for tests, written by field number, so that they do not depend on the reader's .proto file. */
#pragma once

#include "format/bytes.h"
#include "unit/exchange/imported.h"

/* Fields are N:INTEGER, N:'TEXT', N:1.5 (a double), N=INTEGER (fixed, 64 bits), N{FIELDS}, and Nz{FIELDS} or
 * Ns{FIELDS} to compress with zlib or zstd. Returns: (transfer full) */
GByteArray *trace_encode (const char *text);
Imported trace_import (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Returns: (transfer full): a line for each sample: "time tid/core event*weight outer;inner" */
char *trace_describe_samples (PlbCapture *capture, PlbRange range);
/* Returns: (transfer full): a line for each: "time track level pid/tid tag: text" */
char *trace_describe_log (PlbCapture *capture, PlbRange range);

#define EVERYTHING ((PlbRange){ G_MININT64, G_MAXINT64 })
