/* Other tools' files open by becoming a capture in the user's data folder. There it keeps its edits, and is
 * found again when the same file is opened, from whatever folder. */
#pragma once

#include "capture/reader.h"

/* Blocks. @out_is_new: whether it was imported just now
 * Returns: (transfer full) (nullable): the path of the capture to open for @path, which may be @path */
char *plb_imports_resolve (const char *path, gboolean *out_is_new, PlbProgressFunc progress,
                           gpointer user_data, GCancellable *cancellable, GError **error);

typedef struct
{
  GFile *file;
  guint64 size;
  gboolean is_edited; /* it has something of the user's, which importing again would not bring back */
} PlbKeptImport;

/* Returns: (transfer full): where they are kept */
char *plb_imports_dup_folder (void);
/* Blocks. Returns: (transfer full) (element-type PlbKeptImport): largest first */
GPtrArray *plb_imports_list (void);
/* For good, since the trash would not free the space. Blocks. */
gboolean plb_imports_delete (GFile *file, GError **error);
