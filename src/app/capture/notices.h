/* The bars above the charts: how a capture ended, when that was badly; that edits could not be saved; and a
 * remark of the owner's. */
#pragma once

#include <gtk/gtk.h>

#include "app/capture/document.h"

#define PLB_TYPE_NOTICES (plb_notices_get_type ())
G_DECLARE_FINAL_TYPE (PlbNotices, plb_notices, PLB, NOTICES, GtkBox)

/* Call at first, and on each "changed" of @document, which must be live or ready. */
void plb_notices_update (PlbNotices *self, PlbDocument *document);
/* @text: (nullable): takes the place of the last remark */
void plb_notices_set_remark (PlbNotices *self, const char *text);
