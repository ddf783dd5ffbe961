/* A recording's set-up: its steps as they are done, or the one that failed. */
#pragma once

#include <adwaita.h>

#include "app/capture/document.h"

#define PLB_TYPE_SETUP_VIEW (plb_setup_view_get_type ())
G_DECLARE_FINAL_TYPE (PlbSetupView, plb_setup_view, PLB, SETUP_VIEW, AdwBin)

/* @document must have a recorder. Returns: (transfer floating) */
GtkWidget *plb_setup_view_new (PlbDocument *document);
