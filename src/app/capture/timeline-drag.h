/* One drag across a timeline, from the press to the release. Positions are the timeline's. */
#pragma once

#include "render/timeline.h"

typedef enum
{
  PLB_DRAG_NONE,
  PLB_DRAG_SELECT,
  PLB_DRAG_PAN,
  PLB_DRAG_WINDOW, /* the overview's */
  PLB_DRAG_WINDOW_EDGE,
  PLB_DRAG_RESIZE,
  PLB_DRAG_REORDER,
} PlbDragKind;

/* All zeros is no drag. */
typedef struct
{
  PlbDragKind kind;
  gboolean has_moved; /* until then it may be a click */

  /*< private >*/
  double start_x;
  double start_y;
  double x;
  double y;
  gint64 anchor_ns; /* the end that stays put, or where the overview's window is held */
  char *key;
  int old_height;
  PlbRange old_selection;
} PlbDrag;

/* With @pans it pans from anywhere. With @extends it moves the nearer end of the selection. */
void plb_drag_begin (PlbDrag *self, PlbTimeline *timeline, double x, double y, gboolean pans,
                     gboolean extends);
void plb_drag_move (PlbDrag *self, PlbTimeline *timeline, double dx, double dy);
/* Scrolls a step if the drag is held beyond an edge. Returns: whether it is */
gboolean plb_drag_scroll (PlbDrag *self, PlbTimeline *timeline);
/* Returns: whether the arrangement has changed */
gboolean plb_drag_finish (PlbDrag *self, PlbTimeline *timeline);
void plb_drag_cancel (PlbDrag *self, PlbTimeline *timeline);
void plb_drag_clear (PlbDrag *self);
