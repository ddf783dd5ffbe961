#include "analysis/calls.h"

#include "analysis/call-tree-private.h"

#define RUNS_BETWEEN_CHECKS 4096

PlbCost *
plb_call_tree_sum_calls (PlbCallTree *tree, guint function, PlbDirection direction, GCancellable *cancellable)
{
  guint n_functions = plb_profile_get_n_functions (tree->profile);
  PlbCost *costs = g_new0 (PlbCost, n_functions + 1);
  /* Calls before this node lie under one that has been counted. */
  g_autofree guint32 *counted_until = g_new0 (guint32, n_functions + 1);

  g_assert (tree->top_down == NULL);

  for (guint i = 1; i < tree->runs->len; i++)
    {
      const PlbRun *run = plb_call_tree_get_run (tree, i);
      guint32 caller = tree->functions[plb_call_tree_get_last_node (tree, run->parent)];

      if (i % RUNS_BETWEEN_CHECKS == 0 && g_cancellable_is_cancelled (cancellable))
        break;
      for (guint32 node = run->first, last = plb_call_tree_get_last_node (tree, i); node <= last; node++)
        {
          guint32 callee = tree->functions[node];
          guint32 other = direction == PLB_TOP_DOWN ? callee : caller;

          if ((direction == PLB_TOP_DOWN ? caller : callee) == function && other != PLB_NO_FUNCTION
              && node >= counted_until[other])
            {
              plb_cost_add (&costs[other], run->total);
              counted_until[other] = run->end;
            }
          caller = callee;
        }
    }
  return costs;
}
