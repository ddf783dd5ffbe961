/* A list model of so many empty places, some of them chosen. Views of it look their content up by position,
 * so that a million rows cost nothing and new values do not disturb the scroll position. It is its own
 * selection model, since GtkMultiSelection makes and keeps an object for every chosen row. */
#pragma once

#include <gtk/gtk.h>

#define PLB_TYPE_PLACES (plb_places_get_type ())
G_DECLARE_FINAL_TYPE (PlbPlaces, plb_places, PLB, PLACES, GObject)

/* Returns: (transfer full) */
PlbPlaces *plb_places_new (void);
/* Adds @shift places at the start, or removes them if it is negative; adds or removes the rest at the end;
 * and then chooses those in @chosen. A short list grows over several frames, unless it is completed. */
void plb_places_reset (PlbPlaces *self, guint n_places, int shift, const GtkBitset *chosen);
void plb_places_complete (PlbPlaces *self);
/* Returns: (transfer none) */
GtkBitset *plb_places_get_chosen (PlbPlaces *self);
