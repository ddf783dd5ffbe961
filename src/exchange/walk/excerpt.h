/* A range of a capture as a capture of its own, which begins at the range's start. The original must have a
 * file. These block. */
#pragma once

#include "exchange/formats.h"

/* Leaves @export's stream alone. A failure leaves no new file, and one that was to be overwritten as it was.
 * Without @overwrite, a file that exists is G_IO_ERROR_EXISTS. */
gboolean plb_excerpt_save (const PlbExport *export, const char *path, gboolean overwrite, GError **error);
/* A PlbExportFunc, which goes through a temporary file. */
gboolean plb_excerpt_export (const PlbExport *export, GError **error);
