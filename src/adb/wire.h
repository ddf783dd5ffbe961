/* What carries adb's packets to a device: TCP or USB. One thread may receive while another sends. Errors are
 * PLB_ADB_ERROR: CLOSED once the other side or the cable is gone, and TIMED_OUT. */
#pragma once

#include "adb/key.h"
#include "adb/socket.h"

#define PLB_ADB_HEADER_SIZE 24

typedef struct PlbAdbWire PlbAdbWire;

struct PlbAdbWire
{
  /* Reads exactly @size bytes: one header, or all of one payload. @deadline_us is by the monotonic clock.
   * USB gives PLB_ADB_ERROR_PROTOCOL for a transfer of another size, and can go on. */
  gboolean (*receive) (PlbAdbWire *self, void *buffer, gsize size, gint64 deadline_us,
                       GCancellable *cancellable, GError **error);
  /* @packet is a header and its payload. */
  gboolean (*send) (PlbAdbWire *self, const guint8 *packet, gsize size, GCancellable *cancellable,
                    GError **error);
  /* Goes on in TLS 1.3. A device that does not know @key makes this or the next receive fail with
   * PLB_ADB_ERROR_UNAUTHORIZED. Nullable. */
  gboolean (*secure) (PlbAdbWire *self, PlbAdbKey *key, gint64 deadline_us, GCancellable *cancellable,
                      GError **error);
  /* No call may be under way. */
  void (*free) (PlbAdbWire *self);
  /* Whether packets that were meant for an earlier owner may come first. */
  gboolean has_leftovers;
};

/* Blocks. @address: HOST:PORT. Returns: (transfer full) (nullable) */
PlbAdbWire *plb_adb_tcp_dial (const char *address, GCancellable *cancellable, GError **error);
