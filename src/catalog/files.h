/* A template's "files": numbers in /sys and /proc. Each becomes a derived counter whose input is the file, so
 * it goes wherever those do. */
#pragma once

#include "catalog/definition.h"

/* Adds those in @object's member "files", if it has one, to @definitions. */
gboolean plb_files_read (GPtrArray *definitions, JsonObject *object, GError **error);
/* Checks an id that names a file. Errors are PLB_CONFIG_ERROR_INVALID. */
gboolean plb_file_counter_check (const char *id, GError **error);
