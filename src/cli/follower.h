/* Prints what a recording brings as it comes, and frees what has been printed. */
#pragma once

#include "capture/capture.h"

typedef struct PlbFollower PlbFollower;

/* @live: print the counters' values on stdout, and so the program's own output on stderr */
PlbFollower *plb_follower_new (PlbCapture *capture, gboolean live);
void plb_follower_free (PlbFollower *self);
/* Prints what is new: warnings, the program's output, and values.
 * Returns: FALSE once nobody reads the values any more */
gboolean plb_follower_catch_up (PlbFollower *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbFollower, plb_follower_free)
