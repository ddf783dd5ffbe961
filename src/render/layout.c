#include "render/layout.h"

#define EDGE_GRIP 4
#define MIN_LABEL_WIDTH 160
#define MIN_LANE_HEIGHT 2

void
plb_layout_init (PlbLayout *self)
{
  *self = (PlbLayout){
    .line_height = 16,
    .rows = g_array_new (FALSE, FALSE, sizeof (PlbRow)),
    .charts = g_ptr_array_new (),
    .folded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .heights = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
}

void
plb_layout_clear (PlbLayout *self)
{
  g_clear_pointer (&self->rows, g_array_unref);
  g_clear_pointer (&self->charts, g_ptr_array_unref);
  g_clear_pointer (&self->folded, g_hash_table_unref);
  g_clear_pointer (&self->heights, g_hash_table_unref);
}

static int
title_height (const PlbLayout *self)
{
  return PLB_ROW_PADDING + self->line_height + 2;
}

static int
chart_height (const PlbLayout *self, const PlbChart *chart)
{
  int chosen = GPOINTER_TO_INT (g_hash_table_lookup (self->heights, chart->key));
  int frame = title_height (self) + PLB_ROW_PADDING;
  int n_series = chart->series->len;
  int natural = frame + MAX (n_series, 2) * self->line_height;
  int height = chosen > 0 ? chosen : CLAMP (natural, PLB_CHART_HEIGHT, PLB_CHART_MAX_HEIGHT);

  /* Whatever the font, there is room for a plot below the scale. */
  return MAX (height,
              plb_chart_is_heat_map (chart) ? frame + n_series * MIN_LANE_HEIGHT : 2 * self->line_height);
}

static void
add_row (PlbLayout *self, PlbRow row)
{
  row.y = self->content_height;
  self->content_height += row.height;
  g_array_append_val (self->rows, row);
}

void
plb_layout_arrange (PlbLayout *self)
{
  const char *previous_group = NULL;

  g_array_set_size (self->rows, 0);
  self->content_height = 0;
  for (guint i = 0; i < self->charts->len; i++)
    {
      const PlbChart *chart = self->charts->pdata[i];
      const char *group = plb_chart_get_group (chart);
      gboolean folded = g_hash_table_contains (self->folded, group);

      if (g_strcmp0 (group, previous_group) != 0)
        add_row (self, (PlbRow){ .is_group = TRUE,
                                 .folded = folded,
                                 .chart = chart,
                                 .height = MAX (PLB_GROUP_HEIGHT, title_height (self)) });
      if (!folded)
        add_row (self, (PlbRow){ .chart = chart, .height = chart_height (self, chart) });
      previous_group = group;
    }
  self->scroll = MAX (0, MIN (self->scroll, self->content_height - (self->height - PLB_RULER_HEIGHT)));
}

void
plb_layout_take_charts (PlbLayout *self, GPtrArray *charts)
{
  g_ptr_array_unref (self->charts);
  self->charts = charts;
  plb_layout_arrange (self);
}

void
plb_layout_toggle_group (PlbLayout *self, const PlbRow *row)
{
  const char *group = plb_chart_get_group (row->chart);

  if (!g_hash_table_remove (self->folded, group))
    g_hash_table_add (self->folded, g_strdup (group));
  plb_layout_arrange (self);
}

void
plb_layout_resize_chart (PlbLayout *self, const char *key, int height)
{
  g_hash_table_insert (self->heights, g_strdup (key),
                       GINT_TO_POINTER (CLAMP (height, PLB_CHART_MIN_HEIGHT, PLB_CHART_MAX_HEIGHT)));
  plb_layout_arrange (self);
}

const PlbRow *
plb_layout_get_row (const PlbLayout *self, int index)
{
  return index >= 0 && (guint) index < self->rows->len ? &g_array_index (self->rows, PlbRow, index) : NULL;
}

const char *
plb_row_get_key (const PlbRow *row)
{
  return row->is_group ? plb_chart_get_group (row->chart) : row->chart->key;
}

int
plb_layout_find_row (const PlbLayout *self, const char *key, gboolean is_group)
{
  const PlbRow *row;

  for (int i = 0; (row = plb_layout_get_row (self, i)) != NULL; i++)
    if (row->is_group == is_group && g_strcmp0 (plb_row_get_key (row), key) == 0)
      return i;
  return -1;
}

void
plb_layout_scroll_to_row (PlbLayout *self, const PlbRow *row)
{
  self->scroll = MAX (self->scroll, row->y + row->height - (self->height - PLB_RULER_HEIGHT));
  self->scroll = MIN (self->scroll, row->y);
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
  return PLB_RULER_HEIGHT + row->y - self->scroll;
}

int
plb_layout_get_series_offset (const PlbLayout *self, const PlbRow *row, guint index)
{
  int room = row->height - title_height (self) - PLB_ROW_PADDING;
  int pitch = plb_chart_is_heat_map (row->chart) ? room / (int) row->chart->series->len : self->line_height;

  return title_height (self) + (int) index * pitch;
}

static const PlbChartSeries *
series_at (const PlbLayout *self, const PlbRow *row, double offset)
{
  for (guint i = 0; !row->is_group && i < row->chart->series->len; i++)
    if (offset >= plb_layout_get_series_offset (self, row, i)
        && offset < plb_layout_get_series_offset (self, row, i + 1))
      return plb_chart_get_series (row->chart, i);
  return NULL;
}

PlbHit
plb_layout_hit (const PlbLayout *self, double x, double y)
{
  gboolean in_plot = x >= plb_layout_get_label_width (self);
  const PlbRow *row;

  if (x < 0 || y < 0 || x >= self->width || y >= self->height)
    return (PlbHit){ PLB_ZONE_NONE };
  if (y < PLB_RULER_HEIGHT)
    return (PlbHit){ in_plot ? PLB_ZONE_RULER : PLB_ZONE_NONE };

  for (int i = 0; (row = plb_layout_get_row (self, i)) != NULL; i++)
    {
      double offset = y - plb_layout_get_row_top (self, row);
      gboolean on_edge = !row->is_group && offset >= row->height - EDGE_GRIP;

      if (offset < row->height)
        return (PlbHit){ in_plot   ? PLB_ZONE_PLOT
                         : on_edge ? PLB_ZONE_EDGE
                                   : PLB_ZONE_LABEL,
                         row, series_at (self, row, offset) };
    }
  return (PlbHit){ in_plot ? PLB_ZONE_PLOT : PLB_ZONE_NONE };
}
