/* The programs and libraries in a capture's stacks, each with the symbols that it has or why it has none. */
#pragma once

#include <adwaita.h>

#include "app/capture/document.h"

#define PLB_TYPE_IMAGES_WINDOW (plb_images_window_get_type ())
G_DECLARE_FINAL_TYPE (PlbImagesWindow, plb_images_window, PLB, IMAGES_WINDOW, AdwWindow)

/* Its buttons close it, and use the actions of @view, the capture view. */
void plb_images_window_present (GtkWidget *view, PlbDocument *document);
