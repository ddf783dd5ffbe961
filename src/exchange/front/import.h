/* Making a capture of another tool's file, which is recognised by its content. docs/exchange.md has the
 * rules. It blocks, so call it from a worker. An error's message gives the cause and the fix, but does not
 * name the file to import. */
#pragma once

#include "analysis/tracks.h"
#include "exchange/builder/builder.h"

#define PLB_NOTE_IMPORT_FILE "import.file" /* its name, without a folder */

typedef struct
{
  gboolean overwrite;       /* else a capture that exists is G_IO_ERROR_EXISTS */
  char decimal_mark;        /* of CSV: '.' or ','; 0 to tell from the file */
  PlbProgressFunc progress; /* (nullable) */
  gpointer user_data;
} PlbImportOptions;

/* @path may also be a folder or an archive with one such file, or with a capture, which is then copied. A
 * failure leaves no new file, and one that was to be overwritten as it was. */
gboolean plb_import_file (const char *path, const char *capture_path, const PlbImportOptions *options,
                          GCancellable *cancellable, GError **error);

/* For whoever opens captures. @out_is_foreign: whether the result must be imported first
 * Returns: (transfer full) (nullable): @path, or for a folder the one capture or trace in it */
char *plb_import_locate (const char *path, gboolean *out_is_foreign, GCancellable *cancellable,
                         GError **error);

/* Returns: (transfer full): the name of the capture for @path, without a folder: "trace.plumb" */
char *plb_import_suggest_name (const char *path);
/* Returns: (transfer none) (nullable): the translated title of the format that @capture was imported from */
const char *plb_import_get_format_title (PlbCapture *capture);
