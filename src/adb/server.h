/* The adb server that the environment names. Any thread may call these; they block, for a limited time. */
#pragma once

#include "adb/socket.h"

/* Which device a request is for. */
typedef struct
{
  const char *serial;
  guint64 transport_id; /* used instead of the serial unless 0; it changes at each reconnection */
} PlbAdbTarget;

/* Reads ADB_SERVER_SOCKET, else ANDROID_ADB_SERVER_ADDRESS and ANDROID_ADB_SERVER_PORT, from @environment.
 * @out_is_local: (optional): whether a server there would run on this computer.
 * Returns: (transfer full) (nullable) */
GSocketConnectable *plb_adb_server_address (char **environment, gboolean *out_is_local, GError **error);

/* With @may_start, starts a server when none is running and `adb` is installed.
 * Returns: (transfer full) (nullable) */
GSocket *plb_adb_server_connect (gboolean may_start, GCancellable *cancellable, GError **error);

/* Returns: (transfer full) (nullable): the raw stream of @service on the device */
GSocket *plb_adb_open_service (const PlbAdbTarget *target, const char *service, GCancellable *cancellable,
                               GError **error);
