/* A profile's call paths. Nodes are numbered depth first, the heaviest child first. So a node's first child
 * is the next node, and its next sibling comes right after its descendants. Node 0 is the root, which stands
 * for all samples. There may be tens of millions. A tree never changes, and any thread may read it. */
#pragma once

#include "analysis/profile.h"

typedef enum
{
  PLB_TOP_DOWN,  /* children are callees */
  PLB_BOTTOM_UP, /* the root's children are where the samples fell, and their children are callers */
} PlbDirection;

typedef struct
{
  guint function; /* PLB_NO_FUNCTION for the root */
  guint parent;
  guint n_descendants;
  PlbCost self; /* of the stacks that end here */
  PlbCost total;
} PlbCall;

#define PLB_TYPE_CALL_TREE (plb_call_tree_get_type ())
G_DECLARE_FINAL_TYPE (PlbCallTree, plb_call_tree, PLB, CALL_TREE, GObject)

/* Blocks. Returns: (transfer full) (nullable): top-down; NULL if cancelled */
PlbCallTree *plb_call_tree_new (PlbProfile *profile, GCancellable *cancellable);
/* Blocks. Returns: (transfer full) (nullable): the bottom-up tree of a top-down one; NULL if cancelled */
PlbCallTree *plb_call_tree_invert (PlbCallTree *self, GCancellable *cancellable);

PlbProfile *plb_call_tree_get_profile (PlbCallTree *self);
guint plb_call_tree_get_n_nodes (PlbCallTree *self);
PlbCall plb_call_tree_get (PlbCallTree *self, guint node);
/* Returns: 0 for the root */
guint plb_call_tree_get_depth (PlbCallTree *self, guint node);
/* Returns: (transfer full): the names from the root's child to @node, joined by ";". One in a name becomes
 * ":". */
char *plb_call_tree_dup_path (PlbCallTree *self, guint node);
