/* Adds a derived counter to a document's capture, or edits one. Its signals take the counter's id: "saved"
 * comes once the capture has the definition, for the owner to commit; "remove" asks the owner to do that. */
#pragma once

#include <adwaita.h>

#include "app/capture/document.h"

#define PLB_TYPE_DERIVED_DIALOG (plb_derived_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PlbDerivedDialog, plb_derived_dialog, PLB, DERIVED_DIALOG, AdwWindow)

/* @id: (nullable): of the counter to edit. Returns: (transfer none): not yet shown */
PlbDerivedDialog *plb_derived_dialog_new (PlbDocument *document, const char *id);
