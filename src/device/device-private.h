/* What the kinds of device share with each other, and with no other layer. */
#pragma once

#include "adb/listing.h"
#include "device/device.h"

/* Call once, before the device is shared. */
void plb_device_describe (PlbDevice *self, const char *id, const char *name, const char *route,
                          const char *state_word);
/* Fails with the remedy unless the device is ready. */
gboolean plb_device_check_ready (PlbDevice *self, GError **error);

/* Returns: (transfer full) */
PlbDevice *plb_local_device_new (void);

/* Returns: (transfer full) (element-type PlbDevice): a device for each of @entries (element-type PlbAdbEntry)
 */
GPtrArray *plb_adb_devices_new (GPtrArray *entries);
/* Whether the server described both in the same words, in the same connection to the device. */
gboolean plb_adb_device_equal (PlbDevice *a, PlbDevice *b);

/* Takes the kernel's name for a machine or Android's for an ABI.
 * Returns: (nullable): the architecture of the agent that runs there */
const char *plb_agent_arch_for (const char *machine);
/* Returns: (transfer full) (nullable): the path of the agent for @arch on this computer */
char *plb_agent_find (const char *arch, GError **error);
