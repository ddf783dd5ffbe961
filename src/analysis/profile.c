#include <string.h>

#include "analysis/profile-private.h"
#include "capture/keys.h"
#include "capture/numbering.h"

#define NO_SITE G_MAXUINT32
#define MIXED_UNIT "samples"

G_DEFINE_FINAL_TYPE (PlbProfile, plb_profile, G_TYPE_OBJECT)

static void
clear_stacks (gpointer data)
{
  PlbStacks *stacks = data;

  g_free (stacks->sites);
  g_free (stacks->depths);
  g_free (stacks->costs);
}

static void
plb_profile_finalize (GObject *object)
{
  PlbProfile *self = PLB_PROFILE (object);

  plb_sites_clear (&self->sites);
  g_array_unref (self->stacks);
  g_array_unref (self->threads);
  g_object_unref (self->capture);

  G_OBJECT_CLASS (plb_profile_parent_class)->finalize (object);
}

static void
plb_profile_class_init (PlbProfileClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_profile_finalize;
}

static void
plb_profile_init (PlbProfile *self)
{
  self->stacks = g_array_new (FALSE, FALSE, sizeof (PlbStacks));
  g_array_set_clear_func (self->stacks, clear_stacks);
  self->threads = g_array_new (FALSE, FALSE, sizeof (PlbSampledThread));
}

typedef struct
{
  PlbProfile *profile;
  PlbRange range;
  const char *thread;
  GHashTable *thread_numbers; /* by owner, from 1 */
} Reading;

static PlbSampledThread *
ensure_thread (Reading *self, guint64 owner)
{
  GArray *threads = self->profile->threads;
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (self->thread_numbers, &owner));

  if (number == 0)
    {
      PlbSampledThread thread = { { .name = "" } };

      plb_capture_get_owner (self->profile->capture, owner, &thread.owner);
      number = g_array_append_val (threads, thread)->len;
      g_hash_table_insert (self->thread_numbers, g_memdup2 (&owner, sizeof owner), GUINT_TO_POINTER (number));
    }
  return &g_array_index (threads, PlbSampledThread, number - 1);
}

gboolean
plb_thread_matches (const PlbOwner *owner, const char *thread)
{
  char id[16];

  g_snprintf (id, sizeof id, "%d", owner->tid);
  return thread == NULL || g_str_equal (thread, id) || g_str_equal (thread, owner->name);
}

static gboolean
is_wanted (Reading *self, guint64 key)
{
  PlbOwner owner = { .name = "" };

  if (self->thread != NULL)
    plb_capture_get_owner (self->profile->capture, key, &owner);
  return plb_thread_matches (&owner, self->thread);
}

static void
note_event (PlbProfile *self, const char *event)
{
  const char *unit = g_str_equal (event, "cpu-clock") || g_str_equal (event, "task-clock")
                             || g_str_equal (event, "off-cpu")
                         ? "ns"
                         : event;

  self->weight_unit = self->weight_unit == NULL || g_str_equal (self->weight_unit, unit) ? unit : MIXED_UNIT;
}

/* @ends: for each node, 0 or its place in @costs plus 1. Returns: how many places there are */
static guint
weigh_nodes (Reading *self, const PlbSampleBlock *block, guint32 *ends, PlbCost *costs)
{
  const PlbSampleOrigin *origins = (const PlbSampleOrigin *) block->origins->data;
  g_autofree PlbCost *origin_costs = g_new0 (PlbCost, block->origins->len + 1);
  g_autofree gboolean *wanted = g_new0 (gboolean, block->origins->len + 1);
  guint n_costs = 0;

  for (guint i = 0; i < block->origins->len; i++)
    wanted[i] = is_wanted (self, plb_sample_block_get_owner (block, &origins[i]));

  for (guint i = 0; i < block->samples->len; i++)
    {
      const PlbBlockSample *sample = &g_array_index (block->samples, PlbBlockSample, i);
      gint64 time_ns = sample->time_ns - block->zero_ns;
      PlbCost cost = { 1, sample->weight };

      if (time_ns < self->range.start_ns || time_ns >= self->range.end_ns)
        continue;
      plb_cost_add (&origin_costs[sample->origin], cost);
      if (!wanted[sample->origin])
        continue;
      if (ends[sample->node] == 0)
        ends[sample->node] = ++n_costs;
      plb_cost_add (&costs[ends[sample->node] - 1], cost);
    }

  for (guint i = 0; i < block->origins->len; i++)
    if (origin_costs[i].samples > 0)
      {
        plb_cost_add (&ensure_thread (self, plb_sample_block_get_owner (block, &origins[i]))->cost,
                      origin_costs[i]);
        note_event (self->profile, origins[i].event);
      }
  return n_costs;
}

/* Keeps the nodes where a wanted stack ends, and their ancestors. */
static void
take_block (const PlbSampleBlock *block, gpointer user_data)
{
  PlbProfile *profile = ((Reading *) user_data)->profile;
  const guint32 *frames = (const guint32 *) block->node_frames->data;
  const guint16 *depths = (const guint16 *) block->node_depths->data;
  guint n_nodes = block->node_depths->len;
  g_autofree guint32 *ends = g_new0 (guint32, n_nodes);
  g_autofree PlbCost *costs = g_new0 (PlbCost, block->samples->len + 1);
  PlbStacks stacks = { .n_costs = weigh_nodes (user_data, block, ends, costs) };

  if (stacks.n_costs == 0)
    return;

  for (guint node = n_nodes - 1, depth = 0; node > 0; node--)
    if (ends[node] != 0 || depths[node] < depth)
      {
        depth = depths[node];
        stacks.n_nodes++;
      }

  g_autofree guint32 *sites
      = memset (g_new (guint32, block->frames->len), 0xff, block->frames->len * sizeof *sites);
  stacks.sites = g_new (guint32, stacks.n_nodes);
  stacks.depths = g_new (guint16, stacks.n_nodes);
  stacks.costs = g_new (PlbCost, stacks.n_costs);
  for (guint node = n_nodes - 1, depth = 0, at = stacks.n_nodes, end = stacks.n_costs; node > 0; node--)
    if (ends[node] != 0 || depths[node] < depth)
      {
        guint32 *site = &sites[frames[node]];

        if (*site == NO_SITE)
          *site
              = plb_sites_find (&profile->sites, &g_array_index (block->frames, PlbBlockFrame, frames[node]));
        depth = depths[node];
        stacks.sites[--at] = *site;
        stacks.depths[at] = (guint16) ((depth - 1) | (ends[node] != 0 ? PLB_STACK_ENDS : 0));
        if (ends[node] != 0)
          {
            stacks.costs[--end] = costs[ends[node] - 1];
            plb_cost_add (&g_array_index (profile->sites.sites, PlbSite, *site).self, stacks.costs[end]);
            plb_cost_add (&profile->total, stacks.costs[end]);
          }
      }
  g_array_append_val (profile->stacks, stacks);
}

/* Cycles and nanoseconds cannot be added up. */
static void
weigh_samples_alike (PlbProfile *self)
{
  self->weight_unit = MIXED_UNIT;
  self->total.weight = self->total.samples;
  for (guint i = 0; i < self->threads->len; i++)
    {
      PlbCost *cost = &g_array_index (self->threads, PlbSampledThread, i).cost;

      cost->weight = cost->samples;
    }
  for (guint i = 0; i < self->sites.sites->len; i++)
    {
      PlbCost *cost = &g_array_index (self->sites.sites, PlbSite, i).self;

      cost->weight = cost->samples;
    }
  for (guint i = 0; i < self->stacks->len; i++)
    {
      PlbStacks *stacks = &g_array_index (self->stacks, PlbStacks, i);

      for (guint k = 0; k < stacks->n_costs; k++)
        stacks->costs[k].weight = stacks->costs[k].samples;
    }
}

/* A key gets the samples that pass between its outermost step's opening and its closing. */
PlbCost *
plb_profile_sum (PlbProfile *self, const guint32 *keys, guint n_keys, GCancellable *cancellable)
{
  const PlbSite *sites = (const PlbSite *) self->sites.sites->data;
  PlbCost *totals = g_new0 (PlbCost, n_keys + 1);
  g_autofree guint32 *n_open = g_new0 (guint32, n_keys + 1);
  g_autofree PlbSite *open = g_new0 (PlbSite, PLB_MAX_STACK_DEPTH);
  PlbCost passed = { 0 };

  for (guint i = 0; i < self->stacks->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      const PlbStacks *stacks = &g_array_index (self->stacks, PlbStacks, i);
      const PlbCost *cost = stacks->costs;

      for (guint node = 0, height = 0;; node++)
        {
          for (guint depth = node < stacks->n_nodes ? stacks->depths[node] & ~PLB_STACK_ENDS : 0;
               height > depth; height--)
            for (guint k = 0; k < open[height - 1].n_steps; k++)
              if (--n_open[keys[open[height - 1].first_step + k]] == 0)
                plb_cost_add (&totals[keys[open[height - 1].first_step + k]], passed);
          if (node == stacks->n_nodes)
            break;

          PlbSite site = open[height++] = sites[stacks->sites[node]];
          for (guint k = 0; k < site.n_steps; k++)
            if (n_open[keys[site.first_step + k]]++ == 0)
              plb_cost_add (&totals[keys[site.first_step + k]],
                            (PlbCost){ 0 - passed.samples, 0 - passed.weight });
          if ((stacks->depths[node] & PLB_STACK_ENDS) != 0)
            plb_cost_add (&passed, *cost++);
        }
    }
  return totals;
}

static void
weigh_functions (PlbProfile *self, GCancellable *cancellable)
{
  PlbFunction *functions = (PlbFunction *) self->sites.functions->data;
  g_autofree guint32 *keys = g_new0 (guint32, self->sites.steps->len + 1);

  for (guint i = 0; i < self->sites.steps->len; i++)
    keys[i] = g_array_index (self->sites.steps, PlbStep, i).function;

  g_autofree PlbCost *totals = plb_profile_sum (self, keys, self->sites.functions->len, cancellable);
  for (guint i = 0; i < self->sites.functions->len; i++)
    functions[i].total = totals[i];
  for (guint i = 0; i < self->sites.sites->len; i++)
    {
      const PlbSite *site = &g_array_index (self->sites.sites, PlbSite, i);

      plb_cost_add (&functions[plb_sites_get_last_step (&self->sites, site)->function].self, site->self);
    }
}

static int
compare_functions (gconstpointer a, gconstpointer b)
{
  const PlbFunction *first = a;
  const PlbFunction *second = b;
  int order = plb_cost_compare (first->self, second->self);

  if (order == 0)
    order = plb_cost_compare (first->total, second->total);
  if (order == 0)
    order = strcmp (first->name, second->name);
  return order != 0 ? order
                    : g_strcmp0 (first->image != NULL ? first->image->path : NULL,
                                 second->image != NULL ? second->image->path : NULL);
}

static void
sort_functions (PlbSites *sites)
{
  g_autofree guint32 *ranks = plb_sort_and_rank (sites->functions, compare_functions);

  for (guint i = 0; i < sites->steps->len; i++)
    {
      PlbStep *step = &g_array_index (sites->steps, PlbStep, i);

      step->function = ranks[step->function];
    }
}

static int
compare_threads (gconstpointer a, gconstpointer b)
{
  const PlbSampledThread *first = a;
  const PlbSampledThread *second = b;
  int order = plb_cost_compare (first->cost, second->cost);

  return order != 0 ? order : PLB_COMPARE (first->owner.tid, second->owner.tid);
}

PlbProfile *
plb_profile_new (PlbCapture *capture, PlbRange range, const char *thread, GCancellable *cancellable)
{
  g_autoptr (PlbProfile) self = g_object_new (PLB_TYPE_PROFILE, NULL);
  g_autoptr (GHashTable) thread_numbers = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL);

  self->capture = g_object_ref (capture);
  plb_sites_init (&self->sites, capture);
  plb_capture_read_samples (capture, range, take_block, &(Reading){ self, range, thread, thread_numbers },
                            cancellable);
  plb_sites_seal (&self->sites);
  if (self->total.weight == 0 || g_str_equal (self->weight_unit, MIXED_UNIT))
    weigh_samples_alike (self);
  weigh_functions (self, cancellable);
  sort_functions (&self->sites);
  g_array_sort (self->threads, compare_threads);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

PlbCapture *
plb_profile_get_capture (PlbProfile *self)
{
  return self->capture;
}

PlbCost
plb_profile_get_total (PlbProfile *self)
{
  return self->total;
}

double
plb_profile_get_percent (PlbProfile *self, PlbCost cost)
{
  return self->total.weight > 0 ? 100.0 * (double) cost.weight / (double) self->total.weight : 0;
}

const char *
plb_profile_get_weight_unit (PlbProfile *self)
{
  return self->weight_unit;
}

const GArray *
plb_profile_get_threads (PlbProfile *self)
{
  return self->threads;
}

guint
plb_profile_get_n_functions (PlbProfile *self)
{
  return self->sites.functions->len;
}

const PlbFunction *
plb_profile_get_function (PlbProfile *self, guint function)
{
  g_assert (function < self->sites.functions->len);

  return &g_array_index (self->sites.functions, PlbFunction, function);
}

guint
plb_profile_find_function (PlbProfile *self, const char *name, const PlbImage *image)
{
  for (guint i = 0; i < self->sites.functions->len; i++)
    {
      const PlbFunction *function = plb_profile_get_function (self, i);

      if ((image == NULL || function->image == image) && g_str_equal (function->name, name))
        return i;
    }
  return PLB_NO_FUNCTION;
}
