/* Starting an agent server on a device, from this computer. */
#pragma once

#include "device/device.h"

typedef struct
{
  char *transcript; /* what the server printed */
  char *id;         /* nullable: the device that it now is, if this computer can reach it */
} PlbServing;

/* Blocks. The token is PLUMBLINE_TOKEN, or else the server makes one. A server that answers on the
 * network is added to the saved devices, with its token. @ip: (nullable). @port: -1 for the usual one.
 * Returns: (transfer full) (nullable) */
PlbServing *plb_serving_start (PlbDevice *device, const char *agent, const char *ip, int port,
                               GCancellable *cancellable, GError **error);
void plb_serving_free (PlbServing *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbServing, plb_serving_free)
