/* A capture of stack samples, made from text. */
#pragma once

#include "analysis/profile.h"
#include "unit/capture/tape.h"

#define STACKS_WEIGHT 1000
#define STACKS_STEP_NS 1000000

/* Each of @lines is "STACK COUNT" or "STACK COUNT THREAD"; the list ends with NULL. Its samples follow those
 * before, STACKS_STEP_NS apart. THREAD is 1 ("main", id 101), which is the default, or 2 ("worker", id 102).
 *
 * A stack is frames joined by ";", root first. Equal frames are one instruction of the image "app". A frame
 * is "NAME" or "NAME:LINE" (in "NAME.c"), and "outer+inner" has one function inlined into another. "?" has no
 * name, "!" is in no image, and "~" is the mark of a cut-off stack.
 * Returns: (transfer full): the closed tape, with the symbols saved */
Tape *stacks_record (const char *const *lines);
/* Returns: (transfer full): the profile of all of such a capture */
PlbProfile *stacks_profile (const char *const *lines);
