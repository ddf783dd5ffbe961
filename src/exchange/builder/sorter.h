/* Sorts records by time, keeping those of one time in order. What does not fit in memory goes to a temporary
 * file in sorted runs, which are merged on the way out. */
#pragma once

#include <gio/gio.h>

#include "format/bytes.h"

typedef struct PlbSorter PlbSorter;

/* @memory_size: how many bytes it holds before it writes a run */
PlbSorter *plb_sorter_new (gsize memory_size);
void plb_sorter_free (PlbSorter *self);

gboolean plb_sorter_add (PlbSorter *self, gint64 time_ns, const PlbBuffer *record, GError **error);

/* It must not add to the sorter. Returns: FALSE to stop */
typedef gboolean (*PlbSortedFunc) (gint64 time_ns, PlbCursor record, gpointer user_data);

/* Takes out the records before @time_ns. Returns: FALSE only if the temporary file cannot be read */
gboolean plb_sorter_drain (PlbSorter *self, gint64 time_ns, PlbSortedFunc func, gpointer user_data,
                           GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbSorter, plb_sorter_free)
