/* The small marks of a timeline. Each fits a square of PLB_SHAPE_SIZE logical pixels around the origin. */
#pragma once

#include <cairo.h>

#define PLB_SHAPE_SIZE 16

typedef enum
{
  PLB_SHAPE_SWATCH,
  PLB_SHAPE_FOLDED,
  PLB_SHAPE_UNFOLDED,
  PLB_SHAPE_PIN,
  PLB_SHAPE_INSTANT,
  PLB_SHAPE_BOOKMARK,
  PLB_SHAPE_WARNING,
  PLB_SHAPE_ERROR,
  PLB_SHAPE_HANDLE,
  PLB_N_SHAPES,
} PlbShape;

/* Draws with @cr's source. */
void plb_shape_draw (PlbShape shape, cairo_t *cr, double x, double y);
