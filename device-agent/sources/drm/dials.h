/* Files that hold one reading each, which vendors put in different places. */
#pragma once

#include "core/source.h"

/* Opens the first of the static, NULL-terminated @paths that can be read, and states it as a fact. Otherwise
 * it refuses @counter. Returns: a descriptor, or -1. @out_index is nullable. */
int plb_dial_open (PlbSource *source, int counter, const char *const *paths, size_t *out_index);
/* Returns: the first number in the file, or -1 */
int64_t plb_dial_read (int fd);
/* For a GPU's clock, which drivers give in Hz, kHz or MHz: no two of these overlap. Returns: Hz, or -1 */
int64_t plb_dial_read_clock (int fd);
/* A negative @value is a gap. */
void plb_dial_put (PlbSinkTrack *track, int64_t now_ns, int64_t value);
