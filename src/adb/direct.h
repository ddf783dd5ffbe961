/* Devices that are reached with no adb server. The process has one transport to each, made when it is needed.
 * Any thread may call these. */
#pragma once

#include "adb/handshake.h"
#include "adb/server.h"

/* Blocks until the device takes streams. @out_model: (optional) (nullable) (transfer full) */
gboolean plb_adb_direct_reach (const PlbAdbTarget *target, const PlbAdbConsent *consent, char **out_model,
                               GCancellable *cancellable, GError **error);
/* As plb_adb_open_service(). */
GSocket *plb_adb_direct_open (const PlbAdbTarget *target, const char *service, GCancellable *cancellable,
                              GError **error);
/* As plb_adb_transport_dup_fault(), for the latest transport. */
char *plb_adb_direct_dup_fault (const PlbAdbTarget *target);
