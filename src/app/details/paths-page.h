/* The call tree as rows that open, top-down or bottom-up. It is a PlbProfilePage. */
#pragma once

#include <gtk/gtk.h>

/* Returns: (transfer floating) */
GtkWidget *plb_paths_page_new (void);
