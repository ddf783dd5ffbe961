/* Select Counters. Signals: "chosen" (PlbCounterSet *) on Save, and "template-saved" when the user's
 * templates have changed. */
#pragma once

#include <adwaita.h>

#define PLB_TYPE_COUNTER_DIALOG (plb_counter_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PlbCounterDialog, plb_counter_dialog, PLB, COUNTER_DIALOG, AdwWindow)

/* @offers: (element-type PlbCounterOffer). @patterns: the ids or globs that are chosen at first */
GtkWindow *plb_counter_dialog_new (GPtrArray *offers, const char *const *patterns);
