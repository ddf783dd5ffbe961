#include "config.h"

#include "analysis/tree-search.h"

#include <glib/gi18n.h>

#include "analysis/call-tree-private.h"
#include "catalog/units.h"

#define RUNS_PER_CHECK 4096

typedef struct
{
  guint node;
  guint64 weight;
} Match;

struct _PlbTreeSearch
{
  GObject parent_instance;

  PlbCallTree *tree;
  char *text;
  gboolean is_blank;
  guint n_functions;
  guint8 *is_wanted; /* by function */
  Match *heaviest;   /* by function */
  GArray *running;   /* Match, by node: its weight includes all before it */
  GArray *ranked;    /* Match */
  PlbCost cost;
};

G_DEFINE_FINAL_TYPE (PlbTreeSearch, plb_tree_search, G_TYPE_OBJECT)

static void
plb_tree_search_finalize (GObject *object)
{
  PlbTreeSearch *self = PLB_TREE_SEARCH (object);

  g_object_unref (self->tree);
  g_free (self->text);
  g_free (self->is_wanted);
  g_free (self->heaviest);
  g_array_unref (self->running);
  g_array_unref (self->ranked);
  G_OBJECT_CLASS (plb_tree_search_parent_class)->finalize (object);
}

static void
plb_tree_search_class_init (PlbTreeSearchClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_tree_search_finalize;
}

static void
plb_tree_search_init (PlbTreeSearch *self)
{
  self->running = g_array_new (FALSE, FALSE, sizeof (Match));
  self->ranked = g_array_new (FALSE, FALSE, sizeof (Match));
}

static void
match_functions (PlbTreeSearch *self, GCancellable *cancellable)
{
  PlbProfile *profile = plb_call_tree_get_profile (self->tree);
  g_autofree char *wanted = g_strstrip (g_utf8_casefold (self->text, -1));

  self->is_blank = wanted[0] == '\0';
  for (guint i = 0; i < self->n_functions && !self->is_blank && !g_cancellable_is_cancelled (cancellable);
       i++)
    {
      g_autofree char *name = g_utf8_casefold (plb_profile_get_function (profile, i)->name, -1);

      self->is_wanted[i] = strstr (name, wanted) != NULL;
    }
}

static void
add_match (PlbTreeSearch *self, guint node, PlbCost total)
{
  plb_cost_add (&self->cost, total);
  g_array_append_vals (self->ranked, &(Match){ node, total.weight }, 1);
  g_array_append_vals (self->running, &(Match){ node, self->cost.weight }, 1);
}

/* A run at a time, since a bottom-up tree has tens of millions of nodes and is slow to find just one. */
static void
match_nodes (PlbTreeSearch *self, GCancellable *cancellable)
{
  g_autoptr (GArray) functions = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint covered_to = 0;

  for (guint number = 1; number < self->tree->runs->len; number++)
    {
      const PlbRun *run = plb_call_tree_get_run (self->tree, number);
      guint last = plb_call_tree_get_last_node (self->tree, number);

      if (number % RUNS_PER_CHECK == 0 && g_cancellable_is_cancelled (cancellable))
        return;
      g_array_set_size (functions, last - run->first + 1);
      plb_call_tree_read_functions (self->tree, number, run->first, last,
                                    &g_array_index (functions, guint32, 0));
      for (guint node = run->first; node <= last; node++)
        {
          guint32 function = g_array_index (functions, guint32, node - run->first);

          if (self->heaviest[function].node == 0 || run->total.weight > self->heaviest[function].weight)
            self->heaviest[function] = (Match){ node, run->total.weight };
          if (node >= covered_to && self->is_wanted[function])
            {
              covered_to = run->end;
              add_match (self, node, run->total);
            }
        }
    }
}

static int
compare_heaviest_first (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (((const Match *) b)->weight, ((const Match *) a)->weight);
}

PlbTreeSearch *
plb_tree_search_new (PlbCallTree *tree, const char *text, GCancellable *cancellable)
{
  g_autoptr (PlbTreeSearch) self = g_object_new (PLB_TYPE_TREE_SEARCH, NULL);

  self->tree = g_object_ref (tree);
  self->text = g_strdup (text);
  self->n_functions = plb_profile_get_n_functions (plb_call_tree_get_profile (tree));
  self->is_wanted = g_new0 (guint8, self->n_functions);
  self->heaviest = g_new0 (Match, self->n_functions);
  match_functions (self, cancellable);
  match_nodes (self, cancellable);
  if (g_cancellable_is_cancelled (cancellable))
    return NULL;
  g_array_sort (self->ranked, compare_heaviest_first);
  return g_steal_pointer (&self);
}

PlbCallTree *
plb_tree_search_get_tree (PlbTreeSearch *self)
{
  return self->tree;
}

const char *
plb_tree_search_get_text (PlbTreeSearch *self)
{
  return self->text;
}

gboolean
plb_tree_search_is_blank (PlbTreeSearch *self)
{
  return self->is_blank;
}

gboolean
plb_tree_search_matches (PlbTreeSearch *self, guint function)
{
  return function < self->n_functions && self->is_wanted[function];
}

guint
plb_tree_search_get_n_matches (PlbTreeSearch *self)
{
  return self->ranked->len;
}

guint
plb_tree_search_get_match (PlbTreeSearch *self, guint rank)
{
  g_assert (rank < self->ranked->len);

  return g_array_index (self->ranked, Match, rank).node;
}

PlbCost
plb_tree_search_get_cost (PlbTreeSearch *self)
{
  return self->cost;
}

static guint64
weigh_before (PlbTreeSearch *self, guint node)
{
  guint low = 0;

  for (guint high = self->running->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (self->running, Match, middle).node < node)
        low = middle + 1;
      else
        high = middle;
    }
  return low > 0 ? g_array_index (self->running, Match, low - 1).weight : 0;
}

guint64
plb_tree_search_weigh (PlbTreeSearch *self, guint first, guint end)
{
  return weigh_before (self, end) - weigh_before (self, first);
}

char *
plb_tree_search_describe (PlbTreeSearch *self)
{
  guint n_matches = self->ranked->len;

  if (self->is_blank)
    return NULL;
  if (n_matches == 0)
    return g_strdup (_ ("No function matches"));

  g_autofree char *share = plb_format_value (
      "%", FALSE, plb_profile_get_percent (plb_call_tree_get_profile (self->tree), self->cost));

  /* Translators: what a search found, as in “34.5 % in 12 call paths”. */
  return g_strdup_printf (ngettext ("%s in %'u call path", "%s in %'u call paths", n_matches), share,
                          n_matches);
}

guint
plb_tree_search_locate (PlbTreeSearch *self, guint function)
{
  return function < self->n_functions ? self->heaviest[function].node : 0;
}
