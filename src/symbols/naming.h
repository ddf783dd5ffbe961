/* Naming the sampled offsets of one image, on top of what a capture already stores for it. */
#pragma once

#include "symbols/resolver.h"
#include "symbols/unwinder.h"

/* Blocks. Edits @capture, unless nothing would change or it is cancelled. No offset ends with less than it
 * had.
 */
void plb_name_image (PlbCapture *capture, const PlbImageUse *use, const PlbImageFiles *files,
                     PlbResolver *resolver, PlbUnwinder *unwinder, GCancellable *cancellable);
