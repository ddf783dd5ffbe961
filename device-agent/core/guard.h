/* A process that cleans up after the agent, however the agent ends. It is not the agent's child, so it is
 * never taken for an orphan of a launched program. */
#pragma once

#include "core/base.h"

/* Runs in the guard. @fd is a socket of whole messages, whose input ends when the agent does. */
typedef void (*PlbGuardFunc) (int fd, void *user_data);

/* Call it while a launched program is still held. The guard keeps the standard streams and @kept_fds open.
 * Returns: the other end of its socket, or -1 with errno set */
int plb_guard_start (PlbGuardFunc run, void *user_data, const int *kept_fds, size_t n_kept);
/* Ends the guard's input, waits a few seconds at most for it to finish, and closes *@fd, which may be -1. */
void plb_guard_finish (int *fd);
