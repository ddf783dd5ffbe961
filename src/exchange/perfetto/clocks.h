/* How the clocks of a trace relate to the one that the builder gets, the target. */
#pragma once

#include "exchange/perfetto/numbers.h"
#include "exchange/perfetto/packets.pb-c.h"

typedef struct PfClocks PfClocks;

/* @target: 0 leaves the choice to the trace */
PfClocks *plb_pf_clocks_new (guint target);
void plb_pf_clocks_free (PfClocks *self);
/* Has no effect once there is a target. */
void plb_pf_clocks_propose (PfClocks *self, guint target);
guint plb_pf_clocks_get_target (PfClocks *self);

/* Takes the clocks that belong to no sequence. */
void plb_pf_clocks_add (PfClocks *self, const Pf__ClockSnapshot *snapshot);
gboolean plb_pf_clocks_know (PfClocks *self, guint clock);
/* A time on a clock that is not known stays as it is. */
gint64 plb_pf_clocks_convert (PfClocks *self, guint clock, gint64 time_ns);

static inline gboolean
plb_pf_is_sequence_clock (guint clock)
{
  return clock >= PF_FIRST_SEQUENCE_CLOCK && clock <= PF_LAST_SEQUENCE_CLOCK;
}

static inline gint64
plb_pf_scale (guint64 count, guint64 unit)
{
  return (gint64) (count * MAX (unit, 1));
}
