/* What archives need of an input. */
#pragma once

#include "exchange/front/input.h"

/* Returns: (transfer full): an input on a part of an archive. @stream gives @size bytes, which took
 * @packed_size there; it fails with G_IO_ERROR_PARTIAL_INPUT where the archive is cut off or damaged. */
PlbInput *plb_input_new_member (GInputStream *stream, guint64 size, guint64 packed_size,
                                GCancellable *cancellable);

/* Returns: FALSE if @packed_size bytes give so many that it must be a decompression bomb */
gboolean plb_check_expansion (guint64 packed_size, guint64 size, GError **error);

/* Whether a compression is being taken off. Peek first. */
gboolean plb_input_is_packed (PlbInput *self);
