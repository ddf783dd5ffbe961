/* An input's text as UTF-8. A byte order mark is taken off, and the UTF-16 or UTF-32 that it announces is
 * decoded. Other text is passed on unchecked. */
#pragma once

#include "exchange/front/input.h"

typedef struct PlbTextInput PlbTextInput;

/* @input must outlive it. */
PlbTextInput *plb_text_input_new (PlbInput *input);
void plb_text_input_free (PlbTextInput *self);

/* Returns: how many bytes were put in @buffer; with @size of 8 or more, 0 only at the end */
gsize plb_text_input_read (PlbTextInput *self, char *buffer, gsize size);
/* Returns: FALSE if the text ended because a read failed, or with G_IO_ERROR_INVALID_DATA because it left its
 * encoding */
gboolean plb_text_input_check (PlbTextInput *self, GError **error);
/* Returns: whether it ended inside a character, or inside its gzip */
gboolean plb_text_input_is_cut (PlbTextInput *self);

/* For telling formats apart. Returns: (transfer full): the text of a file's first bytes, as far as it goes */
GString *plb_text_decode_head (const guint8 *head, gsize size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbTextInput, plb_text_input_free)
