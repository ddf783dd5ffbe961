/* Counters as CSV, out and in. docs/csv.md has the rules. Both block, so call them from a worker, and both
 * take flat memory. */
#pragma once

#include "exchange/builder/builder.h"
#include "exchange/front/input.h"

/* Writes every counter track's points in the half-open range; G_MININT64 to G_MAXINT64 is everything. Sync
 * the derived counters first. For a file, use the stream of a PlbOutputFile (exchange/output.h). */
gboolean plb_csv_export (PlbCapture *capture, PlbRange range, GOutputStream *stream, PlbProgressFunc progress,
                         gpointer user_data, GCancellable *cancellable, GError **error);

/* As PlbImporter's. Text of many kinds passes, so try it last. */
gboolean plb_csv_recognises (const guint8 *head, gsize size);
/* Writes stream 1 of @sink, whole, with its warnings and PLB_NOTE_TIME_ORIGIN. The sink stays open. A message
 * about the input gives the cause and the fix, but not the file's name.
 * @decimal_mark: '.' or ','; 0 to tell from the file
 * @out_is_sink_at_fault: whether a failure is the sink's, whose message is whole */
gboolean plb_csv_read (PlbInput *input, PlbSink *sink, char decimal_mark, gboolean *out_is_sink_at_fault,
                       GError **error);
