#pragma once

#include <gio/gio.h>

/* Finds the schema beside the executable, in a build folder or under any prefix, and then in the system's
 * folders. Returns: (transfer full) */
GSettings *plb_settings_new (void);

#define PLB_KEY_ADB_PATH "adb-path"
#define PLB_KEY_CAPTURE_FOLDER "capture-folder"

/* Returns: (transfer full) (nullable): one of those two, if it is set */
char *plb_settings_dup_path (GSettings *settings, const char *key);
/* Returns: (transfer full): the first that exists of the preferred folder, @last_folder (nullable), Documents
 * and the home */
char *plb_settings_dup_capture_folder (const char *last_folder);
