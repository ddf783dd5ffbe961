/* The tables that a capture gives. */
#pragma once

#include "analysis/table.h"

/* Everything, the last instant included. */
#define PLB_WHOLE_CAPTURE ((PlbRange){ G_MININT64, G_MAXINT64 })

typedef struct
{
  const char *name; /* for --view */
  /* These are untranslated. */
  const char *title;
  const char *why_empty;     /* why a capture may have no rows, and the fix */
  const char *none_in_range; /* what to say when only the range has none; NULL if that cannot be */

  PlbTable *(*build) (PlbCapture *capture, PlbRange range, GCancellable *cancellable);
  /* For a view with a row for each event, in order of time; else NULL. It costs the same however long the
   * capture is, so a recording can be followed for hours. Returns: (transfer full): the last rows to arrive
   */
  PlbTable *(*build_newest) (PlbCapture *capture, guint max_rows);
  /* Whether any range has a row. It is quick. NULL along with none_in_range. */
  gboolean (*has_rows) (PlbCapture *capture);
  /* Nullable. Returns: (nullable): another title that it has for this capture */
  const char *(*get_title) (PlbCapture *capture);
} PlbView;

extern const PlbView plb_counters_view;
extern const PlbView plb_threads_view;
extern const PlbView plb_slices_view;
extern const PlbView plb_log_view;
extern const PlbView plb_worst_frames_view;
extern const PlbView plb_frame_counters_view;
extern const PlbView plb_per_frame_view;
extern const PlbView plb_gpu_timeline_view;
extern const PlbView plb_frames_view;
extern const PlbView plb_frame_stats_view;

/* These end with NULL. The window has the first list, and the command line both. */
extern const PlbView *const plb_views[];
extern const PlbView *const plb_script_views[];

/* Returns: (nullable) */
const PlbView *plb_view_find (const char *name);
/* @capture is nullable. Returns: (transfer none): translated */
const char *plb_view_get_title (const PlbView *self, PlbCapture *capture);
/* Blocks. Returns: (transfer full) (nullable): the table for the half-open @range; NULL if cancelled */
PlbTable *plb_view_build (const PlbView *self, PlbCapture *capture, PlbRange range,
                          GCancellable *cancellable);
