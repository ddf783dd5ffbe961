/* A capture with no host. The agent plays the host's part for a child, so that a slow disk delays no poll. */
#pragma once

#include "core/options.h"

/* Returns: the exit status */
int plb_solo_record (PlbOptions *options);
