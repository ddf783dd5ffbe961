/* Add Device: tries an address on a worker, and remembers it. Signal: "added" (its id). */
#pragma once

#include <adwaita.h>

#define PLB_TYPE_ADD_DIALOG (plb_add_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PlbAddDialog, plb_add_dialog, PLB, ADD_DIALOG, AdwWindow)

/* Returns: (transfer none): not yet shown */
GtkWindow *plb_add_dialog_new (void);
