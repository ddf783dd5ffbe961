/* Between the text of the Start view's fields and the values that a capture needs. Errors are sentences to
 * show beneath the field. Every result is (transfer full). */
#pragma once

#include <glib.h>

#define PLB_CAPTURE_SUFFIX ".plumb"
/* Half-typed text is often wrong, so a field complains only after this long a pause. */
#define PLB_FIELD_PAUSE_MS 700

/* Splits as a shell would, with no expansion; each word must be NAME=VALUE. Returns: (nullable) */
GStrv plb_field_split_environment (const char *text, GError **error);

/* Adds the suffix, unless it is there. */
char *plb_field_capture_file_name (const char *stem);
/* Fails with G_IO_ERROR_PERMISSION_DENIED when the folder is at fault, not the name.
 * Returns: (nullable): the path of a capture called @name in @folder, if such a file can be made there */
char *plb_field_capture_path (const char *folder, const char *name, GError **error);

/* Whether every word of @query occurs in one of @texts (NULL-terminated), whatever its case. */
gboolean plb_field_search_matches (const char *query, const char *const *texts);
