/* What users add to a capture: bookmarks and notes. An edit shows at once, and reaches the file by itself
 * while that is being recorded; otherwise with plb_capture_save_edits(). Any thread may call these. */
#pragma once

#include "capture/capture.h"

typedef struct
{
  guint64 id; /* 0 for an automatic one, which marks lost data and cannot be edited */
  gint64 time_ns;
  gint64 end_ns; /* of the loss; else time_ns */
  const char *name;
} PlbBookmark;

/* Returns: (transfer full) (element-type PlbBookmark): by time. Losses that touch give one bookmark. */
GArray *plb_capture_dup_bookmarks (PlbCapture *self);
/* With @id 0 it adds a bookmark; otherwise it replaces that one, or brings it back. Returns: its id */
guint64 plb_capture_set_bookmark (PlbCapture *self, guint64 id, gint64 time_ns, const char *name);
void plb_capture_remove_bookmark (PlbCapture *self, guint64 id);

/* Does nothing if the note already says that. */
void plb_capture_set_note (PlbCapture *self, const char *key, const char *value);

gboolean plb_capture_has_unsaved_edits (PlbCapture *self);
/* Appends the unsaved edits to the capture's file, which is now at @path. Blocks. On failure the file is as
 * it was, the edits stay unsaved, and the message gives the cause and the fix. */
gboolean plb_capture_save_edits (PlbCapture *self, const char *path, GError **error);
