/* The order of a timeline's groups, and which of them start open. A system trace has a group for each of
 * hundreds of processes, of which few matter. */
#pragma once

#include "render/charts.h"

/* Sets each chart's places, and what starts folded. @charts are in the capture's own order, with their group
 * keys. */
void plb_charts_rank (GPtrArray *charts, PlbCapture *capture);
