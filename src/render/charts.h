/* Which charts a capture's tracks make, and in what order. */
#pragma once

#include "capture/capture.h"

/* Of threads and processes a chart keeps only this many, the busiest. */
#define PLB_CHART_MAX_OWNERS 10

typedef struct
{
  const PlbTrack *track;
  char *name;  /* "" for a chart's only series when it needs no name */
  guint color; /* an index into the palette's series */
  double weight;
} PlbChartSeries;

/* One counter's total, or its instances. It borrows from the capture. */
typedef struct
{
  char *key; /* the same each time the charts are listed */
  char *title;
  const PlbTrack *track; /* the first: it gives the group, the unit and the description */
  GArray *series;        /* PlbChartSeries; never empty */
  guint n_left_out;      /* as not among the busiest */
} PlbChart;

/* Charts follow the order in which counters were asked for, and those of one group stay together. @filter
 * keeps the charts that it names, and of the others the series that it names.
 * Returns: (transfer full) (element-type PlbChart) */
GPtrArray *plb_charts_list (PlbCapture *capture, const char *filter);

gboolean plb_chart_is_heat_map (const PlbChart *self);
const PlbChartSeries *plb_chart_get_series (const PlbChart *self, guint index);
/* Returns: (transfer none): never empty */
const char *plb_chart_get_group (const PlbChart *self);
