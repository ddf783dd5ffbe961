/* Appending chunks to a capture file. Each reaches the kernel before its call returns, so killing the process
 * loses nothing. One thread at a time. */
#pragma once

#include <gio/gio.h>

#include "format/chunk.h"

typedef struct PlbWriter PlbWriter;

/* Makes and locks the file. One that exists is G_IO_ERROR_EXISTS, unless @overwrite; even then it stays as it
 * is until plb_writer_keep(). Returns: (transfer full) (nullable) */
PlbWriter *plb_writer_new (const char *path, gboolean overwrite, GError **error);
/* Unless it was kept, the file is removed. */
void plb_writer_free (PlbWriter *self);

/* Compresses @chunk when that makes it smaller. After one failure, every call fails alike. */
gboolean plb_writer_add (PlbWriter *self, const PlbChunk *chunk, GError **error);
/* The same for chunks that are already framed. */
gboolean plb_writer_add_bytes (PlbWriter *self, const PlbBuffer *bytes, GError **error);
/* Returns: (transfer full): a descriptor to read the file back; -1 for a pipe or a device */
int plb_writer_dup_fd (PlbWriter *self);
/* Makes the file last, in place of any that it overwrites. It may be open or closed. */
gboolean plb_writer_keep (PlbWriter *self, GError **error);
/* Closes the file, which is when some file systems first report a failed write. A file that was moved or
 * deleted meanwhile is written again under its name. */
gboolean plb_writer_close (PlbWriter *self, GError **error);

guint64 plb_writer_get_size (PlbWriter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbWriter, plb_writer_free)
