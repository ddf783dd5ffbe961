/* Whole reads and writes at an offset. Files are read, not mapped: a mapping turns a failing disk, or a file
 * cut while open, into a crash. */
#pragma once

#include <glib.h>

/* Returns: the bytes read, fewer than @size only at the file's end; or -1, with errno set */
gssize plb_read_at (int fd, gpointer data, gsize size, guint64 offset);
/* Returns: FALSE, with errno set, unless all was written */
gboolean plb_write_at (int fd, gconstpointer data, gsize size, guint64 offset);
/* Returns: (transfer full): a new file without a name in $TMPDIR, /var/tmp or /tmp; or -1, with errno set */
int plb_open_scratch_file (void);
