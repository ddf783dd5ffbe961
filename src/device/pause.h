/* Waiting between two looks at a device. */
#pragma once

#include <gio/gio.h>

/* Blocks for @duration_ms, or with -1 until it is cancelled. Returns: FALSE if it is cancelled */
gboolean plb_pause (int duration_ms, GCancellable *cancellable);
