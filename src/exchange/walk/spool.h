/* Deals records out by track, and gives each track's back by time. What does not fit in memory goes to a
 * temporary file. */
#pragma once

#include "capture/capture.h"
#include "exchange/builder/sorter.h"

#define PLB_SPOOL_SIZE (32u << 20)

typedef struct PlbSpool PlbSpool;

/* @memory_size: how many bytes it holds before it writes them out */
PlbSpool *plb_spool_new (gsize memory_size, GCancellable *cancellable);
void plb_spool_free (PlbSpool *self);

/* A failure is kept for plb_spool_check(). */
void plb_spool_add (PlbSpool *self, const PlbTrack *track, gint64 time_ns, const PlbBuffer *record);
/* Returns: FALSE once a write has failed or the work was cancelled */
gboolean plb_spool_check (PlbSpool *self, GError **error);
guint64 plb_spool_count (PlbSpool *self, const PlbTrack *track);
/* Records of one time stay in order. Returns: FALSE on failure, or without an error if @func stopped it */
gboolean plb_spool_read (PlbSpool *self, const PlbTrack *track, PlbSortedFunc func, gpointer user_data,
                         GError **error);

/* plb_buffer_put_string() of @text, made valid UTF-8. */
void plb_spool_put_text (PlbBuffer *record, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbSpool, plb_spool_free)
