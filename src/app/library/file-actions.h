/* What can be done to a capture's file. Each returns at once, and reports near @widget. */
#pragma once

#include <gtk/gtk.h>

#include "app/library/library.h"

/* Asks for the new name. It never replaces another file. */
void plb_file_rename (GtkWidget *widget, PlbLibrary *library, GFile *file);
/* Where there is no trash, offers to delete it for good. */
void plb_file_trash (GtkWidget *widget, PlbLibrary *library, GFile *file);
/* Shows it in the file manager. */
void plb_file_reveal (GtkWidget *widget, GFile *file);
