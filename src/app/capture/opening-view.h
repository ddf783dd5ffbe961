/* A file while it opens, or why it did not. */
#pragma once

#include <adwaita.h>

#include "app/capture/document.h"

#define PLB_TYPE_OPENING_VIEW (plb_opening_view_get_type ())
G_DECLARE_FINAL_TYPE (PlbOpeningView, plb_opening_view, PLB, OPENING_VIEW, AdwBin)

/* Returns: (transfer floating) */
GtkWidget *plb_opening_view_new (PlbDocument *document);
