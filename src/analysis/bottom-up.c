/* Inverting a call tree: every stack is read from its end, and stacks stay together while they agree. */
#include <stdlib.h>

#include "analysis/call-tree-private.h"

typedef struct
{
  guint32 function; /* at the climber; PLB_NO_FUNCTION once that is the root */
  guint32 end;      /* the run where the stack ends, which has its cost */
  PlbClimber climber;
} Stack;

/* Stacks that agree so far, and also in their next function. */
typedef struct
{
  guint32 first;
  guint32 count;
  guint32 parent;
  guint64 weight;
} Group;

typedef struct
{
  PlbCallTree *top_down;
  PlbCallTree *tree;
  Stack *stacks;
  GArray *waiting; /* Group, the next last */
} Inversion;

static int
compare_stacks (const void *a, const void *b)
{
  return PLB_COMPARE (((const Stack *) a)->function, ((const Stack *) b)->function);
}

static int
compare_groups (const void *a, const void *b)
{
  const Group *first = a;
  const Group *second = b;

  return first->weight != second->weight ? PLB_COMPARE (first->weight, second->weight)
                                         : PLB_COMPARE (second->first, first->first);
}

/* Parts the stacks that have come through the newest run. */
static void
split (Inversion *self, guint32 first, guint32 count)
{
  guint32 run = self->tree->runs->len - 1;
  guint n_before = self->waiting->len;

  qsort (self->stacks + first, count, sizeof *self->stacks, compare_stacks);
  for (guint32 i = first; i < first + count; i++)
    {
      PlbCost cost = plb_call_tree_get_run (self->top_down, self->stacks[i].end)->self;

      if (self->stacks[i].function == PLB_NO_FUNCTION)
        {
          plb_cost_add (&plb_call_tree_get_run (self->tree, run)->self, cost);
          continue;
        }
      if (i == first || self->stacks[i].function != self->stacks[i - 1].function)
        g_array_append_vals (self->waiting, &(Group){ i, 0, run }, 1);

      Group *group = &g_array_index (self->waiting, Group, self->waiting->len - 1);
      group->count++;
      group->weight += cost.weight;
    }
  if (self->waiting->len > n_before)
    qsort (&g_array_index (self->waiting, Group, n_before), self->waiting->len - n_before, sizeof (Group),
           compare_groups);
}

/* Returns: whether they still agree, and go on */
static gboolean
climb_together (Inversion *self, Stack *stacks, guint32 count)
{
  gboolean agree = TRUE;

  for (guint32 i = 0; i < count; i++)
    {
      plb_call_tree_climb (self->top_down, &stacks[i].climber);
      stacks[i].function = self->top_down->functions[stacks[i].climber.node];
      agree &= stacks[i].function == stacks[0].function;
    }
  return agree && stacks[0].function != PLB_NO_FUNCTION;
}

static void
add_run (Inversion *self, Group group)
{
  Stack *stacks = self->stacks + group.first;
  PlbRun *run = plb_call_tree_add_run (self->tree, group.parent);

  g_array_append_val (self->tree->climbers, stacks->climber);
  if (group.count == 1)
    {
      const PlbRun *source = plb_call_tree_get_run (self->top_down, stacks->climber.run);

      self->tree->n_nodes += source->depth + (stacks->climber.node - source->first) - 1;
      run->self = plb_call_tree_get_run (self->top_down, stacks->end)->self;
      return;
    }

  while (climb_together (self, stacks, group.count))
    self->tree->n_nodes++;
  split (self, group.first, group.count);
}

PlbCallTree *
plb_call_tree_invert (PlbCallTree *self, GCancellable *cancellable)
{
  g_autoptr (PlbCallTree) tree = plb_call_tree_begin (self->profile);
  g_autofree Stack *stacks = g_new (Stack, self->runs->len);
  g_autoptr (GArray) waiting = g_array_new (FALSE, FALSE, sizeof (Group));
  Inversion inversion = { self, tree, stacks, waiting };
  guint32 n_stacks = 0;

  g_assert (self->top_down == NULL);

  tree->top_down = g_object_ref (self);
  tree->climbers = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (PlbClimber)), 1);
  for (guint32 run = 1; run < self->runs->len; run++)
    if (plb_call_tree_get_run (self, run)->self.samples > 0)
      {
        guint32 node = plb_call_tree_get_last_node (self, run);

        stacks[n_stacks++] = (Stack){ self->functions[node], run, { run, node } };
      }

  split (&inversion, 0, n_stacks);
  while (waiting->len > 0)
    {
      Group group = g_array_index (waiting, Group, waiting->len - 1);

      if (g_cancellable_is_cancelled (cancellable))
        return NULL;
      g_array_set_size (waiting, waiting->len - 1);
      add_run (&inversion, group);
    }
  plb_call_tree_finish (tree);
  return g_steal_pointer (&tree);
}
