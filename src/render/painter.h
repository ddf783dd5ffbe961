/* Text and rectangles on an image, for the files that draw a timeline. Lengths are in logical pixels. */
#pragma once

#include <pango/pangocairo.h>

#include "render/palette.h"

typedef enum
{
  PLB_FONT_SMALL,
  PLB_FONT_TITLE,
  PLB_FONT_HEADING,
  PLB_N_FONTS,
} PlbFont;

typedef struct
{
  cairo_t *cr;
  const PlbPalette *palette;
  PangoLayout *layouts[PLB_N_FONTS];
} PlbPainter;

/* @context gives the system's font. */
void plb_painter_init (PlbPainter *self, cairo_surface_t *image, PangoContext *context,
                       const PlbPalette *palette);
void plb_painter_clear (PlbPainter *self);
/* Returns: the height of a line in PLB_FONT_SMALL */
int plb_painter_measure_line (PangoContext *context);

void plb_painter_fill (PlbPainter *self, PlbColor color, int x, int y, int width, int height);
void plb_painter_fill_rounded (PlbPainter *self, PlbColor color, int x, int y, int width, int height,
                               double radius);
int plb_painter_measure (PlbPainter *self, PlbFont font, const char *text);
/* Writes one line, centred on the height @middle and ellipsized to @max_width. Returns: its width */
int plb_painter_write (PlbPainter *self, PlbFont font, PlbColor color, int x, int middle, int max_width,
                       const char *text);
/* Writes small text that ends at @right. Returns: where it begins */
int plb_painter_write_before (PlbPainter *self, PlbColor color, int right, int middle, const char *text);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbPainter, plb_painter_clear)
