/* Reading a Perfetto trace packet by packet, for one that is still being written. */
#pragma once

#include "exchange/formats.h"

typedef struct PlbPerfettoReader PlbPerfettoReader;

/* With PLB_BUILD_JOINED, times go to the builder as CLOCK_MONOTONIC; otherwise on the trace's own clock. */
PlbPerfettoReader *plb_perfetto_reader_new (PlbBuilder *builder, PlbBuildMode mode);
void plb_perfetto_reader_free (PlbPerfettoReader *self);

/* Blocks for one packet. Returns: FALSE at the input's end, having told the builder if that was a cut */
gboolean plb_perfetto_reader_step (PlbPerfettoReader *self, PlbInput *input);
/* Hands the builder whatever was waiting for more packets. */
void plb_perfetto_reader_finish (PlbPerfettoReader *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbPerfettoReader, plb_perfetto_reader_free)
