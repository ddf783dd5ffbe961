/* Merging a profile's stacks into a call tree. */
#include "analysis/call-tree-private.h"
#include "capture/trie.h"

typedef struct
{
  PlbTrie trie;
  GArray *ends; /* guint32: the node of each of the profile's costs, in their order */
  /* For each node: first its total weight, and once the nodes are listed, its run. */
  guint64 *values;
} Merging;

static void
merging_clear (Merging *self)
{
  plb_trie_clear (&self->trie);
  g_array_unref (self->ends);
  g_free (self->values);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Merging, merging_clear)

static void
merge_stacks (Merging *self, const PlbSites *sites, const PlbStacks *stacks)
{
  guint32 parents[PLB_MAX_STACK_DEPTH + 1] = { 0 };

  for (guint i = 0; i < stacks->n_nodes; i++)
    {
      const PlbSite *site = &g_array_index (sites->sites, PlbSite, stacks->sites[i]);
      guint depth = stacks->depths[i] & ~PLB_STACK_ENDS;
      guint32 node = parents[depth];

      for (guint k = 0; k < site->n_steps; k++)
        node = plb_trie_step (&self->trie, node, plb_sites_get_steps (sites, site)[k].function);
      parents[depth + 1] = node;
      if ((stacks->depths[i] & PLB_STACK_ENDS) != 0)
        g_array_append_val (self->ends, node);
    }
}

static void
weigh_nodes (Merging *self, PlbProfile *profile)
{
  const guint32 *end = (const guint32 *) self->ends->data;

  self->values = g_new0 (guint64, self->trie.n_nodes);
  for (guint i = 0; i < profile->stacks->len; i++)
    for (guint k = 0; k < g_array_index (profile->stacks, PlbStacks, i).n_costs; k++)
      self->values[*end++] += g_array_index (profile->stacks, PlbStacks, i).costs[k].weight;
  for (guint node = self->trie.n_nodes - 1; node > 0; node--)
    self->values[self->trie.nodes[node].parent] += self->values[node];
}

static int
compare_siblings (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const Merging *self = user_data;
  guint32 first = *(const guint32 *) a;
  guint32 second = *(const guint32 *) b;

  if (self->values[first] != self->values[second])
    return PLB_COMPARE (self->values[second], self->values[first]);
  return PLB_COMPARE (self->trie.nodes[first].label, self->trie.nodes[second].label);
}

/* Returns: (transfer full): for each node, 1 if a run goes on through it, to its only child */
static guint8 *
count_ways_on (const Merging *self)
{
  guint8 *ways = g_new0 (guint8, self->trie.n_nodes);

  for (guint node = 1; node < self->trie.n_nodes; node++)
    ways[self->trie.nodes[node].parent] += ways[self->trie.nodes[node].parent] < 2;
  for (guint i = 0; i < self->ends->len; i++)
    ways[g_array_index (self->ends, guint32, i)] = 2;
  ways[0] = 2;
  return ways;
}

static void
make_runs (Merging *self, PlbCallTree *tree)
{
  /* The list turns into the functions as it is read. */
  guint32 *list = tree->functions = plb_trie_list (&self->trie, compare_siblings, self);
  g_autofree guint8 *ways = count_ways_on (self);
  const guint32 *end = (const guint32 *) self->ends->data;

  self->values[0] = 0;
  list[0] = PLB_NO_FUNCTION;
  for (guint i = 1; i < self->trie.n_nodes; i++)
    {
      PlbTrieNode node = self->trie.nodes[list[i]];

      if (ways[node.parent] == 1)
        tree->n_nodes++;
      else
        plb_call_tree_add_run (tree, (guint32) self->values[node.parent]);
      self->values[list[i]] = tree->runs->len - 1;
      list[i] = node.label;
    }

  for (guint i = 0; i < tree->profile->stacks->len; i++)
    {
      const PlbStacks *stacks = &g_array_index (tree->profile->stacks, PlbStacks, i);

      for (guint k = 0; k < stacks->n_costs; k++)
        plb_cost_add (&plb_call_tree_get_run (tree, (guint) self->values[*end++])->self, stacks->costs[k]);
    }
}

PlbCallTree *
plb_call_tree_new (PlbProfile *profile, GCancellable *cancellable)
{
  g_auto (Merging) merging = { .ends = g_array_new (FALSE, FALSE, sizeof (guint32)) };

  plb_trie_init (&merging.trie);
  for (guint i = 0; i < profile->stacks->len && !g_cancellable_is_cancelled (cancellable); i++)
    merge_stacks (&merging, &profile->sites, &g_array_index (profile->stacks, PlbStacks, i));
  if (g_cancellable_is_cancelled (cancellable))
    return NULL;

  PlbCallTree *tree = plb_call_tree_begin (profile);
  weigh_nodes (&merging, profile);
  make_runs (&merging, tree);
  plb_call_tree_finish (tree);
  return tree;
}
