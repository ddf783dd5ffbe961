/* The label column: titles, legends and their values. */
#pragma once

#include "render/painter.h"
#include "render/timeline.h"

#define PLB_LABEL_MARGIN 12

void plb_label_draw_group (PlbPainter *painter, const PlbTimeline *timeline, const PlbRow *row);
void plb_label_draw_chart (PlbPainter *painter, const PlbTimeline *timeline, const PlbRow *row);
/* Returns: (transfer full) (nullable): plain text for what @hit is on, since labels may be ellipsized */
char *plb_label_dup_tooltip (const PlbHit *hit);
