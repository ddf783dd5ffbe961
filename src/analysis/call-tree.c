#include "analysis/call-tree-private.h"

G_DEFINE_FINAL_TYPE (PlbCallTree, plb_call_tree, G_TYPE_OBJECT)

static void
plb_call_tree_finalize (GObject *object)
{
  PlbCallTree *self = PLB_CALL_TREE (object);

  g_object_unref (self->profile);
  g_array_unref (self->runs);
  g_free (self->functions);
  g_clear_object (&self->top_down);
  g_clear_pointer (&self->climbers, g_array_unref);

  G_OBJECT_CLASS (plb_call_tree_parent_class)->finalize (object);
}

static void
plb_call_tree_class_init (PlbCallTreeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_call_tree_finalize;
}

static void
plb_call_tree_init (PlbCallTree *self)
{
  self->runs = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (PlbRun)), 1);
  self->n_nodes = 1;
}

PlbCallTree *
plb_call_tree_begin (PlbProfile *profile)
{
  PlbCallTree *self = g_object_new (PLB_TYPE_CALL_TREE, NULL);

  self->profile = g_object_ref (profile);
  return self;
}

PlbRun *
plb_call_tree_add_run (PlbCallTree *self, guint32 parent)
{
  const PlbRun *above = plb_call_tree_get_run (self, parent);
  PlbRun run = { self->n_nodes, .parent = parent,
                 .depth = above->depth + plb_call_tree_get_last_node (self, parent) - above->first + 1 };

  self->n_nodes++;
  return plb_call_tree_get_run (self, g_array_append_val (self->runs, run)->len - 1);
}

void
plb_call_tree_finish (PlbCallTree *self)
{
  for (guint i = self->runs->len; i-- > 0;)
    {
      PlbRun *run = plb_call_tree_get_run (self, i);
      PlbRun *parent = plb_call_tree_get_run (self, run->parent);

      run->end = MAX (run->end, plb_call_tree_get_last_node (self, i) + 1);
      plb_cost_add (&run->total, run->self);
      if (i > 0)
        {
          parent->end = MAX (parent->end, run->end);
          plb_cost_add (&parent->total, run->total);
        }
    }
}

PlbProfile *
plb_call_tree_get_profile (PlbCallTree *self)
{
  return self->profile;
}

guint
plb_call_tree_get_n_nodes (PlbCallTree *self)
{
  return self->n_nodes;
}

static guint
find_run (PlbCallTree *self, guint node)
{
  guint low = 0;

  g_assert (node < self->n_nodes);

  for (guint count = self->runs->len; count > 1; count -= count / 2)
    if (plb_call_tree_get_run (self, low + count / 2)->first <= node)
      low += count / 2;
  return low;
}

void
plb_call_tree_read_functions (PlbCallTree *self, guint run, guint first, guint last, guint32 *out_functions)
{
  if (self->top_down == NULL)
    {
      memcpy (out_functions, self->functions + first, (last - first + 1) * sizeof *out_functions);
      return;
    }

  PlbClimber climber = g_array_index (self->climbers, PlbClimber, run);
  for (guint node = plb_call_tree_get_run (self, run)->first; node <= last; node++)
    {
      if (node >= first)
        out_functions[node - first] = self->top_down->functions[climber.node];
      plb_call_tree_climb (self->top_down, &climber);
    }
}

PlbCall
plb_call_tree_get (PlbCallTree *self, guint node)
{
  guint number = find_run (self, node);
  const PlbRun *run = plb_call_tree_get_run (self, number);
  PlbCall call = {
    .parent = node > run->first ? node - 1 : plb_call_tree_get_last_node (self, run->parent),
    .n_descendants = run->end - node - 1,
    .self = node == plb_call_tree_get_last_node (self, number) ? run->self : (PlbCost){ 0 },
    .total = run->total,
  };

  plb_call_tree_read_functions (self, number, node, node, &call.function);
  return call;
}

guint
plb_call_tree_get_depth (PlbCallTree *self, guint node)
{
  const PlbRun *run = plb_call_tree_get_run (self, find_run (self, node));

  return run->depth + node - run->first;
}

char *
plb_call_tree_dup_path (PlbCallTree *self, guint node)
{
  guint depth = plb_call_tree_get_depth (self, node);
  g_autofree guint32 *functions = g_new0 (guint32, depth + 1);
  GString *path = g_string_new (NULL);

  for (guint number = find_run (self, node); number != 0;)
    {
      const PlbRun *run = plb_call_tree_get_run (self, number);

      plb_call_tree_read_functions (self, number, run->first, node, functions + run->depth);
      number = run->parent;
      node = plb_call_tree_get_last_node (self, number);
    }

  for (guint i = 1; i <= depth; i++)
    {
      gsize start = i > 1 ? g_string_append_c (path, ';')->len : 0;

      g_string_append (path, plb_profile_get_function (self->profile, functions[i])->name);
      for (char *at = path->str + start; (at = strchr (at, ';')) != NULL;)
        *at = ':';
    }
  return g_string_free (path, FALSE);
}
