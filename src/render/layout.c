#include "render/layout.h"

#include <math.h>

#define EDGE_GRIP 4
#define ARROW_WIDTH 28
#define MIN_LABEL_WIDTH 160
#define MIN_LANE_HEIGHT 3
/* Up to this many lanes of a heat map are tall enough for a name each. */
#define MAX_NAMED_LANES 16

void
plb_layout_init (PlbLayout *self)
{
  *self = (PlbLayout){
    .line_height = 16,
    .rows = g_array_new (FALSE, FALSE, sizeof (PlbRow)),
    .charts = g_ptr_array_new (),
    .filter = g_strdup (""),
  };
  plb_arrangement_init (&self->arrangement);
}

void
plb_layout_clear (PlbLayout *self)
{
  g_clear_pointer (&self->rows, g_array_unref);
  g_clear_pointer (&self->charts, g_ptr_array_unref);
  g_clear_pointer (&self->filter, g_free);
  plb_arrangement_clear (&self->arrangement);
}

static int
title_height (const PlbLayout *self)
{
  return PLB_ROW_PADDING + self->line_height + 2;
}

guint
plb_row_count_lanes (const PlbRow *row)
{
  return row->folded ? 1 : MAX (row->chart->n_lanes, 1);
}

static int
slice_lane_height (const PlbLayout *self)
{
  return MAX (PLB_SLICE_LANE_HEIGHT, self->line_height + 2);
}

static int
measure_row (const PlbLayout *self, const PlbRow *row)
{
  const PlbChart *chart = row->chart;
  int chosen = plb_arrangement_get (&self->arrangement, row->key).height;
  int frame = title_height (self) + PLB_ROW_PADDING;
  int n_series = (int) chart->series->len;
  int natural = MAX (frame + MAX (n_series, 2) * self->line_height, PLB_CHART_HEIGHT);
  int least = MAX (PLB_CHART_MIN_HEIGHT, frame);

  if (row->is_group)
    return MAX (PLB_GROUP_HEIGHT, title_height (self));

  if (!plb_chart_has_legend (chart) && chart->frames == NULL)
    {
      natural = 2 * PLB_ROW_PADDING + (int) plb_row_count_lanes (row) * slice_lane_height (self);
      least = MAX (least, 2 * PLB_ROW_PADDING + (int) plb_row_count_lanes (row) * MIN_LANE_HEIGHT);
      chosen = row->folded ? 0 : chosen;
    }
  else if (plb_chart_has_series_lanes (chart))
    {
      if (plb_chart_is_activity (chart))
        natural = frame + n_series * slice_lane_height (self);
      /* A core's place tells which it is; a thread needs its name. */
      if (n_series > MAX_NAMED_LANES && chart->track->owner == 0)
        natural = frame + n_series * PLB_HEAT_LANE_HEIGHT;
      least = MAX (least, frame + n_series * MIN_LANE_HEIGHT);
      chosen = chart->has_many && !row->folded ? 0 : chosen;
    }
  return MAX (chosen > 0 ? MIN (chosen, MAX (natural, PLB_CHART_MAX_HEIGHT)) : natural, least);
}

void
plb_layout_arrange (PlbLayout *self)
{
  int room = (self->height - PLB_HEADER_HEIGHT) * 2 / 3;

  self->pinned_height = 0;
  self->content_height = 0;
  for (guint i = 0; i < self->rows->len; i++)
    {
      PlbRow *row = &g_array_index (self->rows, PlbRow, i);
      int *filled;

      row->height = measure_row (self, row);
      row->sticks = row->pinned && self->content_height == 0 && self->pinned_height + row->height <= room;
      filled = row->sticks ? &self->pinned_height : &self->content_height;
      row->y = *filled;
      *filled += row->height;
    }
  self->scroll = MAX (0, MIN (self->scroll, self->content_height - plb_layout_get_page_height (self)));
}

static gboolean
is_folded (const PlbLayout *self, const char *key, gboolean at_first)
{
  int folded = plb_arrangement_get (&self->arrangement, key).folded;

  return folded >= 0 ? folded : at_first;
}

gboolean
plb_layout_folds_group_at_first (const PlbLayout *self, const PlbChart *chart)
{
  return chart->group_starts_folded && self->filter[0] == '\0';
}

static gboolean
is_pinned (const PlbLayout *self, const PlbChart *chart)
{
  return plb_keys_contain (self->arrangement.pinned, chart->key);
}

static gboolean
is_hidden (const PlbLayout *self, const PlbChart *chart)
{
  return plb_arrangement_get (&self->arrangement, chart->key).hidden;
}

static gboolean
can_show (const PlbLayout *self, const PlbChart *chart)
{
  return chart->series->len > 0 && !is_hidden (self, chart);
}

static void
add_chart_rows (PlbLayout *self, const PlbChart *chart, gboolean pinned)
{
  for (const PlbChart *at = chart; at != NULL; at = at->parts)
    {
      gboolean has_parts = at->parts != NULL && can_show (self, at->parts) && !is_pinned (self, at->parts);
      PlbRow row = {
        .key = at->key,
        .title = at->title,
        .can_fold = has_parts || at->has_many || at->n_lanes > 1,
        .pinned = pinned,
        .is_part = at != chart,
        .chart = at,
      };

      row.folded = row.can_fold && is_folded (self, at->key, plb_chart_starts_folded (at));
      g_array_append_val (self->rows, row);
      if (!has_parts || row.folded)
        break;
    }
}

/* Parts stand alone only where the filter has kept them and not their total. */
static gboolean
stands_in_group (const PlbLayout *self, const PlbChart *chart)
{
  return can_show (self, chart) && !is_pinned (self, chart)
         && (chart->total == NULL || (chart->total->series->len == 0 && !is_hidden (self, chart->total)));
}

static void
list_rows (PlbLayout *self)
{
  PlbRow group = { 0 };

  g_array_set_size (self->rows, 0);
  for (guint i = 0; i < self->arrangement.pinned->len; i++)
    {
      const PlbChart *chart = plb_layout_find_chart (self, self->arrangement.pinned->pdata[i]);

      if (chart != NULL && can_show (self, chart))
        add_chart_rows (self, chart, TRUE);
    }

  for (guint i = 0; i < self->charts->len; i++)
    {
      const PlbChart *chart = self->charts->pdata[i];

      if (!stands_in_group (self, chart))
        continue;
      if (g_strcmp0 (chart->group_key, group.key) != 0)
        {
          group = (PlbRow){
            .key = chart->group_key,
            .title = plb_chart_get_group (chart),
            .is_group = TRUE,
            .can_fold = TRUE,
            .folded = is_folded (self, chart->group_key, plb_layout_folds_group_at_first (self, chart)),
            .chart = chart,
          };
          g_array_append_val (self->rows, group);
        }
      if (!group.folded)
        add_chart_rows (self, chart, FALSE);
    }
}

static gint64
rank_of (GHashTable *ranks, const char *key, guint place)
{
  guint rank = GPOINTER_TO_UINT (g_hash_table_lookup (ranks, key));

  /* Frames lead until the user has placed them. */
  if (rank == 0 && g_str_equal (key, PLB_FRAMES_GROUP_KEY))
    return 0;
  return rank > 0 ? rank : (gint64) G_MAXUINT + place;
}

static int
compare_charts (gconstpointer a, gconstpointer b, gpointer ranks)
{
  const PlbChart *first = *(const PlbChart *const *) a;
  const PlbChart *second = *(const PlbChart *const *) b;
  gint64 lead = rank_of (ranks, first->group_key, first->group_place)
                - rank_of (ranks, second->group_key, second->group_place);

  if (lead == 0)
    lead = rank_of (ranks, first->key, first->place) - rank_of (ranks, second->key, second->place);
  return (lead > 0) - (lead < 0);
}

void
plb_layout_rebuild (PlbLayout *self)
{
  g_autoptr (GHashTable) ranks = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < self->arrangement.order->len; i++)
    g_hash_table_insert (ranks, self->arrangement.order->pdata[i], GUINT_TO_POINTER (i + 1));
  g_ptr_array_sort_with_data (self->charts, compare_charts, ranks);

  for (guint i = 0; i < self->charts->len; i++)
    {
      PlbChart *chart = self->charts->pdata[i];
      /* What is pinned is there to be compared with whatever the filter finds. */
      gboolean exempt = is_pinned (self, chart) || (chart->total != NULL && is_pinned (self, chart->total));

      plb_chart_choose (chart, exempt ? "" : self->filter, !is_folded (self, chart->key, TRUE),
                        plb_arrangement_get (&self->arrangement, chart->key).style);
    }
  list_rows (self);
  plb_layout_arrange (self);
}

void
plb_layout_take_charts (PlbLayout *self, GPtrArray *charts)
{
  g_ptr_array_unref (self->charts);
  self->charts = charts;
  plb_layout_rebuild (self);
}

const PlbRow *
plb_layout_get_row (const PlbLayout *self, int index)
{
  return index >= 0 && (guint) index < self->rows->len ? &g_array_index (self->rows, PlbRow, index) : NULL;
}

const PlbRow *
plb_layout_lookup (const PlbLayout *self, const char *key)
{
  const PlbRow *row;

  for (int i = 0; (row = plb_layout_get_row (self, i)) != NULL; i++)
    if (g_strcmp0 (row->key, key) == 0)
      return row;
  return NULL;
}

const PlbChart *
plb_layout_find_chart (const PlbLayout *self, const char *key)
{
  for (guint i = 0; i < self->charts->len; i++)
    if (g_strcmp0 (((const PlbChart *) self->charts->pdata[i])->key, key) == 0)
      return self->charts->pdata[i];
  return NULL;
}

void
plb_layout_scroll_to_part (PlbLayout *self, const PlbRow *row, int offset, int height)
{
  if (row->sticks)
    return;
  self->scroll = MAX (self->scroll, row->y + offset + height - plb_layout_get_page_height (self));
  self->scroll = MIN (self->scroll, row->y + offset);
}

void
plb_layout_scroll_to_row (PlbLayout *self, const PlbRow *row)
{
  plb_layout_scroll_to_part (self, row, 0, row->height);
}

int
plb_layout_get_page_height (const PlbLayout *self)
{
  return MAX (self->height - PLB_HEADER_HEIGHT - self->pinned_height, 1);
}

int
plb_layout_get_label_width (const PlbLayout *self)
{
  return CLAMP (self->width * 2 / 5, MIN_LABEL_WIDTH, PLB_LABEL_WIDTH);
}

int
plb_layout_get_plot_width (const PlbLayout *self)
{
  return MAX (self->width - plb_layout_get_label_width (self), 1);
}

int
plb_layout_get_row_top (const PlbLayout *self, const PlbRow *row)
{
  return PLB_HEADER_HEIGHT + row->y + (row->sticks ? 0 : self->pinned_height - self->scroll);
}

int
plb_layout_get_series_offset (const PlbLayout *self, const PlbRow *row, guint index)
{
  int first = title_height (self);
  int pitch = self->line_height;

  if (!plb_chart_has_legend (row->chart))
    {
      int n_lanes = (int) plb_row_count_lanes (row);

      pitch = MIN ((row->height - 2 * PLB_ROW_PADDING) / n_lanes, 2 * slice_lane_height (self));
      if (row->height <= PLB_CHART_MIN_HEIGHT)
        pitch = MIN (pitch, slice_lane_height (self));
      first = n_lanes == 1 ? (row->height - pitch) / 2 : PLB_ROW_PADDING;
    }
  else if (plb_chart_has_series_lanes (row->chart))
    pitch = (row->height - first - PLB_ROW_PADDING) / (int) row->chart->series->len;
  return first + (int) index * pitch;
}

int
plb_layout_find_series (const PlbLayout *self, const PlbRow *row, double y)
{
  guint count = plb_chart_has_legend (row->chart) ? row->chart->series->len : plb_row_count_lanes (row);
  int first;
  double index;

  if (row->is_group)
    return -1;

  first = plb_layout_get_series_offset (self, row, 0);
  index = floor ((y - plb_layout_get_row_top (self, row) - first)
                 / (plb_layout_get_series_offset (self, row, 1) - first));
  return index >= 0 && index < count ? (int) index : -1;
}

static PlbZone
label_zone (const PlbLayout *self, const PlbRow *row, double x, double offset)
{
  if (row->is_group)
    return PLB_ZONE_ARROW;
  if (offset >= row->height - EDGE_GRIP)
    return PLB_ZONE_EDGE;
  return row->can_fold && x < ARROW_WIDTH && offset < title_height (self) + 2 ? PLB_ZONE_ARROW
                                                                              : PLB_ZONE_LABEL;
}

PlbHit
plb_layout_hit (const PlbLayout *self, double x, double y)
{
  gboolean in_plot = x >= plb_layout_get_label_width (self);
  const PlbRow *row;

  if (x < 0 || y < 0 || x >= self->width || y >= self->height)
    return (PlbHit){ PLB_ZONE_NONE };
  if (y < PLB_HEADER_HEIGHT)
    return (PlbHit){ !in_plot                  ? PLB_ZONE_NONE
                     : y < PLB_OVERVIEW_HEIGHT ? PLB_ZONE_OVERVIEW
                                               : PLB_ZONE_RULER };

  for (int i = 0; (row = plb_layout_get_row (self, i)) != NULL; i++)
    {
      double offset = y - plb_layout_get_row_top (self, row);
      int series;

      if (offset >= row->height)
        continue;
      series = plb_chart_has_legend (row->chart) ? plb_layout_find_series (self, row, y) : -1;
      return (PlbHit){ in_plot ? PLB_ZONE_PLOT : label_zone (self, row, x, offset), row,
                       series >= 0 ? plb_chart_get_series (row->chart, series) : NULL };
    }
  return (PlbHit){ in_plot ? PLB_ZONE_PLOT : PLB_ZONE_NONE };
}
