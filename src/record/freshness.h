/* Whether what a device has now is what it had during a capture. A build id settles that for most images;
 * this is for the rest. */
#pragma once

#include "capture/images.h"

typedef enum
{
  PLB_FRESH,
  PLB_FRESH_IN_PART, /* a list that has moved on, of which only what cannot have changed may be used */
  PLB_STALE,
} PlbFreshness;

/* A capture's time, by this computer's clock. */
typedef struct
{
  gint64 start_age_ns; /* how long ago it was set going */
  gint64 end_age_ns;
  gboolean has_launched; /* so its processes are no older than it is */
} PlbCaptureAge;

PlbCaptureAge plb_capture_find_age (PlbCapture *capture);
/* Sets @error for PLB_STALE. Ages are compared, and not times, so the two clocks need not agree. */
PlbFreshness plb_freshness_judge (const PlbImage *image, const PlbContentsRecord *contents, PlbCaptureAge age,
                                  GError **error);

/* Returns: (transfer full): what tells this computer from others, and says nothing about it */
char *plb_host_dup_id (void);
