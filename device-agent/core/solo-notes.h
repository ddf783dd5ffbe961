/* The notes that a host would add to a capture: what was recorded, where and when. */
#pragma once

#include "core/base.h"

/* Appends the first chunk of @stream. */
void plb_solo_write_notes (PlbBuffer *out, uint32_t stream, const PlbRequestRecord *request);
