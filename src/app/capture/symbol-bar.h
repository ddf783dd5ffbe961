/* The bar that offers to get a capture's symbols, shows how that is going, and tells what is still missing.
 * Its buttons use the capture view's actions. */
#pragma once

#include <adwaita.h>

#include "app/capture/document.h"

#define PLB_TYPE_SYMBOL_BAR (plb_symbol_bar_get_type ())
G_DECLARE_FINAL_TYPE (PlbSymbolBar, plb_symbol_bar, PLB, SYMBOL_BAR, AdwBin)

/* Returns: (transfer floating) */
GtkWidget *plb_symbol_bar_new (PlbDocument *document);
