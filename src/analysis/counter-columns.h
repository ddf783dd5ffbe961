/* For a table that has some columns of its own, and then one for each of some counters. */
#pragma once

#include "analysis/table.h"

typedef struct
{
  PlbTableSource source; /* for plb_table_new() */
  GPtrArray *tracks;     /* of the columns after the table's own */
  /*< private >*/
  GArray *columns;
  GStringChunk *strings;
} PlbCounterColumns;

/* Returns: (transfer full) (element-type const PlbTrack*): the counters that are no part of another and no
 * thread's, in order; those that were recorded only for a derived one's sake come last */
GPtrArray *plb_counters_dup_whole (PlbCapture *capture);

/* Copies @like, which has the table's own columns, and takes @tracks. People see the first @n_shown of them;
 * scripts see all, under their ids. */
void plb_counter_columns_init (PlbCounterColumns *self, const PlbTableSource *like, PlbCapture *capture,
                               GPtrArray *tracks, guint n_shown);
void plb_counter_columns_clear (PlbCounterColumns *self);
