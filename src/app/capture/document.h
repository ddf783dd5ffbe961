/* What one tab is about: a capture that is being recorded, or one from a file. Use it on the GTK thread.
 *
 * "changed" comes when anything but the capture's contents changes; "grown" when they do; "settled" once a
 * recording has begun, once it has ended, and once a file has opened: whenever a list of captures should look
 * at the file. */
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

#define PLB_TYPE_DOCUMENT (plb_document_get_type ())
G_DECLARE_FINAL_TYPE (PlbDocument, plb_document, PLB, DOCUMENT, GObject)

/* Both begin at once, and return (transfer full). A recording keeps its document and the application alive
 * until its file is finished. @device may be NULL, to look up the config's. */
PlbDocument *plb_document_record (PlbDevice *device, const PlbConfig *config, const char *path);
PlbDocument *plb_document_open (GFile *file);

/* Ends a recording cleanly, or cancels a set-up or an opening. */
void plb_document_stop (PlbDocument *self);
/* Tries again after either kind of failure. */
void plb_document_retry (PlbDocument *self);
/* Tells it that its file was renamed. */
void plb_document_set_file (PlbDocument *self, GFile *file);

PlbDocumentState plb_document_get_state (PlbDocument *self);
/* Whether data may still arrive. */
gboolean plb_document_is_live (PlbDocument *self);
/* Whether the file has changed since it was read or recorded. */
gboolean plb_document_is_stale (PlbDocument *self);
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
/* Returns: "" when unknown */
const char *plb_document_get_device_name (PlbDocument *self);

/* Returns: (transfer full): "Pixel 8 · com.acme.racer · 31.2 s · 1.20 MiB" */
char *plb_document_dup_summary (PlbDocument *self);
