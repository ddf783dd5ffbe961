#include "config.h"

#include "app/details/outline.h"

#include <glib/gi18n.h>

#include "analysis/tree-walk.h"

PlbOutline *
plb_outline_new (PlbDirection direction)
{
  PlbOutline *self = g_new0 (PlbOutline, 1);

  self->direction = direction;
  self->rows = g_array_new (FALSE, FALSE, sizeof (PlbOutlineRow));
  self->open = g_hash_table_new (NULL, NULL);
  self->were_open = plb_trail_new ();
  return self;
}

void
plb_outline_free (PlbOutline *self)
{
  g_clear_object (&self->tree);
  g_array_unref (self->rows);
  g_hash_table_unref (self->open);
  g_array_unref (self->were_open);
  g_free (self);
}

gboolean
plb_outline_is_open (const PlbOutline *self, guint node)
{
  return g_hash_table_contains (self->open, GUINT_TO_POINTER (node));
}

static void
list_rows (PlbOutline *self)
{
  g_autoptr (GArray) above = g_array_new (FALSE, FALSE, sizeof (guint));
  guint n_nodes = plb_call_tree_get_n_nodes (self->tree);

  g_array_unref (self->rows);
  self->rows = g_array_new (FALSE, FALSE, sizeof (PlbOutlineRow));
  for (guint node = 1; node < n_nodes;)
    {
      PlbCall call = plb_call_tree_get (self->tree, node);

      while (above->len > 0 && g_array_index (above, guint, above->len - 1) != call.parent)
        g_array_set_size (above, above->len - 1);
      g_array_append_vals (self->rows, &(PlbOutlineRow){ node, above->len }, 1);
      g_array_append_val (above, node);
      node += 1 + (plb_outline_is_open (self, node) ? 0 : call.n_descendants);
    }
}

static void
mark_open (PlbOutline *self, guint node)
{
  if (node != 0 && plb_call_tree_get (self->tree, node).n_descendants > 0)
    g_hash_table_add (self->open, GUINT_TO_POINTER (node));
}

void
plb_outline_release (PlbOutline *self)
{
  g_autoptr (GArray) rows = self->rows;

  for (guint i = 0; i < rows->len; i++)
    {
      PlbOutlineRow row = g_array_index (rows, PlbOutlineRow, i);

      if (plb_outline_is_open (self, row.node))
        plb_trail_add (self->were_open, self->tree, row.node, row.depth);
    }
  self->rows = g_array_new (FALSE, FALSE, sizeof (PlbOutlineRow));
  g_hash_table_remove_all (self->open);
  g_clear_object (&self->tree);
}

void
plb_outline_set_tree (PlbOutline *self, PlbCallTree *tree)
{
  /* The new nodes for the open rows above the one in hand; 0 where the new tree has none. */
  g_autoptr (GArray) above = g_array_new (FALSE, FALSE, sizeof (guint));

  plb_outline_release (self);
  self->tree = g_object_ref (tree);
  for (guint i = 0; i < self->were_open->len; i++)
    {
      const PlbTrailStep *step = &g_array_index (self->were_open, PlbTrailStep, i);
      guint parent = step->depth > 0 ? g_array_index (above, guint, step->depth - 1) : 0;
      guint node = step->depth == 0 || parent != 0 ? plb_call_tree_find_child (tree, parent, step) : 0;

      g_array_set_size (above, step->depth);
      g_array_append_val (above, node);
      mark_open (self, node);
    }
  g_array_set_size (self->were_open, 0);
  list_rows (self);
}

void
plb_outline_open (PlbOutline *self, guint node)
{
  do
    mark_open (self, node);
  while ((node = plb_call_tree_get_first_child (self->tree, node)) != 0
         && plb_call_tree_get_next_sibling (self->tree, node) == 0);
  list_rows (self);
}

void
plb_outline_close (PlbOutline *self, guint node)
{
  g_hash_table_remove (self->open, GUINT_TO_POINTER (node));
  list_rows (self);
}

void
plb_outline_close_all (PlbOutline *self)
{
  g_hash_table_remove_all (self->open);
  list_rows (self);
}

void
plb_outline_reveal (PlbOutline *self, guint node)
{
  while (node != 0)
    mark_open (self, node = plb_call_tree_get (self->tree, node).parent);
  list_rows (self);
}

guint
plb_outline_open_hottest (PlbOutline *self, guint node)
{
  for (guint child; (child = plb_call_tree_get_first_child (self->tree, node)) != 0; node = child)
    if (node != 0
        && plb_call_tree_get (self->tree, child).total.weight
               < plb_call_tree_get (self->tree, node).self.weight)
      break;
  plb_outline_reveal (self, node);
  return node;
}

static int
compare_nodes (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (((const PlbOutlineRow *) a)->node, ((const PlbOutlineRow *) b)->node);
}

guint
plb_outline_find (const PlbOutline *self, guint node)
{
  guint position = 0;

  while (node != 0 && !g_array_binary_search (self->rows, &(PlbOutlineRow){ node }, compare_nodes, &position))
    node = plb_call_tree_get (self->tree, node).parent;
  return position;
}

static const PlbColumn top_down_columns[] = {
  { "function", N_ ("Function"), PLB_COLUMN_TEXT },
  { "image", N_ ("Image"), PLB_COLUMN_TEXT, 12 },
  { "self", N_ ("Self"), PLB_COLUMN_INTEGER, 7 },
  { "total", N_ ("Total"), PLB_COLUMN_INTEGER, 7 },
  { "self_percent", N_ ("Self %"), PLB_COLUMN_REAL, 8 },
  { "total_percent", N_ ("Total %"), PLB_COLUMN_REAL, 8 },
};

/* A node's total here is of the samples that fell in the function at the top, and came this way. */
static const PlbColumn bottom_up_columns[] = {
  { "function", N_ ("Function and Its Callers"), PLB_COLUMN_TEXT },
  { "image", N_ ("Image"), PLB_COLUMN_TEXT, 12 },
  { "total", N_ ("Samples"), PLB_COLUMN_INTEGER, 7 },
  { "total_percent", N_ ("Share"), PLB_COLUMN_REAL, 8 },
};

typedef struct
{
  PlbCallTree *tree;
  GArray *rows;
} Snapshot;

static void
free_snapshot (gpointer data)
{
  Snapshot *snapshot = data;

  g_object_unref (snapshot->tree);
  g_array_unref (snapshot->rows);
  g_free (snapshot);
}

static void
read_rows (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  PlbCallTree *tree = ((const Snapshot *) data)->tree;
  PlbProfile *profile = plb_call_tree_get_profile (tree);
  gboolean has_self = page->n_columns == G_N_ELEMENTS (top_down_columns);

  for (guint i = 0; i < page->n_rows; i++)
    {
      guint node = g_array_index (((const Snapshot *) data)->rows, PlbOutlineRow, rows[i]).node;
      const PlbFunction *function = plb_call_tree_get_function (tree, node);
      PlbCall call = plb_call_tree_get (tree, node);
      PlbCell *cell = plb_table_page_get_row (page, i);

      *cell++ = (PlbCell){ TRUE, .text = function->name };
      *cell++ = (PlbCell){ function->image != NULL,
                           .text = function->image != NULL ? function->image->name : NULL };
      if (has_self)
        *cell++ = (PlbCell){ TRUE, .integer = (gint64) call.self.samples };
      *cell++ = (PlbCell){ TRUE, .integer = (gint64) call.total.samples };
      if (has_self)
        *cell++ = (PlbCell){ TRUE, .real = plb_profile_get_percent (profile, call.self), "%" };
      *cell = (PlbCell){ TRUE, .real = plb_profile_get_percent (profile, call.total), "%" };
    }
}

/* Nothing asks where their rows lie, or matches them with another table's. */
static const PlbTableSource sources[] = {
  [PLB_TOP_DOWN]
  = { top_down_columns, G_N_ELEMENTS (top_down_columns), .read = read_rows, .free = free_snapshot },
  [PLB_BOTTOM_UP]
  = { bottom_up_columns, G_N_ELEMENTS (bottom_up_columns), .read = read_rows, .free = free_snapshot },
};

PlbTable *
plb_outline_dup_table (const PlbOutline *self)
{
  Snapshot snapshot = { g_object_ref (self->tree), g_array_ref (self->rows) };

  return plb_table_new (&sources[self->direction],
                        plb_profile_get_capture (plb_call_tree_get_profile (self->tree)),
                        g_memdup2 (&snapshot, sizeof snapshot), self->rows->len);
}
