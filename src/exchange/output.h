/* A file that appears whole or not at all. It blocks; one thread at a time. Messages name the file. */
#pragma once

#include <gio/gio.h>

typedef struct PlbOutputFile PlbOutputFile;

/* Refuses to replace a capture. A device or a named pipe is written to directly.
 * Returns: (transfer full) (nullable) */
PlbOutputFile *plb_output_file_new (const char *path, GError **error);
/* Unless it was finished, whatever was at the path stays as it was. */
void plb_output_file_free (PlbOutputFile *self);

/* Returns: (transfer none) */
GOutputStream *plb_output_file_get_stream (PlbOutputFile *self);
/* Puts the file in its place. */
gboolean plb_output_file_finish (PlbOutputFile *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbOutputFile, plb_output_file_free)
