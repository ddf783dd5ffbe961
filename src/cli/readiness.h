/* Telling which of a capture's sources are ready. */
#pragma once

#include "cli/record-options.h"

/* Prints a line to stderr for each state that some of @sources (element-type PlbReadiness) are in. */
void plb_cli_tell_readiness (GPtrArray *sources);
/* `record --dry-run`. Returns: the exit status */
int plb_cli_dry_run (const PlbRecordOptions *options);
