/* Starting and stopping the agent as a server. Each of these prints what a person needs, and returns the exit
 * status. */
#pragma once

#include "core/options.h"

/* Returns once it listens, or for PLB_MODE_WAIT once it is stopped. */
int plb_server_start (const PlbOptions *options);
int plb_server_stop (const PlbOptions *options);
int plb_server_configure (const PlbOptions *options);
