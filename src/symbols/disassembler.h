/* The instructions of a capture's images, each with its place in the source. One thread at a time. */
#pragma once

#include "symbols/locator.h"

typedef struct
{
  guint64 offset; /* in the image's file */
  guint64 address;
  guint size;
  const char *text; /* "bl      0x1040 <rand@plt>" */
  /* As in a PlbSymbol; none if the image has neither names nor lines for it. */
  const PlbSourceFrame *frames;
  guint n_frames;
} PlbInstruction;

typedef struct PlbDisassembler PlbDisassembler;

/* Quick. Copies @search, and keeps @capture alive. */
PlbDisassembler *plb_disassembler_new (PlbCapture *capture, const PlbSearch *search);
void plb_disassembler_free (PlbDisassembler *self);

/* Decodes @size bytes from the instruction at @offset on. Blocks. The result, and the text of @out_problem,
 * last until the next call.
 * Returns: (transfer none) (nullable) (element-type PlbInstruction): NULL with @out_problem set */
const GArray *plb_disassembler_read (PlbDisassembler *self, const PlbImage *image, guint64 offset,
                                     guint64 size, GCancellable *cancellable, PlbWarning *out_problem);
/* Blocks. Returns: when @image's files here were written, in seconds since 1970; G_MAXINT64 without any */
gint64 plb_disassembler_date_image (PlbDisassembler *self, const PlbImage *image, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbDisassembler, plb_disassembler_free)
