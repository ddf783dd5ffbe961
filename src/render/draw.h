#pragma once

#include "render/painter.h"
#include "render/timeline.h"

/* Draws the ruler, the labels and the charts over all of @image: RGB24 or ARGB32, as large as the layout
 * times the image's device scale, which is a whole number. */
void plb_timeline_draw (PlbTimeline *timeline, cairo_surface_t *image, PangoContext *context,
                        const PlbPalette *palette);
