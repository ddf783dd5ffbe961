/* Showing a file chooser. */
#pragma once

#include <gtk/gtk.h>

/* Use this in place of gtk_native_dialog_show(). */
void plb_chooser_show (GtkFileChooserNative *chooser);
