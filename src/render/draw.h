#pragma once

#include "render/painter.h"
#include "render/timeline.h"

/* Draws the overview, the ruler, the labels and the charts over all of @surface. An image must be RGB24 or
 * ARGB32, and as large as the layout times the image's device scale, which is a whole number.
 *
 * While the view moves, legends are taken from the pixel columns, which can take in a little from beyond the
 * edges, and charts are PLB_HURRIED. Returns: FALSE for such a frame, and while the capture's frames are
 * being read. Draw again once the view rests, and all is exact */
gboolean plb_timeline_draw (PlbTimeline *timeline, cairo_surface_t *surface, PangoContext *context,
                            const PlbPalette *palette);
