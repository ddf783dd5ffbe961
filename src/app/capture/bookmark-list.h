/* A document's bookmarks, in a popover. "jump" (const PlbBookmark *) comes when one is chosen. Renaming and
 * removing use the "capture" actions of the capture view around it. */
#pragma once

#include <gtk/gtk.h>

#include "app/capture/document.h"

#define PLB_TYPE_BOOKMARK_LIST (plb_bookmark_list_get_type ())
G_DECLARE_FINAL_TYPE (PlbBookmarkList, plb_bookmark_list, PLB, BOOKMARK_LIST, GtkPopover)

/* Returns: (transfer floating) */
PlbBookmarkList *plb_bookmark_list_new (PlbDocument *document);
