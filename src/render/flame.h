/* A call tree as a flame graph: a box for each call path, as wide as its samples' weight, under its parent.
 * Only boxes that can be seen are made, so the cost follows the width and not the tree. Use it on one thread.
 * Positions are logical pixels from the root's top left corner. */
#pragma once

#include "analysis/tree-search.h"
#include "render/painter.h"

#define PLB_FLAME_ROW_HEIGHT 18
/* Calls that would be narrower are gathered into one box. */
#define PLB_FLAME_MIN_BOX 3

typedef struct
{
  guint node;
  guint end;        /* the first node after those that it stands for, and their descendants */
  gboolean is_rest; /* it stands for @node and all its later siblings */
  int row;
  int left; /* cut to the view */
  int right;
  guint64 start; /* the weight to its left */
  PlbCost cost;
} PlbFlameBox;

typedef struct
{
  /* These are yours to set. */
  PlbDirection direction; /* of the trees that it is given */
  int row_height;
  guint function; /* its boxes are marked; may be PLB_NO_FUNCTION */
  gboolean show_cursor;

  /* These are to read. Any function that takes a flame that is not const may replace the boxes. */
  PlbTreeSearch *search; /* nullable */
  PlbCallTree *tree;     /* the search's */
  guint cursor;          /* the node that the keys act on */
  int width;
  double from; /* what is in view, in parts of the whole */
  double span;
  GArray *boxes; /* PlbFlameBox: by row, then from the left */
  int n_rows;

  /*< private >*/
  guint zoomed; /* the node that fills the view exactly, or 0 */
  /* Nullable: where the cursor and the zoom were, while there is no tree. */
  GArray *cursor_trail;
  GArray *zoom_trail;
  PlbPainter painter;
} PlbFlame;

typedef enum
{
  PLB_FLAME_UP,
  PLB_FLAME_DOWN,
  PLB_FLAME_LEFT,
  PLB_FLAME_RIGHT,
} PlbFlameStep;

PlbFlame *plb_flame_new (void);
/* Returns: (transfer full): one with the same search and zoom, for another thread */
PlbFlame *plb_flame_copy (const PlbFlame *self);
void plb_flame_free (PlbFlame *self);

/* Shows @search's tree, with its matches lit. The zoom and the cursor keep to the call paths they had. */
void plb_flame_set_search (PlbFlame *self, PlbTreeSearch *search);
/* Lets go of the search and its tree. The next ones still get the zoom and the cursor. */
void plb_flame_release (PlbFlame *self);
void plb_flame_set_width (PlbFlame *self, int width);

/* The rest need a search. */

/* The root resets the zoom. */
void plb_flame_zoom_to (PlbFlame *self, guint node);
void plb_flame_zoom_to_box (PlbFlame *self, const PlbFlameBox *box);
/* What is at @x stays there. */
void plb_flame_zoom (PlbFlame *self, double factor, double x);
void plb_flame_pan (PlbFlame *self, double pixels);

/* These two also move the view, if the cursor could not be seen. */
void plb_flame_set_cursor (PlbFlame *self, guint node);
/* Returns: whether there was a call that way */
gboolean plb_flame_step (PlbFlame *self, PlbFlameStep step);

/* These return (nullable). */
const PlbFlameBox *plb_flame_hit (const PlbFlame *self, double x, double y);
const PlbFlameBox *plb_flame_find_box (const PlbFlame *self, guint node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbFlame, plb_flame_free)
