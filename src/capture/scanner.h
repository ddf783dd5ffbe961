/* Going through a file chunk by chunk, and past bytes that are no chunk. */
#pragma once

#include "capture/reader.h"

#define PLB_SCANNER_PROGRESS_STEP (1u << 20)

typedef struct
{
  int fd;
  guint64 size; /* when opened; what a recording adds later is left out */
  guint64 offset;
  PlbBuffer window;
  guint64 window_offset;
  PlbProgressFunc progress;
  gpointer user_data;
  guint64 next_progress;
  GCancellable *cancellable;
} PlbScanner;

/* Closes the descriptor. */
void plb_scanner_clear (PlbScanner *self);

/* Gives at least @wanted bytes from the offset on, or all that are left. */
gboolean plb_scanner_peek (PlbScanner *self, gsize wanted, PlbCursor *out_bytes, GError **error);
/* Parses the chunk at the offset. With @whole FALSE, a chunk of data is left unread but for its header.
 * @out_step: how far on the next may begin */
gboolean plb_scanner_peek_chunk (PlbScanner *self, gboolean whole, PlbChunk *chunk,
                                 PlbParseResult *out_result, gsize *out_step, GError **error);

/* Sets @error from an errno. Returns: FALSE */
gboolean plb_fail_to_read (int number, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbScanner, plb_scanner_clear)
