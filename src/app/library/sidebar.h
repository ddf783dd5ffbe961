/* The Captures sidebar. "file-activated" (GFile *) asks for one to be opened. */
#pragma once

#include <gtk/gtk.h>

#include "app/library/library.h"

#define PLB_TYPE_SIDEBAR (plb_sidebar_get_type ())
G_DECLARE_FINAL_TYPE (PlbSidebar, plb_sidebar, PLB, SIDEBAR, GtkBox)

/* Returns: (transfer none) */
PlbLibrary *plb_sidebar_get_library (PlbSidebar *self);
/* Marks the capture that is in view. @file may be NULL. */
void plb_sidebar_set_current (PlbSidebar *self, GFile *file);
void plb_sidebar_focus_search (PlbSidebar *self);
