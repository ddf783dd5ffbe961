/* What a capture changes on an Android device, through its journal. Every call blocks. */
#pragma once

#include "device/journal.h"

gboolean plb_android_keep_awake (PlbJournal *journal, GCancellable *cancellable, GError **error);

/* Android keeps perf events to root until the property security.perf_harden is 0, which adb may set.
 * Returns: FALSE if there is no such lock, or it does not move */
gboolean plb_android_unlock_perf (PlbDevice *device, PlbJournal *journal, GCancellable *cancellable);
/* For simpleperf, which lifts that lock and raises its limits by itself, and leaves them so. */
gboolean plb_android_note_perf_limits (PlbJournal *journal, GCancellable *cancellable, GError **error);
