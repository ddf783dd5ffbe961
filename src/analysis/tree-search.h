/* Where in a call tree the functions are whose names hold some text, whatever its case. A match within
 * another does not count again. A search never changes, and any thread may read it. */
#pragma once

#include "analysis/call-tree.h"

#define PLB_TYPE_TREE_SEARCH (plb_tree_search_get_type ())
G_DECLARE_FINAL_TYPE (PlbTreeSearch, plb_tree_search, PLB, TREE_SEARCH, GObject)

/* Reads all of @tree, so it blocks. Returns: (transfer full) (nullable): NULL if cancelled */
PlbTreeSearch *plb_tree_search_new (PlbCallTree *tree, const char *text, GCancellable *cancellable);

PlbCallTree *plb_tree_search_get_tree (PlbTreeSearch *self);
const char *plb_tree_search_get_text (PlbTreeSearch *self);
/* Whether the text is blank. Nothing matches then. */
gboolean plb_tree_search_is_blank (PlbTreeSearch *self);

gboolean plb_tree_search_matches (PlbTreeSearch *self, guint function);
guint plb_tree_search_get_n_matches (PlbTreeSearch *self);
/* Returns: a node; the heaviest is number 0 */
guint plb_tree_search_get_match (PlbTreeSearch *self, guint rank);
/* Returns: the cost of the samples that have a match in their stack */
PlbCost plb_tree_search_get_cost (PlbTreeSearch *self);
/* Returns: the weight of the matches among the nodes from @first to before @end */
guint64 plb_tree_search_weigh (PlbTreeSearch *self, guint first, guint end);
/* Returns: (transfer full) (nullable): "34.5 % in 12 call paths"; NULL if it is blank */
char *plb_tree_search_describe (PlbTreeSearch *self);

/* Returns: the heaviest node of any @function, matched or not; 0 if it has none */
guint plb_tree_search_locate (PlbTreeSearch *self, guint function);
