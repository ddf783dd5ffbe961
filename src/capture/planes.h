/* A column of numbers, stored as the distances from their median, with the bytes of each significance
 * compressed apart. */
#pragma once

#include <glib.h>

#include "format/bytes.h"

/* Appends @values (gint64) to @out, and empties them for the next column. */
void plb_planes_write (PlbBuffer *out, GArray *values);
/* Replaces @values (gint64) with the next column. A malformed one, or one of more than @max_count values,
 * fails @in and leaves them empty. */
void plb_planes_read (PlbCursor *in, guint max_count, GArray *values);
