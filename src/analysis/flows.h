/* Slices that share a flow id, as a submit does with its work on the GPU. Any thread may call it. */
#pragma once

#include "capture/capture.h"

#define PLB_MAX_LINKS 256

typedef struct
{
  const PlbTrack *track;
  guint lane;
  PlbRange range;
  guint64 number;
} PlbSliceLink;

/* Flows have no index, so it looks among the thousands of slices that were stored around slice @number.
 * Returns: (transfer full) (element-type PlbSliceLink): the others, at most PLB_MAX_LINKS, by start */
GArray *plb_slice_dup_links (PlbCapture *capture, guint64 number);
