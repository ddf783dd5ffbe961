/* The debuginfod servers that DEBUGINFOD_URLS names. One thread at a time. */
#pragma once

#include "capture/reader.h"

typedef struct PlbDebugServer PlbDebugServer;

/* Returns: (transfer full) (nullable): NULL if none is named */
PlbDebugServer *plb_debug_server_new (void);
void plb_debug_server_free (PlbDebugServer *self);

/* Blocks. Fetches the debug file, or else the code, into debuginfod's own cache. Once a server has failed to
 * answer, none is asked again. Returns: (transfer full) (nullable): its path */
char *plb_debug_server_fetch (PlbDebugServer *self, const char *build_id, gboolean is_debug,
                              PlbProgressFunc progress, gpointer user_data, GCancellable *cancellable);
/* Returns: (nullable): why the servers are no longer asked */
const char *plb_debug_server_get_failure (PlbDebugServer *self);
