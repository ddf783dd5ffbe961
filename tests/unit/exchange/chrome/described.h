/* A capture's events as text, to compare. Times count from @range's start, or the capture's. */
#pragma once

#include "../imported.h"

#define EVERYTHING ((PlbRange){ G_MININT64, G_MAXINT64 })

/* Returns: (transfer full): a line for each: "TID@TIME*WEIGHT outer;inner", and with @is_detailed all else */
char *describe_samples (PlbCapture *capture, PlbRange range, gboolean is_detailed);
/* Returns: (transfer full): the track's slices, as "name#flow#flow", joined by spaces */
char *describe_flows (const Imported *imported, const char *track);
/* Returns: (transfer full): the tracks, slices, samples, log lines and bookmarks */
char *describe_events (PlbCapture *capture, PlbRange range);
