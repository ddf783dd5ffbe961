/* Pairing for wireless debugging. It takes BoringSSL's own variant of SPAKE2, so the adb server does it. */
#pragma once

#include "adb/socket.h"

/* Blocks. Starts a server if need be. @address: HOST:PORT, as the device shows it beside @code. */
gboolean plb_adb_pair (const char *address, const char *code, GCancellable *cancellable, GError **error);
