/* The captures that were saved or opened, in whatever folder. The list of them is kept in the user's data
 * folder; the files are read on a worker, one at a time. Use it on the GTK thread.
 *
 * "moved" (GFile *from, GFile *to) comes when a capture is renamed, or deleted: then @to is NULL. */
#pragma once

#include "app/library/entry.h"

#define PLB_TYPE_LIBRARY (plb_library_get_type ())
G_DECLARE_FINAL_TYPE (PlbLibrary, plb_library, PLB, LIBRARY, GObject)

/* Returns: (transfer full) */
PlbLibrary *plb_library_new (void);
/* Returns: (transfer none) (element-type PlbEntry): newest first; a file joins once it has been read */
GListModel *plb_library_get_entries (PlbLibrary *self);
/* Whether it knows no file at all, read or not. */
gboolean plb_library_is_empty (PlbLibrary *self);

/* Adds @file, or reads it again. */
void plb_library_add (PlbLibrary *self, GFile *file, gboolean recording);
/* Stops listing @file, which stays where it is. */
void plb_library_forget (PlbLibrary *self, GFile *file);
/* Takes note that @from has become @to, or with NULL that it is gone. */
void plb_library_move (PlbLibrary *self, GFile *from, GFile *to);
/* Looks for files that others have changed or removed. */
void plb_library_refresh (PlbLibrary *self);
