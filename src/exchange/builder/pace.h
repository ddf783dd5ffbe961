/* Says how far a joined builder may be flushed while its input still arrives.
 *
 * Switches and nested slices mean something only in order, but a tracer sends them core by core, and after a
 * stall one core's whole backlog comes before the next one's. So each holds the flush back for a while from
 * its arrival, however old it is. If one still comes too late, the hold grows to suit the device. */
#pragma once

#include "exchange/builder/builder.h"

#define PLB_PACE_HOLD_US (3 * G_TIME_SPAN_SECOND)

typedef struct PlbPace PlbPace;

/* @builder must outlive the result. */
PlbPace *plb_pace_new (PlbBuilder *builder);
void plb_pace_free (PlbPace *self);

/* Call it after each piece of input. @now_us is on any steady clock. */
void plb_pace_note_arrival (PlbPace *self, gint64 now_us);
/* Returns: the time to flush to, which is no later than @wanted_ns */
gint64 plb_pace_allow (PlbPace *self, gint64 wanted_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbPace, plb_pace_free)
