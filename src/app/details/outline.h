/* The rows of a call tree that show: the root's children, and those of each node that is open. Its cost
 * follows them, not the tree. */
#pragma once

#include "analysis/call-tree.h"

typedef struct
{
  guint node;
  guint depth; /* 0 for the root's children */
} PlbOutlineRow;

typedef struct
{
  /* These are to read. */
  PlbDirection direction;
  PlbCallTree *tree; /* nullable */
  GArray *rows;      /* PlbOutlineRow: replaced by each change, never changed */

  /*< private >*/
  GHashTable *open;
  GArray *were_open; /* PlbTrailStep: while there is no tree */
} PlbOutline;

PlbOutline *plb_outline_new (PlbDirection direction);
void plb_outline_free (PlbOutline *self);

/* The call paths that were open stay so. */
void plb_outline_set_tree (PlbOutline *self, PlbCallTree *tree);
/* Lets go of the tree, and has no rows until the next. */
void plb_outline_release (PlbOutline *self);

gboolean plb_outline_is_open (const PlbOutline *self, guint node);
/* Also opens what lies under @node, for as long as there is just one way to go. */
void plb_outline_open (PlbOutline *self, guint node);
void plb_outline_close (PlbOutline *self, guint node);
void plb_outline_close_all (PlbOutline *self);
/* Opens what lies above @node. */
void plb_outline_reveal (PlbOutline *self, guint node);
/* Goes from @node to the heaviest child, for as long as that outweighs the stacks that end in its parent.
 * Returns: the last node, which is now a row unless it is the root */
guint plb_outline_open_hottest (PlbOutline *self, guint node);

/* Returns: the position of @node's row, or of its nearest ancestor's. @node must not be the root. */
guint plb_outline_find (const PlbOutline *self, guint node);
/* Returns: (transfer full): the rows as they are now */
PlbTable *plb_outline_dup_table (const PlbOutline *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbOutline, plb_outline_free)
