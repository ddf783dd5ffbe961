/* A made-up stream, as an agent would send it: a chunk of each kind for every 100 ms.
 *
 * Counters are bench.counter_0 and so on: every third accumulates, they are polled together about 1,000 times
 * a second, and each has one spike. Slices are on bench.slices_0 and so on, three deep. Lines are on
 * bench.log. A second of counters is lost three fifths of the way through, if the capture is over 10 s long.
 */
#pragma once

#include "capture/sink.h"

typedef struct
{
  gint64 n_points;
  gint64 n_slices;
  gint64 n_lines;
  int n_tracks;       /* of counters */
  int n_slice_tracks; /* each makes three lanes */
  int n_names;        /* of slices */
  gint64 duration_ns; /* 0: what the counters take, else 1 ms for each slice of a track, or for each line */
  gint64 n_switches;  /* of 16 threads on 8 cores; each makes four slices */
} Synthesis;

/* Returns: FALSE to fail. @fraction: how much of the stream has been sent */
typedef gboolean (*SynthesisFunc) (const PlbChunk *chunk, double fraction, gpointer user_data,
                                   GError **error);

gboolean synthesis_run (const Synthesis *plan, SynthesisFunc func, gpointer user_data, GError **error);
/* Records it, replacing any file at @path. */
gboolean synthesis_write (const Synthesis *plan, const char *path, GError **error);
