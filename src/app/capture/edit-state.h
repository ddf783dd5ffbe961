/* All that a user has added to a capture, at one moment: bookmarks, the layout and derived counters. */
#pragma once

#include "capture/capture.h"

typedef struct PlbEditState PlbEditState;

/* Returns: (transfer full): it does not depend on @capture */
PlbEditState *plb_edit_state_take (PlbCapture *capture);
void plb_edit_state_free (PlbEditState *self);

gboolean plb_edit_state_equal (const PlbEditState *a, const PlbEditState *b);
/* Makes the fewest edits that bring @capture to this state. */
void plb_edit_state_restore (const PlbEditState *self, PlbCapture *capture);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbEditState, plb_edit_state_free)
