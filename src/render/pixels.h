/* Writing straight into an RGB24 or ARGB32 image, four pixels at a time: some forty times quicker than asking
 * Cairo for as many rectangles. Lengths are in device pixels, and everything is clipped. */
#pragma once

#include "render/palette.h"
#include "render/text.h"

#define PLB_HATCH_PITCH 6

typedef struct
{
  guint32 *data;
  int stride; /* in pixels */
  int width;
  int top; /* the rows that may be written, half-open */
  int bottom;
} PlbPixels;

/* A shape that has one stretch of rows, half-open, in each of its columns. */
typedef struct
{
  int x;
  int n_columns;
  const int *tops;
  const int *bottoms; /* at or above the top in an empty column */
} PlbBand;

/* Columns that stand on one row, each in a colour of its own. */
typedef struct
{
  int x;
  int n_columns;
  const int *tops; /* at the bottom in an empty column */
  int bottom;
  const PlbColor *colors;
} PlbBars;

void plb_pixels_fill (const PlbPixels *self, PlbColor color, int percent, int x, int y, int width,
                      int height);
void plb_pixels_fill_band (const PlbPixels *self, PlbColor color, int percent, const PlbBand *band);
void plb_pixels_fill_bars (const PlbPixels *self, const PlbBars *bars);
void plb_pixels_hatch (const PlbPixels *self, PlbColor color, int scale, int x, int y, int width, int height);
/* Leaves out what lies @max_width or more to the right of @x. */
void plb_pixels_stamp (const PlbPixels *self, PlbColor color, const PlbMask *mask, int x, int y,
                       int max_width);
