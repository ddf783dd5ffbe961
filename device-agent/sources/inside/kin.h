/* Which processes a capture listens to. */
#pragma once

#include "core/source.h"
#include "sources/inside/inlet.h"

/* Returns: whether @inlet's process is the target's, or the capture has no target */
bool plb_kin_includes (const PlbContext *context, const PlbInlet *inlet);
/* Returns: whether it descends from another of the agents that were offered the ring */
bool plb_kin_is_anothers (const PlbInlet *inlet);
bool plb_kin_is_running (int pid);
