/* OpenCL source files, as people save them. Errors do not name the file. */
#pragma once

#include <gio/gio.h>

#define PLB_KERNEL_SUFFIX ".cl"
/* What a build log calls source that is in no file. */
#define PLB_KERNEL_NO_FILE "<source>"

/* Blocks. A byte order mark is followed and taken off, and every line ends in LF. Other bytes are left as
 * they are, as a compiler takes them. @out_has_crlf: (optional). Returns: (transfer full) (nullable) */
char *plb_kernel_source_read (const char *path, gboolean *out_has_crlf, GError **error);
/* Whether @source is worth sending to a compiler. */
gboolean plb_kernel_source_check (const char *source, GError **error);
/* An editor, unlike a compiler, needs UTF-8. */
gboolean plb_kernel_source_check_encoding (const char *source, GError **error);
/* Returns: (transfer full): the names of the kernels that @source appears to define, for a label */
GStrv plb_kernel_source_guess_names (const char *source);
