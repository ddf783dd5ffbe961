/* Asks for a capture's name and location, and takes none that would replace a file.
 * Signal: "chosen" (const char *path). */
#pragma once

#include <adwaita.h>

#define PLB_TYPE_NAME_DIALOG (plb_name_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PlbNameDialog, plb_name_dialog, PLB, NAME_DIALOG, AdwMessageDialog)

GtkWindow *plb_name_dialog_new (GtkWindow *parent, const char *suggested_path);
