/* Everything that a capture holds, in the order it is stored, for code that writes it out again. These
 * block, and their callbacks may call the capture. What cannot be read marks the capture as damaged. */
#pragma once

#include "capture/sample-block.h"
#include "format/copies.h"

/* Returns: the device's CLOCK_MONOTONIC at the capture's start. In an imported capture it may be made up. */
gint64 plb_capture_get_zero (PlbCapture *self);
/* Returns: (transfer full) (element-type guint64): every process and thread, for plb_capture_get_owner() */
GArray *plb_capture_dup_owners (PlbCapture *self);
/* Returns: (transfer full) (element-type const char *): the notes' keys, in order */
GPtrArray *plb_capture_dup_note_keys (PlbCapture *self);
/* Returns: whether @path is the capture's own file */
gboolean plb_capture_is_at (PlbCapture *self, const char *path);

typedef struct
{
  guint32 id;
  gint64 end_ns;     /* G_MININT64 if it has no times */
  gboolean is_whole; /* it ended, and was not cut short or damaged */
} PlbStreamState;

/* Returns: (transfer full) (element-type PlbStreamState) */
GArray *plb_capture_dup_streams (PlbCapture *self);

/* Returns: FALSE unless the capture's file relates the device's clocks; then the first such instant */
gboolean plb_capture_read_clocks (PlbCapture *self, PlbClocksRecord *out_clocks);

/* Returns: FALSE to stop */
typedef gboolean (*PlbStoredRecordFunc) (guint32 stream, const PlbRecord *record, gpointer user_data);

/* The records in the capture's file, with the device's times. Unsaved edits are not among them. */
gboolean plb_capture_scan_records (PlbCapture *self, PlbStoredRecordFunc func, gpointer user_data,
                                   GCancellable *cancellable, GError **error);

/* Is given rows with times from the capture's start, and text that need not be UTF-8. A slice may come as a
 * beginning and an end. Rows of tracks that damage left undefined are passed over. */
typedef struct
{
  void (*take_slice) (const PlbTrack *track, const PlbSlice *slice, gpointer user_data);
  void (*take_line) (const PlbTrack *track, const PlbLogLine *line, gpointer user_data);
  /* After each chunk. Returns: FALSE to stop */
  gboolean (*go_on) (gpointer user_data);
} PlbRowScanner;

/* @type: PLB_CHUNK_SLICES or PLB_CHUNK_LOGS. Returns: FALSE if it was stopped */
gboolean plb_capture_scan_rows (PlbCapture *self, PlbChunkType type, const PlbRowScanner *scanner,
                                gpointer user_data);

/* Is given samples as they are stored, with the device's times. */
typedef struct
{
  void (*take_block) (const PlbSampleBlock *block, gpointer user_data);
  void (*take_sample) (guint32 stream, const PlbSample *sample, gpointer user_data);
  void (*take_copy) (guint32 stream, const PlbStackCopy *copy, gpointer user_data);
  gboolean (*go_on) (gpointer user_data);
} PlbSampleScanner;

/* Gives every sample in @range, and maybe others. Returns: FALSE if it was stopped */
gboolean plb_capture_scan_samples (PlbCapture *self, PlbRange range, const PlbSampleScanner *scanner,
                                   gpointer user_data);

/* Returns: @track's stream in the high half, and its id there in the low; 0 for a derived counter */
guint64 plb_track_get_key (const PlbTrack *track);
/* Returns: (nullable) */
const PlbTrack *plb_capture_get_track_by_key (PlbCapture *self, guint64 key);
