/* Where symbols and source files are looked for, and the cache of images. */
#pragma once

#include <adwaita.h>

#define PLB_TYPE_PREFERENCES (plb_preferences_get_type ())
G_DECLARE_FINAL_TYPE (PlbPreferences, plb_preferences, PLB, PREFERENCES, AdwPreferencesWindow)

/* Shows it over the window of @widget. */
void plb_preferences_present (GtkWidget *widget);
