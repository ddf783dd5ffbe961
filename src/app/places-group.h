/* The preferences on where adb is, and where captures go. */
#pragma once

#include <adwaita.h>

#define PLB_TYPE_PLACES_GROUP (plb_places_group_get_type ())
G_DECLARE_FINAL_TYPE (PlbPlacesGroup, plb_places_group, PLB, PLACES_GROUP, AdwPreferencesGroup)
