#pragma once

#include <gio/gio.h>

/* Finds the schema beside the executable, in a build folder or under any prefix, and then in the system's
 * folders. Returns: (transfer full) */
GSettings *plb_settings_new (void);
