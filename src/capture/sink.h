/* Where a recording goes: into the file, then into the capture, so that the screen never shows what the disk
 * does not hold. It also writes the host's own stream. Any thread may use it. */
#pragma once

#include "capture/capture.h"

#define PLB_HOST_STREAM 0

typedef struct PlbSink PlbSink;

PlbSink *plb_sink_new (void);
void plb_sink_free (PlbSink *self);

/* Returns: (transfer none) */
PlbCapture *plb_sink_get_capture (PlbSink *self);
guint64 plb_sink_get_size (PlbSink *self);

/* As plb_writer_new() and plb_writer_keep(). What is added while no file is open reaches the capture alone.
 */
gboolean plb_sink_open (PlbSink *self, const char *path, gboolean overwrite, GError **error);
gboolean plb_sink_keep (PlbSink *self, GError **error);
/* Ends the host's stream. Fails if any write did. */
gboolean plb_sink_close (PlbSink *self, gboolean cut_short, GError **error);
/* For a file that is of use only when whole: it is kept once its last byte is written, and not otherwise. */
gboolean plb_sink_close_and_keep (PlbSink *self, gboolean cut_short, GError **error);

gboolean plb_sink_add_chunk (PlbSink *self, const PlbChunk *chunk, GError **error);
/* Makes @chunk the next of the host's stream. */
gboolean plb_sink_add_host_chunk (PlbSink *self, const PlbChunk *chunk, GError **error);

/* Says that all of a track's slices have been added, so that it need take no memory. */
gboolean plb_sink_end_slices (PlbSink *self, guint32 stream, guint32 track, GError **error);

/* When one of these cannot be written, the next call that takes a GError says so. */
void plb_sink_note (PlbSink *self, const char *key, const char *value);
void plb_sink_warn (PlbSink *self, const char *code, const char *message, const char *fix);
/* Adds a line to the Capture Log. */
void plb_sink_log (PlbSink *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
