/* Filling a capture with chunks: the one path for recording, opening and recovery. One thread at a time. */
#pragma once

#include "capture/capture.h"

/* Takes a chunk whose checksums hold. With a NULL payload, only its header is noted. A malformed payload
 * counts as damage. Fails only for a chunk that must be understood and is not. */
gboolean plb_capture_feed (PlbCapture *self, const PlbChunk *chunk, GError **error);
/* The same for a chunk that lies at @offset in the capture's file, and so need not be copied. */
gboolean plb_capture_feed_from (PlbCapture *self, const PlbChunk *chunk, guint64 offset, GError **error);

/* Notes that bytes which were not chunks were skipped. */
void plb_capture_mark_damaged (PlbCapture *self);
/* Adds a warning that is not part of the file. Any thread may call it. */
void plb_capture_warn (PlbCapture *self, const char *code, const char *message, const char *fix);
