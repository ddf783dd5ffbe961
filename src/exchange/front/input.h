/* The bytes of a file to import, as a stream, with any compression taken off. It blocks; one thread at a
 * time. Messages do not name the file. */
#pragma once

#include "capture/reader.h"

/* No record of any format is held in memory if it is larger. */
#define PLB_INPUT_MAX_RECORD (64u << 20)

typedef struct PlbInput PlbInput;

/* @path may be a pipe. Returns: (transfer full) (nullable) */
PlbInput *plb_input_open (const char *path, GCancellable *cancellable, GError **error);
/* Returns: (transfer full): it reads no further ahead than it must, so it suits a stream that is live */
PlbInput *plb_input_new (GInputStream *stream, GCancellable *cancellable);
void plb_input_free (PlbInput *self);

/* @progress hears now and then how much of the file was read. */
void plb_input_watch (PlbInput *self, PlbProgressFunc progress, gpointer user_data);

/* Looks ahead by at least @size bytes, which must not exceed PLB_INPUT_MAX_RECORD.
 * Returns: (transfer none): the next @out_size bytes, valid until the next call that is not a skip within
 * them; fewer than @size only at the end or after a failure */
const guint8 *plb_input_peek (PlbInput *self, gsize size, gsize *out_size);
/* Returns: FALSE if the input ended first */
gboolean plb_input_skip (PlbInput *self, guint64 size);
/* A line longer than @max_size is cut to that, and sets @out_is_cut, as does a last line that no line end
 * closes. Returns: (transfer none) (nullable): the next line, with a NUL for its LF or CRLF; NULL at the end
 */
char *plb_input_read_line (PlbInput *self, gsize max_size, gsize *out_size, gboolean *out_is_cut);
/* Returns: how many bytes were passed, once unpacked */
guint64 plb_input_tell (PlbInput *self);

/* For formats that must be read out of order; call it before any skip. What is not a plain file is unpacked
 * into a temporary one. Returns: (transfer none): a descriptor for plb_read_at(), or -1 */
int plb_input_get_fd (PlbInput *self, guint64 *out_size, GError **error);
/* Whoever reads through that descriptor reports the progress. */
void plb_input_report (PlbInput *self, double fraction);

/* Returns: FALSE if the input ended because a read failed or was cancelled */
gboolean plb_input_check (PlbInput *self, GError **error);
/* Returns: whether it ended because its packing is cut off or damaged, which is no failure */
gboolean plb_input_is_cut (PlbInput *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbInput, plb_input_free)
