/* Lays its two children side by side, or one above the other when narrow. The second is a GtkScrolledWindow:
 * it scrolls by itself beside the first, and takes its full height beneath it. */
#pragma once

#include <gtk/gtk.h>

#define PLB_TYPE_COLUMNS (plb_columns_get_type ())
G_DECLARE_FINAL_TYPE (PlbColumns, plb_columns, PLB, COLUMNS, GtkWidget)
