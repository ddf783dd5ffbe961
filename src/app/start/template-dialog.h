/* Asks for a name, and saves counters under it among the user's templates.
 * Signal: "saved" (const char *title). */
#pragma once

#include <adwaita.h>

#include "catalog/sampling.h"

#define PLB_TYPE_TEMPLATE_DIALOG (plb_template_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PlbTemplateDialog, plb_template_dialog, PLB, TEMPLATE_DIALOG, AdwMessageDialog)

/* Copies @counters and @sampling, and keeps a reference to @derived. */
GtkWindow *plb_template_dialog_new (GtkWindow *parent, const char *const *counters, GPtrArray *derived,
                                    const PlbSampling *sampling);
