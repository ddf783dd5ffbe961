/* The shell: the header bar, the Captures sidebar and the tabs. */
#pragma once

#include <adwaita.h>

#include "app/library/library.h"

#define PLB_TYPE_WINDOW (plb_window_get_type ())
G_DECLARE_FINAL_TYPE (PlbWindow, plb_window, PLB, WINDOW, AdwApplicationWindow)

/* Returns: (transfer none): owned by @application */
PlbWindow *plb_window_new (GtkApplication *application);
/* Opens @file in a new tab, or goes to the tab that has it. */
void plb_window_open (PlbWindow *self, GFile *file);
/* Ends every recording without asking, keeps unsaved source for the next start, and closes. The process
 * lives on until the recordings' files are finished. */
void plb_window_stop_and_close (PlbWindow *self);
gboolean plb_window_has_open (PlbWindow *self, GFile *file);
/* Returns: (transfer none) */
PlbLibrary *plb_window_get_library (PlbWindow *self);
