/* A small, made-up capture that uses the whole data model. */
#pragma once

#include "capture/reader.h"

#define MS G_GINT64_CONSTANT (1000000)
#define EXAMPLE_N_CHUNKS 5 /* of counters, each with ten points a track, 10 ms apart */

/* Returns: (transfer full): the file's bytes */
GBytes *example_make (void);
/* Opens @data as a file. Returns: (transfer full) (nullable) */
PlbCapture *example_open (gconstpointer data, gsize size, PlbOpenMode mode, GError **error);
gboolean example_has_warning (PlbCapture *capture, const char *code);
