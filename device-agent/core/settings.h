/* Android's properties and settings, through its own tools. format/keeping.h names the kinds. */
#pragma once

#include <stdbool.h>

typedef char PlbSettingText[512];

/* A setting that does not exist is "null", and a property "". On failure @out has the tool's words. */
bool plb_setting_get (const char *kind, const char *name, PlbSettingText out);
bool plb_setting_put (const char *kind, const char *name, const char *value, PlbSettingText out);

/* Gives what @argv prints. A value too long for @out could not be put back, so it is a failure. */
bool plb_tool_run (const char *const *argv, PlbSettingText out);
