/* A file's index: all that a capture keeps in memory, so that opening need not read the data. It is a cache;
 * without it the same state is rebuilt from the chunks. The capture must be locked. */
#pragma once

#include "capture/capture.h"
#include "capture/store.h"

/* Keeps a copy of a chunk of records for the index. */
void plb_index_copy_records (PlbCapture *self, guint32 stream, const guint8 *data, gsize size);

/* Stores the newest pages and the index. Nothing may be fed afterwards but edits.
 * Returns: where the index is; 0 if the capture cannot have one */
PlbRef plb_index_save (PlbCapture *self);
/* Fills an empty capture. Returns: FALSE if the index is unusable, which leaves the capture so too */
gboolean plb_index_load (PlbCapture *self, PlbRef ref);

/* The end chunk of PLB_INDEX_STREAM, which is the last thing in a finished file. */
typedef struct
{
  PlbRef index;
  guint32 sequence;
} PlbTrailer;

/* Returns: whether the file, of @size bytes, ends with one */
gboolean plb_trailer_read (int fd, guint64 size, PlbTrailer *out_trailer);
