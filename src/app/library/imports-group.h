/* The part of Preferences that shows what space the kept imports take, and deletes them. */
#pragma once

#include "app/window.h"

#define PLB_TYPE_IMPORTS_GROUP (plb_imports_group_get_type ())
G_DECLARE_FINAL_TYPE (PlbImportsGroup, plb_imports_group, PLB, IMPORTS_GROUP, AdwPreferencesGroup)

/* Returns: (transfer floating). It must not outlive @window. */
AdwPreferencesGroup *plb_imports_group_new (PlbWindow *window);
