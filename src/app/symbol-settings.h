/* The preferences on where symbols and source files are. */
#pragma once

#include <gio/gio.h>

#define PLB_KEY_SYMBOL_FOLDERS "symbol-folders"
#define PLB_KEY_SOURCE_REMAPS "source-remaps"
#define PLB_KEY_USE_DEBUGINFOD "use-debuginfod"

/* Both return (transfer full). The remaps are PlbRemap. */
GStrv plb_settings_dup_symbol_folders (GSettings *settings);
GArray *plb_settings_dup_remaps (GSettings *settings);

/* What is added comes first, and is never there twice. */
void plb_settings_add_symbol_folder (GSettings *settings, const char *folder);
void plb_settings_add_remap (GSettings *settings, const char *from, const char *to);
/* Takes an item out of either list. */
void plb_settings_remove_item (GSettings *settings, const char *key, guint index);
