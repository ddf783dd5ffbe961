/* A list model of so many empty places. Views of it look their content up by position, so that a million rows
 * cost nothing and new values do not disturb the scroll position or the selection. */
#pragma once

#include <gio/gio.h>

#define PLB_TYPE_PLACES (plb_places_get_type ())
G_DECLARE_FINAL_TYPE (PlbPlaces, plb_places, PLB, PLACES, GObject)

/* Returns: (transfer full) */
PlbPlaces *plb_places_new (void);
/* Adds or removes places at the end. */
void plb_places_resize (PlbPlaces *self, guint n_places);
