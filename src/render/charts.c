#include "config.h"

#include "render/charts.h"

#include <glib/gi18n.h>

#include "catalog/template.h"
#include "render/palette.h"

typedef struct
{
  PlbChart chart;
  guint rank;
  guint group_rank;
} RankedChart;

static void
clear_series (gpointer data)
{
  g_free (((PlbChartSeries *) data)->name);
}

static void
free_chart (gpointer data)
{
  PlbChart *self = data;

  g_free (self->key);
  g_free (self->title);
  g_array_unref (self->series);
  g_free (self);
}

gboolean
plb_chart_is_heat_map (const PlbChart *self)
{
  return self->series->len > PLB_N_SERIES_COLORS;
}

const PlbChartSeries *
plb_chart_get_series (const PlbChart *self, guint index)
{
  return &g_array_index (self->series, PlbChartSeries, index);
}

const char *
plb_chart_get_group (const PlbChart *self)
{
  return self->track->group[0] != '\0' ? self->track->group : _ ("Other");
}

static char *
dup_title (const PlbTrack *track)
{
  const char *title = track->title[0] != '\0' ? track->title : track->counter;

  if (!track->has_instance || track->parent == NULL || !g_str_equal (track->title, track->parent->title))
    return g_strdup (title);
  if (g_str_has_prefix (track->counter, "cpu."))
    /* Translators: %s is a chart's title, such as “CPU Usage”. */
    return g_strdup_printf (_ ("%s by Core"), title);
  /* Translators: %s is the title of a chart that shows a total; this one shows its parts. */
  return g_strdup_printf (_ ("%s in Detail"), title);
}

static char *
dup_series_name (PlbCapture *capture, const PlbTrack *track)
{
  PlbOwner owner;

  if (!track->has_instance)
    return g_strdup (track->label);
  if (plb_capture_get_owner (capture, track->owner, &owner) && owner.name[0] != '\0')
    return g_strdup_printf ("%s (%" G_GINT64_FORMAT ")", owner.name, track->instance);
  if (track->label[0] != '\0')
    return g_strdup (track->label);
  return g_strdup_printf ("%" G_GINT64_FORMAT, track->instance);
}

static GPtrArray *
gather (PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  g_autoptr (GHashTable) by_key = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *charts = g_ptr_array_new_with_free_func (free_chart);

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      g_autofree char *key = g_strconcat (track->counter, track->has_instance ? "[]" : "", NULL);
      PlbChart *chart = g_hash_table_lookup (by_key, key);
      PlbChartSeries series = { .track = track };

      if (!plb_track_is_counter (track))
        continue;
      if (chart == NULL)
        {
          chart = (PlbChart *) g_new0 (RankedChart, 1);
          chart->key = g_steal_pointer (&key);
          chart->title = dup_title (track);
          chart->track = track;
          chart->series = g_array_new (FALSE, FALSE, sizeof (PlbChartSeries));
          g_array_set_clear_func (chart->series, clear_series);
          g_hash_table_insert (by_key, chart->key, chart);
          g_ptr_array_add (charts, chart);
        }
      series.name = dup_series_name (capture, track);
      series.color = chart->series->len;
      g_array_append_val (chart->series, series);
    }
  return charts;
}

static gboolean
mentions (const char *text, const char *folded_filter)
{
  g_autofree char *folded = g_utf8_casefold (text, -1);

  return strstr (folded, folded_filter) != NULL;
}

static void
filter_series (PlbChart *chart, const char *folded_filter)
{
  if (mentions (chart->title, folded_filter) || mentions (chart->track->counter, folded_filter)
      || mentions (plb_chart_get_group (chart), folded_filter))
    return;

  for (guint i = chart->series->len; i-- > 0;)
    if (!mentions (plb_chart_get_series (chart, i)->name, folded_filter))
      g_array_remove_index (chart->series, i);
}

static int
compare_weights (gconstpointer a, gconstpointer b)
{
  double first = ((const PlbChartSeries *) a)->weight;
  double second = ((const PlbChartSeries *) b)->weight;

  return (first < second) - (first > second);
}

static void
keep_busiest (PlbChart *chart, PlbCapture *capture)
{
  gint64 duration_ns = plb_capture_get_info (capture).duration_ns;

  for (guint i = 0; i < chart->series->len; i++)
    {
      PlbChartSeries *series = &g_array_index (chart->series, PlbChartSeries, i);
      PlbStats stats = plb_capture_measure (capture, series->track, 0, duration_ns);

      series->weight = stats.mean * (double) stats.covered_ns;
    }
  g_array_sort (chart->series, compare_weights);
  if (chart->series->len > PLB_CHART_MAX_OWNERS)
    {
      chart->n_left_out = chart->series->len - PLB_CHART_MAX_OWNERS;
      g_array_set_size (chart->series, PLB_CHART_MAX_OWNERS);
    }
}

/* A series keeps the colour of its place among all @n_unfiltered, as long as there are enough colours. */
static void
choose_colors (PlbChart *chart, guint n_unfiltered)
{
  for (guint i = 0; i < chart->series->len; i++)
    {
      PlbChartSeries *series = &g_array_index (chart->series, PlbChartSeries, i);

      if (n_unfiltered == 1)
        series->color = plb_palette_index_for_counter (series->track->counter);
      else if (n_unfiltered > PLB_N_SERIES_COLORS)
        series->color = i % PLB_N_SERIES_COLORS;
    }
}

static int
compare_ranks (gconstpointer a, gconstpointer b)
{
  const RankedChart *first = *(const RankedChart *const *) a;
  const RankedChart *second = *(const RankedChart *const *) b;

  if (first->group_rank != second->group_rank)
    return first->group_rank < second->group_rank ? -1 : 1;
  return (first->rank > second->rank) - (first->rank < second->rank);
}

/* GLib's sort is stable, so counters that one glob asked for stay in the device's order. */
static void
sort_charts (GPtrArray *charts, const char *asked)
{
  g_auto (GStrv) patterns = g_strsplit (asked != NULL ? asked : "", ",", -1);
  g_autoptr (GHashTable) firsts = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < charts->len; i++)
    {
      RankedChart *ranked = charts->pdata[i];

      while (patterns[ranked->rank] != NULL
             && !plb_counter_matches (patterns[ranked->rank], ranked->chart.track->counter))
        ranked->rank++;
    }
  g_ptr_array_sort (charts, compare_ranks);

  for (guint i = 0; i < charts->len; i++)
    {
      RankedChart *ranked = charts->pdata[i];
      const char *group = plb_chart_get_group (&ranked->chart);
      const RankedChart *first = g_hash_table_lookup (firsts, group);

      ranked->group_rank = first != NULL ? first->group_rank : i;
      g_hash_table_insert (firsts, (gpointer) group, ranked);
    }
  g_ptr_array_sort (charts, compare_ranks);
}

GPtrArray *
plb_charts_list (PlbCapture *capture, const char *filter)
{
  g_autofree char *folded_filter = g_strstrip (g_utf8_casefold (filter, -1));
  GPtrArray *charts = gather (capture);

  sort_charts (charts, plb_capture_get_note (capture, PLB_NOTE_COUNTERS));
  for (guint i = charts->len; i-- > 0;)
    {
      PlbChart *chart = charts->pdata[i];
      guint n_unfiltered = chart->series->len;

      filter_series (chart, folded_filter);
      if (chart->track->owner != 0 && plb_chart_is_heat_map (chart))
        keep_busiest (chart, capture);
      choose_colors (chart, n_unfiltered);
      if (chart->series->len == 0)
        g_ptr_array_remove_index (charts, i);
    }
  return charts;
}
