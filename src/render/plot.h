/* Chart bodies, written straight into an image as one column of pixels for each PlbStats. That is some forty
 * times quicker than asking Cairo for as many rectangles. Lengths are in device pixels. */
#pragma once

#include "render/axes.h"
#include "render/palette.h"

/* A rectangle of an RGB24 or ARGB32 image. It may reach above or below the rows that may be written. */
typedef struct
{
  guint32 *pixels; /* the image's row 0, at the rectangle's left edge */
  int stride;      /* in pixels */
  int width;
  int top;
  int height;
  int clip_top;
  int clip_bottom;
} PlbPlot;

/* Whether anything is known there. Columns for which this is false stay blank. */
gboolean plb_stats_are_known (const PlbStats *stats);

/* Each takes @self->width columns. */
void plb_plot_envelope (const PlbPlot *self, const PlbStats *columns, const PlbAxis *axis, PlbColor color);
void plb_plot_line (const PlbPlot *self, const PlbStats *columns, const PlbAxis *axis, PlbColor color,
                    int thickness);
void plb_plot_heat (const PlbPlot *self, const PlbStats *columns, const PlbAxis *axis);

/* Marks columns @from to @to, half-open, as lost. @scale is the device pixels in a logical one. */
void plb_plot_hatch (const PlbPlot *self, int from, int to, PlbColor color, int scale);
