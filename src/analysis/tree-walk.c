#include "analysis/tree-walk.h"

guint
plb_call_tree_get_first_child (PlbCallTree *self, guint node)
{
  return plb_call_tree_get (self, node).n_descendants > 0 ? node + 1 : 0;
}

guint
plb_call_tree_get_next_sibling (PlbCallTree *self, guint node)
{
  PlbCall call = plb_call_tree_get (self, node);
  guint next = node + call.n_descendants + 1;

  return next < plb_call_tree_get_n_nodes (self) && plb_call_tree_get (self, next).parent == call.parent
             ? next
             : 0;
}

guint
plb_call_tree_get_previous_sibling (PlbCallTree *self, guint node)
{
  guint parent = plb_call_tree_get (self, node).parent;

  if (node == 0 || node == parent + 1)
    return 0;
  node--;
  while (plb_call_tree_get (self, node).parent != parent)
    node = plb_call_tree_get (self, node).parent;
  return node;
}

const PlbFunction *
plb_call_tree_get_function (PlbCallTree *self, guint node)
{
  return plb_profile_get_function (plb_call_tree_get_profile (self), plb_call_tree_get (self, node).function);
}

static const char *
get_image_path (const PlbFunction *function)
{
  return function->image != NULL ? function->image->path : NULL;
}

static void
clear_step (gpointer data)
{
  g_free (((PlbTrailStep *) data)->function);
  g_free (((PlbTrailStep *) data)->image);
}

GArray *
plb_trail_new (void)
{
  GArray *trail = g_array_new (FALSE, FALSE, sizeof (PlbTrailStep));

  g_array_set_clear_func (trail, clear_step);
  return trail;
}

void
plb_trail_add (GArray *trail, PlbCallTree *tree, guint node, guint depth)
{
  const PlbFunction *function = plb_call_tree_get_function (tree, node);
  PlbTrailStep step = { g_strdup (function->name), g_strdup (get_image_path (function)), depth };

  g_array_append_val (trail, step);
}

GArray *
plb_call_tree_dup_trail (PlbCallTree *self, guint node)
{
  g_autoptr (GArray) upwards = g_array_new (FALSE, FALSE, sizeof (guint));
  GArray *trail = plb_trail_new ();

  for (; node != 0; node = plb_call_tree_get (self, node).parent)
    g_array_append_val (upwards, node);
  for (guint depth = 0; depth < upwards->len; depth++)
    plb_trail_add (trail, self, g_array_index (upwards, guint, upwards->len - 1 - depth), depth);
  return trail;
}

static gboolean
is_named_by (const PlbFunction *function, const PlbTrailStep *step)
{
  return g_str_equal (function->name, step->function)
         && g_strcmp0 (get_image_path (function), step->image) == 0;
}

guint
plb_call_tree_find_child (PlbCallTree *self, guint parent, const PlbTrailStep *step)
{
  guint child = plb_call_tree_get_first_child (self, parent);

  while (child != 0 && !is_named_by (plb_call_tree_get_function (self, child), step))
    child = plb_call_tree_get_next_sibling (self, child);
  return child;
}

guint
plb_call_tree_follow (PlbCallTree *self, const GArray *trail)
{
  guint found = 0;

  for (guint i = 0; i < trail->len; i++)
    {
      guint child = plb_call_tree_find_child (self, found, &g_array_index (trail, PlbTrailStep, i));

      if (child == 0)
        break;
      found = child;
    }
  return found;
}
