/* One frame of a timeline, for the files that each draw a part of it. Lengths are in logical pixels, but a
 * column is one device pixel wide and counts from the plot's left edge. */
#pragma once

#include "render/painter.h"
#include "render/timeline-private.h"
#include "render/trace.h"

#define PLB_LABEL_MARGIN 12
#define PLB_TEXT_GAP 5
#define PLB_N_SCRATCH_ROWS 6

/* What lasts from one frame to the next. None of it is a picture of data. */
struct PlbDrawCache
{
  PlbPainter painter;
  GPtrArray *traces; /* PlbTrace */
  GArray *runs;      /* lanes.c's */
  GString *names;
  int n_columns;
  PlbSketch *sketch;
  int *scratch;
  PlbFrameSum *frame_sums;
  gboolean is_unfinished; /* the frames are still being read */
  GArray *links;          /* links.c's; nullable */
  guint64 linked_number;
  guint linked_revision;
  PlbRange last_range;
  cairo_rectangle_int_t tags; /* around those of the row in hand */
};

typedef struct
{
  PlbTimeline *timeline;
  const PlbLayout *layout;
  const PlbPalette *palette;
  PlbPainter *painter;
  PlbDrawCache *cache;
  PlbRange range;
  PlbRange measured; /* the same, with the capture's last instant if the view ends there */
  PlbTicks ticks;
  PlbReading reading;
  gboolean is_moving;
  int scale;
  int left; /* of the plot */
  int width;
  int n_columns;
  double columns_per_ns;
  int *rows[PLB_N_SCRATCH_ROWS]; /* scratch, of n_columns each */
  guint first_traced;            /* the series of the chart in hand that trace 0 is of */
  guint n_traced;
} PlbDrawing;

void plb_drawing_set_range (PlbDrawing *self, PlbRange range);

/* Returns: the column that holds @time_ns; one far outside is brought near enough for sums */
static inline int
plb_drawing_get_column (const PlbDrawing *self, gint64 time_ns)
{
  double column = ((double) time_ns - (double) self->range.start_ns) * self->columns_per_ns + 1e-7;

  return (int) (CLAMP (column, -self->n_columns, 2 * self->n_columns) + self->n_columns) - self->n_columns;
}

/* The same in logical pixels from the timeline's left edge. */
int plb_drawing_get_x (const PlbDrawing *self, gint64 time_ns);
PlbTrace *plb_drawing_get_trace (const PlbDrawing *self, guint index);
/* Fills trace @index. */
const PlbTrace *plb_drawing_trace (const PlbDrawing *self, guint index, const PlbTrack *track);
PlbColor plb_drawing_get_hatch_color (const PlbDrawing *self);
/* Hatches the columns that are @missing, however few, between two heights. */
void plb_drawing_hatch (const PlbDrawing *self, const guint8 *missing, PlbColor color, int top, int height);
/* Small text on a patch of the ground, so that the grid does not cross it. Returns: where it ends */
int plb_drawing_write_tag (const PlbDrawing *self, int x, int middle, const char *text);
/* Says so, if @chart shows only the busiest of its threads. */
void plb_drawing_write_left_out (const PlbDrawing *self, const PlbChart *chart, int x, int middle);
void plb_drawing_draw_grid (const PlbDrawing *self, int top, int height);

void plb_draw_overview (const PlbDrawing *drawing);
void plb_draw_ruler (const PlbDrawing *drawing);
/* It leaves the traces of the series that show, for the label. */
void plb_draw_counters (PlbDrawing *drawing, const PlbRow *row, int top);
/* A chart's first series or lane, without a scale, for a folded group and the overview. */
void plb_draw_sparkline (const PlbDrawing *drawing, const PlbChart *chart, int top, int height);
/* These leave traces too, whose means are the percentage of the time spent running. */
void plb_draw_activity (PlbDrawing *drawing, const PlbRow *row, int top);
void plb_draw_activity_lane (const PlbDrawing *drawing, const PlbChartSeries *series, guint trace_index,
                             int top, int height);
/* The mean load of a chart of cores, in one lane. */
void plb_draw_load (const PlbDrawing *drawing, const PlbChart *chart, int top, int height);
void plb_draw_lanes (const PlbDrawing *drawing, const PlbRow *row, int top);
void plb_draw_lane (const PlbDrawing *drawing, const PlbTrack *track, guint lane, int top, int height);
void plb_draw_frames (const PlbDrawing *drawing, const PlbRow *row, int top);
void plb_draw_frames_sparkline (const PlbDrawing *drawing, const PlbChart *chart, int top, int height);
/* Over all the rows. */
void plb_draw_links (const PlbDrawing *drawing);
void plb_draw_label (const PlbDrawing *drawing, const PlbRow *row, int top);

static inline PlbHaste
plb_drawing_get_haste (const PlbDrawing *self)
{
  return self->is_moving ? PLB_HURRIED : PLB_SHARP;
}
