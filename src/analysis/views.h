/* The tables that a capture gives. */
#pragma once

#include "analysis/table.h"
#include "capture/capture.h"

typedef struct
{
  const char *name;      /* for --view */
  const char *title;     /* untranslated */
  const char *why_empty; /* untranslated: why a capture may have no rows, and the fix */
  /* Blocks. Returns: (transfer full): the table for the half-open range; G_MININT64 to G_MAXINT64 is
   * everything, the last instant included */
  PlbTable *(*build) (PlbCapture *capture, gint64 from_ns, gint64 to_ns);
} PlbView;

extern const PlbView plb_counters_view;
extern const PlbView plb_threads_view;
extern const PlbView plb_log_view;

/* Ends with NULL. */
extern const PlbView *const plb_views[];

/* Returns: (nullable) */
const PlbView *plb_view_find (const char *name);
