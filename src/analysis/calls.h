/* Who calls a function, and whom it calls. */
#pragma once

#include "analysis/call-tree.h"

/* Blocks. @tree must be top-down. With PLB_TOP_DOWN it follows @function's callees, else its callers.
 * Returns: (transfer full): for each of the profile's functions, the samples that went through such a call; a
 * sample counts once for each */
PlbCost *plb_call_tree_sum_calls (PlbCallTree *tree, guint function, PlbDirection direction,
                                  GCancellable *cancellable);
