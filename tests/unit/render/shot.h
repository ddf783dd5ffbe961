/* A scene, drawn as the window draws it. Places are logical pixels into the plot, and device rows. */
#pragma once

#include "render/draw.h"
#include "unit/render/scene.h"

#define WHITE 0xffffff
#define BLUE 0x0072b2

typedef struct
{
  cairo_surface_t *image;
  PlbPalette palette;
  int scale;
  /* The first chart's rows. */
  int top;
  int bottom;
} Picture;

void picture_clear (Picture *self);
Picture draw_on (Scene *scene, PlbColor ground, int scale);
PlbColor color_at (const Picture *self, int plot_x, int y);
/* These look within the first chart. */
int count_in_column (const Picture *self, int plot_x, PlbColor color);
int find_in_column (const Picture *self, int plot_x, PlbColor color);
int count_in_columns (const Picture *self, int from_x, int to_x, PlbColor color);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Picture, picture_clear)
