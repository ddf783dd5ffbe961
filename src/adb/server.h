/* Adb servers, and the way to a device's services. Any thread may call these; they block, for a limited time.
 */
#pragma once

#include "adb/socket.h"

typedef enum
{
  PLB_ADB_ROUTE_SERVER,
  PLB_ADB_ROUTE_TCP,
  PLB_ADB_ROUTE_USB,
} PlbAdbRoute;

/* Which device a request is for. */
typedef struct
{
  const char *serial;   /* HOST:PORT for PLB_ADB_ROUTE_TCP */
  guint64 transport_id; /* used instead of the serial unless 0; it changes at each reconnection */
  PlbAdbRoute route;
  const char *server;   /* HOST:PORT, or NULL for the environment's */
  gboolean is_discreet; /* never make the device ask whether to allow debugging */
} PlbAdbTarget;

/* Reads ADB_SERVER_SOCKET, else ANDROID_ADB_SERVER_ADDRESS and ANDROID_ADB_SERVER_PORT, from @environment.
 * @out_is_local: (optional): whether a server there would run on this computer.
 * Returns: (transfer full) (nullable) */
GSocketConnectable *plb_adb_server_address (char **environment, gboolean *out_is_local, GError **error);

/* The `adb` that starts a server. With NULL, as at first, it is looked for on PATH, then in ANDROID_HOME. */
void plb_adb_set_program (const char *path);
/* Returns: (transfer full) (nullable): the one that would be run */
char *plb_adb_find_program (void);

/* @server: (nullable): as in a PlbAdbTarget. With @may_start, starts the environment's when none is running
 * and `adb` is installed.
 * Returns: (transfer full) (nullable) */
GSocket *plb_adb_server_connect (const char *server, gboolean may_start, GCancellable *cancellable,
                                 GError **error);

/* Returns: (transfer full) (nullable): the raw stream of @service on the device */
GSocket *plb_adb_open_service (const PlbAdbTarget *target, const char *service, GCancellable *cancellable,
                               GError **error);
