/* Where each group and chart goes, and what lies under a point. Lengths are in logical pixels. */
#pragma once

#include "render/charts.h"

#define PLB_RULER_HEIGHT 28
#define PLB_GROUP_HEIGHT 28
#define PLB_CHART_HEIGHT 64
#define PLB_CHART_MIN_HEIGHT 32
#define PLB_CHART_MAX_HEIGHT 320
#define PLB_LABEL_WIDTH 240
/* Above a chart's title, and below its legend. */
#define PLB_ROW_PADDING 4

typedef struct
{
  gboolean is_group;
  gboolean folded;       /* a group that shows a sparkline instead of its charts */
  const PlbChart *chart; /* of a group: its first */
  int y;                 /* from the first row's top */
  int height;
} PlbRow;

typedef enum
{
  PLB_ZONE_NONE,
  PLB_ZONE_RULER,
  PLB_ZONE_LABEL,
  PLB_ZONE_EDGE, /* the bottom of a chart's label: it drags the height */
  PLB_ZONE_PLOT,
} PlbZone;

typedef struct
{
  PlbZone zone;
  const PlbRow *row;            /* nullable */
  const PlbChartSeries *series; /* nullable: the legend line or heat-map lane at that height */
} PlbHit;

/* Change the first four fields freely, then call plb_layout_arrange(). */
typedef struct
{
  int width;
  int height;
  int line_height; /* of the legend's text */
  int scroll;

  GArray *rows; /* PlbRow */
  int content_height;
  /*< private >*/
  GPtrArray *charts;
  GHashTable *folded;
  GHashTable *heights;
} PlbLayout;

void plb_layout_init (PlbLayout *self);
void plb_layout_clear (PlbLayout *self);

/* These four replace the rows, and so end the life of any PlbRow or PlbHit. */
void plb_layout_arrange (PlbLayout *self);
void plb_layout_take_charts (PlbLayout *self, GPtrArray *charts);
/* Folds or unfolds the group that @row belongs to. */
void plb_layout_toggle_group (PlbLayout *self, const PlbRow *row);
void plb_layout_resize_chart (PlbLayout *self, const char *key, int height);

/* Returns: (nullable) */
const PlbRow *plb_layout_get_row (const PlbLayout *self, int index);
/* Returns: the row's index, or -1 */
int plb_layout_find_row (const PlbLayout *self, const char *key, gboolean is_group);
/* Returns: (transfer none): a chart's key, or a group's title */
const char *plb_row_get_key (const PlbRow *row);
void plb_layout_scroll_to_row (PlbLayout *self, const PlbRow *row);

int plb_layout_get_label_width (const PlbLayout *self);
int plb_layout_get_plot_width (const PlbLayout *self);
/* Returns: where on the screen @row's top is */
int plb_layout_get_row_top (const PlbLayout *self, const PlbRow *row);
/* Returns: how far below @row's top the legend line or lane of series @index begins */
int plb_layout_get_series_offset (const PlbLayout *self, const PlbRow *row, guint index);
PlbHit plb_layout_hit (const PlbLayout *self, double x, double y);
