/* Asks for a capture's name and location, and takes none that would replace a file.
 * Signal: "chosen" (const char *path). */
#pragma once

#include <adwaita.h>

#include "catalog/config.h"

#define PLB_TYPE_NAME_DIALOG (plb_name_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PlbNameDialog, plb_name_dialog, PLB, NAME_DIALOG, AdwMessageDialog)

/* Suggests a free name after @config's target. @last_folder: (nullable): suggested if it still exists */
GtkWindow *plb_name_dialog_new (GtkWindow *parent, const PlbConfig *config, const char *last_folder);
