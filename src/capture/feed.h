/* Filling a capture with chunks: the one path for recording, opening and recovery. One thread at a time. */
#pragma once

#include "capture/capture.h"

/* Takes a chunk whose checksums hold. With a NULL payload, only its header is noted. A malformed payload
 * counts as damage. Fails only for a chunk that must be understood and is not. */
gboolean plb_capture_feed (PlbCapture *self, const PlbChunk *chunk, GError **error);

/* Notes that bytes which were not chunks were skipped. */
void plb_capture_mark_damaged (PlbCapture *self);
/* Adds a warning that is not part of the file. Any thread may call it. */
void plb_capture_warn (PlbCapture *self, const char *code, const char *message, const char *fix);

/* For a capture's only reader, to record without limit in fixed memory: frees the points before @time_ns and
 * the first @n_lines log lines, and with them the text of every log line handed out so far. */
void plb_capture_forget (PlbCapture *self, gint64 time_ns, guint64 n_lines);
