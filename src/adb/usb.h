/* The adb interfaces on this computer's USB. Any thread may call these. */
#pragma once

#include "adb/listing.h"
#include "adb/wire.h"

/* FALSE on a system without USB, and with ADB_USB=0, as for adb. */
gboolean plb_adb_usb_is_enabled (void);

/* Opens no device, so it cannot disturb an adb server. An entry's state is "no permissions", or else
 * "connecting", since only a handshake tells more. Its transport_id changes each time that it is plugged in.
 * A device with no serial of its own gets its port's name. Returns: (transfer full) (element-type
 * PlbAdbEntry) */
GPtrArray *plb_adb_usb_list (void);

/* Blocks. Claims the interface until the wire is freed. Fails with PLB_ADB_ERROR_NOT_FOUND, NO_PERMISSION or
 * BUSY, in the user's terms. Returns: (transfer full) (nullable) */
PlbAdbWire *plb_adb_usb_dial (const char *serial, GCancellable *cancellable, GError **error);
