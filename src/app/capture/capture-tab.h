/* The content of one tab: whichever view suits its document's state. */
#pragma once

#include "app/capture/capture-view.h"

#define PLB_TYPE_CAPTURE_TAB (plb_capture_tab_get_type ())
G_DECLARE_FINAL_TYPE (PlbCaptureTab, plb_capture_tab, PLB, CAPTURE_TAB, AdwBin)

/* Appends a tab to @tabs, and keeps its title and marks up to date. Returns: (transfer none) */
AdwTabPage *plb_capture_tab_append (AdwTabView *tabs, PlbDocument *document);

/* Returns: (transfer none) */
PlbDocument *plb_capture_tab_get_document (PlbCaptureTab *self);
/* Returns: (transfer none) (nullable): NULL while there are no charts to show */
PlbCaptureView *plb_capture_tab_get_view (PlbCaptureTab *self);
