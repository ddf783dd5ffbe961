/* What the files that draw a timeline draw with. On an image it writes pixels; on any other Cairo surface it
 * makes paths of the same shapes. Lengths are in logical pixels, unless a function says otherwise. */
#pragma once

#include "render/pixels.h"
#include "render/shapes.h"

/* It lasts from frame to frame, for its caches. All zeros is a valid one. */
typedef struct
{
  int scale; /* device pixels in a logical one */

  /*< private >*/
  cairo_t *cr;
  PlbPixels pixels; /* its data is NULL when making paths */
  int height;
  PlbTextCache *text;
  PlbMask shapes[PLB_N_SHAPES];
} PlbPainter;

void plb_painter_clear (PlbPainter *self);
/* @context gives the system's font. */
void plb_painter_begin (PlbPainter *self, cairo_surface_t *surface, int width, int height,
                        PangoContext *context);
void plb_painter_end (PlbPainter *self);
/* From now on it draws only between these heights. */
void plb_painter_clip (PlbPainter *self, int top, int bottom);
/* Whether any of this lies within the clip. */
gboolean plb_painter_sees (const PlbPainter *self, int top, int height);
/* Returns: the height of a line in PLB_FONT_SMALL */
int plb_painter_measure_line (PangoContext *context);

void plb_painter_fill (PlbPainter *self, PlbColor color, int x, int y, int width, int height);
void plb_painter_tint (PlbPainter *self, PlbColor color, int percent, int x, int y, int width, int height);
void plb_painter_outline (PlbPainter *self, PlbColor color, int thickness, int x, int y, int width,
                          int height);
void plb_painter_fill_rounded (PlbPainter *self, PlbColor color, int x, int y, int width, int height,
                               double radius);
void plb_painter_stamp (PlbPainter *self, PlbShape shape, PlbColor color, int x, int y);

/* These take device pixels, and are as in pixels.h. */
void plb_painter_fill_pixels (PlbPainter *self, PlbColor color, int percent, int x, int y, int width,
                              int height);
void plb_painter_fill_band (PlbPainter *self, PlbColor color, int percent, const PlbBand *band);
void plb_painter_fill_bars (PlbPainter *self, const PlbBars *bars);
void plb_painter_hatch (PlbPainter *self, PlbColor color, int x, int y, int width, int height);

int plb_painter_measure (PlbPainter *self, PlbFont font, const char *text);
/* Writes one line, centred on the height @middle and ellipsized to @max_width. Returns: its width */
int plb_painter_write (PlbPainter *self, PlbFont font, PlbColor color, int x, int middle, int max_width,
                       const char *text);
/* Writes small text that ends at @right. Returns: where it begins */
int plb_painter_write_before (PlbPainter *self, PlbColor color, int right, int middle, const char *text);
