/* Turns stack copies into frames, for any of the three architectures. One thread at a time. */
#pragma once

#include "format/copies.h"
#include "symbols/locator.h"

typedef struct PlbUnwinder PlbUnwinder;

/* Borrows all three. */
PlbUnwinder *plb_unwinder_new (PlbCapture *capture, PlbLocator *locator, GCancellable *cancellable);
void plb_unwinder_free (PlbUnwinder *self);

/* As a PlbUnwindFunc. A stack that does not reach its thread's entry point ends with PLB_FRAME_CUT_OFF. */
gboolean plb_unwinder_unwind (PlbUnwinder *self, const PlbStackCopy *copy, guint64 owner, gint64 time_ns,
                              GArray *frames);
PlbReturnPlace plb_unwinder_find_return (PlbUnwinder *self, PlbFrame frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbUnwinder, plb_unwinder_free)
