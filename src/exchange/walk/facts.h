/* What an export tells of a capture besides its events. */
#pragma once

#include "capture/contents.h"

/* The keys of the notes that travel, up to a NULL. The recording's configuration is not one, since a file
 * must not choose a device and a command. */
extern const char *const plb_carried_notes[];

/* Returns: (transfer full) (element-type guint64): the owners by start, and a process before its threads. An
 * id that is used again then follows its earlier owner. */
GArray *plb_walk_dup_owners (PlbCapture *capture);
