/* Select Counters. Signals: "chosen" (PlbCounterSet *) on Save, and "template-saved" when the user's
 * templates have changed. */
#pragma once

#include <adwaita.h>

#include "catalog/sampling.h"

#define PLB_TYPE_COUNTER_DIALOG (plb_counter_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PlbCounterDialog, plb_counter_dialog, PLB, COUNTER_DIALOG, AdwWindow)

/* @offers: (element-type PlbCounterOffer). @patterns: the ids or globs that are chosen at first.
 * @derived: (element-type PlbDefinition): the derived counters that come with those
 * @sampling: what a template that is saved from here says, if it has stack samples */
GtkWindow *plb_counter_dialog_new (GPtrArray *offers, const char *const *patterns, const GPtrArray *derived,
                                   const PlbSampling *sampling);
