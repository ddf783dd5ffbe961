/* Finding and reading the source files that debug information names. Their names are not to be trusted. */
#pragma once

#include <glib.h>

/* Files that were compiled at or under @from are now at or under @to. With @from empty, @to is a folder in
 * which to look for the end of any path. */
typedef struct
{
  char *from;
  char *to;
} PlbRemap;

/* Returns: (transfer full) (element-type PlbRemap): an empty list */
GArray *plb_remaps_new (void);
void plb_remaps_add (GArray *remaps, const char *from, const char *to);

/* Tries each of @remaps in order, and then @recorded as it is. Blocks.
 * Returns: (transfer full) (nullable): the path of a regular file */
char *plb_source_find (const char *recorded, const GArray *remaps);
/* Adds to @remaps the widest rule by which @recorded is the file @chosen, or is somewhere under the folder
 * @chosen, so that the files around it are found too. Blocks. Returns: FALSE if the folder lacks it */
gboolean plb_source_guess_remap (const char *recorded, const char *chosen, GArray *remaps);

/* Blocks. Returns: (transfer full) (nullable): its lines, as valid UTF-8 with no control character but tabs
 */
GStrv plb_source_read (const char *path, GError **error);
