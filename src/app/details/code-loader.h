/* Gets a function's code off the GTK thread, from the places that the preferences name, and again when those
 * change. "loaded" comes when it has the code that was last asked for. */
#pragma once

#include "analysis/function-code.h"

#define PLB_TYPE_CODE_LOADER (plb_code_loader_get_type ())
G_DECLARE_FINAL_TYPE (PlbCodeLoader, plb_code_loader, PLB, CODE_LOADER, GObject)

/* Returns: (transfer full) */
PlbCodeLoader *plb_code_loader_new (GSettings *settings);
/* Returns: FALSE if that is what it has, or is getting */
gboolean plb_code_loader_ask (PlbCodeLoader *self, PlbProfile *profile, guint function);
/* Returns: (transfer none) (nullable): valid until the next "loaded" */
PlbFunctionCode *plb_code_loader_get_code (PlbCodeLoader *self);
/* Lets go of the profile and the code. */
void plb_code_loader_release (PlbCodeLoader *self);
/* Ends its work for good. */
void plb_code_loader_stop (PlbCodeLoader *self);
