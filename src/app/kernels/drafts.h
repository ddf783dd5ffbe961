/* Source that was not saved when the app had to end. It waits in the user's state folder. */
#pragma once

#include <glib.h>

typedef void (*PlbDraftFunc) (gpointer owner, const char *name, const char *text, const char *options);

/* Says on stderr that it did, or why it could not. */
void plb_drafts_keep (const char *name, const char *text, const char *options);
/* Hands each draft over, and removes it. */
void plb_drafts_take (PlbDraftFunc func, gpointer owner);
