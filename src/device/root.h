/* Running the agent as root, which is done only when the user asks. */
#pragma once

#include "device/device.h"

/* Blocks, while a phone asks its user. Tries what is usual for the system: `su` on Android, `sudo` elsewhere.
 * Returns: (transfer full) (nullable): the command that starts @agent as root, for plb_agent_link_open() */
GStrv plb_root_find_command (PlbDevice *device, const char *agent, GCancellable *cancellable, GError **error);
