/* The functions, and beside them the callers and callees of the chosen one. It is a PlbProfilePage. */
#pragma once

#include <gtk/gtk.h>

/* Returns: (transfer floating) */
GtkWidget *plb_functions_page_new (void);
