/* Steps through a call tree. The root is nobody's child, so 0 stands for no node. */
#pragma once

#include "analysis/call-tree.h"

guint plb_call_tree_get_first_child (PlbCallTree *self, guint node);
guint plb_call_tree_get_next_sibling (PlbCallTree *self, guint node);
guint plb_call_tree_get_previous_sibling (PlbCallTree *self, guint node);
/* @node must not be the root. */
const PlbFunction *plb_call_tree_get_function (PlbCallTree *self, guint node);

/* A trail names calls by their functions and images. So it outlives its tree, and can be followed in one of
 * another range, thread or capture. */
typedef struct
{
  char *function;
  char *image; /* nullable: the path */
  guint depth; /* 0 for the root's children */
} PlbTrailStep;

/* Returns: (transfer full) (element-type PlbTrailStep) */
GArray *plb_trail_new (void);
void plb_trail_add (GArray *trail, PlbCallTree *tree, guint node, guint depth);
/* Returns: (transfer full): the trail from the root to @node. For the root, @self may be NULL. */
GArray *plb_call_tree_dup_trail (PlbCallTree *self, guint node);
/* Returns: the child of @parent that @step names, or 0 */
guint plb_call_tree_find_child (PlbCallTree *self, guint parent, const PlbTrailStep *step);
/* Returns: the end of as much as @self has of a @trail from the root */
guint plb_call_tree_follow (PlbCallTree *self, const GArray *trail);
