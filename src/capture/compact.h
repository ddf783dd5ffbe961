/* Rewriting a finished capture with its samples merged into large blocks, and its stack copies unwound. */
#pragma once

#include "capture/reader.h"
#include "format/copies.h"

/* Appends @copy's own frames to @frames (guint64), as a PlbStack has them, from the program counter on.
 * @owner and @time_ns are for plb_capture_resolve_frame().
 * Returns: FALSE if it stopped for lack of an image. The copy is then kept, with the frames so far. */
typedef gboolean (*PlbUnwindFunc) (const PlbStackCopy *copy, guint64 owner, gint64 time_ns, GArray *frames,
                                   gpointer user_data);

/* Blocks briefly. Returns: whether it has loose samples or stack copies, and no damage */
gboolean plb_capture_can_compact (PlbCapture *self);

/* Writes a new file and renames it over @path, which @self must have been opened from. @self goes on reading
 * the old one: open the path again. Its edits are carried over, and later ones save into the new file.
 * Blocks. On failure, or once cancelled, the file is as it was. Both callbacks get @user_data; @progress is
 * nullable. */
gboolean plb_capture_compact (PlbCapture *self, const char *path, PlbUnwindFunc unwind,
                              PlbProgressFunc progress, gpointer user_data, GCancellable *cancellable,
                              GError **error);
