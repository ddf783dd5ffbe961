/* The part of `symbols` that `record` and `import` share. */
#pragma once

#include "record/download.h"

/* Gives the capture at @path its symbols, showing the progress on stderr.
 * @paths and @downloader are nullable. */
gboolean plb_cli_add_symbols (const char *path, GStrv paths, PlbDownloader *downloader,
                              GCancellable *cancellable, GError **error);

/* The same from this computer alone, if the capture is an import with stack samples. */
gboolean plb_cli_name_import (const char *path, GStrv paths, GCancellable *cancellable, GError **error);

/* Prints to stderr what is wrong with the images of the capture at @path: a few of each kind. */
void plb_cli_tell_image_warnings (const char *path);
