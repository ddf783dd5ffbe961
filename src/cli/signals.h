#pragma once

#include "record/recorder.h"

/* For the rest of the process's life, Ctrl+C and its like stop @recorder, and a second one exits at once. */
void plb_signals_stop (PlbRecorder *recorder);
/* For work that follows the recording, whose outcome is @status whatever becomes of that work.
 * Returns: (transfer none): what the next Ctrl+C cancels; the one after it exits with @status */
GCancellable *plb_signals_follow_recording (int status);
/* Returns: (transfer full): what those signals cancel from now on */
GCancellable *plb_signals_cancel (void);
