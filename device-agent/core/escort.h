/* Runs one of the device's own tools, such as perfetto, so that it cannot outlive the host. */
#pragma once

#include <stddef.h>

/* The first @input_size bytes of stdin are the tool's input. format/escort.h has the rest.
 * Returns: the tool's exit status, or PLB_ESCORT_HOST_LOST */
int plb_escort_run (size_t input_size, char **argv);
