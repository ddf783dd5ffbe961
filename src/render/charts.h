/* Which charts a capture's tracks make, and in what order. */
#pragma once

#include "analysis/activity.h"
#include "analysis/frames.h"

/* Of threads and processes a chart shows only this many, the busiest, until it is unfolded. */
#define PLB_CHART_MAX_OWNERS 10
/* The key of the group that has the Frame Time chart. */
#define PLB_FRAMES_GROUP_KEY "group:Frames"

typedef struct
{
  const PlbTrack *track;
  char *name;    /* "" for a chart's only series when it needs no name */
  char *process; /* nullable: the name of that of a thread's lane */
  guint color;   /* an index into the palette's series */
  double weight;
  PlbThreadActivity activity; /* of a thread's lane; else all NULL */
} PlbChartSeries;

typedef enum
{
  PLB_STYLE_LINE,
  PLB_STYLE_FILLED,
  PLB_STYLE_STACKED,
  PLB_STYLE_HEAT,
  PLB_N_COUNTER_STYLES,
  PLB_STYLE_SLICES = PLB_N_COUNTER_STYLES,
  PLB_STYLE_LOG,
  PLB_STYLE_ACTIVITY,
  PLB_STYLE_FRAMES,
} PlbStyle;

/* Returns: "line", "filled", "stacked", "heat", "slices", "log", "activity" or "frames": for stored layouts
 * and for actions */
const char *plb_style_get_name (PlbStyle style);
/* Knows the styles of counters alone. */
gboolean plb_style_from_name (const char *name, PlbStyle *out_style);

typedef struct PlbChart PlbChart;

/* One counter's total, or its instances, or the activity of all threads or all cores, or one track of slices
 * or log lines. It borrows from the capture. */
struct PlbChart
{
  char *key; /* the same each time the charts are listed */
  char *group_key;
  char *title;
  const PlbTrack *track; /* the first: it gives the group, the unit and the description */
  GArray *series;        /* PlbChartSeries: those that show; never empty in a row */
  guint n_left_out;      /* as not among the busiest, until it is unfolded */
  PlbStyle style;
  guint n_lanes;     /* of slices or log lines */
  PlbFrames *frames; /* of the Frame Time chart; else NULL */
  PlbChart *total;   /* nullable: the chart whose parts this one shows */
  PlbChart *parts;   /* nullable */

  /*< private >*/
  GArray *all_series;
  gboolean is_of_process; /* its group is a process */
  gboolean is_input;      /* it was recorded only for a derived counter's sake */
  /* Of groups.c: */
  guint place; /* within its group */
  guint group_place;
  gboolean starts_folded; /* though it has no legend */
  gboolean group_starts_folded;
  guint max_owners;

  gboolean has_many; /* owners, so that it can leave some out */
};

/* Charts follow the order in which counters were asked for. None has series before plb_chart_choose().
 * Returns: (transfer full) (element-type PlbChart) */
GPtrArray *plb_charts_list (PlbCapture *capture);

/* Sets the series and the style. @filter, which is case-folded, keeps a chart that it names, and of another
 * the series that it names. @style is -1 for the usual one. */
void plb_chart_choose (PlbChart *self, const char *filter, gboolean all_owners, int style);

/* For a menu: a slice or log chart allows no style, over six series make a heat map, and only several can be
 * stacked. */
gboolean plb_chart_allows_style (const PlbChart *self, PlbStyle style);
gboolean plb_chart_is_counter (const PlbChart *self);
gboolean plb_chart_is_heat_map (const PlbChart *self);
gboolean plb_chart_is_activity (const PlbChart *self);
gboolean plb_chart_counts_samples (const PlbChart *self);
/* Whether it has a legend of series, as counters and activity do, rather than lanes for one track's depths.
 */
gboolean plb_chart_has_legend (const PlbChart *self);
/* Whether each series has a lane, as in a heat map. */
gboolean plb_chart_has_series_lanes (const PlbChart *self);
gboolean plb_chart_starts_folded (const PlbChart *self);
gboolean plb_chart_has_track (const PlbChart *self, const PlbTrack *track);
const PlbChartSeries *plb_chart_get_series (const PlbChart *self, guint index);
/* Returns: the index of @track's series, or -1 if it does not show */
int plb_chart_find_series (const PlbChart *self, const PlbTrack *track);
/* Returns: (transfer none): never empty */
const char *plb_chart_get_group (const PlbChart *self);
