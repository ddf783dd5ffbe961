/* Opening a capture file. It is never written to. */
#pragma once

#include "capture/capture.h"

typedef enum
{
  PLB_OPEN_ALL,
  /* Notes, tracks, warnings, duration and completeness, but no data: quick, for lists of captures. */
  PLB_OPEN_OUTLINE,
} PlbOpenMode;

/* Called now and then on the opening thread, with a fraction from 0 to 1. */
typedef void (*PlbProgressFunc) (double fraction, gpointer user_data);

/* Blocks: call from a worker. A cut-off or damaged file opens with what it still holds, incomplete and with
 * a warning. An error's message does not repeat the path: "It is not a Plumbline capture."
 * Returns: (transfer full) (nullable) */
PlbCapture *plb_capture_open (const char *path, PlbOpenMode mode, PlbProgressFunc progress,
                              gpointer user_data, GCancellable *cancellable, GError **error);
