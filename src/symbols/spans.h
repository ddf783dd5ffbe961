/* Ranges of addresses, which may overlap, and the search for the one that holds an address. */
#pragma once

#include <glib.h>

/* The first member of an array's items. */
typedef struct
{
  guint64 start;
  guint64 end;
  /*< private >*/
  guint64 reach; /* the highest end of this and all before it */
} PlbSpan;

/* Sorts by start, keeping the order of those that start together. */
void plb_spans_sort (GArray *spans);
/* Returns: (nullable): of the items that hold @address, the last; @spans must be sorted */
gpointer plb_spans_find (GArray *spans, guint64 address);
