/* Where a trace's events are. One stray event can make a trace many times longer than the rest. */
#pragma once

#include "capture/capture.h"

/* It reads the summaries of a few hundred tracks at most.
 * Returns: the range that holds nearly all events, if that is a small part of the capture; else an empty one
 */
PlbRange plb_capture_find_busy_range (PlbCapture *capture);
