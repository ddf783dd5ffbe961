/* Opening a capture file. It is never written to. */
#pragma once

#include "capture/capture.h"

typedef enum
{
  /* Checks every byte, so that the capture's completeness is known. */
  PLB_OPEN_ALL,
  /* Notes, tracks, warnings, duration and completeness, but no data: quick, for lists of captures. */
  PLB_OPEN_OUTLINE,
  /* Trusts the file's index, and so takes the same time at any size; without one it is PLB_OPEN_ALL. Damage
   * comes to light only when that part is read, as a gap and a warning, or by plb_capture_verify(). */
  PLB_OPEN_QUICK,
} PlbOpenMode;

/* Called now and then on the opening thread, with a fraction from 0 to 1. */
typedef void (*PlbProgressFunc) (double fraction, gpointer user_data);

/* Blocks: call from a worker. A cut-off or damaged file opens with what it still holds, incomplete and with
 * a warning. An error's message does not repeat the path: "It is not a Plumbline capture."
 * Returns: (transfer full) (nullable) */
PlbCapture *plb_capture_open (const char *path, PlbOpenMode mode, PlbProgressFunc progress,
                              gpointer user_data, GCancellable *cancellable, GError **error);

/* Whether reading has met damage that the index did not know of. PLB_OPEN_ALL then recovers more. */
gboolean plb_capture_needs_rereading (PlbCapture *self);
/* Checks every byte that PLB_OPEN_QUICK skipped, for plb_capture_needs_rereading(). Blocks. */
void plb_capture_verify (PlbCapture *self, GCancellable *cancellable);
