/* The call tree as a flame graph. It is a PlbProfilePage. */
#pragma once

#include <gtk/gtk.h>

/* Returns: (transfer floating) */
GtkWidget *plb_flame_page_new (void);
