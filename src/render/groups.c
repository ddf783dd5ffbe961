#include "render/groups.h"

#include "analysis/tracks.h"
#include "render/layout.h"

/* Up to this many charts, everything starts open. */
#define FEW_CHARTS 12
/* Processes are opened, the busiest first, until they are this tall. */
#define OPEN_HEIGHT 900
/* Deeper slices start folded, save those of a process's first row. */
#define FEW_LANES 2
/* A main thread leads, unless another has this many times its slices. */
#define MAIN_THREAD_SHARE 10
/* In a crowd, the chart of all threads gives up room to their processes. */
#define FEW_OWNERS 4

typedef enum
{
  TIER_FRAMES,
  TIER_SCHEDULING,
  TIER_SAMPLES,
  TIER_SYSTEM,
  TIER_PROCESS,
} Tier;

typedef struct
{
  GPtrArray *charts;
  Tier tier;
  guint first_place;
  /* Of a process. */
  guint64 n_slices;
  double running_ns;
  double bytes; /* resident */
} Group;

typedef struct
{
  PlbChart *chart;
  int kind; /* the main thread, other threads, other slices, counters */
  guint64 count;
} Member;

static void
free_group (gpointer data)
{
  g_ptr_array_unref (((Group *) data)->charts);
  g_free (data);
}

static Tier
find_tier (const PlbChart *chart)
{
  if (chart->frames != NULL)
    return TIER_FRAMES;
  if (chart->is_of_process)
    return TIER_PROCESS;
  if (plb_track_is_activity (chart->track))
    return TIER_SCHEDULING;
  return plb_chart_counts_samples (chart) ? TIER_SAMPLES : TIER_SYSTEM;
}

/* Returns: (transfer full) (element-type Group) */
static GPtrArray *
list_groups (GPtrArray *charts)
{
  g_autoptr (GHashTable) by_key = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *groups = g_ptr_array_new_with_free_func (free_group);

  for (guint i = 0; i < charts->len; i++)
    {
      PlbChart *chart = charts->pdata[i];
      Group *group = g_hash_table_lookup (by_key, chart->group_key);

      if (group == NULL)
        {
          group = g_memdup2 (&(Group){ g_ptr_array_new (), find_tier (chart), i }, sizeof (Group));
          g_hash_table_insert (by_key, chart->group_key, group);
          g_ptr_array_add (groups, group);
        }
      chart->place = i;
      g_ptr_array_add (group->charts, chart);
    }
  return groups;
}

/* Returns: (transfer full): pid → double: how long its threads ran */
static GHashTable *
measure_running (GPtrArray *charts, PlbCapture *capture)
{
  GHashTable *running = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  PlbOwner thread;

  for (guint i = 0; i < charts->len; i++)
    {
      const PlbChart *chart = charts->pdata[i];

      for (guint j = 0; j < chart->all_series->len && plb_track_is_activity (chart->track); j++)
        {
          const PlbChartSeries *series = &g_array_index (chart->all_series, PlbChartSeries, j);

          if (!plb_capture_get_owner (capture, series->track->owner, &thread))
            continue;

          double *total = g_hash_table_lookup (running, GINT_TO_POINTER (thread.pid));
          if (total == NULL)
            g_hash_table_insert (running, GINT_TO_POINTER (thread.pid), total = g_new0 (double, 1));
          *total += series->weight;
        }
    }
  return running;
}

static int
compare_members (gconstpointer a, gconstpointer b)
{
  const Member *first = a;
  const Member *second = b;

  return first->kind != second->kind ? first->kind - second->kind : PLB_COMPARE (second->count, first->count);
}

static void
rank_process (Group *self, PlbCapture *capture, GHashTable *running)
{
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (Member));
  gint64 duration_ns = plb_capture_get_info (capture).duration_ns;
  guint64 most = 0;
  int pid = 0;

  for (guint i = 0; i < self->charts->len; i++)
    {
      Member member = { self->charts->pdata[i], 3 };
      const PlbTrack *track = member.chart->track;
      PlbOwner owner = { 0 };

      if (plb_capture_get_owner (capture, track->owner, &owner))
        pid = owner.pid;
      if (track->kind == PLB_TRACK_SLICES)
        {
          member.kind = !plb_track_is_of_thread (track) ? 2 : owner.tid != owner.pid;
          member.count = plb_capture_count (capture, track);
          most = MAX (most, member.kind < 2 ? member.count : 0);
          self->n_slices += member.count;
        }
      else if (track->kind == PLB_TRACK_GAUGE && strstr (track->counter, "rss") != NULL)
        {
          PlbStats stats = plb_capture_measure (capture, track, 0, duration_ns + 1);

          self->bytes = MAX (self->bytes, stats.max);
        }
      g_array_append_val (members, member);
    }

  const double *running_ns = pid != 0 ? g_hash_table_lookup (running, GINT_TO_POINTER (pid)) : NULL;
  self->running_ns = running_ns != NULL ? *running_ns : 0;
  for (guint i = 0; i < members->len; i++)
    if (g_array_index (members, Member, i).count < most / MAIN_THREAD_SHARE)
      g_array_index (members, Member, i).kind = MAX (g_array_index (members, Member, i).kind, 1);
  g_array_sort (members, compare_members);
  for (guint i = 0; i < members->len; i++)
    {
      self->charts->pdata[i] = g_array_index (members, Member, i).chart;
      g_array_index (members, Member, i).chart->place = i;
    }
}

static int
compare_groups (gconstpointer a, gconstpointer b)
{
  const Group *first = *(const Group *const *) a;
  const Group *second = *(const Group *const *) b;

  if (first->tier != second->tier)
    return PLB_COMPARE (first->tier, second->tier);
  if ((first->n_slices > 0) != (second->n_slices > 0))
    return first->n_slices > 0 ? -1 : 1;
  if (first->running_ns != second->running_ns)
    return PLB_COMPARE (second->running_ns, first->running_ns);
  if (first->n_slices != second->n_slices)
    return PLB_COMPARE (second->n_slices, first->n_slices);
  if (first->bytes != second->bytes)
    return PLB_COMPARE (second->bytes, first->bytes);
  return PLB_COMPARE (first->first_place, second->first_place);
}

/* Returns: about how tall the group is when open */
static int
fold_deep_rows (const Group *self)
{
  int height = 0;

  for (guint i = 0; i < self->charts->len && height < G_MAXINT / 2; i++)
    {
      PlbChart *chart = self->charts->pdata[i];

      chart->starts_folded = i > 0 && chart->n_lanes > FEW_LANES;
      height += plb_chart_has_legend (chart) ? PLB_CHART_HEIGHT
                : chart->starts_folded       ? PLB_CHART_MIN_HEIGHT
                                       : 2 * PLB_ROW_PADDING + (int) chart->n_lanes * PLB_SLICE_LANE_HEIGHT;
    }
  return height;
}

/* What a recording asked for stays open. An import's counters make way for its slices, and long lists of
 * them for its processes. */
static void
fold_crowd (GPtrArray *groups, gboolean is_import)
{
  gboolean has_slices = FALSE;
  int height = 0;

  for (guint i = 0; i < groups->len; i++)
    has_slices |= ((const Group *) groups->pdata[i])->n_slices > 0;
  for (guint i = 0; i < groups->len; i++)
    {
      const Group *group = groups->pdata[i];
      gboolean makes_way = has_slices && is_import;
      gboolean is_long = is_import && i > 0 && group->charts->len > FEW_CHARTS;
      gboolean is_folded = group->tier == TIER_PROCESS ? height >= OPEN_HEIGHT
                                                       : group->tier == TIER_SYSTEM && (makes_way || is_long);

      if (group->tier == TIER_PROCESS)
        {
          int own = fold_deep_rows (group);

          height += is_folded ? 0 : own;
        }
      for (guint j = 0; j < group->charts->len; j++)
        {
          PlbChart *chart = group->charts->pdata[j];

          chart->group_starts_folded = is_folded;
          chart->max_owners = makes_way ? FEW_OWNERS : chart->max_owners;
        }
    }
}

void
plb_charts_rank (GPtrArray *charts, PlbCapture *capture)
{
  g_autoptr (GPtrArray) groups = list_groups (charts);
  g_autoptr (GHashTable) running = NULL;
  gboolean is_import = plb_capture_is_import (capture);

  for (guint i = 0; i < groups->len; i++)
    {
      Group *group = groups->pdata[i];

      if (group->tier == TIER_PROCESS)
        rank_process (group, capture,
                      running != NULL ? running : (running = measure_running (charts, capture)));
      else if (!is_import && group->tier != TIER_FRAMES)
        group->tier = TIER_SYSTEM;
    }
  g_ptr_array_sort (groups, compare_groups);
  for (guint i = 0; i < groups->len; i++)
    for (guint j = 0; j < ((Group *) groups->pdata[i])->charts->len; j++)
      ((PlbChart *) ((Group *) groups->pdata[i])->charts->pdata[j])->group_place = i;
  if (running != NULL && charts->len > FEW_CHARTS)
    fold_crowd (groups, is_import);
  for (guint i = 0; i < charts->len; i++)
    ((PlbChart *) charts->pdata[i])->group_starts_folded |= ((PlbChart *) charts->pdata[i])->is_input;
}
