/* The bars that tell how a capture ended, when that was badly. */
#pragma once

#include <gtk/gtk.h>

#include "app/capture/document.h"

/* Adds none, one or two to the top of @box. @document must be ready. */
void plb_notices_prepend (GtkBox *box, PlbDocument *document);
