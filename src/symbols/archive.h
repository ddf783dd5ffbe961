/* The libraries inside an APK, or any ZIP archive. A library is named as "app.apk!/lib/x86_64/libgame.so". */
#pragma once

#include <gio/gio.h>

/* Returns: (transfer full): empty unless @archive is one */
GStrv plb_archive_list_libraries (const char *archive);
/* Blocks. Writes @library, which is in @archive, stored or compressed, to the new file @destination. */
gboolean plb_archive_extract (const char *archive, const char *library, const char *destination,
                              GCancellable *cancellable);
