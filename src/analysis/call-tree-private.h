/* A tree is stored as runs: chains of nodes with no fork, and no stack's end before the last. There are at
 * most two for each different stack, however deep the stacks are. */
#pragma once

#include "analysis/call-tree.h"
#include "analysis/profile-private.h"

/* Its nodes last until the next run's first. Run 0 is the root alone. */
typedef struct
{
  guint32 first;
  guint32 end;    /* the node after its descendants */
  guint32 parent; /* a run */
  guint32 depth;  /* of its first node */
  PlbCost self;   /* of its last node */
  PlbCost total;
} PlbRun;

/* A node of a top-down tree, for walking towards the root. */
typedef struct
{
  guint32 run;
  guint32 node;
} PlbClimber;

struct _PlbCallTree
{
  GObject parent_instance;

  PlbProfile *profile;
  GArray *runs; /* PlbRun */
  guint n_nodes;
  /* Top-down: */
  guint32 *functions; /* for each node */
  /* Bottom-up, where a run's functions are those on a way up the other tree: */
  PlbCallTree *top_down;
  GArray *climbers; /* PlbClimber: for each run, where that way begins */
};

static inline PlbRun *
plb_call_tree_get_run (const PlbCallTree *self, guint run)
{
  return &g_array_index (self->runs, PlbRun, run);
}

static inline guint32
plb_call_tree_get_last_node (const PlbCallTree *self, guint run)
{
  return (run + 1 < self->runs->len ? plb_call_tree_get_run (self, run + 1)->first : self->n_nodes) - 1;
}

static inline void
plb_call_tree_climb (const PlbCallTree *self, PlbClimber *climber)
{
  const PlbRun *run = plb_call_tree_get_run (self, climber->run);

  if (climber->node > run->first)
    climber->node--;
  else
    *climber = (PlbClimber){ run->parent, plb_call_tree_get_last_node (self, run->parent) };
}

/* Sets @out_functions to those of @run's nodes from @first to @last. */
void plb_call_tree_read_functions (PlbCallTree *self, guint run, guint first, guint last,
                                   guint32 *out_functions);

/* Returns: (transfer full): a tree of the root alone */
PlbCallTree *plb_call_tree_begin (PlbProfile *profile);
/* Adds a run of one node under @parent, which must be complete. Raising n_nodes lengthens it. */
PlbRun *plb_call_tree_add_run (PlbCallTree *self, guint32 parent);
/* Works out the runs' ends and totals. */
void plb_call_tree_finish (PlbCallTree *self);
