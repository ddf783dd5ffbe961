/* One capture in the sidebar, with its menu. */
#pragma once

#include <gtk/gtk.h>

#include "app/library/library.h"

#define PLB_TYPE_SIDEBAR_ROW (plb_sidebar_row_get_type ())
G_DECLARE_FINAL_TYPE (PlbSidebarRow, plb_sidebar_row, PLB, SIDEBAR_ROW, GtkListBoxRow)

/* Returns: (transfer floating) */
GtkWidget *plb_sidebar_row_new (PlbEntry *entry, PlbLibrary *library);
/* Returns: (transfer none) */
PlbEntry *plb_sidebar_row_get_entry (PlbSidebarRow *self);
