/* The tables that a profile gives. All return (transfer full). Those that take a GCancellable block, and are
 * cut short if it is cancelled. */
#pragma once

#include "analysis/call-tree.h"

/* Row i is function i. */
PlbTable *plb_functions_table_new (PlbProfile *profile);
/* The nodes but the root, in order, without those whose total is under @min_percent. */
PlbTable *plb_call_paths_table_new (PlbCallTree *tree, double min_percent);
/* The lines where samples fell. Those of one function that have no line share a row. */
PlbTable *plb_lines_table_new (PlbProfile *profile, GCancellable *cancellable);

/* The functions that call @function, and those that it calls, with the samples that went through that call.
 * @tree must be top-down. */
PlbTable *plb_callers_table_new (PlbCallTree *tree, guint function, GCancellable *cancellable);
PlbTable *plb_callees_table_new (PlbCallTree *tree, guint function, GCancellable *cancellable);

/* Returns: the function of a row in any of these tables */
guint plb_profile_table_get_function (PlbTable *table, guint row);
