/* Where each group and chart goes, and what lies under a point. Lengths are in logical pixels. */
#pragma once

#include "capture/edits.h"
#include "render/arrangement.h"

#define PLB_OVERVIEW_HEIGHT 36
#define PLB_RULER_HEIGHT 28
#define PLB_HEADER_HEIGHT (PLB_OVERVIEW_HEIGHT + PLB_RULER_HEIGHT)
#define PLB_GROUP_HEIGHT 28
#define PLB_CHART_HEIGHT 64
#define PLB_CHART_MIN_HEIGHT 32
#define PLB_CHART_MAX_HEIGHT 320
#define PLB_SLICE_LANE_HEIGHT 20
#define PLB_HEAT_LANE_HEIGHT 12
#define PLB_LABEL_WIDTH 240
/* Above a chart's title, and below its legend. */
#define PLB_ROW_PADDING 4

typedef struct
{
  const char *key; /* of no other row, and the same each time the rows are made: keep this, not the row */
  const char *title;
  gboolean is_group;
  /* A group; a total that has parts; a chart with many threads, or with several lanes of slices. */
  gboolean can_fold;
  gboolean folded; /* a group then shows a sparkline instead of its charts */
  gboolean pinned;
  gboolean sticks;       /* it is pinned, and not one too many to leave room for the rest */
  gboolean is_part;      /* it lies under its total, and moves with that */
  const PlbChart *chart; /* of a group: its first */
  int y;                 /* from the top of the rows that stick, or of the others */
  int height;
} PlbRow;

typedef enum
{
  PLB_ZONE_NONE,
  PLB_ZONE_OVERVIEW,        /* outside its window */
  PLB_ZONE_OVERVIEW_WINDOW, /* which stands for what is in view */
  PLB_ZONE_OVERVIEW_START,  /* the window's edges */
  PLB_ZONE_OVERVIEW_END,
  PLB_ZONE_RULER,
  PLB_ZONE_BOOKMARK,        /* on the ruler */
  PLB_ZONE_SELECTION_START, /* the handles, from the ruler down */
  PLB_ZONE_SELECTION_END,
  PLB_ZONE_LABEL,
  PLB_ZONE_ARROW, /* a click folds or unfolds the row: a chart's arrow, or all of a group's label */
  PLB_ZONE_EDGE,  /* the bottom of a chart's label: it drags the height */
  PLB_ZONE_PLOT,
} PlbZone;

typedef struct
{
  PlbZone zone;
  const PlbRow *row;            /* nullable */
  const PlbChartSeries *series; /* nullable: the legend line or heat-map lane at that height */
  PlbBookmark bookmark;         /* in PLB_ZONE_BOOKMARK; its name lives as long as the row would */
} PlbHit;

/* Change the first four fields freely, then call plb_layout_arrange(). */
typedef struct
{
  int width;
  int height;
  int line_height; /* of the legend's text */
  int scroll;

  GArray *rows;       /* PlbRow: the pinned ones first */
  int pinned_height;  /* of the rows that stick */
  int content_height; /* of the rows that scroll */

  /*< private >*/
  GPtrArray *charts; /* all, in the arrangement's order */
  PlbArrangement arrangement;
  char *filter; /* case-folded */
} PlbLayout;

void plb_layout_init (PlbLayout *self);
void plb_layout_clear (PlbLayout *self);

/* These three replace the rows, and so end the life of any PlbRow or PlbHit. */
void plb_layout_arrange (PlbLayout *self);
/* Follows a change of the arrangement or the filter. */
void plb_layout_rebuild (PlbLayout *self);
void plb_layout_take_charts (PlbLayout *self, GPtrArray *charts);

/* These return (nullable). */
const PlbRow *plb_layout_get_row (const PlbLayout *self, int index);
const PlbRow *plb_layout_lookup (const PlbLayout *self, const char *key);
/* It finds charts that have no row, too. */
const PlbChart *plb_layout_find_chart (const PlbLayout *self, const char *key);

/* Whether @chart's group is folded unless the user has said otherwise. What a filter finds is not. */
gboolean plb_layout_folds_group_at_first (const PlbLayout *self, const PlbChart *chart);

/* Brings @height pixels, from @offset below @row's top, into view. */
void plb_layout_scroll_to_part (PlbLayout *self, const PlbRow *row, int offset, int height);
void plb_layout_scroll_to_row (PlbLayout *self, const PlbRow *row);

/* Returns: the height in which rows scroll: a scrollbar's page, where content_height is its length */
int plb_layout_get_page_height (const PlbLayout *self);
int plb_layout_get_label_width (const PlbLayout *self);
int plb_layout_get_plot_width (const PlbLayout *self);
/* Returns: where on the screen @row's top is */
int plb_layout_get_row_top (const PlbLayout *self, const PlbRow *row);
/* Returns: how many lanes of slices or log lines @row shows */
guint plb_row_count_lanes (const PlbRow *row);
/* Returns: how far below @row's top legend line or lane @index begins */
int plb_layout_get_series_offset (const PlbLayout *self, const PlbRow *row, guint index);
/* Returns: the legend line or lane at the height @y on the screen, or -1 */
int plb_layout_find_series (const PlbLayout *self, const PlbRow *row, double y);
/* Knows rows alone: use plb_timeline_hit(). */
PlbHit plb_layout_hit (const PlbLayout *self, double x, double y);
