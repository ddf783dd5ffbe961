/* Copies of the layers in the places where Android looks for them: PLB_KEEP_LAYER in format/keeping.h. */
#pragma once

#include "core/settings.h"

/* As in settings.h. */
bool plb_layer_copy_get (const char *name, PlbSettingText out);
bool plb_layer_copy_put (const char *name, const char *value, PlbSettingText out);
