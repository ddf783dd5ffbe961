/* What one tab is about: a capture that is being recorded, or one from a file. Use it on the GTK thread.
 *
 * "changed" comes when anything but the capture's contents changes; "grown" when they do, derived counters
 * included; "edited" after a commit, an undo or a redo; "settled" once a recording has begun, once it has
 * ended, and once a file has been read: whenever a list of captures should look at the file.
 * "symbolized" (const PlbSymbolOutcome *) comes when plb_document_symbolize() is over, however it ended.
 *
 * A file is read again after that, and when damage comes to light. The document then has another PlbCapture.
 */
#pragma once

#include "record/recorder.h"

typedef enum
{
  PLB_DOCUMENT_SETTING_UP,
  PLB_DOCUMENT_SETUP_FAILED,
  PLB_DOCUMENT_RECORDING,
  PLB_DOCUMENT_STOPPING,
  PLB_DOCUMENT_OPENING,
  PLB_DOCUMENT_OPEN_FAILED,
  PLB_DOCUMENT_READY,
} PlbDocumentState;

/* Where to get symbols, besides the cache and the folders in the preferences. */
typedef enum
{
  PLB_SYMBOLS_FROM_DEVICE, /* and from debuginfod */
  PLB_SYMBOLS_FROM_FOLDER, /* with neither device nor network */
  PLB_SYMBOLS_UNASKED,     /* as from the device, after a recording on this computer or an import */
} PlbSymbolSource;

typedef struct
{
  PlbSymbolSource source;
  const GError *error; /* nullable */
  guint n_improved;    /* images with fuller symbols than before */
} PlbSymbolOutcome;

#define PLB_TYPE_DOCUMENT (plb_document_get_type ())
G_DECLARE_FINAL_TYPE (PlbDocument, plb_document, PLB, DOCUMENT, GObject)

/* Both begin at once, and return (transfer full). A recording keeps its document and the application alive
 * until its file is finished. @device may be NULL, to look up the config's. Another tool's file is imported,
 * and that capture becomes the document's file. */
PlbDocument *plb_document_record (PlbDevice *device, const PlbConfig *config, const char *path);
PlbDocument *plb_document_open (GFile *file);

/* Ends a recording cleanly, or cancels a set-up or an opening. */
void plb_document_stop (PlbDocument *self);
/* Also ends its background work. Unsaved edits are still written, and the application waits for that. */
void plb_document_close (PlbDocument *self);
/* Tries again after either kind of failure. */
void plb_document_retry (PlbDocument *self);
/* Tells it that its file was renamed. */
void plb_document_set_file (PlbDocument *self, GFile *file);

/* Call after editing the capture (capture/edits.h). What has changed becomes one step to undo, and is saved
 * shortly. These three return whether anything changed. */
gboolean plb_document_commit (PlbDocument *self);
gboolean plb_document_undo (PlbDocument *self);
gboolean plb_document_redo (PlbDocument *self);

/* Begins to save at once. */
void plb_document_save (PlbDocument *self);
/* Saves to a copy of the file, which then is the document's. It never replaces a file. */
void plb_document_save_copy (PlbDocument *self, const char *path);
/* Saves at once, and calls back when that is over. If edits are unsaved even then, the save error says why.
 */
void plb_document_flush (PlbDocument *self, GAsyncReadyCallback callback, gpointer user_data);
gboolean plb_document_has_unsaved_edits (PlbDocument *self);
/* Gives up saving them. */
void plb_document_discard_edits (PlbDocument *self);

/* Whether it is ready, has samples, and is not at it already. */
gboolean plb_document_can_symbolize (PlbDocument *self);
/* Unwinds the samples and stores their symbols, if it can. Edits may go on, and are saved afterwards.
 * @folder: (nullable): for PLB_SYMBOLS_FROM_FOLDER */
void plb_document_symbolize (PlbDocument *self, PlbSymbolSource source, const char *folder);
void plb_document_cancel_symbolizing (PlbDocument *self);
gboolean plb_document_is_symbolizing (PlbDocument *self);
/* Only while it is. Returns: (transfer full): "Downloading libc.so" */
char *plb_document_dup_symbol_step (PlbDocument *self, double *out_fraction);

PlbDocumentState plb_document_get_state (PlbDocument *self);
/* Whether data may still arrive. */
gboolean plb_document_is_live (PlbDocument *self);
/* Whether working out the derived counters' peaks has been taking long enough to tell the user. */
gboolean plb_document_is_deriving (PlbDocument *self);
/* Whether the file has been changed by others since it was read or recorded. */
gboolean plb_document_is_stale (PlbDocument *self);
/* Whether there is a device to download images from, as there is not for an import. */
gboolean plb_document_knows_device (PlbDocument *self);
/* Whether this document made its capture, of another tool's file or an archive. */
gboolean plb_document_was_imported (PlbDocument *self);
/* Returns: how much of the file has been read, from 0 to 1 */
double plb_document_get_progress (PlbDocument *self);

/* These are (transfer none), and valid until the next "changed". */
GFile *plb_document_get_file (PlbDocument *self);
/* Returns: (nullable): NULL until a file has opened */
PlbCapture *plb_document_get_capture (PlbDocument *self);
/* Returns: (nullable): NULL for a capture from a file */
PlbRecorder *plb_document_get_recorder (PlbDocument *self);
/* Returns: (nullable): why set-up or opening failed, or why the recording was cut short */
const GError *plb_document_get_error (PlbDocument *self);
/* Returns: (nullable): why the last try to save edits failed */
const GError *plb_document_get_save_error (PlbDocument *self);
/* Returns: "" when unknown */
const char *plb_document_get_device_name (PlbDocument *self);

/* Returns: (transfer full): "Pixel 8 · com.acme.racer · 31.2 s · 1.20 MiB" */
char *plb_document_dup_summary (PlbDocument *self);
