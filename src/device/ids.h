/* The ids that say how a device is reached. Nothing here touches a device. */
#pragma once

#include "device/device.h"

typedef enum
{
  PLB_ROUTE_SERIAL,     /* one that the adb server knows, or "local" */
  PLB_ROUTE_USB,        /* usb:SERIAL */
  PLB_ROUTE_ADB,        /* adb:HOST[:PORT] */
  PLB_ROUTE_SERVER,     /* server:HOST[:PORT][/SERIAL], another computer's adb server */
  PLB_ROUTE_SSH,        /* ssh:[USER@]HOST[:PORT] */
  PLB_ROUTE_AGENT,      /* tcp:HOST[:PORT] */
  PLB_ROUTE_DISCOVERED, /* tcp:@ID, the agent server on the adb device ID */
} PlbRoute;

#define PLB_DISCOVERED_PREFIX "tcp:@"

/* Whatever the route does not have is NULL or 0. */
typedef struct
{
  PlbRoute route;
  char *text;    /* the id in full, with the usual port if it named none */
  char *address; /* HOST:PORT */
  char *host;    /* with no brackets, and for ssh with the user */
  guint16 port;
  char *rest; /* the serial, or the carrier's id */
} PlbDeviceId;

/* Fails with PLB_DEVICE_ERROR_BAD_ID. Returns: (transfer full) (nullable) */
PlbDeviceId *plb_device_id_parse (const char *text, GError **error);
void plb_device_id_free (PlbDeviceId *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbDeviceId, plb_device_id_free)
