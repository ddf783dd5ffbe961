/* Sends pieces of files, for a host that needs a little of a large one.
 *
 * A request is "OFFSET SIZE PATH" and a NUL. The answer is two little-endian 64-bit numbers, the file's size
 * or a negative errno, and how many bytes follow; then those bytes. */
#pragma once

/* Returns: the exit status, at the end of stdin */
int plb_ranges_serve (void);
