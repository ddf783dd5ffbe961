/* Shared by document.c, which records and opens; document-edits.c, which keeps what can be undone and the
 * derived counters; document-file.c, which saves, verifies and reads again; and document-symbols.c. */
#pragma once

#include <glib/gstdio.h>

#include "app/capture/document.h"
#include "app/capture/edit-state.h"

typedef struct PlbSymbolJob PlbSymbolJob;

struct _PlbDocument
{
  GObject parent_instance;

  PlbDocumentState state;
  GFile *file;
  PlbCapture *capture;
  GError *error;
  guint poll_source;

  PlbRecorder *recorder;
  char *device_name;
  guint revision;

  GCancellable *cancellable; /* cancelled on closing */
  int progress;              /* atomic */
  gboolean was_imported;
  GStatBuf file_status; /* when it was read, finished or saved */

  PlbEditState *edits; /* as of the last commit */
  GQueue undo;         /* PlbEditState, the newest first */
  GQueue redo;
  gboolean was_edited;

  char *definitions; /* the note that the derived counters were last made from */
  gboolean deriving;
  gboolean derive_again;
  gboolean deriving_is_slow;
  guint derive_source;
  guint slow_source;

  gboolean saving;
  gboolean save_is_due;
  guint save_source;
  char *copy_path; /* nullable: where the next save goes */
  GError *save_error;
  GSList *flushes;         /* GTask */
  GCancellable *rereading; /* while it goes on */
  gboolean was_reread;
  PlbSymbolJob *symbol_job; /* while it waits for its turn, or runs */
};

/* Call when the document has a capture that it did not have before. */
void plb_document_adopt_edits (PlbDocument *self);
/* Brings the derived counters up to date with their definitions and their inputs, on a worker. */
void plb_document_derive (PlbDocument *self);
void plb_document_derive_soon (PlbDocument *self);

void plb_document_clear_edits (PlbDocument *self);

void plb_document_save_soon (PlbDocument *self);
void plb_document_verify (PlbDocument *self);
/* Begins the next job on the file, unless one is running. */
void plb_document_advance (PlbDocument *self);
/* Takes up @capture, which is the file read again, with the user's edits. */
void plb_document_change_capture (PlbDocument *self, PlbCapture *capture);

gboolean plb_document_runs_symbol_job (PlbDocument *self);
void plb_document_run_symbol_job (PlbDocument *self);
