/* Many streams over one wire. Each is handed out as a socket, as the adb server would hand it out, and one
 * whose reader is slow holds up no other. Any thread may use a transport. */
#pragma once

#include "adb/wire.h"

typedef struct PlbAdbTransport PlbAdbTransport;

/* Takes @wire, whose handshake is done, and frees it at a fault or after @idle_ms without a stream.
 * Returns: (transfer full) */
PlbAdbTransport *plb_adb_transport_new (PlbAdbWire *wire, guint32 max_payload, int idle_ms);
PlbAdbTransport *plb_adb_transport_ref (PlbAdbTransport *self);
void plb_adb_transport_unref (PlbAdbTransport *self);

/* Puts off the end for being idle. Returns: FALSE if it has ended; its wire is then gone */
gboolean plb_adb_transport_keep (PlbAdbTransport *self);
/* Returns: (transfer full) (nullable): a clause on how the device broke the protocol, if it did */
char *plb_adb_transport_dup_fault (PlbAdbTransport *self);

/* Blocks. Closing the socket closes the stream. Returns: (transfer full) (nullable) */
GSocket *plb_adb_transport_open (PlbAdbTransport *self, const char *service, GCancellable *cancellable,
                                 GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbAdbTransport, plb_adb_transport_unref)
