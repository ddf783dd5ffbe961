/* Keeps track of which sources of the capture in the Start view are ready, by trying them on a worker. */
#pragma once

#include "catalog/config.h"
#include "device/device.h"

typedef struct PlbRehearsal PlbRehearsal;

/* @on_changed is called on this thread's main context, when a result has come. */
PlbRehearsal *plb_rehearsal_new (void (*on_changed) (gpointer owner), gpointer owner);
void plb_rehearsal_free (PlbRehearsal *self);

/* Tries again, after a pause, if anything that matters has changed. Either may be NULL, which stops it. */
void plb_rehearsal_follow (PlbRehearsal *self, PlbDevice *device, const PlbConfig *config);
/* Tries again with nothing changed, keeping the last result meanwhile. */
void plb_rehearsal_repeat (PlbRehearsal *self);
/* Appends to @summaries a remark such as "; 1 source denied", and to @details a paragraph for each source
 * that is not ready and one for those that are. Returns: whether anything is amiss */
gboolean plb_rehearsal_explain (PlbRehearsal *self, GString *summaries, GString *details);
