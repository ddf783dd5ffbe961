/* Giving a finished capture its symbols. */
#pragma once

#include "symbols/locator.h"

/* Called now and then on the working thread. @step is translated: "Downloading libc.so". */
typedef void (*PlbSymbolizeProgress) (const char *step, double fraction, gpointer user_data);

/* Unwinds the stack copies of the capture at @path, compacts it, and stores the symbols of each image that it
 * can find, unless it has fuller ones. The file may be replaced, so open it again afterwards. An image that
 * is missing is no error: plb_capture_dup_image_states() says why. Blocks. On failure nothing is lost. */
gboolean plb_symbolize (const char *path, const PlbSearch *search, PlbSymbolizeProgress progress,
                        gpointer user_data, GCancellable *cancellable, GError **error);
