/* A capture's warnings, each with its cause and its fix. */
#pragma once

#include <gtk/gtk.h>

#include "capture/capture.h"

/* Makes @list hold a row for each of @capture's warnings; cheap when it already does. @capture may be NULL.
 * Returns: how many there are */
guint plb_warning_list_fill (GtkListBox *list, PlbCapture *capture);
