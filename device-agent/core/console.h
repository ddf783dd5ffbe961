/* What the parts of the agent that a person runs have in common. */
#pragma once

#include "core/base.h"

#include <limits.h>

#define PLB_EXIT_USAGE 2

/* Prints a line to stderr. Returns: @status */
int plb_complain (int status, const char *format, ...) PLB_PRINTF (2);

/* Blocks. Returns: false with errno set */
bool plb_write_all (int fd, const void *data, size_t size);

/* Opens @name in the user's own folder for what the agent remembers; with O_CREAT the folder is made too.
 * Returns: -1 with errno set on failure */
int plb_home_open (const char *name, int flags);
/* The same in just one of the places where that folder may be. */
#define PLB_N_HOMES 3
int plb_home_open_at (int place, const char *name, int flags);
