/* The main loop of a capture. */
#pragma once

#include "core/link.h"

/* Blocks while it carries out the link's request, and queues everything but the end chunk. Takes over the
 * process's signals. Returns: false, with nothing queued, if the capture could not start */
bool plb_record (PlbLink *link, const char *root, PlbEndRecord *out_end, PlbProblem *problem);
