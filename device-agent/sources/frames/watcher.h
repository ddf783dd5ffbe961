/* A process that runs dumpsys again and again, so that the agent never waits for it. */
#pragma once

#include "sources/frames/follower.h"

/* After its input ends it takes one last look, for at most this long. */
#define PLB_WATCHER_GRACE_NS (2 * PLB_SECOND)

/* Returns: a socket that gives a PlbFrameNews in each message, as plb_guard_start() does */
int plb_watcher_start (const char *dumpsys, const char *package);
