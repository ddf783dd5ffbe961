/* Where in one function its samples fell. */
#include <string.h>

#include "analysis/profile-private.h"

static int
compare_offsets (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (((const PlbHotSpot *) a)->symbol.offset, ((const PlbHotSpot *) b)->symbol.offset);
}

/* Returns: (transfer full): for each step its spot's number plus 1, or 0 if it is another function's */
static guint32 *
find_spots (const PlbSites *sites, guint function, GArray *spots)
{
  guint32 *keys = g_new0 (guint32, sites->steps->len + 1);
  g_autofree guint32 *numbers = g_new0 (guint32, sites->instructions->len + 1);

  for (guint i = 0; i < sites->steps->len; i++)
    {
      const PlbStep *step = &g_array_index (sites->steps, PlbStep, i);

      if (step->function != function)
        continue;
      if (numbers[step->instruction] == 0)
        {
          PlbHotSpot spot = { g_array_index (sites->instructions, PlbSymbol, step->instruction), "" };

          numbers[step->instruction] = g_array_append_val (spots, spot)->len;
        }
      keys[i] = numbers[step->instruction];

      /* Of a function that is inlined into itself, the innermost step comes last. */
      if (step->source != NULL)
        {
          g_array_index (spots, PlbHotSpot, keys[i] - 1).file = step->source->file;
          g_array_index (spots, PlbHotSpot, keys[i] - 1).line = step->source->line;
        }
    }
  return keys;
}

static void
add_own_costs (const PlbSites *sites, const guint32 *keys, GArray *spots)
{
  for (guint i = 0; i < sites->sites->len; i++)
    {
      const PlbSite *site = &g_array_index (sites->sites, PlbSite, i);
      guint32 instruction = plb_sites_get_last_step (sites, site)->instruction;

      for (guint k = 0; k < site->n_steps; k++)
        if (keys[site->first_step + k] != 0
            && plb_sites_get_steps (sites, site)[k].instruction == instruction)
          {
            plb_cost_add (&g_array_index (spots, PlbHotSpot, keys[site->first_step + k] - 1).self,
                          site->self);
            break;
          }
    }
}

static guint
hash_line (gconstpointer spot)
{
  return ((const PlbHotSpot *) spot)->line;
}

static gboolean
lines_equal (gconstpointer a, gconstpointer b)
{
  const PlbHotSpot *first = a;
  const PlbHotSpot *second = b;

  return first->line == second->line && g_str_equal (first->file, second->file);
}

/* The first spot of each line stands for the others. */
static void
add_line_totals (PlbProfile *self, guint32 *keys, GArray *spots, GCancellable *cancellable)
{
  g_autoptr (GHashTable) firsts = g_hash_table_new (hash_line, lines_equal);
  g_autofree guint32 *lines = g_new0 (guint32, spots->len + 1);
  PlbHotSpot *all = (PlbHotSpot *) spots->data;

  for (guint i = 0; i < spots->len; i++)
    {
      if (!g_hash_table_contains (firsts, &all[i]))
        g_hash_table_add (firsts, &all[i]);
      lines[i + 1] = (guint32) ((PlbHotSpot *) g_hash_table_lookup (firsts, &all[i]) - all) + 1;
    }
  for (guint i = 0; i < self->sites.steps->len; i++)
    keys[i] = lines[keys[i]];

  g_autofree PlbCost *totals = plb_profile_sum (self, keys, spots->len + 1, cancellable);
  for (guint i = 0; i < spots->len; i++)
    all[i].line_total = totals[lines[i + 1]];
}

GArray *
plb_profile_dup_spots (PlbProfile *self, guint function, GCancellable *cancellable)
{
  GArray *spots = g_array_new (FALSE, FALSE, sizeof (PlbHotSpot));
  g_autofree guint32 *keys = find_spots (&self->sites, function, spots);
  g_autofree PlbCost *totals = plb_profile_sum (self, keys, spots->len + 1, cancellable);

  for (guint i = 0; i < spots->len; i++)
    g_array_index (spots, PlbHotSpot, i).total = totals[i + 1];
  add_own_costs (&self->sites, keys, spots);
  add_line_totals (self, keys, spots, cancellable);
  g_array_sort (spots, compare_offsets);
  return spots;
}
