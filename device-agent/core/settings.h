/* Android's properties and settings, through its own tools. format/keeping.h names the kinds. */
#pragma once

#include <stdbool.h>

typedef char PlbSettingText[512];

/* A setting that does not exist is "null", and a property "". On failure @out has the tool's words. */
bool plb_setting_get (const char *kind, const char *name, PlbSettingText out);
bool plb_setting_put (const char *kind, const char *name, const char *value, PlbSettingText out);
