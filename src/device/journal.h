/* Changes to an Android device that are to be undone. Each is written down on the device before it is made.
 * They are undone when the journal is closed, when the link or this process dies, and otherwise at the next
 * connection. Every call blocks; one thread at a time may use a journal. */
#pragma once

#include "device/device.h"
#include "format/keeping.h"

typedef struct PlbJournal PlbJournal;

/* Touches the device only at the first change. Returns: (transfer full) */
PlbJournal *plb_journal_new (PlbDevice *device);
/* Does not wait for the device to undo what is left. */
void plb_journal_free (PlbJournal *self);

/* From now on what other captures have changed stays so, and this one can rely on it. */
gboolean plb_journal_join (PlbJournal *self, GCancellable *cancellable, GError **error);
/* @kind: PLB_KEEP_PROPERTY or the like. @name is one word, and @value one line.
 * @value: (nullable): NULL only notes the present value, of something that another program will change.
 * PLB_DEVICE_ERROR_REFUSED has the device's own words. */
gboolean plb_journal_change (PlbJournal *self, const char *kind, const char *name, const char *value,
                             GCancellable *cancellable, GError **error);
/* Undoes everything that no other capture still needs, and waits for that. */
gboolean plb_journal_close (PlbJournal *self, GError **error);

/* Undoes what captures that are no longer running have left. After a failure the next call tries again. */
void plb_journal_recover (PlbDevice *device, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbJournal, plb_journal_free)
